"""Tables 3 to 5 from the folds' scores, with the printed numbers beside ours."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from seaml_lib.datasets.faces.loading import FEATURE_SETS
from seaml_lib.experiments.published import Score
from seaml_lib.experiments.significance import corrected_t_test
from seaml_lib.experiments.verification_methods import BEYOND_THE_PAPER, PAIR_METHODS
from seaml_lib.linalg import Array

COLUMNS = ["features", "method", "mean", "std", "folds", "published"]
AUTHORS_FEATURES = [FEATURE_SETS[name] for name in ("lfw-sift", "lfw-attributes", "pubfig-attributes")]

Printed = Mapping[tuple[str, str], Score]  # by features and method


def summarise(scores: pd.DataFrame, *by: str, column: str = "accuracy") -> pd.DataFrame:
    """The ``mean``, ``std`` and number of ``folds`` of a column, by feature set, ``by`` and method."""
    groups = scores.groupby(["features", *by, "method"], sort=False, dropna=False)[column]
    return groups.agg(mean="mean", std="std", folds="size").reset_index()


def pooled_scores(scores: pd.DataFrame) -> tuple[Array, Array]:
    """The false and true positive rates of one ROC curve, from the counts of all these folds."""
    false_accepts = np.sum(list(scores["false_accepts"]), axis=0)
    true_accepts = np.sum(list(scores["true_accepts"]), axis=0)
    # The last threshold accepts every pair, so the last counts are the totals.
    return np.append(0, false_accepts / false_accepts[-1]), np.append(0, true_accepts / true_accepts[-1])


def pooled_accuracy(scores: pd.DataFrame) -> float:
    """The accuracy in percent at the equal-error point of the pooled ROC curve."""
    false_rate, true_rate = pooled_scores(scores)
    return 100 * float(np.interp(1.0, false_rate + true_rate, true_rate))  # there, the two rates add up to 1


def paired_gain(better: pd.Series, baseline: pd.Series) -> dict[str, float]:
    """The mean gain between two accuracies on the same folds, with its corrected standard error and p."""
    gains = better.to_numpy() - baseline.to_numpy()
    error, p = corrected_t_test(gains, test_to_train=1 / (len(gains) - 1))
    return {"gain": float(np.mean(gains)), "error": error, "p": p}


def with_published(ours: pd.DataFrame, printed: Printed) -> pd.DataFrame:
    """Our rows, then the paper's. A printed number shares a row only with a result on its own features."""
    table = ours.set_index(["features", "method"])
    keys = list(dict.fromkeys([*table.index, *printed]))
    table = table.reindex(keys)
    table["folds"] = table["folds"].fillna(0).astype(int)
    table["published"] = [printed[key].mean if key in printed else np.nan for key in keys]
    return table.reset_index()[COLUMNS].round(2)


def side_by_side(ours: pd.DataFrame, printed: Printed) -> pd.DataFrame:
    """A table of texts: a row for each method, and a column for each feature set, the paper's last."""
    return _cells(ours, printed).map(str, na_action="ignore").fillna("")


def winners(ours: pd.DataFrame, printed: Printed) -> pd.DataFrame:
    """Which cells of ``side_by_side`` are the best of their column, as far as their one decimal tells."""
    means = _cells(ours, printed).map(lambda score: round(score.mean, 1), na_action="ignore")
    has_rivals = means.count() > 1
    return (means == means.max()) & has_rivals


def _cells(ours: pd.DataFrame, printed: Printed) -> pd.DataFrame:
    """A table of ``Score`` or None: a row for each method, a column for each feature set, ours first."""
    cells = {}
    for row in ours.to_dict("records"):
        cells[row["method"], row["features"]] = Score(row["mean"], row["std"])
    for (features, method), score in printed.items():
        cells[method, f"published, {features}"] = score
    methods = list(dict.fromkeys(method for method, _ in cells))
    columns = list(dict.fromkeys(column for _, column in cells))
    rows = [[cells.get((method, column)) for column in columns] for method in methods]
    return pd.DataFrame(rows, index=pd.Index(methods, name="method"), columns=columns)


def note_on_methods(methods: Iterable[str]) -> str:
    """For a caption: which of these methods we tuned, which are ours, and whether any was told identities."""
    names = list(dict.fromkeys(methods))
    tuned = [name for name in names if name in PAIR_METHODS + BEYOND_THE_PAPER and name != "Euclidean"]
    ours = [name for name in names if name in BEYOND_THE_PAPER]
    sentences = []
    if tuned:
        sentences.append(f"Tuned within the training folds: {', '.join(tuned)}.")
    if ours:
        sentences.append(f"Ours, and beyond the paper: {', '.join(ours)}.")
    if any(name.endswith("(unrestricted)") for name in names):
        sentences.append("A method marked unrestricted was given the identities that the protocol withholds.")
    return " ".join(sentences)


def note_on_substitutes(features: Iterable[str]) -> str:
    """For a caption: which of these results' features are not the authors'. Empty if all of them are."""
    substitutes = []
    for label in features:
        for kind in label.removesuffix(", PCA only").split(" + "):
            if kind not in AUTHORS_FEATURES and kind not in substitutes:
                substitutes.append(kind)
    if not substitutes:
        return ""
    return (
        f"Substitutes for the authors' features: {', '.join(substitutes)}. "
        "Results on a substitute compare the methods with each other, not with published numbers."
    )
