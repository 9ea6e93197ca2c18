"""LMNN (Weinberger and Saul, 2009) on a growing working set of impostors, with no n x n matrix."""

from functools import partial

import numpy as np
from numba import njit
from scipy import sparse

from seaml_lib.linalg import Array
from seaml_lib.solvers.baselines.lbfgs import minimise_factor
from seaml_lib.solvers.baselines.result import BaselineResult
from seaml_lib.solvers.compiled import compiled

_BLOCK_ENTRIES = 2**18
_MAX_WORKING_PAIRS = 30_000_000
_FIRST_QUOTA = 64
_FIRST_STEPS = 8
_SHARP = 1e-12  # a rounding of the hinge too slight to matter
_LOOK_AHEAD = 1.15  # points this little beyond a margin join the working set before they cross it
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
    rows, slots = np.nonzero(targets >= 0)
    pulled = X[rows] - X[targets[rows, slots]]
    spread, axes = np.linalg.eigh(pulled.T @ pulled / len(pulled))
    typical = spread.mean() or X.var(axis=0).mean()
    # The start is Euclidean; whitening the target differences only conditions the steps.
    widths = np.sqrt(np.maximum(spread, 0) + 0.1 * typical)
    whitening = axes / widths
    points = X @ whitening
    factor = np.diag(widths) * np.sqrt(_START_DISTANCE / (d * typical))
    scratch = np.empty((2, n))

    def loss(factor: Array, rounding: float = _SHARP) -> tuple[float, Array]:
        images, forces = points @ factor, np.zeros((n, d))
        value = _accumulate(
            images, targets, working.indptr, working.indices, float(push_weight), rounding, forces, scratch
        )
        return value / len(rows), 2 / len(rows) * (points.T @ forces)

    def levelled_off(_: Array, values: list[float]) -> bool:
        """Whether the last five steps together gained less than the fraction `tol`."""
        return len(values) > 5 and values[-6] - values[-1] <= tol * values[-1]

    working = sparse.csr_array((n, n), dtype=bool)
    best, lowest, n_iter = factor, np.inf, 0
    quota, steps, relaxed, gain = _FIRST_QUOTA, _FIRST_STEPS, 0.0, np.inf
    while True:
        room = (_MAX_WORKING_PAIRS - working.nnz) // n
        found, overflow = _scan(points @ factor, labels, targets, working, min(quota, room))
        working = working + found
        value = loss(factor)[0] + push_weight * overflow / len(rows)
        if value < lowest:
            best, lowest = factor, value
        converged = max(value - relaxed, gain) <= tol * value
        if converged or n_iter >= max_iter or (room == 0 and overflow > 0):
            # With M = 0 every triplet costs one margin. Steps can near that optimum but never reach it.
            collapsed = push_weight * float(np.mean(n - np.bincount(labels)[labels[rows]]))
            if converged and collapsed * (1 - 1e-9) <= lowest:
                best, lowest = np.zeros((d, d)), collapsed
            metric = whitening @ best @ (whitening @ best).T
            return BaselineResult(metric, lowest * len(rows), np.nan, bool(converged), n_iter)
        # Scans cost n^2, so spend them only once the working set has given what it can.
        budget, smooth_loss = min(steps, max_iter - n_iter), partial(loss, rounding=min(0.1, 10 * tol))
        factor, taken = minimise_factor(smooth_loss, factor, budget, levelled_off)
        n_iter += max(taken, 1)
        relaxed, gain = loss(factor)[0], np.inf if taken == budget else 0.0
        quota, steps = 2 * quota, 4 * steps


def _scan(
    images: Array, labels: Array, targets: Array, known: sparse.csr_array, quota: int
) -> tuple[sparse.csr_array, float]:
    """Each point's nearest new impostors, at most `quota`, and the hinge loss of those over the quota."""
    n = len(images)
    margins = np.column_stack([1 + np.sum((images - images[slot]) ** 2, axis=1) for slot in targets.T])
    margins[targets < 0] = -np.inf
    reach = _LOOK_AHEAD * np.maximum(margins.max(axis=1), 0)
    # One product gives each distance less its row's reach. Single precision halves the cost, and
    # shrinking the norms by more than its error loses no impostor.
    norms = np.sum(images**2, axis=1) * (1 - 2e-6)
    left = np.column_stack([-2 * images, norms - reach, np.ones(n)]).astype(np.float32)
    right = np.vstack([images.T, np.ones(n), norms]).astype(np.float32, order="C")
    margins -= reach[:, None]
    counts, columns, overflow = [np.zeros(1, dtype=int)], [], 0.0
    height = max(32, _BLOCK_ENTRIES // n)
    for start in range(0, n, height):
        part = slice(start, start + height)
        block = left[part] @ right
        known_starts = known.indptr[start : start + height + 1]
        known_rows = np.repeat(np.arange(len(block)), np.diff(known_starts))
        block[known_rows, known.indices[known_starts[0] : known_starts[-1]]] = 0
        inside = np.flatnonzero(block < 0)
        rows = inside // n
        new = labels[inside - rows * n] != labels[part][rows]
        inside, rows = inside[new], rows[new]
        ends = np.bincount(rows, minlength=len(block)).cumsum()
        keep = np.ones(len(rows), dtype=bool)
        overflow += _trim(block.ravel()[inside], ends, margins[part], quota, keep)
        columns.append((inside - rows * n)[keep].astype(np.int32))
        counts.append(np.bincount(rows[keep], minlength=len(block)))
    indices, starts = np.concatenate(columns), np.concatenate(counts).cumsum(dtype=np.int32)
    return sparse.csr_array((np.ones(len(indices), dtype=bool), indices, starts), shape=(n, n)), overflow


@compiled(error_model="numpy")
def _trim(depths: Array, ends: Array, margins: Array, quota: int, keep: Array) -> float:
    """Clear `keep` for all but about the `quota` lowest `depths` of each row, and return their hinge loss."""
    overflow = 0.0
    for row in range(len(ends)):
        first = ends[row - 1] if row else 0
        if ends[row] - first <= quota:
            continue
        low, high, taken = 0.0, 0.0, 0
        for entry in range(first, ends[row]):
            low = min(low, depths[entry])
        for _ in range(10):  # bisection is quicker than sorting, and compiles much faster
            middle, below = (low + high) / 2, 0
            for entry in range(first, ends[row]):
                below += depths[entry] < middle
            low, high = (middle, high) if below < quota else (low, middle)
        for entry in range(first, ends[row]):
            if depths[entry] <= high and taken < quota:
                taken += 1
                continue
            keep[entry] = False
            for j in range(margins.shape[1]):
                overflow += max(margins[row, j] - depths[entry], 0.0)
    return overflow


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
    """The objective, with the hinge's corner `rounding` wide. Half its gradient is added to `forces`."""
    distances, pushes = scratch[0], scratch[1]
    value = 0.0
    for i in range(len(images)):
        first, count = starts[i], starts[i + 1] - starts[i]
        for entry in range(count):
            distances[entry], pushes[entry] = _distance(images, i, impostors[first + entry]), 0.0
        for j in range(targets.shape[1]):
            if targets[i, j] < 0:
                break
            distance, hinges, slopes = _distance(images, i, targets[i, j]), 0.0, 0.0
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
    total, one, other = 0.0, np.uint64(i), np.uint64(j)  # unsigned indices need no check for wrap-around
    for axis in range(images.shape[1]):
        total += (images[one, axis] - images[other, axis]) ** 2
    return total


@njit(fastmath=True, inline="always")
def _attract(forces: Array, images: Array, i: int, j: int, weight: float) -> None:
    for axis in range(images.shape[1]):
        forces[i, axis] += weight * (images[i, axis] - images[j, axis])
    for axis in range(images.shape[1]):
        forces[j, axis] -= weight * (images[i, axis] - images[j, axis])
