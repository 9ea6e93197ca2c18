"""Table 2: its methods, their scores on repeated splits, and the tables made from those scores."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from itertools import product

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from seaml_lib.checks import check_choice
from seaml_lib.experiments.published import TABLE2
from seaml_lib.experiments.significance import LEVEL, corrected_t_test, holm, signed_rank_test
from seaml_lib.experiments.splits import Protocol, score_split
from seaml_lib.experiments.tasks import Row
from seaml_lib.learners.dml_eig import DMLEig
from seaml_lib.learners.itml import ITML, SEAITML
from seaml_lib.learners.lmnn import LMNN
from seaml_lib.learners.seaml import SEAML
from seaml_lib.learners.tuned import Tuned


def table2_methods() -> dict[str, BaseEstimator | None]:
    """Table 2's learners by name, each with its inner search. None is the Euclidean metric.

    Every baseline has four settings, and gamma's grid widens while the best lies on an edge. Pair
    learners try each setting under both pair rules. SEAML tunes itself. The protocol scales the
    features, so no learner standardises them again.

    Examples
    --------
    >>> list(table2_methods())
    ['Euclidean', 'ITML', 'LMNN', 'DML-eig', 'SEA-ITML', 'SEAML']
    """
    gammas = [{"gamma": gamma} for gamma in (0.01, 0.1, 0.5, 3.0)]
    more_gammas = {"gamma": [0.0004, 0.002, 12.0, 48.0]}
    margins = [
        {"n_neighbors": 3, "push_weight": 0.5},
        {"n_neighbors": 3, "push_weight": 0.25},
        {"n_neighbors": 3, "push_weight": 0.9},
        {"n_neighbors": 5, "push_weight": 0.5},
    ]
    soft_minima = [
        {"smoothing": 0.3, "ridge": 0.3},
        {"smoothing": 0.1, "ridge": 0.3},
        {"smoothing": 1.0, "ridge": 0.3},
        {"smoothing": 0.3, "ridge": 0.01},
    ]
    return {
        "Euclidean": None,
        "ITML": Tuned(ITML(tol=1e-3, standardize=False), gammas, search_tol=3e-2, widen=more_gammas),
        "LMNN": Tuned(LMNN(tol=1e-3, standardize=False), margins, search_tol=1e-2),
        "DML-eig": Tuned(DMLEig(tol=1e-2, standardize=False), soft_minima, search_tol=3e-2),
        "SEA-ITML": Tuned(SEAITML(tol=1e-3, standardize=False), gammas, search_tol=3e-2, widen=more_gammas),
        "SEAML": SEAML(standardize=False),
    }


def score_runs(
    map_tasks: Callable[..., list[Row]],
    protocols: Mapping[str, Protocol],
    methods: Mapping[str, BaseEstimator | None],
    runs: int | Iterable[int],
) -> pd.DataFrame:
    """Score each method on each set's splits. Tasks go run by run, so an unfinished job has every cell.

    Parameters
    ----------
    map_tasks : callable
        ``Run.map`` or ``run_tasks``, which call a function with each of a list of arguments.
    protocols : dict of str to Protocol
        The data sets by name, from ``protocol_for``.
    methods : dict of str to estimator
        The learners by name. None stands for Euclidean distance.
    runs : int or iterable of int
        The number of splits, or their seeds.

    Returns
    -------
    DataFrame
        One row for each ``dataset``, ``method`` and ``run``, with the ``accuracy`` in percent.

    Examples
    --------
    >>> from seaml_lib.datasets import load_dataset
    >>> from seaml_lib.experiments.runner import run_tasks
    >>> from seaml_lib.experiments.splits import protocol_for
    >>> scores = score_runs(run_tasks, {"iris": protocol_for(load_dataset("iris"))}, {"Euclidean": None}, 2)
    >>> scores["run"].tolist(), bool(scores["accuracy"].min() > 85)
    ([0, 1], True)
    """
    seeds = list(range(runs) if isinstance(runs, int) else runs)
    if not seeds or not protocols or not methods:
        raise ValueError("At least one run, one data set and one method are needed.")
    labels = []
    tasks = []
    for seed, name, method in product(seeds, protocols, methods):
        labels.append({"dataset": name, "method": method, "run": seed})
        tasks.append({"protocol": protocols[name], "learner": methods[method], "seed": seed})
    return pd.DataFrame(labels).join(pd.DataFrame(map_tasks(score_split, tasks)))


def summarise(scores: pd.DataFrame, datasets: Iterable[str] | None = None) -> pd.DataFrame:
    """The columns of table2.csv. Any of ``datasets`` without scores gets an empty mean and 0 runs."""
    names = scores["dataset"].unique() if datasets is None else datasets
    cells = pd.MultiIndex.from_product([list(names), scores["method"].unique()], names=["dataset", "method"])
    groups = scores.groupby(["dataset", "method"])["accuracy"]
    table = groups.agg(["mean", "std"]).reindex(cells).round(3)
    table["runs"] = groups.size().reindex(cells, fill_value=0)
    table["published"] = [TABLE2.get(method, {}).get(name, np.nan) for name, method in cells]
    return table.reset_index()


def mean_accuracies(scores: pd.DataFrame) -> pd.DataFrame:
    """The mean accuracy for each data set (row) and method (column), rounded so that equals tie."""
    return scores.pivot_table("accuracy", index="dataset", columns="method", sort=False).round(6)


def average_ranks(scores: pd.DataFrame) -> pd.DataFrame:
    """Each method's mean accuracy and mean rank, and how often it is first or second.

    Only the sets that all methods cover count, and a warning names the others.
    """
    means = _shared_sets(mean_accuracies(scores))
    ranks = means.rank(axis="columns", ascending=False)  # equal methods share their ranks
    places = means.rank(axis="columns", ascending=False, method="min")  # and here both get the better one
    columns = {
        "mean": means.mean(),
        "average_rank": ranks.mean(),
        "top_two": (places <= 2).sum(),
        "sets": means.count(),
    }
    return pd.DataFrame(columns).reset_index()


def _shared_sets(means: pd.DataFrame) -> pd.DataFrame:
    """The rows (data sets) that have a mean for every method. A warning names the others."""
    shared = means.dropna()
    if shared.empty:
        raise ValueError(f"No data set has scores for all of {', '.join(means.columns)}.")
    partial = [name for name in means.index if name not in shared.index]
    if partial:
        warnings.warn(f"Left out {', '.join(partial)}, which not every method covers.", stacklevel=3)
    return shared


def paired_tests(scores: pd.DataFrame, method: str, against: str) -> pd.DataFrame:
    """Compare two methods set by set, on the runs that both have, by the corrected t-test.

    The splits of one set overlap, so a plain t-test would find too many differences.

    Parameters
    ----------
    scores : DataFrame
        With the columns ``dataset``, ``method``, ``run``, ``accuracy``, ``n_train`` and ``n_test``.
    method, against : str
        The two methods.

    Returns
    -------
    DataFrame
        For each set that both cover: the mean ``difference`` of ``method`` less ``against``, its standard
        ``error``, the two-sided ``p``, and ``p_holm``, which allows for the number of sets.

    References
    ----------
    C. Nadeau and Y. Bengio, "Inference for the generalization error", Machine Learning 52, 2003.

    Examples
    --------
    >>> runs = {"method": list("aaabbb"), "run": [0, 1, 2] * 2, "accuracy": [92, 95, 93, 90, 91, 90]}
    >>> scores = pd.DataFrame(runs).assign(dataset="toy", n_train=70, n_test=30)
    >>> paired_tests(scores, "a", "b")[["difference", "p"]].round(2).to_numpy().tolist()
    [[3.0, 0.08]]
    """
    means = mean_accuracies(scores)
    both = [check_choice(name, "The method", means.columns) for name in (method, against)]
    rows = []
    for name in _shared_sets(means[both]).index:
        on_set = scores[scores["dataset"] == name]
        accuracy = on_set.pivot(index="run", columns="method", values="accuracy")
        differences = (accuracy[method] - accuracy[against]).dropna()
        test_to_train = on_set["n_test"].mean() / on_set["n_train"].mean()
        error, p = corrected_t_test(differences, test_to_train)
        labels = {"dataset": name, "method": method, "against": against}
        rows.append(labels | {"difference": round(differences.mean(), 6), "error": error, "p": p})
    table = pd.DataFrame(rows)
    return table.assign(p_holm=holm(table["p"]))


def overall_test(scores: pd.DataFrame, method: str, against: str) -> Row:
    """One comparison over all sets: the mean gain, the sets won and lost, and Wilcoxon's p-value."""
    tests = paired_tests(scores, method, against)
    gain = tests["difference"]
    clear = tests["p_holm"] < LEVEL
    return {
        "method": method,
        "against": against,
        "gain": gain.mean(),
        "wins": int((gain > 0).sum()),
        "losses": int((gain < 0).sum()),
        "significant_wins": int((clear & (gain > 0)).sum()),
        "significant_losses": int((clear & (gain < 0)).sum()),
        "p": signed_rank_test(gain),
    }
