"""An augmented Lagrangian method on a factor M = LL', which needs only matrix products.

Each round minimises the smoothed objective over L by L-BFGS, and takes the loss's slopes as the new
multipliers. Pairs far from their bounds sit the round out, and L keeps only the columns that M needs.
"""

from collections.abc import Callable

import numpy as np

from seaml_lib.linalg import Array, positive_factor, squared_norms
from seaml_lib.solvers.seaml.certificate import Certificate, Point
from seaml_lib.solvers.seaml.lbfgs import descend
from seaml_lib.solvers.seaml.losses import Hinge
from seaml_lib.solvers.seaml.problem import Problem

K = dict(tau=0.5, shr=0.4, rt=0.003, ev=50, floor=0.3, rad=3.0, comp=0.3, warm=0.1, easy=100, stall=0.5, pat=0.2)


class FactoredSolver:
    """The state between rounds. ``work`` counts the floating-point operations spent, overheads included."""

    def __init__(self, problem: Problem, certificate: Certificate, start: tuple[Array, Array] | None) -> None:
        self.problem, self.certificate = problem, certificate
        typical = problem.distances.mean()
        # The unit in which a pair's violation is measured: long pairs move more, but not in proportion.
        self.units = np.sqrt(typical * (problem.distances + 1e-6 * typical))
        self.width = K["tau"] if start is None else K["warm"]
        self.reach = np.inf
        self.work = 0.0
        self.point = certificate.offer(*(start or _cold_start(problem)))

    def near_bound(self, at_least: int = 0) -> Array:
        """The pairs whose multipliers may change if no violation moves by more than ``reach`` units."""
        problem, (_, violations, multipliers, _) = self.problem, self.point
        if not isinstance(problem.loss, Hinge):
            return np.arange(problem.shape[0])
        room = np.where(multipliers == 0, -violations, violations * (multipliers == problem.costs)) / self.units
        if 0 < at_least:
            last = min(at_least, len(room)) - 1
            return np.flatnonzero(room <= max(self.reach, np.partition(room, last)[last]))
        return np.flatnonzero(room <= self.reach)

    def round(self) -> None:
        problem, certificate, old = self.problem, self.certificate, self.point
        (n_pairs, d), loss = problem.shape, problem.loss
        stiffness = problem.costs / (self.width * self.units)
        value, slopes = loss.smoothed(old.violations, problem.costs, old.multipliers, stiffness)
        value += problem.regulariser(old.factor)
        start, precondition = _prepare(problem, old, loss.curvature(slopes, problem.costs, stiffness))

        rows = self.near_bound(4 * d)
        if 3 * len(rows) > 2 * n_pairs:
            part, centre, part_stiffness = problem, old.multipliers, stiffness
        else:
            part = problem.restricted(rows, old.multipliers, old.pull)
            centre, part_stiffness = old.multipliers[rows], stiffness[rows]
        factor, evaluations = descend(
            _smoothed_objective(part, centre, part_stiffness),
            start,
            precondition,
            enough=K["rt"] * min(certificate.gap, 1.0) * certificate.objective * self.patience,
            max_evaluations=min(K["ev"], certificate.max_iter - certificate.n_iter),
        )
        self.work += evaluations * (4 * part.shape[0] * factor.size + 4e6) + 3 * n_pairs * d * d

        violations = problem.violations(factor)
        new_value, slopes = loss.smoothed(violations, problem.costs, old.multipliers, stiffness)
        moved = np.sqrt(np.mean(((violations - old.violations) / self.units) ** 2))
        if part is not problem and new_value + problem.regulariser(factor) > value:
            # Pairs that sat out should not have.
            self.reach = max(3 * self.reach, moved)
            certificate.n_iter += evaluations
            return
        self.reach = max(K["rad"] * moved, 0.0 if self.reach == np.inf else self.reach / 4)
        self.point = new = certificate.offer(factor, slopes, iterations=evaluations, violations=violations)

        # The gap is the smoothing's error plus the inner solve's. Tighten whichever is to blame.
        gap = problem.primal(factor, violations) - problem.dual(slopes, new.pull)
        smoothing_error = loss.total(violations, problem.costs) + loss.conjugate(slopes, problem.costs)
        smoothing_error -= slopes @ violations
        if K.get("v"): print(len(rows), factor.shape[1], evaluations, "w %.1e gap %.1e own %.1e sm %.1e pat %.1e" % (self.width, certificate.gap, gap/certificate.objective, smoothing_error/certificate.objective, self.patience))
        if smoothing_error > K["comp"] * gap:
            if evaluations < K["easy"] or smoothing_error > K["stall"] * self.last_error:
                self.width *= K["shr"]
        elif evaluations < K["ev"]:
            self.patience *= K["pat"]
        self.last_error = smoothing_error

    patience = 1.0
    last_error = np.inf


def _cold_start(problem: Problem) -> tuple[Array, Array]:
    """The best multiple of the identity on a coarse grid, and multipliers in the middle of their box."""
    identity = np.eye(problem.shape[1])
    natural = np.abs(problem.targets).sum() / problem.distances.sum()
    signed = problem.signs * problem.distances
    size = min(
        natural * 4.0 ** np.arange(-4, 2),
        key=lambda size: problem.primal(np.sqrt(size) * identity, problem.targets - size * signed),
    )
    return np.sqrt(size) * identity, problem.costs / 2


def _smoothed_objective(problem: Problem, centre: Array, stiffness: Array) -> Callable[[Array], tuple[float, Array]]:
    arrays = problem.differences, problem.signs, problem.targets, problem.costs, centre, stiffness
    blocks = [tuple(array[block] for array in arrays) for block in problem.blocks()]

    def value_and_gradient(factor: Array) -> tuple[float, Array]:
        gram, pulled = factor.T @ factor, problem.offset @ factor
        value = float(np.vdot(gram, gram) / 2 - np.vdot(factor, pulled))
        for differences, signs, targets, *smoothing in blocks:
            mapped = differences @ factor
            total, slopes = problem.loss.smoothed(targets - signs * squared_norms(mapped), *smoothing)
            value += total
            mapped *= (slopes * signs)[:, None]
            pulled += differences.T @ mapped
        return value, 2 * (factor @ gram - pulled)

    return value_and_gradient


def _prepare(problem: Problem, point: Point, curvature: Array) -> tuple[Array, Callable[[Array], Array]]:
    """A factor of the right rank to start from, and an approximate inverse Hessian there."""
    d = problem.shape[1]
    metric = point.factor @ point.factor.T
    learned = problem.signs * (problem.targets - point.violations)
    data = problem.weighted_scatter(curvature * learned)

    # L-BFGS cannot revive a zero column. A short projected gradient step on M adds and removes columns.
    lipschitz = 1 + curvature @ problem.distances**2 / np.sqrt(d)
    factor = positive_factor(metric + (point.pull - metric) / lipschitz)
    if factor.size == 0:
        return factor, lambda gradient: gradient

    # Column j has about the Hessian share_j * stiff + 2Y, with Y of Eq. (9). One basis makes all of them diagonal.
    stiff = 4 * data + 3 * np.vdot(factor, factor) * np.eye(d)
    share = squared_norms(factor.T @ np.linalg.cholesky(stiff + 1e-14 * np.trace(stiff) * np.eye(d))) if K.get("sh") else squared_norms(factor.T)
    share = share / share.sum() + K["floor"] / len(share)
    values, vectors = np.linalg.eigh(stiff)
    basis = vectors / np.sqrt(np.maximum(values, 1e-14 * values[-1]))
    values, vectors = np.linalg.eigh(basis.T @ (metric - point.pull) @ basis)
    basis = basis @ vectors
    inverse = 1 / (share + 2 * np.abs(values)[:, None])
    return factor, lambda gradient: basis @ (inverse * (basis.T @ gradient))
