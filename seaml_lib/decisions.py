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
    best_gain = gains[splits_no_tie].max()
    best_cuts = np.flatnonzero(splits_no_tie & (gains == best_gain))
    median_cut = best_cuts[len(best_cuts) // 2]
    return float(_cuts(ordered)[median_cut])


def _cuts(ordered: Array) -> Array:
    """A threshold below the sorted distances, one between each two neighbours, and one above them."""
    largest = ordered[-1] or 1.0
    below = ordered[0] / 2 if ordered[0] > 0 else -largest
    between = (ordered[:-1] + ordered[1:]) / 2
    return np.concatenate([[below], between, [2 * largest]])


def two_step_scores(before: Array, after: Array, threshold: float, delta: float) -> Array:
    """A score for each pair that is positive if the paper's two-step rule (section 4) calls it similar.

    ``before`` and ``after`` are the pairs' squared distances, Euclidean and learned.

    Further than ``delta`` from the threshold it is ``threshold - after``. Within that band a pair is similar
    if it shrank, by Eq. (13): such pairs fill (0, delta] and the others [-delta, 0], ordered by distance.
    """
    scores = threshold - after
    accepted = scores >= 0
    if delta > 0:
        in_band = np.abs(scores) <= delta
        shrank = after <= before * (1 + _TIE)
        accepted = np.where(in_band, shrank, accepted)
        band_edge = np.where(accepted, delta, -delta)
        scores = np.where(in_band, (scores + band_edge) / 2, scores)
    # An accepted pair that lies exactly on the threshold must still score above zero.
    return np.where(accepted, np.maximum(scores, np.finfo(float).tiny), scores)


def best_delta(
    before: Array,
    after: Array,
    similar: Array,
    threshold: float,
    largest: float,
    weights: Array | float = 1.0,
) -> float:
    """The ``delta`` for which ``two_step_scores`` is right most often.

    It tries 21 even steps from 0 to ``largest``, and takes the smallest among equals.
    """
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
