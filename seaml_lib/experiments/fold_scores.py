"""The tasks of the verification experiments: each fits one model on one fold, and returns a record's row."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

from seaml_lib.experiments.folds import Fold, Outcome, fit_fold, fuse
from seaml_lib.experiments.tasks import Row, few_test_rows, tolerates
from seaml_lib.experiments.verification_methods import D_MAX
from seaml_lib.learners.itml import SEAITML
from seaml_lib.learners.seaml import SEAML
from seaml_lib.linalg import squared_norms

ROC_THRESHOLDS = np.linspace(3, -3, 121)  # in training standard deviations of the scores


def few_pairs(row: Row) -> float:
    """The tolerance of an accuracy, as a number of test pairs."""
    return few_test_rows(row) * row["n_test"] / 100


def decided(outcome: Outcome, model: Any) -> Outcome:
    """As in the paper, SEAML and SEA-ITML decide by the two-step rule, and the others by a threshold."""
    return outcome.two_step() if isinstance(model, SEAML | SEAITML) else outcome


@tolerates(auc=0.2)
def validate_fold(fold: Fold, model: Any) -> Row:
    """The area under the ROC curve of the validation pairs, in percent, after a fit on the other folds."""
    outcome = fit_fold(fold, model, validate=True)
    return {"auc": round(100 * roc_auc_score(outcome.similar[outcome.test], outcome.scores[outcome.test]), 5)}


@tolerates(accuracy=few_test_rows, rank=5)
def score_fold(fold: Fold, model: Any, dimension: int | None = None) -> Row:
    """The test accuracy in percent, and the rank of the metric."""
    outcome = fit_fold(fold, model, dimension)
    return _accuracy(decided(outcome, model)) | {"rank": outcome.rank}


@tolerates(accuracy=few_test_rows, true_accepts=few_pairs, false_accepts=few_pairs)
def score_fusion(folds: Sequence[Fold], models: Sequence[Any]) -> Row:
    """The accuracy of one model for each kind of feature, with their scores added, and its ROC curve.

    The curve is the number of similar and of dissimilar test pairs above each of ``ROC_THRESHOLDS``, and then
    of all of them. Such counts can be added over the folds.
    """
    outcome = fuse([decided(fit_fold(*each), each[1]) for each in zip(folds, models, strict=True)])
    accepted = outcome.standard_scores > np.append(ROC_THRESHOLDS, -np.inf)[:, None]
    return _accuracy(outcome) | {
        "true_accepts": accepted[:, outcome.test & outcome.similar].sum(axis=1),
        "false_accepts": accepted[:, outcome.test & ~outcome.similar].sum(axis=1),
    }


def vanishing_penalty(fold: Fold, dimension: int | None, C: float) -> float:
    """The smallest trace penalty at which SEAML's metric is zero, with ``d_max=D_MAX``.

    At M = 0 only the dissimilar pairs miss their bounds, and they pull with C times their scatter.
    """
    points = fold.points(dimension)[fold.indices[fold.train]]
    differences = points[:, 0] - points[:, 1]
    apart = differences[~fold.similar[fold.train]]
    return float(C * D_MAX / squared_norms(differences).max() * np.linalg.eigvalsh(apart.T @ apart)[-1])


def _accuracy(outcome: Outcome) -> Row:
    return {"n_test": outcome.test.sum(), "accuracy": outcome.accuracy, "converged": outcome.converged}
