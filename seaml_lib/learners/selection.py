"""The inner search: choose a setting by three-fold cross-validation on the training data."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

import numpy as np
from sklearn.metrics import roc_auc_score

from seaml_lib.learners.validation import PairData
from seaml_lib.linalg import Array, squared_norms
from seaml_lib.neighbours import majority, neighbour_labels

Setting = TypeVar("Setting", bound=Hashable)
N_FOLDS = 3
SEARCH_ROWS = 1_500
SEARCH_PAIRS = 15_000


def inner_folds(
    classes: Array, rng: np.random.Generator, max_rows: int = SEARCH_ROWS
) -> list[tuple[Array, Array]]:
    """Stratified (training, held-out) rows, within a random subset of at most ``max_rows``.

    Folds whose training part lacks a similar or a dissimilar pair are left out, so the list may be empty.
    """
    rows = rng.permutation(len(classes))[:max_rows]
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


def cross_validate(
    X: Array,
    classes: Array,
    candidates: Callable[[Array, Array], Iterable[tuple[Setting, Array]]],
    rng: np.random.Generator,
    max_rows: int = SEARCH_ROWS,
) -> dict[Setting, float]:
    """The mean held-out score of each setting, in the order tried; empty if the data is too small to split.

    ``candidates(X_train, classes_train)`` yields (setting, components), so that it can share pairs and warm
    starts between its settings. ``max(scores, key=scores.get)`` is the choice: the earliest among equals.
    """
    scores: dict[Setting, list[float]] = defaultdict(list)
    for train, held in inner_folds(classes, rng, max_rows):
        if (X[train] == X[train[0]]).all():
            continue
        for setting, components in candidates(X[train], classes[train]):
            mapped_train, mapped_held = X[train] @ components.T, X[held] @ components.T
            scores[setting].append(neighbour_score(mapped_train, classes[train], mapped_held, classes[held]))
    return {setting: float(np.mean(values)) for setting, values in scores.items()}


def cross_validate_pairs(
    pairs: PairData,
    candidates: Callable[[PairData], Iterable[tuple[Setting, Array]]],
    rng: np.random.Generator,
) -> dict[Setting, float]:
    """The same for given pairs, scored by the area under the held-out ROC curve."""
    scores: dict[Setting, list[float]] = defaultdict(list)
    for train, rows in inner_folds(pairs.similar.astype(int), rng, SEARCH_PAIRS):
        held = pairs.take(rows)
        if held.similar.any() and not held.similar.all():
            for setting, components in candidates(pairs.take(train)):
                nearness = -squared_norms(held.differences @ components.T)
                scores[setting].append(roc_auc_score(held.similar, nearness, sample_weight=held.weights))
    return {setting: float(np.mean(values)) for setting, values in scores.items()}
