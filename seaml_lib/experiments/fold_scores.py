"""The tasks of the verification experiments: each fits one model on one fold, and returns a record's row."""

from collections.abc import Sequence

import numpy as np
from sklearn.metrics import roc_auc_score

from seaml_lib.experiments.folds import Fold, Outcome, fit_fold, fuse
from seaml_lib.experiments.tasks import Row, few_test_rows, tolerates
from seaml_lib.experiments.verification_methods import Model
from seaml_lib.learners.itml import SEAITML
from seaml_lib.learners.seaml import SEAML

ROC_THRESHOLDS = np.linspace(3, -3, 121)  # in training standard deviations of the scores


def _few_pairs(row: Row) -> float:
    """The tolerance of an accuracy, as a number of test pairs."""
    return few_test_rows(row) * row["n_test"] / 100


def _few_pairs_if_converged(row: Row) -> float:
    """The tolerance of an accuracy: a few test pairs, or two standard errors without convergence.

    A fit that was cut short ends wherever rounding has led it.
    """
    if row["converged"]:
        return few_test_rows(row)
    standard_error = np.sqrt(row["accuracy"] * (100 - row["accuracy"]) / row["n_test"])
    return max(2 * standard_error, few_test_rows(row))


@tolerates(auc=0.2)
def validate_fold(fold: Fold, model: Model) -> Row:
    """The area under the ROC curve of the validation pairs, in percent, after a fit on the other folds."""
    outcome = fit_fold(fold.for_validation(), model)
    auc = roc_auc_score(outcome.similar[outcome.test], outcome.scores[outcome.test])
    return {"auc": round(100 * auc, 5)}


@tolerates(accuracy=_few_pairs_if_converged, rank=5)
def score_fold(fold: Fold, model: Model, dimension: int | None = None) -> Row:
    """The test accuracy in percent, and the rank of the metric."""
    outcome = _fit_and_decide(fold, model, dimension)
    return accuracy_row(outcome) | {"rank": outcome.rank}


@tolerates(accuracy=few_test_rows, true_accepts=_few_pairs, false_accepts=_few_pairs)
def score_fusion(folds: Sequence[Fold], models: Sequence[Model]) -> Row:
    """The accuracy of one model for each kind of feature, with their scores added, and its ROC curve.

    The curve is the number of similar and of dissimilar test pairs above each of ``ROC_THRESHOLDS``, and then
    of all of them. Such counts can be added over the folds.
    """
    outcome = fuse([_fit_and_decide(fold, model) for fold, model in zip(folds, models, strict=True)])
    thresholds = np.append(ROC_THRESHOLDS, -np.inf)
    accepted = outcome.standard_scores > thresholds[:, None]
    return accuracy_row(outcome) | {
        "true_accepts": accepted[:, outcome.test & outcome.similar].sum(axis=1),
        "false_accepts": accepted[:, outcome.test & ~outcome.similar].sum(axis=1),
    }


def accuracy_row(outcome: Outcome) -> Row:
    """The columns that every tested fit has in its record."""
    return {"n_test": outcome.test.sum(), "accuracy": outcome.accuracy, "converged": outcome.converged}


def _fit_and_decide(fold: Fold, model: Model, dimension: int | None = None) -> Outcome:
    """The outcome of a fit. As in the paper, only SEAML and SEA-ITML decide by the two-step rule."""
    outcome = fit_fold(fold, model, dimension)
    return outcome.two_step() if isinstance(model, SEAML | SEAITML) else outcome
