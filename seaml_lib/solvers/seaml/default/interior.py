"""A primal-dual interior-point method, started near the solution.

Mehrotra's predictor and corrector with Nesterov-Todd scaling. The iteration count hardly depends on C or on
the data's scale, but each iteration factors a matrix of side min(n_pairs, d(d + 1)/2), so it gets few pairs.

The optimality conditions are M = G + S(b) + Y and v(M) - conjugate'(b) = slack - room, with the products
b * room, (ceiling - b) * slack and MY driven to zero together. The hinge has the ceiling C and conjugate 0.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from seaml_lib.linalg import Array, positive_factor
from seaml_lib.solvers.seaml.default.interior_algebra import NewtonSystem, eigenvalues, nesterov_todd
from seaml_lib.solvers.seaml.problem import Problem, Start

_TO_BOUNDARY = 0.98  # the share of the way to the boundary that a step may go, as usual in such methods
_MAX_STEPS = 80  # far more than a run that makes progress needs
_UP_AND_DOWN = np.array([[1.0], [-1.0]])  # how a change of b moves b and ceiling - b


class State(NamedTuple):
    """An iterate or a direction. ``duals`` has the rows b and ceiling - b; ``margins`` room and slack."""

    M: Array
    Y: Array
    duals: Array
    margins: Array

    @property
    def beta(self) -> Array:
        return self.duals[0]

    def moved(self, direction: "State", length: float) -> "State":
        """The iterate that lies ``length`` times ``direction`` further on."""
        return State._make(here + length * change for here, change in zip(self, direction, strict=True))

    def complementarity(self) -> float:
        """The sum of the products that are zero at the optimum."""
        return float(np.vdot(self.M, self.Y) + np.vdot(self.duals, self.margins))


def step_cost(n_pairs: int, d: int) -> float:
    """The floating-point operations of one iteration. All terms but the first were fitted to timings."""
    small, large = sorted((n_pairs, d * (d + 1) // 2))
    gram_and_cholesky = small * small * (large + small / 2)
    features = 100 * small * large
    decompositions = 300 * d**3
    python = 1e7
    return gram_and_cholesky + features + decompositions + python


def interior_point(
    problem: Problem, ceiling: Array, start: Start, gap: float
) -> Iterator[tuple[State, float]]:
    """Yield each iterate with an estimate of its absolute gap, from a start whose gap is about ``gap``."""
    state = _centred_start(problem, ceiling, start, gap / _count_products(problem))
    infeasibility = gap
    for _ in range(_MAX_STEPS):
        try:
            step = _Step(problem, state)
            direction, length = step.correct(step.predict())
        except np.linalg.LinAlgError:  # rounding has reached the boundary, and the certificate judges
            return
        state = state.moved(direction, length)
        infeasibility *= 1 - length
        yield state, state.complementarity() + infeasibility


def without_barrier(M: Array, Y: Array) -> Array:
    """A factor of M less the small eigenvalues that only the barrier keeps above zero."""
    values, vectors = np.linalg.eigh(M)
    values_of_Y = np.einsum("ij,ij->j", vectors, Y @ vectors)
    keep = values / values[-1] > values_of_Y / values_of_Y.max()
    keep[-1] = True
    return vectors[:, keep] * np.sqrt(values[keep])


def _count_products(problem: Problem) -> int:
    """How many products must be zero at the optimum: two a pair, and one for each eigenvalue of MY."""
    n_pairs, d = problem.shape
    return 2 * n_pairs + d


def _centred_start(problem: Problem, ceiling: Array, start: Start, product: float) -> State:
    """A point near ``start`` at which every complementary product is about ``product``."""
    M, Y = _centred_matrices(problem, start, product)

    violations = problem.violations(start.factor)
    room_and_slack = np.maximum(np.array([-violations, violations]), 0.0)
    least_beta, least_headroom = product / (room_and_slack + 4 * product / ceiling)
    beta = np.clip(start.multipliers, least_beta, ceiling - least_headroom)
    headroom = np.maximum(ceiling - beta, least_headroom)
    duals = np.array([beta, headroom])

    conjugate_slope, _ = problem.loss.conjugate_derivatives(beta, headroom, problem.costs)
    violations -= conjugate_slope
    margins = np.maximum(np.array([-violations, violations]), product / duals)
    return State(M, Y, duals, margins)


def _centred_matrices(problem: Problem, start: Start, product: float) -> tuple[Array, Array]:
    """M and Y near those of ``start``, with MY = product * I."""
    M = start.factor @ start.factor.T
    Y_factor = positive_factor(M - problem.scatter(start.multipliers))
    Y = Y_factor @ Y_factor.T
    floor = np.sqrt(product)
    balance = (np.trace(M) + floor) / (np.trace(Y) + np.trace(M) + floor)  # brings Y to about M's size
    # Split each eigenvalue into m - balance * y with my = product. The larger part suffers no cancellation.
    values, vectors = np.linalg.eigh(M - balance * Y)
    larger_part = (np.abs(values) + np.sqrt(values**2 + 4 * product * balance)) / 2
    m = np.where(values > 0, larger_part, product * balance / larger_part)
    y = product / m
    return (vectors * m) @ vectors.T, (vectors * y) @ vectors.T


class _Prediction(NamedTuple):
    """The size to aim at for each product, and the second-order terms that the predictor's step leaves."""

    target: float
    matrix_cross: Array
    pair_cross: Array


class _Step:
    """The optimality conditions, linearised at one iterate. Predictor and corrector share their system."""

    def __init__(self, problem: Problem, state: State) -> None:
        self.problem = problem
        self.state = state
        self.scaling = nesterov_todd(state.M, state.Y)
        self._spectrum_roots = np.sqrt(self.scaling.spectrum[:, None] * self.scaling.spectrum)

        beta, headroom = state.duals
        conjugate_slope, conjugate_bend = problem.loss.conjugate_derivatives(beta, headroom, problem.costs)
        self.softness = state.margins / state.duals  # how far a margin gives way when its dual moves
        pair_softness = self.softness[0] + self.softness[1] + conjugate_bend
        self.system = NewtonSystem(problem, self.scaling.R, pair_softness)

        learned_distances = np.einsum("ij,ij->i", problem.differences @ state.M, problem.differences)
        self.matrix_residual = problem.offset + self._scatter(beta) + state.Y - state.M
        self.pair_residual = problem.targets - problem.signs * learned_distances - conjugate_slope

    def predict(self) -> _Prediction:
        """Try a step that aims at zero products, and return how small they can become, for ``correct``."""
        state = self.state
        d_M, d_beta = self.system.solve(self.matrix_residual - state.Y, self.pair_residual)
        d_duals = _UP_AND_DOWN * d_beta
        d_margins = -state.margins - self.softness * d_duals
        # In the scaled space the changes of M and Y add up to -diag(spectrum), so one gives the other.
        scaled_d_M = self.scaling.of_M(d_M)
        scaled_d_Y = -np.diag(self.scaling.spectrum) - scaled_d_M
        changes_of_M = self._relative_changes(scaled_d_M)
        worst_change = min(changes_of_M[0], -1 - changes_of_M[-1])
        length = min(self._length_to_boundary(worst_change, d_duals, d_margins), 1.0)

        matrix_cross = scaled_d_M @ scaled_d_Y
        pair_cross = d_duals * d_margins
        before = state.complementarity()
        after = (1 - length) * before + length**2 * (matrix_cross.trace() + pair_cross.sum())
        target = (after / before) ** 2 * before / _count_products(self.problem)
        return _Prediction(target, matrix_cross, pair_cross)

    def correct(self, prediction: _Prediction) -> tuple[State, float]:
        """The direction towards products of the predicted size, and how far to go along it."""
        state = self.state
        target, matrix_cross, pair_cross = prediction
        _, R_inverse, spectrum = self.scaling
        second_order = (matrix_cross + matrix_cross.T) / (spectrum[:, None] + spectrum)
        Y_aim = R_inverse.T @ (np.diag(target / spectrum) - second_order) @ R_inverse
        margin_aims = (target - pair_cross) / state.duals

        matrix_side = self.matrix_residual - state.Y + Y_aim
        pair_side = self.pair_residual + margin_aims[0] - margin_aims[1]
        d_M, d_beta = self.system.solve(matrix_side, pair_side)
        d_Y = d_M - self._scatter(d_beta) - self.matrix_residual
        d_duals = _UP_AND_DOWN * d_beta
        d_margins = margin_aims - state.margins - self.softness * d_duals

        changes_of_M = self._relative_changes(self.scaling.of_M(d_M))
        changes_of_Y = self._relative_changes(self.scaling.of_Y(d_Y))
        worst_change = min(changes_of_M[0], changes_of_Y[0])
        length = _TO_BOUNDARY * self._length_to_boundary(worst_change, d_duals, d_margins)
        return State(d_M, d_Y, d_duals, d_margins), length

    def _scatter(self, beta: Array) -> Array:
        """The sum of beta * sign * zz' over the pairs."""
        differences = self.problem.differences
        return (differences.T * (beta * self.problem.signs)) @ differences

    def _relative_changes(self, scaled_change: Array) -> Array:
        """The eigenvalues of a change of M or Y, relative to that matrix: at -1 it becomes singular."""
        return eigenvalues(scaled_change / self._spectrum_roots)

    def _length_to_boundary(self, worst_matrix_change: float, d_duals: Array, d_margins: Array) -> float:
        """The step length at which an eigenvalue, dual or margin first reaches zero, capped just over 1."""
        worst_dual_change = (d_duals / self.state.duals).min()
        worst_margin_change = (d_margins / self.state.margins).min()
        return -1 / min(worst_matrix_change, worst_dual_change, worst_margin_change, -_TO_BOUNDARY)
