"""The inner search: choose a setting by three-fold cross-validation on the training data."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from contextlib import AbstractContextManager
from typing import Protocol, Self, TypeVar

import numpy as np

from seaml_lib.linalg import Array

N_FOLDS = 3
SEARCH_ROWS = 1_500
SEARCH_PAIRS = 15_000
# A sample with fewer rows of a class has too few neighbours of the right class to score a search.
_ROWS_A_CLASS = 6

Map = Callable[[Array], Array]
Setting = TypeVar("Setting", bound=Hashable)


class Scorable(Protocol):
    """Training data that can score a map on held-out data: ``LabelledRows`` or ``PairedRows``."""

    def score(self, held: Self, transform: Map) -> float: ...


Rows = TypeVar("Rows", bound=Scorable)


def cross_validate(
    folds: Iterable[tuple[Rows, Rows]], fit_all: Callable[[Rows], Iterable[tuple[Setting, Map]]]
) -> dict[Setting, float]:
    """The mean held-out score of each setting; empty if there are no folds.

    ``folds`` come from ``LabelledRows.folds`` or ``PairedRows.folds``. ``fit_all(train)`` gives each setting
    with its fitted map. It fits them all in one call, so that they can share pairs and warm starts.
    """
    scores: dict[Setting, list[float]] = defaultdict(list)
    with quiet_fits():
        for train, held in folds:
            for setting, transform in fit_all(train):
                scores[setting].append(train.score(held, transform))
    return {setting: float(np.mean(values)) for setting, values in scores.items()}


def quiet_fits() -> AbstractContextManager[object]:
    """A context that hides the warnings of rough fits on part of the data. The final fit gives its own."""
    return warnings.catch_warnings(action="ignore", category=UserWarning)


def linear_map(components: Array) -> Map:
    """The function that multiplies rows by ``components``."""
    return lambda X: X @ components.T


def inner_folds(
    classes: Array, rng: np.random.Generator | None, max_rows: int = SEARCH_ROWS
) -> list[tuple[Array, Array]]:
    """Stratified (training, held-out) rows, within a random sample of at most ``max_rows``.

    ``rng`` is None for rows that are shuffled already. Folds whose training part lacks a similar or a
    dissimilar pair are left out, so the list may be empty.
    """
    rows = np.arange(len(classes))[:max_rows] if rng is None else sample_rows(classes, rng, max_rows)
    rows = rows[np.argsort(classes[rows], kind="stable")]
    fold_of_row = np.arange(len(rows)) % N_FOLDS
    folds = []
    for fold in range(N_FOLDS):
        train = rows[fold_of_row != fold]
        held = rows[fold_of_row == fold]
        n_classes = len(np.unique(classes[train]))
        has_both_kinds_of_pair = 1 < n_classes < len(train)
        if len(held) > 0 and has_both_kinds_of_pair:
            folds.append((train, held))
    return folds


def sample_rows(classes: Array, rng: np.random.Generator, max_rows: int) -> Array:
    """The indices of at most ``max_rows`` random rows.

    Of very many classes only some are taken, so that a row still has others of its class in the sample.
    """
    rows = rng.permutation(len(classes))
    labels, sizes = np.unique(classes, return_counts=True)
    if len(rows) > max_rows and len(labels) * _ROWS_A_CLASS > max_rows:
        order = rng.permutation(len(labels))
        rows_so_far = np.cumsum(np.minimum(sizes[order], _ROWS_A_CLASS))
        taken = labels[order[rows_so_far <= max_rows]]
        rows = rows[np.isin(classes[rows], taken)]
    return rows[:max_rows]
