"""Checked training data, with class labels or with labelled pairs.

Both kinds can be split into folds, scored and summed up as scatter matrices, so a learner or a search
written against them serves ``fit`` and ``fit_pairs`` alike.
"""

import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
from sklearn.metrics import roc_auc_score

from seaml_lib.checks import DataWarning, check_spread
from seaml_lib.learners.selection import SEARCH_PAIRS, inner_folds, neighbour_score
from seaml_lib.linalg import Array, fix_signs, largest_eigenpairs, squared_norms
from seaml_lib.pairs import Pairs, sample_pairs
from seaml_lib.scatter import Scatter, class_scatter, row_squares, without_offset

Map = Callable[[Array], Array]


class PairedRows(NamedTuple):
    """Rows, pairs of them, and a positive weight for each pair."""

    X: Any
    pairs: Pairs
    weights: Array

    @property
    def differences(self) -> Any:
        first, second = self.pairs.indices.T
        return self.X[first] - self.X[second]

    def take(self, chosen: Array) -> "PairedRows":
        """Some of the pairs, with only the rows that they name."""
        rows, indices = np.unique(self.pairs.indices[chosen], return_inverse=True)
        pairs = Pairs(indices.reshape(-1, 2), self.pairs.similar[chosen])
        return PairedRows(self.X[rows], pairs, self.weights[chosen])

    def distinct(self) -> "PairedRows":
        """With one row for each point, however many pairs it is in and in whichever form they were given."""
        X, (indices, similar), weights = self.take(np.arange(len(self.weights)))
        X, position = np.unique(X, axis=0, return_inverse=True)
        return PairedRows(X, Pairs(position.ravel()[indices], similar), weights)

    def usable(self) -> "PairedRows":
        """Without the pairs of zero weight and, with a warning, the dissimilar pairs of identical points."""
        differences, similar = self.differences, self.pairs.similar
        check_spread(abs(differences).max() or 1.0)
        impossible = ~similar & (row_squares(differences) == 0)
        keep = ~impossible & (self.weights > 0)
        if not similar[keep].any() or (similar[keep].all() and not similar.all()):
            raise ValueError(
                "No similar pair, or no dissimilar one, is left once zero weights and dissimilar pairs of "
                "identical points are set aside."
            )
        if impossible.any():
            message = f"Left out {impossible.sum()} dissimilar pair(s) of identical points."
            warnings.warn(f"{message} No metric separates them.", DataWarning, stacklevel=4)
        return PairedRows(self.X, Pairs(self.pairs.indices[keep], similar[keep]), self.weights[keep])

    def folds(self, rng: np.random.Generator | None) -> Iterator[tuple["PairedRows", "PairedRows"]]:
        """(training, held-out) pairs, with both kinds of pair on both sides."""
        for train, held in inner_folds(self.pairs.similar.astype(int), rng, SEARCH_PAIRS):
            if len(set(self.pairs.similar[held])) == 2:
                yield self.take(train), self.take(held)

    def score(self, held: "PairedRows", transform: Map) -> float:
        """The area under the ROC curve of the held-out pairs."""
        nearness = -squared_norms(held.pairs.differences(transform(held.X)))
        return float(roc_auc_score(held.pairs.similar, nearness, sample_weight=held.weights))

    def scatter(self) -> tuple[Scatter, Scatter]:
        """The scatter of the dissimilar pairs' differences, and of the similar pairs'."""
        rows, similar = sp.diags_array(np.sqrt(self.weights)) @ self.differences, self.pairs.similar
        # With similar pairs alone, the rows' whole spread stands in for that of dissimilar pairs.
        return Scatter(without_offset(self.X) if similar.all() else rows[~similar]), Scatter(rows[similar])

    def teach(self, learner: Any) -> Any:
        return learner.fit_pairs(*self.pairs, X=self.X, sample_weight=self.weights)


class LabelledRows(NamedTuple):
    """Rows, and the class of each as a code from 0."""

    X: Any
    classes: Array

    def draw_pairs(self, rule: str, n_pairs: int | None, rng: np.random.Generator) -> PairedRows:
        pairs = sample_pairs(*self, rule=rule, n_pairs=n_pairs, random_state=rng)
        if rule == "near" and len(set(pairs.similar)) < 2:
            # Classes made of copies of one point have no near pairs, but they do have pairs.
            pairs = sample_pairs(*self, rule="random", n_pairs=n_pairs, random_state=rng)
        if pairs.similar.all():
            raise ValueError("The classes consist of identical points, so no metric can separate them.")
        return PairedRows(self.X, pairs, np.ones(len(pairs.similar))).usable()

    def folds(self, rng: np.random.Generator | None) -> Iterator[tuple["LabelledRows", "LabelledRows"]]:
        """(training, held-out) rows, where the training rows are not all alike."""
        X, classes = self
        for train, held in inner_folds(classes, rng):
            if (X[train] != X[train[0]]).any():
                yield LabelledRows(X[train], classes[train]), LabelledRows(X[held], classes[held])

    def score(self, held: "LabelledRows", transform: Map) -> float:
        """How well the held-out rows' nearest neighbours among these rows give their classes."""
        return neighbour_score(transform(self.X), self.classes, transform(held.X), held.classes)

    def scatter(self) -> tuple[Scatter, Scatter]:
        """The scatter between the classes, and within them."""
        return class_scatter(*self)

    def teach(self, learner: Any) -> Any:
        return learner.fit(*self)


Supervision = LabelledRows | PairedRows


def separating_axes(between: Array, within: Array, count: int) -> Array:
    """Orthonormal rows along which the classes lie furthest apart, and after those, vary the most."""
    _, vectors = largest_eigenpairs(between + 1e-6 * within, count)
    return fix_signs(vectors.T[::-1])
