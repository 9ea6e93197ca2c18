"""LMNN's search for impostors: points of another class that lie within a point's margin.

The rows are scanned in blocks, so that no n x n matrix is formed.
"""

import numpy as np
from scipy import sparse

from seaml_lib.linalg import Array
from seaml_lib.solvers.compiled import compiled

_BLOCK_ENTRIES = 2**18
_LOOK_AHEAD = 1.15  # points this little beyond a margin are taken before they cross it


def find_impostors(
    images: Array, labels: Array, targets: Array, known: sparse.csr_array, quota: int
) -> tuple[sparse.csr_array, float]:
    """Each point's nearest new impostors, at most `quota`, and the hinge loss of those over the quota.

    `images` are the mapped points. Row i of `known`, and of the result, marks the impostors of point i.
    """
    n = len(images)
    margins = _margins(images, targets)
    reach = _LOOK_AHEAD * np.maximum(margins.max(axis=1), 0)
    left, right = _depth_factors(images, reach)
    margins -= reach[:, None]  # measured from the reach, as the depths are

    counts = [np.zeros(1, dtype=int)]
    impostors = []
    left_out_loss = 0.0
    height = max(32, _BLOCK_ENTRIES // n)
    for start in range(0, n, height):
        block = slice(start, start + height)
        depths = left[block] @ right
        rows, columns = _new_within_reach(depths, start, labels, known)
        ends = np.bincount(rows, minlength=len(depths)).cumsum()
        keep = np.ones(len(rows), dtype=bool)
        left_out_loss += _trim(depths[rows, columns], ends, margins[block], quota, keep)
        impostors.append(columns[keep].astype(np.int32))
        counts.append(np.bincount(rows[keep], minlength=len(depths)))

    indices = np.concatenate(impostors)
    starts = np.concatenate(counts).cumsum(dtype=np.int32)
    found = sparse.csr_array((np.ones(len(indices), dtype=bool), indices, starts), shape=(n, n))
    return found, left_out_loss


def _margins(images: Array, targets: Array) -> Array:
    """One more than each point's squared distance to each of its target neighbours."""
    distances = [np.sum((images - images[neighbours]) ** 2, axis=1) for neighbours in targets.T]
    margins = 1 + np.column_stack(distances)
    margins[targets < 0] = -np.inf
    return margins


def _depth_factors(images: Array, reach: Array) -> tuple[Array, Array]:
    """Two matrices whose product holds the depths: the squared distance from i to j, less the reach of i."""
    # Single precision halves the cost. Shrinking the norms by more than its error loses no impostor.
    norms = np.sum(images**2, axis=1) * (1 - 2e-6)
    ones = np.ones(len(images))
    left = np.column_stack([-2 * images, norms - reach, ones])
    right = np.vstack([images.T, ones, norms])
    return left.astype(np.float32), right.astype(np.float32, order="C")


def _new_within_reach(
    depths: Array, start: int, labels: Array, known: sparse.csr_array
) -> tuple[Array, Array]:
    """The rows and columns of new impostors, in a block of `depths` whose first row is point `start`.

    A depth is negative if the column's point is in the row's reach. Classmates and `known` ones do not count.
    """
    height, n = depths.shape
    known_starts = known.indptr[start : start + height + 1]
    known_rows = np.repeat(np.arange(height), np.diff(known_starts))
    known_columns = known.indices[known_starts[0] : known_starts[-1]]
    depths[known_rows, known_columns] = 0

    inside = np.flatnonzero(depths < 0)  # much quicker than np.nonzero of a matrix
    rows = inside // n
    columns = inside - rows * n
    other_class = labels[columns] != labels[start:][rows]
    return rows[other_class], columns[other_class]


@compiled(error_model="numpy")
def _trim(depths: Array, ends: Array, margins: Array, quota: int, keep: Array) -> float:
    """Clear `keep` for all but about the `quota` lowest `depths` of each row, and return their hinge loss.

    A depth is a squared distance less the row's reach. The rows lie end to end, and `ends` says where.
    """
    left_out_loss = 0.0
    for row in range(len(ends)):
        first = ends[row - 1] if row else 0
        if ends[row] - first <= quota:
            continue
        cutoff = _cutoff(depths[first : ends[row]], quota)
        taken = 0
        for entry in range(first, ends[row]):
            if depths[entry] <= cutoff and taken < quota:
                taken += 1
                continue
            keep[entry] = False
            for j in range(margins.shape[1]):
                left_out_loss += max(margins[row, j] - depths[entry], 0.0)
    return left_out_loss


@compiled(error_model="numpy")
def _cutoff(depths: Array, quota: int) -> float:
    """A depth with `quota` or a few more of the negative `depths` below it. Bisection beats sorting here."""
    low, high = 0.0, 0.0
    for depth in depths:
        low = min(low, depth)
    for _ in range(10):
        middle = (low + high) / 2
        below = 0
        for depth in depths:
            below += depth < middle
        if below < quota:
            low = middle
        else:
            high = middle
    return high
