"""Nearest neighbours, in blocks, with ties that break the same way in any units and on any BLAS."""

import numpy as np

from seaml_lib.linalg import Array, squared_norms

_BLOCK_ENTRIES = 2**18
_GRID_STEPS = 2.0**16


def snap_to_grid(X: Array) -> Array:
    """Centred whole-number coordinates, in steps of 2**-16 of a typical point's distance from the centre.

    Products of such numbers are exact, so rounding cannot decide which of two points is nearer.
    """
    centred = X - np.median(X, axis=0)
    largest = np.abs(centred).max()
    if largest == 0:
        return centred
    lengths = np.sqrt(squared_norms(centred / largest))
    return np.round(centred / largest * (_GRID_STEPS / np.median(lengths[lengths > 0])))


def nearest(queries: Array, points: Array, k: int, *, distinct: bool = False) -> Array:
    """Indices of the ``k`` points nearest to each query, nearest first; the lower index wins a tie.

    With ``distinct``, points equal to the query are passed over, which is exact for snapped coordinates.
    Where fewer than ``k`` points qualify, the row ends in -1.
    """
    found = np.full((len(queries), k), -1)
    if len(points) == 0:
        return found
    # One product gives |p|^2 - 2 q.p, which is the squared distance less |q|^2.
    left = np.column_stack([queries, np.ones(len(queries))])
    right = np.vstack([-2 * points.T, squared_norms(points)])
    at_zero = -squared_norms(queries)
    step = max(16, _BLOCK_ENTRIES // len(points))
    for start in range(0, len(queries), step):
        block = slice(start, start + step)
        scores = left[block] @ right
        rows = np.arange(len(scores))
        for rank in range(min(k, len(points))):
            best = scores.argmin(axis=1)
            if distinct and rank == 0:
                equal = np.flatnonzero(scores[rows, best] <= at_zero[block])
                scores[equal] = np.where(scores[equal] <= at_zero[block][equal, None], np.inf, scores[equal])
                best[equal] = scores[equal].argmin(axis=1)
            found[block, rank] = np.where(np.isfinite(scores[rows, best]), best, -1)
            scores[rows, best] = np.inf
    return found


def neighbour_labels(train: Array, labels: Array, test: Array, k: int = 3) -> Array:
    """The labels of each test point's ``k`` nearest training points, nearest first."""
    grid = snap_to_grid(np.vstack([train, test]))
    return labels[nearest(grid[len(train) :], grid[: len(train)], min(k, len(train)))]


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
    return float(np.mean(majority(neighbour_labels(train, train_labels, test, k)) == test_labels))
