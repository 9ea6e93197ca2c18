"""Tables 3 to 5 from the folds' scores, with the printed numbers beside ours."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from seaml_lib.experiments.published import Score
from seaml_lib.experiments.significance import corrected_t_test
from seaml_lib.linalg import Array

COLUMNS = ["features", "method", "mean", "std", "folds", "published"]


def summarise(scores: pd.DataFrame, *by: str, column: str = "accuracy") -> pd.DataFrame:
    """For each features, method and value of the columns ``by``: the ``mean``, ``std`` and ``folds``."""
    groups = scores.groupby(["features", *by, "method"], sort=False, dropna=False)[column]
    return groups.agg(mean="mean", std="std", folds="size").reset_index()


def pooled_scores(scores: pd.DataFrame) -> tuple[Array, Array]:
    """The false and true positive rates of one ROC curve, from the counts of all these folds."""
    false, true = (np.sum(list(scores[name]), axis=0) for name in ("false_accepts", "true_accepts"))
    return np.append(0, false / false[-1]), np.append(0, true / true[-1])


def pooled_accuracy(scores: pd.DataFrame) -> float:
    """The accuracy in percent at the equal-error point of the pooled ROC curve."""
    false, true = pooled_scores(scores)
    return 100 * float(np.interp(1.0, false + true, true))


def paired_gain(better: pd.Series, baseline: pd.Series) -> dict[str, float]:
    """The mean gain between two accuracies on the same folds, with its corrected standard error and p."""
    gains = better.to_numpy() - baseline.to_numpy()
    error, p = corrected_t_test(gains, 1 / (len(gains) - 1))
    return {"gain": float(np.mean(gains)), "error": error, "p": p}


def with_published(ours: pd.DataFrame, printed: Mapping[tuple[str, str], Score]) -> pd.DataFrame:
    """Our rows, then the paper's. A printed number shares a row only with a result on its own features."""
    table = ours.set_index(["features", "method"])
    keys = list(dict.fromkeys([*table.index, *printed]))
    table = table.reindex(keys).fillna({"folds": 0}).astype({"folds": int})
    table["published"] = [printed[key].mean if key in printed else np.nan for key in keys]
    return table.reset_index()[COLUMNS].round(2)


def side_by_side(ours: pd.DataFrame, printed: Mapping[tuple[str, str], Score]) -> pd.DataFrame:
    """The same for people: a row for each method, our features' columns first and the printed ones last."""
    cells = {(row["features"], row["method"]): Score(row["mean"], row["std"]) for _, row in ours.iterrows()}
    cells |= {(f"published, {features}", method): score for (features, method), score in printed.items()}
    columns, methods = (list(dict.fromkeys(names)) for names in zip(*cells, strict=True))
    text = [[str(cells.get((column, method), "")) for column in columns] for method in methods]
    return pd.DataFrame(text, pd.Index(methods, name="method"), columns)
