"""Nearest neighbours, found in blocks so that no matrix of all distances is stored.

There are two searches. ``exact_nearest`` ranks by the distances as they are, and serves users' queries.
``nearest`` works on the coordinates of ``snap_to_grid``, and serves fits and experiments, whose ties must
break the same way in any units and on any processor.
"""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import cdist

from seaml_lib.linalg import Array, squared_norms

_BLOCK_ENTRIES = 2**18
# The grid's steps in a typical row's distance from the centre. The fine grid rounds nothing.
_GRID_STEPS = 2.0**16
_FINE_GRID_STEPS = 2.0**120
_CROWDED_STEPS = 32
_CROWD_SAMPLE_ROWS = 64
# Up to this squared length, the products of whole numbers are exact in double precision.
_EXACT_SQUARES = 2.0**50


def exact_nearest(queries: Array, points: Array, k: int) -> Array:
    """Indices of the ``k`` points nearest to each query, nearest first; the lower index wins a tie.

    A query's answer does not depend on the other queries. With fewer than ``k`` points, all are returned.
    """
    k = min(k, len(points))
    centre = points.mean(axis=0)
    centred = points - centre
    squared_lengths = squared_norms(centred)
    found = np.empty((len(queries), k), dtype=int)
    for block in query_blocks(len(queries), len(points)):
        asked = queries[block]
        found[block], is_sure = _quick_nearest(asked - centre, centred, squared_lengths, k)
        # Distances from differences are slower than a matrix product, but lose no digits.
        distances = cdist(asked[~is_sure], points, "sqeuclidean")
        found[block][~is_sure] = np.argsort(distances, kind="stable")[:, :k]
    return found


def _quick_nearest(queries: Array, points: Array, squared_lengths: Array, k: int) -> tuple[Array, Array]:
    """Each query's ``k`` nearest points by a matrix product, and whether rounding left their order sure."""
    distances = squared_lengths - 2 * queries @ points.T  # less |query|^2, which changes no order
    runner_up = min(k, len(points) - 1)  # one more than k, to see the gap after the last
    shortlist = np.argpartition(distances, runner_up)[:, : runner_up + 1]
    distances = np.take_along_axis(distances, shortlist, axis=1)
    ranked = np.take_along_axis(shortlist, np.argsort(distances), axis=1)
    gaps = np.diff(np.sort(distances))
    rounding = 8 * points.shape[1] * np.finfo(float).eps * (squared_norms(queries) + squared_lengths.max())
    return ranked[:, :k], (gaps > rounding[:, None]).all(axis=1)


def query_blocks(n_queries: int, n_points: int) -> Iterator[slice]:
    """Runs of queries whose distances to all the points take a few megabytes."""
    size = max(16, _BLOCK_ENTRIES // n_points)
    for start in range(0, n_queries, size):
        yield slice(start, start + size)


def snap_to_grid(X: Array) -> Array:
    """Centred whole-number coordinates, in steps of 2**-16 of a typical row's distance from the centre.

    Products of such numbers are exact, so rounding cannot decide which of two rows is nearer. Where that grid
    would blur neighbours, as beside a column of time stamps, the steps are finer.
    """
    centred = X - np.median(X, axis=0)
    largest = np.abs(centred).max()
    if largest == 0:
        return centred
    centred = centred / largest
    lengths = np.sqrt(squared_norms(centred))
    typical_length = np.median(lengths[lengths > 0])
    grid = np.round(centred * (_GRID_STEPS / typical_length))
    if _is_crowded(grid, X):
        return np.round(centred * (_FINE_GRID_STEPS / typical_length))
    return grid


def _is_crowded(grid: Array, X: Array) -> bool:
    """Whether ``grid``, the rounded X, is too coarse to rank neighbours.

    It is if one of a sample of rows has three others, not counting its copies, within a few steps.
    """
    sample = np.arange(0, len(grid), len(grid) // _CROWD_SAMPLE_ROWS + 1)
    squares = squared_norms(grid)
    distances = squares[sample, None] + squares - 2 * grid[sample] @ grid.T
    is_close = distances < _CROWDED_STEPS**2
    has_company = is_close.sum(axis=1) > 3  # a row is close to itself too
    for row, close in zip(sample[has_company], is_close[has_company], strict=True):
        differs = (X[close] != X[row]).any(axis=1)
        if differs.sum() >= 3:
            return True
    return False


def nearest(queries: Array, points: Array, k: int, *, distinct: bool = False) -> Array:
    """Indices of the ``k`` grid points nearest to each query, nearest first; the lower index wins a tie.

    With ``distinct``, points equal to the query are passed over. Where fewer than ``k`` points qualify, the
    row ends in -1.
    """
    found = np.full((len(queries), k), -1)
    if len(points) == 0:
        return found
    for block, distances in _grid_distances(queries, points):
        if distinct:
            distances[distances == 0] = np.inf
        rows = np.arange(len(distances))
        for rank in range(min(k, len(points))):
            best = distances.argmin(axis=1)
            found[block, rank] = np.where(np.isfinite(distances[rows, best]), best, -1)
            distances[rows, best] = np.inf
    return found


def _grid_distances(queries: Array, points: Array) -> Iterator[tuple[slice, Array]]:
    """Each block of queries, with its squared distances to all the points."""
    query_lengths = squared_norms(queries)
    point_lengths = squared_norms(points)
    products_are_exact = max(query_lengths.max(initial=0), point_lengths.max()) < _EXACT_SQUARES
    # With two more columns, one product gives |q|^2 - 2 q.p + |p|^2.
    left = np.column_stack([queries, query_lengths, np.ones(len(queries))])
    right = np.vstack([-2 * points.T, np.ones(len(points)), point_lengths])
    for block in query_blocks(len(queries), len(points)):
        if products_are_exact:
            yield block, left[block] @ right
        else:
            yield block, cdist(queries[block], points, "sqeuclidean")


def neighbour_labels(train: Array, labels: Array, test: Array, k: int = 3) -> Array:
    """The labels of each test point's ``k`` nearest training points, nearest first."""
    grid = snap_to_grid(np.vstack([train, test]))
    train_grid, test_grid = np.split(grid, [len(train)])
    return labels[nearest(test_grid, train_grid, min(k, len(train)))]


def majority(votes: Array) -> Array:
    """The commonest label of each row. Among equals, the one that comes first wins."""
    support = (votes[:, :, None] == votes[:, None, :]).sum(axis=2)
    return votes[np.arange(len(votes)), support.argmax(axis=1)]


def knn_accuracy(train: Array, train_labels: Array, test: Array, test_labels: Array, k: int = 3) -> float:
    """Compute the share of test points that a vote of their nearest training points gets right.

    Unlike scikit-learn's classifier, it lets the nearest neighbour settle a tied vote, and breaks ties of
    distance in the same way in any units.

    Parameters
    ----------
    train : ndarray of shape (n_train, n_features)
        The points that vote.
    train_labels : ndarray of shape (n_train,)
        Their classes.
    test : ndarray of shape (n_test, n_features)
        The points to classify.
    test_labels : ndarray of shape (n_test,)
        Their true classes.
    k : int, default=3
        The number of neighbours.

    Returns
    -------
    float
        The accuracy, from 0 to 1.

    Examples
    --------
    >>> X, y = np.array([[0.0], [1.0], [5.0], [6.0]]), np.array([0, 0, 1, 1])
    >>> knn_accuracy(X, y, np.array([[0.4], [4.0]]), np.array([0, 0]))
    0.5
    """
    votes = neighbour_labels(train, train_labels, test, k)
    return float(np.mean(majority(votes) == test_labels))
