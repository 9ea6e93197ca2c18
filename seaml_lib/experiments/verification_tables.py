"""Tables 3 to 5: our results beside the printed ones, with a reason in every cell that was not run."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from seaml_lib.datasets.download import DataDir, DataUnavailable
from seaml_lib.datasets.faces.loading import FEATURE_SETS, load_benchmark
from seaml_lib.decisions import equal_error_accuracy
from seaml_lib.experiments import published
from seaml_lib.experiments.runner import run_tasks
from seaml_lib.experiments.significance import corrected_t_test
from seaml_lib.experiments.verification import Outcome, Study
from seaml_lib.experiments.verification_methods import PAIR_METHODS, fuse, run_method

COLUMNS = ["features", "method", "mean", "std", "folds", "published"]
UNAVAILABLE = "not run: data unavailable"
PUBFIG = FEATURE_SETS["pubfig-attributes"]

Results = dict[tuple[str, str], list[Outcome]]  # by features and method


def load_studies(
    names: Sequence[str], data_dir: DataDir = None, map_tasks: Callable[..., list[Any]] = run_tasks
) -> tuple[dict[str, Study], dict[str, str]]:
    """By label: a study for each feature set whose files can be had, and for the others how to get them."""
    studies, missing = {}, {}
    for name in names:
        try:
            study = Study(load_benchmark(name, data_dir), map_tasks)
        except DataUnavailable as reason:
            missing[FEATURE_SETS[name]] = str(reason)
        else:
            studies[study.label] = study
    return studies, missing


def summarise(outcomes: Sequence[Outcome]) -> dict[str, float]:
    """The mean accuracy over the folds and its sample standard deviation, in percent."""
    accuracies = [outcome.accuracy for outcome in outcomes]
    return {
        "mean": float(np.mean(accuracies)),
        "std": float(np.std(accuracies, ddof=1)),
        "folds": len(outcomes),
    }


def pooled_scores(outcomes: Sequence[Outcome]) -> tuple[np.ndarray, np.ndarray]:
    """The labels and standardised scores of all folds' test pairs, for one ROC curve."""
    similar = np.concatenate([outcome.similar[outcome.test] for outcome in outcomes])
    return similar, np.concatenate([outcome.standard_scores[outcome.test] for outcome in outcomes])


def single_features(studies: Mapping[str, Study], *, tuned: bool = True) -> Results:
    """Table 3's runs."""
    return {
        (label, method): run_method(study, method, tuned=tuned)
        for label, study in studies.items()
        for method in PAIR_METHODS
    }


def fused_features(
    studies: Mapping[str, Study], combinations: Sequence[Sequence[str]], methods: Sequence[str] = PAIR_METHODS
) -> Results:
    """Table 4's runs, for each combination of labels whose studies are all there."""
    available = [labels for labels in combinations if set(labels) <= studies.keys()]
    needed = sorted({label for labels in available for label in labels})
    single = {(label, method): run_method(studies[label], method) for label in needed for method in methods}
    return {
        (" + ".join(labels), method): fuse(*(single[label, method] for label in labels))
        for labels in available
        for method in methods
    }


def table3(results: Results) -> pd.DataFrame:
    printed = {
        (features, method): score.mean
        for features, scores in published.TABLE3.items()
        for method, score in scores.items()
    }
    return _beside(printed, {key: summarise(outcomes) for key, outcomes in results.items()})


def table4(results: Results) -> pd.DataFrame:
    printed = {(features, method): score.mean for method, (features, score) in published.TABLE4.items()}
    return _beside(printed, {key: summarise(outcomes) for key, outcomes in results.items()})


def table5(results: Results) -> pd.DataFrame:
    """Accuracy at the equal-error point of all folds' pooled scores; ``std`` is that of the folds' own."""

    def summary(outcomes: list[Outcome]) -> dict[str, float]:
        folds = [100 * equal_error_accuracy(*pooled_scores([outcome])) for outcome in outcomes]
        pooled = 100 * equal_error_accuracy(*pooled_scores(outcomes))
        return {"mean": pooled, "std": float(np.std(folds, ddof=1)), "folds": len(folds)}

    printed = {(PUBFIG, method): score for method, score in published.TABLE5.items()}
    return _beside(printed, {key: summary(outcomes) for key, outcomes in results.items()})


def by_fold(results: Results) -> pd.DataFrame:
    """One row for each features, method and fold (counted from 1)."""
    rows = [
        (features, method, fold, round(outcome.accuracy, 3), outcome.test.sum(), outcome.converged)
        for (features, method), outcomes in results.items()
        for fold, outcome in enumerate(outcomes, 1)
    ]
    return pd.DataFrame(rows, columns=["features", "method", "fold", "accuracy", "pairs", "converged"])


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """A table with ``COLUMNS`` as text for people."""
    ours = {*PAIR_METHODS, *published.TABLE5}

    def cell(row: Any) -> str:
        if row.folds:
            return f"{row.mean:.1f} \N{PLUS-MINUS SIGN} {row.std:.1f}"
        return UNAVAILABLE if row.method in ours else "not run: quoted only"

    printed = ["" if np.isnan(score) else f"{score:.1f}" for score in table["published"]]
    return table[["features", "method"]].assign(
        ours=[cell(row) for row in table.itertuples()], published=printed
    )


def _beside(
    printed: Mapping[tuple[str, str], float], ours: Mapping[tuple[str, str], dict[str, float]]
) -> pd.DataFrame:
    """A printed number shares a row only with a result on the very features that it was printed for."""
    rows = [
        {"features": key[0], "method": key[1], "folds": 0, **ours.get(key, {}), "published": printed.get(key)}
        for key in {**printed, **ours}
    ]
    table = pd.DataFrame(rows, columns=COLUMNS).astype({"mean": float, "std": float, "published": float})
    order = table["features"].factorize()[0].argsort(kind="stable")
    return table.iloc[order].reset_index(drop=True).round(2)


def paired_gain(better: Sequence[Outcome], baseline: Sequence[Outcome]) -> dict[str, float]:
    """The mean gain in accuracy over the same folds, with its corrected standard error and p."""
    gains = [first.accuracy - second.accuracy for first, second in zip(better, baseline, strict=True)]
    error, p = corrected_t_test(gains, 1 / (len(gains) - 1))
    return {"gain": float(np.mean(gains)), "error": error, "p": p}
