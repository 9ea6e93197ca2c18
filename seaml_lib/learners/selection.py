"""The inner search: choose a setting by three-fold cross-validation on the training data."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeVar

import numpy as np

from seaml_lib.linalg import Array
from seaml_lib.neighbours import majority, neighbour_labels

Setting = TypeVar("Setting", bound=Hashable)
N_FOLDS = 3
SEARCH_ROWS = 1_500
SEARCH_PAIRS = 15_000


def cross_validate(
    folds: Iterable[tuple[Any, Any]],
    candidates: Callable[[Any], Iterable[tuple[Setting, Callable[[Array], Array]]]],
) -> dict[Setting, float]:
    """The mean held-out score of each setting, in the order tried; empty if there are no folds.

    ``folds`` come from ``LabelledRows.folds`` or ``PairedRows.folds``. ``candidates(train)`` yields each
    setting with its fitted map, so that it can share pairs and warm starts between the settings.
    """
    scores: dict[Setting, list[float]] = defaultdict(list)
    # Rough fits on part of the data stop short or lack pairs. The final fit gives its own warnings.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        for train, held in folds:
            for setting, transform in candidates(train):
                scores[setting].append(train.score(held, transform))
    return {setting: float(np.mean(values)) for setting, values in scores.items()}


def best(scores: dict[Setting, float], default: Setting) -> Setting:
    """The setting with the highest score, the earliest among equals; ``default`` if none was scored."""
    return max(scores, key=scores.__getitem__, default=default)


def linear_map(components: Array) -> Callable[[Array], Array]:
    return lambda X: X @ components.T


def inner_folds(
    classes: Array, rng: np.random.Generator | None, max_rows: int = SEARCH_ROWS
) -> list[tuple[Array, Array]]:
    """Stratified (training, held-out) rows, within a random subset of at most ``max_rows``.

    ``rng`` is None for rows that are shuffled already. Folds whose training part lacks a similar or a
    dissimilar pair are left out, so the list may be empty.
    """
    rows = (np.arange(len(classes)) if rng is None else rng.permutation(len(classes)))[:max_rows]
    rows = rows[np.argsort(classes[rows], kind="stable")]
    fold = np.arange(len(rows)) % N_FOLDS
    splits = [(rows[fold != held], rows[fold == held]) for held in range(N_FOLDS)]
    return [
        (train, held) for train, held in splits if len(held) and 1 < len(set(classes[train])) < len(train)
    ]


def neighbour_score(train: Array, train_classes: Array, held: Array, held_classes: Array) -> float:
    """The mean of 3-NN accuracy and the share of the three neighbours that are of the right class.

    Accuracy alone ties often on small folds; the share tells such settings apart.
    """
    votes = neighbour_labels(train, train_classes, held)
    return float(np.mean(majority(votes) == held_classes) + np.mean(votes == held_classes[:, None])) / 2
