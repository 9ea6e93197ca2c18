"""How sure a difference between two scores is, given that both come from the same few overlapping folds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats
from sklearn.utils.class_weight import compute_sample_weight

from seaml_lib.linalg import Array
from seaml_lib.own_data.problem import Fold
from seaml_lib.own_data.scoring import FoldScore


class Gain(NamedTuple):
    """One method's lead over another, in points, with its standard error and its 95% margin."""

    points: float
    error: float
    margin: float

    @property
    def is_clear(self) -> bool:
        """Whether the lead exceeds its 95% margin."""
        return self.points > self.margin

    @property
    def is_likely(self) -> bool:
        """Whether the lead exceeds one standard error. A smaller one does not pay for a harder method."""
        return self.points > self.error + 1e-9


class Scoreboard:
    """Every method's scores on the same folds. ``score`` is "accuracy" or "balanced_accuracy"."""

    def __init__(self, outcomes: Sequence[FoldScore], folds: Sequence[Fold], score: str) -> None:
        self.score = score
        self.n_folds = len(folds)
        self.n_tested = len(np.unique(np.concatenate([fold.test for fold in folds])))
        # In verification the folds hold pairs, so this counts the pairs that are used on each side.
        self.test_to_train = float(np.mean([len(fold.test) / len(fold.train) for fold in folds]))
        self.outcomes: dict[str, list[FoldScore]] = {}
        for outcome in outcomes:
            self.outcomes.setdefault(outcome.method, []).append(outcome)
        # A mean over only the folds that worked would not compare.
        self.complete = [method for method in self.outcomes if not np.isnan(self.scores(method)).any()]

    def scores(self, method: str) -> Array:
        """The method's score on each fold, in percent."""
        return np.array([getattr(outcome, self.score) for outcome in self.outcomes[method]])

    def mean(self, method: str) -> float:
        """The method's mean score, rounded so that equal scores tie and the earlier method wins."""
        return round(float(self.scores(method).mean()), 9)

    @property
    def guessing(self) -> float:
        """The score of always giving the commonest answer."""
        any_outcome = self.outcomes[self.complete[0]][0]  # all hold the same scores for guessing
        return any_outcome.guessing[self.score]

    def gain(self, method: str, other: str, n_tried: int) -> Gain:
        """The lead of ``method`` over ``other``.

        A few folds can agree by chance, so its error is at least that of McNemar's test, which counts the
        rows that only one of the two gets right. The margin holds for ``n_tried`` methods together
        (Bonferroni), since trying many gives one of them a lead by chance.
        """
        by_fold = zip(self.outcomes[method], self.outcomes[other], strict=True)
        disagreements = [disagreement(ours, theirs, self.score) for ours, theirs in by_fold]
        over_rows = 100 * float(np.sqrt(np.mean(disagreements) / self.n_tested))
        over_folds = self._error_over_folds(self.scores(method) - self.scores(other))
        error = max(over_folds, over_rows)
        margin = error * stats.t.ppf(1 - 0.025 / n_tried, self.n_folds - 1)
        return Gain(self.mean(method) - self.mean(other), error, margin)

    def beats_guessing(self, method: str) -> bool:
        """Whether the method's lead over guessing is clear, by two tests that must both pass.

        One counts the rows, and holds for all the methods together. The other looks at the spread of the
        folds, which also shows when the rows of a group stand and fall together.
        """
        chance = self.guessing / 100
        truth = np.concatenate([outcome.truth for outcome in self.outcomes[method]])
        variance = chance * (1 - chance) * np.mean(_weights(truth, self.score) ** 2) / self.n_tested
        over_rows = stats.norm.ppf(1 - 0.025 / len(self.complete)) * 100 * np.sqrt(variance)
        over_folds = stats.t.ppf(0.975, self.n_folds - 1) * self._error_over_folds(self.scores(method))
        return bool(self.mean(method) - self.guessing > max(over_rows, over_folds))

    def _error_over_folds(self, values: Array) -> float:
        """The standard error of a mean over folds that share training rows (Nadeau and Bengio, 2003)."""
        return float(np.sqrt((1 / self.n_folds + self.test_to_train) * values.var(ddof=1)))


def disagreement(ours: FoldScore, theirs: FoldScore, score: str) -> float:
    """The variance of one row's part in a gain: about the share of rows that only one method gets right."""
    only_one_is_right = (ours.predicted == ours.truth) != (theirs.predicted == ours.truth)
    return float(np.mean(_weights(ours.truth, score) ** 2 * only_one_is_right))


def _weights(truth: Array, score: str) -> Array:
    """How much each row counts in the score."""
    return compute_sample_weight(None if score == "accuracy" else "balanced", truth)
