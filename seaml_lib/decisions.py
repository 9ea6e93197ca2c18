"""From distances to decisions: the threshold b, the two-step rule of section 4, and the equal-error point."""

import numpy as np
from numpy.typing import ArrayLike

from seaml_lib.checks import as_finite_floats, as_similar
from seaml_lib.linalg import Array

# Distances closer than this fraction are equal but for rounding, and no decision may rest on that.
_TIE = 1e-8
_DELTA_STEPS = 20  # as in the paper: 0 to 3 in steps of 0.15


def best_threshold(distances: Array, similar: Array, weights: Array | float = 1.0) -> float:
    """The b for which "similar if the distance is at most b" is right most often.

    b lies midway between two distinct distances. Of equally good ones it is the median.
    """
    order = np.argsort(distances)
    ordered = distances[order]
    # Cut k accepts the k closest pairs. Each similar one among them is a gain, and each other a loss.
    pair_gains = np.where(similar, weights, -weights)[order]
    gains = np.concatenate([[0], np.cumsum(pair_gains)])
    splits_no_tie = np.concatenate([[True], np.diff(ordered) > _TIE * ordered[1:], [True]])
    best = np.flatnonzero(splits_no_tie & (gains == gains[splits_no_tie].max()))
    return float(_cuts(ordered)[best[len(best) // 2]])


def _cuts(ordered: Array) -> Array:
    """A threshold below the sorted distances, one between each two neighbours, and one above them."""
    largest = ordered[-1] or 1.0
    below = ordered[0] / 2 if ordered[0] > 0 else -largest
    between = (ordered[:-1] + ordered[1:]) / 2
    return np.concatenate([[below], between, [2 * largest]])


def two_step_scores(before: Array, after: Array, threshold: float, delta: float) -> Array:
    """A score that is positive exactly for the pairs that section 4 calls similar.

    ``before`` and ``after`` are the pairs' squared distances, Euclidean and learned.

    Further than ``delta`` from the threshold it is ``threshold - after``. Within the band, Eq. (13) decides:
    pairs that shrank fill (0, delta] and pairs that expanded [-delta, 0], each still ordered by distance.
    """
    scores = threshold - after
    accepted = scores >= 0
    if delta > 0:
        band = np.abs(scores) <= delta
        accepted = np.where(band, after <= before * (1 + _TIE), accepted)
        scores = np.where(band, (scores + np.where(accepted, delta, -delta)) / 2, scores)
    return np.where(accepted, np.maximum(scores, np.finfo(float).tiny), scores)


def best_delta(
    before: Array,
    after: Array,
    similar: Array,
    threshold: float,
    largest: float,
    weights: Array | float = 1.0,
) -> float:
    """The smallest of 21 even steps from 0 to ``largest`` at which the two-step rule is right most often."""
    deltas = np.linspace(0, largest, _DELTA_STEPS + 1)
    accepted = np.array([two_step_scores(before, after, threshold, delta) > 0 for delta in deltas])
    weight_right = np.sum((accepted == similar) * weights, axis=1)
    return float(deltas[np.argmax(weight_right)])


def equal_error_accuracy(similar: ArrayLike, scores: ArrayLike) -> float:
    """Compute the accuracy where the ROC curve has equal rates of false accepts and false rejects.

    This is what the paper's Table 5 heads "EER", so higher is better. The curve is linear between its points,
    so tied scores count as a coin toss.

    Parameters
    ----------
    similar : array-like of shape (n_pairs,)
        True, or 1, for a same-class pair; False, 0 or -1 otherwise.
    scores : array-like of shape (n_pairs,)
        Higher for a pair that looks more similar, such as minus its distance.

    Returns
    -------
    float
        One minus the equal-error rate, from 0 to 1.

    Examples
    --------
    >>> from seaml_lib.decisions import equal_error_accuracy
    >>> equal_error_accuracy([1, 1, 1, 0, 1, 0, 0, 0], [8, 7, 6, 5, 4, 3, 2, 1])
    0.75
    """
    from sklearn.metrics import roc_curve

    values = as_finite_floats(scores, "scores")
    if values.ndim != 1:
        raise ValueError(f"scores must hold one number a pair, got shape {values.shape}.")
    false_accepts, true_accepts, _ = roc_curve(as_similar(similar, len(values)), values)
    # False rejects are 1 - true_accepts, so the two errors are equal where this sum is one.
    return float(np.interp(1.0, false_accepts + true_accepts, true_accepts))
