"""Drawing similar and dissimilar pairs from class labels.

No pair is drawn twice, in either order, and no dissimilar pair joins two identical points.
"""

import math
import warnings
from typing import NamedTuple

import numpy as np

from seaml_lib.checks import DataWarning, as_labelled, check_choice, check_count, class_codes
from seaml_lib.linalg import Array, squared_norms
from seaml_lib.neighbours import nearest, snap_to_grid

PAIR_RULES = ("near", "random")  # those that the inner searches try
ALL_PAIR_RULES = (*PAIR_RULES, "mixed")
_NEIGHBOURS = 3
# Larger sets are searched in random parts of this size, so that the time stays linear in the rows.
_SEARCH_ROWS = 20_000

Seed = int | np.random.Generator | None


class Pairs(NamedTuple):
    """Row indices of shape (n_pairs, 2), the lower first, and whether each pair shares a class."""

    indices: Array
    similar: Array

    def differences(self, X: Array) -> Array:
        """x_i - x_j for each pair."""
        X = np.asarray(X, dtype=float)
        return X[self.indices[:, 0]] - X[self.indices[:, 1]]


def scaled_to(differences: Array, d_max: float | None) -> tuple[Array, float]:
    """The differences, scaled to a largest squared length of ``d_max``, and the factor on squared lengths.

    With ``d_max=None`` the factor is 1.
    """
    scale = 1.0 if d_max is None else d_max / float(squared_norms(differences).max())
    return differences * np.sqrt(scale), scale


def sample_pairs(
    X: Array, y: Array, *, rule: str = "random", n_pairs: int | None = None, random_state: Seed = None
) -> Pairs:
    """Draw similar and dissimilar pairs of rows from their class labels.

    No pair is drawn twice, and no dissimilar pair joins two identical points.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        The rows.
    y : array-like of shape (n_samples,)
        Class labels of any type.
    rule : {"random", "near", "mixed"}, default="random"
        "random" draws uniformly, half of the pairs similar where that many exist; it draws whole classes
        together. "near" joins each point to its nearest neighbours in its own class and in the others; it
        suits nearest-neighbour classification. "mixed" takes both, which suits retrieval.
    n_pairs : int, default=None
        How many to draw, half by each rule for "mixed"; all that exist, with a warning, if there are fewer.
        By default "near" takes three neighbours of each kind, and "random" five pairs a point, at least
        1,000 and at most 20,000.
    random_state : int, Generator or None, default=None
        Seeds the draw.

    Returns
    -------
    Pairs
        A named tuple of ``indices``, of shape (n_pairs, 2), and the booleans ``similar``. Its method
        ``differences(X)`` gives what ``solve_seaml`` takes.

    Examples
    --------
    >>> from seaml_lib import sample_pairs
    >>> indices, similar = sample_pairs([[0.0], [1.0], [5.0]], ["a", "a", "b"], rule="near")
    >>> indices.tolist(), similar.tolist()
    ([[0, 1], [0, 2], [1, 2]], [True, False, False])
    """
    check_choice(rule, "The pair rule", ALL_PAIR_RULES)
    if n_pairs is not None:
        check_count(n_pairs, "n_pairs", at_least=2)
    X, y = as_labelled(X, y, "X")
    if len(X) < 2:
        raise ValueError("Pairs need at least 2 rows, but X has 1.")
    classes = class_codes(y)
    rng = np.random.default_rng(random_state)
    parts = []
    if rule in ("random", "mixed"):
        parts.append(_random_pairs(X, classes, _random_count(rule, n_pairs, len(X)), rng))
    if rule in ("near", "mixed"):
        parts.append(_near_pairs(snap_to_grid(X), classes, n_pairs, rng))
    indices = _distinct_pairs(np.vstack(parts), len(X))[:n_pairs]
    if n_pairs is not None and len(indices) < n_pairs:
        message = f"{n_pairs} pairs were asked for, but only {len(indices)} usable ones were found."
        warnings.warn(message, DataWarning, stacklevel=2)
    return Pairs(indices, classes[indices[:, 0]] == classes[indices[:, 1]])


def _distinct_pairs(indices: Array, n_rows: int) -> Array:
    """The distinct unordered pairs, in their order of appearance."""
    ordered = np.sort(indices, axis=1)
    codes = ordered[:, 0] * n_rows + ordered[:, 1]
    _, first_places = np.unique(codes, return_index=True)
    return ordered[np.sort(first_places)]


def _near_pairs(grid: Array, classes: Array, n_pairs: int | None, rng: np.random.Generator) -> Array:
    """Index pairs of each row with its k nearest in its own class, and its k nearest in the others.

    ``grid`` holds the rows as ``snap_to_grid`` gives them. k doubles until there are ``n_pairs`` pairs.
    """
    n = len(grid)
    if n <= _SEARCH_ROWS:
        parts = [np.arange(n)]
    else:
        parts = np.array_split(rng.permutation(n), math.ceil(n / _SEARCH_ROWS))
    if n_pairs is None:
        return _pairs_of(_nearest_partners(grid, classes, parts, _NEIGHBOURS), order=np.arange(n))

    # Mutual neighbours give one pair, so k of each kind give between nk and 2nk pairs.
    k = min(math.ceil(n_pairs / n), n - 1)
    while True:
        indices = _pairs_of(_nearest_partners(grid, classes, parts, k), order=rng.permutation(n))
        if len(indices) >= n_pairs or k == n - 1:
            return indices[:n_pairs]
        k = min(2 * k, n - 1)


def _nearest_partners(grid: Array, classes: Array, parts: list[Array], k: int) -> Array:
    """Each row's ``k`` nearest rows of each kind, sought within the one of ``parts`` that holds the row.

    Entry [rank, row, kind] is a neighbour in the row's own class (kind 0) or another (1), or else -1.
    """
    partners = np.empty((k, len(grid), 2), dtype=int)
    for rows in parts:
        for label in np.unique(classes[rows]):
            own = rows[classes[rows] == label]
            others = rows[classes[rows] != label]
            for kind, pool in enumerate((own, others)):
                found = nearest(grid[own], grid[pool], k, distinct=True)
                pool_or_none = np.append(pool, -1)  # `nearest` too gives -1 for a missing neighbour
                partners[:, own, kind] = pool_or_none[found].T
    return partners


def _pairs_of(partners: Array, order: Array) -> Array:
    """Index pairs from ``_nearest_partners``: the rows in ``order`` with their nearest, then their next."""
    rows = np.broadcast_to(order[None, :, None], partners.shape).ravel()
    others = partners[:, order].ravel()
    indices = np.column_stack([rows, others])
    return _distinct_pairs(indices[others >= 0], len(order))


def _random_count(rule: str, n_pairs: int | None, n_rows: int) -> int:
    """How many random pairs to draw: all of ``n_pairs``, half for "mixed", or by default five a row."""
    if n_pairs is None:
        return int(np.clip(5 * n_rows, 1_000, 20_000))
    return n_pairs // 2 if rule == "mixed" else n_pairs


def _random_pairs(X: Array, classes: Array, n_pairs: int, rng: np.random.Generator) -> Array:
    """Index pairs drawn uniformly, half of them similar. If one kind runs short, the other fills in."""
    # With the rows sorted by class, the later partners of each kind form one range for each row.
    order = np.argsort(classes, kind="stable")
    next_row = np.arange(len(X)) + 1
    next_class = np.cumsum(np.bincount(classes))[classes[order]]
    similar = order[_draw_from_ranges(next_row, next_class, n_pairs, rng)]
    dissimilar = order[_draw_from_ranges(next_class, len(X), 2 * n_pairs, rng)]  # some are dropped below

    # No metric separates identical points, so they make no dissimilar pair.
    _, point_ids = np.unique(X, axis=0, return_inverse=True)
    ends = point_ids.ravel()[dissimilar]
    dissimilar = dissimilar[ends[:, 0] != ends[:, 1]]

    similar = similar[: max(n_pairs // 2, n_pairs - len(dissimilar))]
    dissimilar = dissimilar[: n_pairs - len(similar)]
    return np.vstack([similar, dissimilar])


def _draw_from_ranges(first: Array, end: Array | int, count: int, rng: np.random.Generator) -> Array:
    """Up to ``count`` distinct pairs (i, j) with first[i] <= j < end[i], without listing all such pairs."""
    sizes = end - first
    pairs_through_row = np.cumsum(sizes)
    pairs_before_row = pairs_through_row - sizes
    total = pairs_through_row[-1]
    numbers = rng.choice(total, size=min(count, total), replace=False)
    i = np.searchsorted(pairs_through_row, numbers, side="right")
    j = first[i] + numbers - pairs_before_row[i]
    return np.column_stack([i, j])
