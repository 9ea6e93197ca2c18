"""Checked training data, with class labels or with labelled pairs.

Both kinds can be split into folds, scored and summed up as scatter matrices, so a learner or a search
written against them serves ``fit`` and ``fit_pairs`` alike.
"""

import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy.sparse
from scipy.sparse.csgraph import connected_components
from sklearn.base import BaseEstimator
from sklearn.metrics import roc_auc_score

from seaml_lib.checks import DataWarning, NothingToSeparate, check_spread
from seaml_lib.learners.selection import SEARCH_PAIRS, Map, inner_folds
from seaml_lib.linalg import Array, Matrix, fix_signs, largest_eigenpairs, squared_norms
from seaml_lib.neighbours import majority, neighbour_labels
from seaml_lib.pairs import Pairs, sample_pairs
from seaml_lib.scatter import Scatter, class_scatter, row_squares, without_offset


class PairedRows(NamedTuple):
    """Rows, pairs of them, and a positive weight for each pair."""

    X: Matrix
    pairs: Pairs
    weights: Array

    @property
    def differences(self) -> Matrix:
        """x_i - x_j for each pair."""
        first, second = self.pairs.indices.T
        return self.X[first] - self.X[second]

    @property
    def n_examples(self) -> int:
        return len(self.weights)

    @property
    def used_rows(self) -> Array:
        """The indices of the rows that are in some pair."""
        return np.unique(self.pairs.indices)

    @property
    def chance_score(self) -> float:
        """What ``score`` gives a map that knows nothing."""
        return 0.5

    @property
    def used_X(self) -> Matrix:
        """The rows of X that are in some pair."""
        return self.X[self.used_rows]

    def with_rows(self, X: Matrix) -> "PairedRows":
        """The same pairs, with the rows in other coordinates."""
        return PairedRows(X, self.pairs, self.weights)

    def take(self, chosen: Array) -> "PairedRows":
        """Some of the pairs, with only the rows that they name."""
        rows, indices = np.unique(self.pairs.indices[chosen], return_inverse=True)
        pairs = Pairs(indices.reshape(-1, 2), self.pairs.similar[chosen])
        return PairedRows(self.X[rows], pairs, self.weights[chosen])

    def without_rows(self, rows: Array) -> "PairedRows | None":
        """The pairs that name none of ``rows``; None if that would leave out all pairs of a kind."""
        is_kept = np.isin(self.pairs.indices, rows).sum(axis=1) == 0
        if set(self.pairs.similar[is_kept]) != set(self.pairs.similar):
            return None
        return self.take(is_kept)

    def distinct(self) -> "PairedRows":
        """The same pairs, on an X that holds each of their points once and no other row."""
        used = self.take(np.arange(self.n_examples))
        X, new_row = np.unique(used.X, axis=0, return_inverse=True)
        pairs = Pairs(new_row.ravel()[used.pairs.indices], used.pairs.similar)
        return PairedRows(X, pairs, used.weights)

    def groups(self) -> Array:
        """A code for each row, shared by the rows that a chain of similar pairs joins."""
        first, second = self.pairs.indices[self.pairs.similar].T
        n_rows = self.X.shape[0]
        links = scipy.sparse.coo_array((np.ones(len(first)), (first, second)), shape=(n_rows, n_rows))
        _, codes = connected_components(links, directed=False)
        return codes

    def usable(self) -> "PairedRows":
        """The pairs, less those of zero weight and, with a warning, dissimilar ones of identical points."""
        differences = self.differences
        similar = self.pairs.similar
        largest = abs(differences).max()
        if largest > 0:
            check_spread(largest)
        is_impossible = ~similar & (row_squares(differences) == 0)
        is_kept = ~is_impossible & (self.weights > 0)
        if set(similar[is_kept]) != set(similar):
            raise NothingToSeparate(
                "No similar pair, or no dissimilar one, is left once zero weights and dissimilar pairs of "
                "identical points are set aside."
            )
        if is_impossible.any():
            message = f"Left out {is_impossible.sum()} dissimilar pair(s) of identical points."
            warnings.warn(f"{message} No metric separates them.", DataWarning, stacklevel=4)
        pairs = Pairs(self.pairs.indices[is_kept], similar[is_kept])
        return PairedRows(self.X, pairs, self.weights[is_kept])

    def folds(self, rng: np.random.Generator | None) -> Iterator[tuple["PairedRows", "PairedRows"]]:
        """(training, held-out) pairs, with both kinds of pair on both sides."""
        for train, held in inner_folds(self.pairs.similar.astype(int), rng, SEARCH_PAIRS):
            if len(set(self.pairs.similar[held])) == 2:
                yield self.take(train), self.take(held)

    def score(self, held: "Supervision", transform: Map) -> float:
        """The area under the ROC curve of the ``held`` pairs, by their distances after ``transform``."""
        assert isinstance(held, PairedRows)
        distances = squared_norms(held.pairs.differences(transform(held.X)))
        return float(roc_auc_score(held.pairs.similar, -distances, sample_weight=held.weights))

    def scatter(self) -> tuple[Scatter, Scatter]:
        """The scatter of the dissimilar pairs' differences, and of the similar pairs'."""
        weighted = scipy.sparse.diags_array(np.sqrt(self.weights)) @ self.differences
        similar = self.pairs.similar
        # With similar pairs alone, the rows' whole spread stands in for that of dissimilar pairs.
        apart = without_offset(self.X) if similar.all() else weighted[~similar]
        return Scatter(apart), Scatter(weighted[similar])

    def teach(self, learner: BaseEstimator) -> BaseEstimator:
        """Fit a learner on these pairs."""
        return learner.fit_pairs(self.pairs.indices, self.pairs.similar, X=self.X, sample_weight=self.weights)


class LabelledRows(NamedTuple):
    """Rows, and the class of each as a code from 0."""

    X: Matrix
    classes: Array

    @property
    def n_examples(self) -> int:
        return len(self.classes)

    @property
    def used_rows(self) -> Array:
        """The indices of all the rows, since each has a label."""
        return np.arange(len(self.classes))

    @property
    def chance_score(self) -> float:
        """About what ``score`` gives a map that knows nothing."""
        shares = np.bincount(self.classes) / len(self.classes)
        return float(shares @ shares)

    @property
    def used_X(self) -> Matrix:
        """All of X. ``PairedRows`` leaves out the rows that are in no pair."""
        return self.X

    def with_rows(self, X: Matrix) -> "LabelledRows":
        """The same classes, with the rows in other coordinates."""
        return LabelledRows(X, self.classes)

    def take(self, rows: Array) -> "LabelledRows":
        """The rows at these indices, with their classes."""
        return LabelledRows(self.X[rows], self.classes[rows])

    def without_rows(self, rows: Array) -> "LabelledRows | None":
        """The data less ``rows``; None if it would then lack a class, or have no two rows of one class."""
        others = self.take(np.setdiff1d(self.used_rows, rows))
        n_classes = len(np.unique(self.classes))
        if len(np.unique(others.classes)) < n_classes or others.n_examples == n_classes:
            return None
        return others

    def groups(self) -> Array:
        """A code for each row, shared by the rows that belong together."""
        return self.classes

    def draw_pairs(self, rule: str, n_pairs: int | None, rng: np.random.Generator) -> PairedRows:
        """Pairs of these rows, as ``sample_pairs`` draws them."""
        pairs = sample_pairs(self.X, self.classes, rule=rule, n_pairs=n_pairs, random_state=rng)
        if rule == "near" and len(set(pairs.similar)) < 2:
            # Classes made of copies of one point have no near pairs, but they do have pairs.
            pairs = sample_pairs(self.X, self.classes, rule="random", n_pairs=n_pairs, random_state=rng)
        if len(set(pairs.similar)) < 2:
            raise NothingToSeparate(
                "The classes consist of identical points, so no metric can separate them."
            )
        return PairedRows(self.X, pairs, np.ones(len(pairs.similar))).usable()

    def folds(self, rng: np.random.Generator | None) -> Iterator[tuple["LabelledRows", "LabelledRows"]]:
        """(training, held-out) rows, where the training rows are not all alike."""
        for train, held in inner_folds(self.classes, rng):
            if (self.X[train] != self.X[train[0]]).any():
                yield self.take(train), self.take(held)

    def score(self, held: "Supervision", transform: Map) -> float:
        """How well the held-out rows' three nearest neighbours among these rows give their classes.

        It is the mean of the vote's accuracy and the share of the neighbours that are of the right class.
        Accuracy alone ties often on small folds, and the share tells such settings apart.
        """
        assert isinstance(held, LabelledRows)
        votes = neighbour_labels(transform(self.X), self.classes, transform(held.X))
        accuracy = np.mean(majority(votes) == held.classes)
        share_right = np.mean(votes == held.classes[:, None])
        return float(accuracy + share_right) / 2

    def scatter(self) -> tuple[Scatter, Scatter]:
        """The scatter between the classes, and within them."""
        return class_scatter(self.X, self.classes)

    def teach(self, learner: BaseEstimator) -> BaseEstimator:
        """Fit a learner on these rows."""
        return learner.fit(self.X, self.classes)


Supervision = LabelledRows | PairedRows


def separating_axes(between: Array, within: Array, count: int) -> Array:
    """``count`` orthonormal rows along which ``between`` is largest; ``within`` settles its ties."""
    _, vectors = largest_eigenpairs(between + 1e-6 * within, count)
    return fix_signs(vectors.T[::-1])
