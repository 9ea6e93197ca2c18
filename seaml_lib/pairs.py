"""Drawing similar and dissimilar pairs from class labels.

No pair is drawn twice, in either order, and no dissimilar pair joins two identical points.
"""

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
    """The differences with their largest squared length brought to ``d_max``, and the factor on squares."""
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
    if rule != "near":
        count = n_pairs // 2 if n_pairs and rule == "mixed" else n_pairs
        parts.append(_random(X, classes, count or int(np.clip(5 * len(X), 1_000, 20_000)), rng))
    if rule != "random":
        parts.append(_near(snap_to_grid(X), classes, n_pairs, rng))
    indices = _first_of_each(np.vstack(parts), len(X))[:n_pairs]
    if n_pairs is not None and len(indices) < n_pairs:
        message = f"{n_pairs} pairs were asked for, but only {len(indices)} usable ones were found."
        warnings.warn(message, DataWarning, stacklevel=2)
    return Pairs(indices, classes[indices[:, 0]] == classes[indices[:, 1]])


def _first_of_each(indices: Array, n_rows: int) -> Array:
    """The distinct unordered pairs, in their order of appearance."""
    ordered = np.sort(indices, axis=1)
    return ordered[np.sort(np.unique(ordered[:, 0] * n_rows + ordered[:, 1], return_index=True)[1])]


def _near(grid: Array, classes: Array, n_pairs: int | None, rng: np.random.Generator) -> Array:
    n = len(grid)
    # Mutual neighbours give one pair, so k of each kind give between nk and 2nk pairs.
    k = _NEIGHBOURS if n_pairs is None else min(-(-n_pairs // n), n - 1)
    parts = [np.arange(n)] if n <= _SEARCH_ROWS else np.array_split(rng.permutation(n), -(-n // _SEARCH_ROWS))
    while True:
        partners = np.empty((k, n, 2), dtype=int)
        for rows in parts:
            for label in np.unique(classes[rows]):
                own, others = rows[classes[rows] == label], rows[classes[rows] != label]
                for kind, pool in enumerate((own, others)):
                    found = nearest(grid[own], grid[pool], k, distinct=True)
                    partners[:, own, kind] = np.append(pool, -1)[found].T
        order = np.arange(n) if n_pairs is None else rng.permutation(n)
        points = np.broadcast_to(order[None, :, None], partners.shape)
        indices = np.column_stack([points.ravel(), partners[:, order].ravel()])
        indices = _first_of_each(indices[indices[:, 1] >= 0], n)
        if n_pairs is None or len(indices) >= n_pairs or k == n - 1:
            return indices[:n_pairs]
        k = min(2 * k, n - 1)


def _random(X: Array, classes: Array, n_pairs: int, rng: np.random.Generator) -> Array:
    # With the rows sorted by class, the later partners of each kind form one range for each row.
    order = np.argsort(classes, kind="stable")
    position = np.arange(len(X))
    class_end = np.cumsum(np.bincount(classes))[classes[order]]

    def draw(first: Array, end: Array | int, count: int) -> Array:
        sizes = end - first
        ends = np.cumsum(sizes)
        ranks = rng.choice(ends[-1], size=min(count, ends[-1]), replace=False)
        rows = np.searchsorted(ends, ranks, side="right")
        return np.sort(order[np.column_stack([rows, first[rows] + ranks - (ends - sizes)[rows]])], axis=1)

    similar = draw(position + 1, class_end, n_pairs)
    dissimilar = draw(class_end, len(X), 2 * n_pairs)
    row_id = np.unique(X, axis=0, return_inverse=True)[1].ravel()
    dissimilar = dissimilar[row_id[dissimilar[:, 0]] != row_id[dissimilar[:, 1]]]
    similar = similar[: max(n_pairs // 2, n_pairs - len(dissimilar))]
    return np.vstack([similar, dissimilar[: n_pairs - len(similar)]])
