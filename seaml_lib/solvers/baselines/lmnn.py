"""LMNN (Weinberger and Saul, 2009) on a growing working set of impostors, with no n x n matrix."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numba import njit
from scipy import sparse

from seaml_lib.linalg import Array
from seaml_lib.solvers.baselines.impostors import find_impostors
from seaml_lib.solvers.baselines.lbfgs import minimise_factor
from seaml_lib.solvers.baselines.result import BaselineResult
from seaml_lib.solvers.compiled import compiled

_MAX_WORKING_PAIRS = 30_000_000
_FIRST_QUOTA = 64
_FIRST_STEPS = 8
_SHARP = 1e-12  # a rounding of the hinge too slight to matter
_START_DISTANCE = 1.5  # mean squared distance to a target neighbour at the start, in margins


def solve_lmnn(
    X: Array, labels: Array, targets: Array, push_weight: float, tol: float, max_iter: int
) -> BaselineResult:
    """Minimise (1 - w) sum D(i, j) + w sum [1 + D(i, j) - D(i, l)]_+ over PSD M, with w = `push_weight`.

    D is the squared distance under M, j runs over the target neighbours of i, and l over the points of
    other classes. `labels` count from 0; `targets` is (n, k) row numbers, padded with -1.

    L-BFGS moves a factor of M against the impostors found so far, then a scan in blocks looks for more.
    Leaving impostors out only lowers the objective, so the run ends when those left out add less than
    the fraction `tol` to it and the latest steps have gained less than that.
    """
    X = X - X.mean(axis=0)
    n, d = X.shape
    whitening, start = _whitening_and_start(X, targets)
    objective = _WorkingObjective(X @ whitening, labels, targets, float(push_weight))
    factor, value, converged, n_iter = _descend(objective, start, tol, max_iter)

    # With M = 0 every triplet costs one margin. Steps can near that optimum but never reach it.
    anchors, _ = np.nonzero(targets >= 0)
    other_classes = n - np.bincount(labels)[labels[anchors]]
    value_at_zero = push_weight * float(np.mean(other_classes))
    if converged and value_at_zero * (1 - 1e-9) <= value:
        factor = np.zeros((d, d))
        value = value_at_zero
    metric = whitening @ factor @ (whitening @ factor).T
    return BaselineResult(metric, value * objective.n_target_pairs, np.nan, converged, n_iter)


def _whitening_and_start(X: Array, targets: Array) -> tuple[Array, Array]:
    """A matrix that whitens the differences to target neighbours, and a Euclidean start for L after it."""
    anchors, slots = np.nonzero(targets >= 0)
    pulled = X[anchors] - X[targets[anchors, slots]]
    spread, axes = np.linalg.eigh(pulled.T @ pulled / len(pulled))
    typical = spread.mean() or X.var(axis=0).mean()
    widths = np.sqrt(np.maximum(spread, 0) + 0.1 * typical)
    start = np.diag(widths) * np.sqrt(_START_DISTANCE / (X.shape[1] * typical))
    return axes / widths, start


class _WorkingObjective:
    """The objective for each target pair, counting only the impostors that have been found so far."""

    def __init__(self, points: Array, labels: Array, targets: Array, push_weight: float) -> None:
        self.points = points
        self.labels = labels
        self.targets = targets
        self.push_weight = push_weight
        self.n_target_pairs = int(np.count_nonzero(targets >= 0))
        self.impostors = sparse.csr_array((len(points), len(points)), dtype=bool)
        self.full = False  # whether there are impostors for which the working set has no room

    def __call__(self, factor: Array, rounding: float = _SHARP) -> tuple[float, Array]:
        """Its value and gradient at M = LL', with the hinge's corner `rounding` wide."""
        forces = np.zeros(self.points.shape)
        value = _accumulate(
            self.points @ factor,
            self.targets,
            self.impostors.indptr,
            self.impostors.indices,
            self.push_weight,
            rounding,
            forces,
            np.empty((2, len(forces))),
        )
        return value / self.n_target_pairs, 2 / self.n_target_pairs * (self.points.T @ forces)

    def grow(self, factor: Array, quota: int) -> float:
        """Add up to `quota` impostors for each point. Returns the true objective, over all impostors."""
        room = (_MAX_WORKING_PAIRS - self.impostors.nnz) // len(self.points)
        images = self.points @ factor
        found, left_out_loss = find_impostors(
            images, self.labels, self.targets, self.impostors, min(quota, room)
        )
        self.impostors = self.impostors + found
        self.full = room == 0 and left_out_loss > 0
        working_value, _ = self(factor)
        return working_value + self.push_weight * left_out_loss / self.n_target_pairs


class _Descent(NamedTuple):
    factor: Array
    value: float
    converged: bool
    n_iter: int


def _descend(objective: _WorkingObjective, factor: Array, tol: float, max_iter: int) -> _Descent:
    """Scan for impostors and take L-BFGS steps in turns, and return the best factor that was met."""

    def levelled_off(_: Array, values: list[float]) -> bool:
        """Whether the last five steps together gained less than the fraction `tol`."""
        return len(values) > 5 and values[-6] - values[-1] <= tol * values[-1]

    smooth_objective = partial(objective, rounding=min(0.1, 10 * tol))
    best = factor
    lowest = np.inf
    settled_value = -np.inf  # where the steps came to rest on the last working set, if they did
    n_iter = 0
    quota = _FIRST_QUOTA
    steps = _FIRST_STEPS
    while True:
        value = objective.grow(factor, quota)
        if value < lowest:
            best = factor
            lowest = value
        converged = bool(value - settled_value <= tol * value)
        if converged or n_iter >= max_iter or objective.full:
            return _Descent(best, lowest, converged, n_iter)

        budget = min(steps, max_iter - n_iter)
        factor, taken = minimise_factor(smooth_objective, factor, budget, levelled_off)
        n_iter += max(taken, 1)
        settled_value = objective(factor)[0] if taken < budget else -np.inf
        # Scans cost n^2, so spend them only once the working set has given what it can.
        quota *= 2
        steps *= 4


@compiled(fastmath=True, error_model="numpy")
def _accumulate(
    images: Array,
    targets: Array,
    starts: Array,
    impostors: Array,
    push_weight: float,
    rounding: float,
    forces: Array,
    scratch: Array,
) -> float:
    """The objective, with the hinge's corner `rounding` wide. Half its gradient is added to `forces`.

    The impostors of point i are `impostors[starts[i] : starts[i + 1]]`.
    """
    distances = scratch[0]  # from point i to each of its impostors
    pushes = scratch[1]  # the hinge's slope on each, added over the target neighbours
    value = 0.0
    for i in range(len(images)):
        first = starts[i]
        count = starts[i + 1] - first
        for entry in range(count):
            distances[entry] = _distance(images, i, impostors[first + entry])
            pushes[entry] = 0.0
        for j in range(targets.shape[1]):
            if targets[i, j] < 0:
                break
            distance = _distance(images, i, targets[i, j])
            hinges = 0.0
            slopes = 0.0
            for entry in range(count):  # free of branches, so that it is vectorised
                excess = max(1 + distance - distances[entry], 0.0)
                slope = min(excess / rounding, 1.0)
                hinges += slope * (excess - slope * rounding / 2)
                slopes += slope
                pushes[entry] += slope
            value += (1 - push_weight) * distance + push_weight * hinges
            _attract(forces, images, i, targets[i, j], 1 - push_weight + push_weight * slopes)
        for entry in range(count):
            if pushes[entry] > 0:
                _attract(forces, images, i, impostors[first + entry], -push_weight * pushes[entry])
    return value


@njit(fastmath=True, inline="always")
def _distance(images: Array, i: int, j: int) -> float:
    """The squared distance between the rows i and j of `images`."""
    one, other = np.uint64(i), np.uint64(j)  # unsigned indices need no check for wrap-around
    total = 0.0
    for axis in range(images.shape[1]):
        total += (images[one, axis] - images[other, axis]) ** 2
    return total


@njit(fastmath=True, inline="always")
def _attract(forces: Array, images: Array, i: int, j: int, weight: float) -> None:
    """Add the pull of a spring between the points i and j. A negative weight pushes them apart."""
    for axis in range(images.shape[1]):
        forces[i, axis] += weight * (images[i, axis] - images[j, axis])
    for axis in range(images.shape[1]):
        forces[j, axis] -= weight * (images[i, axis] - images[j, axis])
