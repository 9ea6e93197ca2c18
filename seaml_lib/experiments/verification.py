"""A study of one feature set: each fold chooses a setting on its training pairs, and is then tested."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from seaml_lib.checks import check_choice
from seaml_lib.datasets.faces.loading import FEATURE_SETS
from seaml_lib.experiments.fold_scores import score_fold, score_fusion, validate_fold
from seaml_lib.experiments.folds import load_fold, needs_identities
from seaml_lib.experiments.tasks import Data, Row, Task

N_FOLDS = 10
FIRST_SETTINGS = 4


class Study:
    """The ten folds of LFW View 2 or PubFig with one kind of feature.

    Parameters
    ----------
    run : Run
        Reads the tasks from their records, or computes them.
    features : str
        A feature set of ``load_benchmark``, such as "lfw-our-sift".
    unrestricted : bool, default=False
        Whether a learner that has no ``fit_pairs`` may be given the people's identities. Its results are then
        labelled "(unrestricted)".
    load : callable, default=load_fold
        The loader of a fold.
    **options
        For the loader. ``plain=True`` gives plain principal components of our features.

    Attributes
    ----------
    label : str
        What results on these features are called.

    Examples
    --------
    >>> from seaml_lib.experiments.verification_methods import candidates
    >>> from seaml_lib.suite import Run
    >>> study = Study(Run(), "lfw-our-sift")
    >>> chosen = study.choose("KISSME", candidates("KISSME"))
    >>> len(study.test("KISSME", chosen))
    10
    """

    def __init__(
        self, run: Any, features: str, *, unrestricted: bool = False, load: Any = load_fold, **options: Any
    ) -> None:
        self.label = FEATURE_SETS[check_choice(features, "The feature set", FEATURE_SETS)]
        self.label += ", PCA only" if options.get("plain") else ""
        self.folds = {fold: Data(load, features, fold=fold, **options) for fold in range(1, N_FOLDS + 1)}
        self._run, self._unrestricted = run, unrestricted

    def choose(self, method: str, *grids: Sequence[Any]) -> dict[int, Any]:
        """For each fold, the model with the best AUC on its validation pairs.

        A grid is a list of models in the order of one setting. Its middle four are tried, and then the next
        one outwards for as long as the best lies on an edge. Folds without data or a record are left out.
        """
        if sum(map(len, grids)) == 1:
            return dict.fromkeys(self.folds, grids[0][0])
        best = pd.concat([self._search(method, grid) for grid in grids], ignore_index=True)
        best = best.sort_values("auc", ascending=False, kind="stable").drop_duplicates("fold")
        return dict(sorted(zip(best["fold"], best["model"], strict=True)))

    def test(self, method: str, models: dict[int, Any], dimension: int | None = None) -> pd.DataFrame:
        """A row for each fold: the ``accuracy`` of its model, fitted on all the other folds."""
        return self.measure("pair_scores", score_fold, method, models, dimension=dimension)

    def test_fused(self, method: str, parts: dict["Study", dict[int, Any]]) -> pd.DataFrame:
        """The same with the ROC curve, for the summed scores of each study's models."""
        features = " + ".join(study.label for study in parts)
        tasks = [
            Task(
                self._labels(method, fold, parts[self][fold]) | {"features": features},
                folds=[study.folds[fold] for study in parts],
                models=[models[fold] for models in parts.values()],
            )
            for fold in self.folds
            if all(fold in models for models in parts.values())
        ]
        return self._run.recorded("pair_curves", score_fusion, tasks)

    def measure(
        self, record: str, function: Callable[..., Row], method: str, models: dict[int, Any], **arguments: Any
    ) -> pd.DataFrame:
        """A row for each fold: ``function(fold, model, **arguments)``, kept in the record of this name."""
        tasks = [
            Task(self._labels(method, fold, model), fold=self.folds[fold], model=model, **arguments)
            for fold, model in models.items()
        ]
        return self._run.recorded(record, function, tasks)

    def _search(self, method: str, grid: Sequence[Any]) -> pd.DataFrame:
        start = max(len(grid) - FIRST_SETTINGS, 0) // 2
        waiting = [(fold, at) for fold in self.folds for at in range(len(grid))[start:][:FIRST_SETTINGS]]
        aucs: dict[int, dict[int, float]] = {}
        while waiting:
            tasks = [
                Task(self._labels(method, fold, grid[at]) | {"at": at}, fold=self.folds[fold], model=grid[at])
                for fold, at in waiting
            ]
            rows = self._run.recorded("pair_search", validate_fold, tasks).to_dict("records")
            for row in rows:
                aucs.setdefault(row["fold"], {})[row["at"]] = row["auc"]
            best = {fold: max(tried, key=tried.__getitem__) for fold, tried in aucs.items()}
            beside = [(fold, at + step) for fold, at in best.items() for step in (-1, 1)]
            waiting = [(f, at) for f, at in beside if rows and 0 <= at < len(grid) and at not in aucs[f]]
        chosen = [(fold, aucs[fold][at], grid[at]) for fold, at in best.items()]
        return pd.DataFrame(chosen, columns=["fold", "auc", "model"]).astype({"auc": float, "model": object})

    def _labels(self, method: str, fold: int, model: Any) -> Row:
        if needs_identities(model) and not self._unrestricted:
            raise ValueError(
                f"{method} has no fit_pairs, so it needs the people's identities, which the image-restricted "
                "protocol withholds. Set unrestricted to give it those; its results are then labelled so."
            )
        suffix = " (unrestricted)" if needs_identities(model) else ""
        return {"features": self.label, "method": method + suffix, "fold": fold}
