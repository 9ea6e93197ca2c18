"""A study of one feature set: each fold chooses a setting on its training pairs, and is then tested."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

import pandas as pd

from seaml_lib.checks import check_choice
from seaml_lib.datasets.faces.loading import FEATURE_SETS
from seaml_lib.experiments.fold_scores import score_fold, score_fusion, validate_fold
from seaml_lib.experiments.folds import Fold, load_fold, needs_identities
from seaml_lib.experiments.tasks import Data, Row, Task
from seaml_lib.experiments.verification_methods import Model, for_a_search

N_FOLDS = 10
FIRST_SETTINGS = 4

Chosen = dict[int, Model]  # the model of each fold


class Recorder(Protocol):
    """What a study needs of a notebook's ``Run``."""

    def recorded(self, name: str, function: Callable[..., Row], tasks: Sequence[Task]) -> pd.DataFrame: ...


class _Winner(NamedTuple):
    """The best model of a grid on one fold, with its area under the ROC curve."""

    auc: float
    model: Model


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
    folds : dict of int to Data
        Each fold by its number from 1, as an argument for a ``Task``.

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
        self,
        run: Recorder,
        features: str,
        *,
        unrestricted: bool = False,
        load: Callable[..., Fold] = load_fold,
        **options: Any,
    ) -> None:
        self.label = FEATURE_SETS[check_choice(features, "The feature set", FEATURE_SETS)]
        if options.get("plain"):
            self.label += ", PCA only"
        self.folds = {fold: Data(load, features, fold=fold, **options) for fold in range(1, N_FOLDS + 1)}
        self._run = run
        self._unrestricted = unrestricted

    def choose(self, method: str, *grids: Sequence[Model]) -> Chosen:
        """For each fold, the model with the best AUC on its validation pairs.

        A grid is a list of models in the order of one setting. Its middle four are tried, and then the next
        one outwards for as long as the best lies on an edge. Folds without data or a record are left out.
        """
        models = [model for grid in grids for model in grid]
        if len(models) == 1:
            return dict.fromkeys(self.folds, models[0])
        best: dict[int, _Winner] = {}  # by fold
        for grid in grids:
            for fold, winner in self._search(method, grid).items():
                if fold not in best or winner.auc > best[fold].auc:
                    best[fold] = winner
        return {fold: best[fold].model for fold in sorted(best)}

    def test(self, method: str, models: Chosen, dimension: int | None = None) -> pd.DataFrame:
        """A row for each fold: the ``accuracy`` of its model, fitted on all the other folds."""
        return self.measure("pair_scores", score_fold, method, models, dimension=dimension)

    def test_curves(self, method: str, models: Chosen) -> pd.DataFrame:
        """A row for each fold: the ``accuracy`` of its model, and the counts of its ROC curve."""
        return self.test_fused(method, {self: models})

    def test_fused(self, method: str, parts: dict["Study", Chosen]) -> pd.DataFrame:
        """A row for each fold: the accuracy and ROC curve of several studies' models, with scores added.

        ``parts`` gives each study's model for each fold, and must include this study.
        """
        features = " + ".join(study.label for study in parts)
        tasks = []
        for fold in self.folds:
            if all(fold in chosen for chosen in parts.values()):
                labels = self._labels(method, fold, parts[self][fold]) | {"features": features}
                folds = [study.folds[fold] for study in parts]
                models = [chosen[fold] for chosen in parts.values()]
                tasks.append(Task(labels, folds=folds, models=models))
        return self._run.recorded("pair_curves", score_fusion, tasks)

    def measure(
        self, record: str, function: Callable[..., Row], method: str, models: Chosen, **arguments: Any
    ) -> pd.DataFrame:
        """A row for each fold: ``function(fold, model, **arguments)``, kept in the record of this name."""
        tasks = [
            Task(self._labels(method, fold, model), fold=self.folds[fold], model=model, **arguments)
            for fold, model in models.items()
        ]
        return self._run.recorded(record, function, tasks)

    def _search(self, method: str, grid: Sequence[Model]) -> dict[int, _Winner]:
        """Each fold's best model of one grid. Every round tries the untried neighbours of the best so far."""
        first = max(len(grid) - FIRST_SETTINGS, 0) // 2
        middle = range(first, min(first + FIRST_SETTINGS, len(grid)))
        waiting = [(fold, place) for fold in self.folds for place in middle]
        aucs: dict[int, dict[int, float]] = {}  # by fold, then by place in the grid
        while waiting:
            rows = self._validate(method, grid, waiting)
            if not rows:  # these trials have neither data nor a record
                break
            for row in rows:
                aucs.setdefault(row["fold"], {})[row["at"]] = row["auc"]
            waiting = [(fold, place) for fold in aucs for place in _beside_the_best(aucs[fold], len(grid))]
        winners = {}
        for fold, by_place in aucs.items():
            best = _best_place(by_place)
            winners[fold] = _Winner(by_place[best], grid[best])
        return winners

    def _validate(self, method: str, grid: Sequence[Model], trials: list[tuple[int, int]]) -> list[dict]:
        """The validation AUC of each trial, which is a fold and a place in the grid."""
        rough = [for_a_search(model) for model in grid]
        tasks = []
        for fold, place in trials:
            labels = self._labels(method, fold, grid[place]) | {"at": place}
            tasks.append(Task(labels, fold=self.folds[fold], model=rough[place]))
        return self._run.recorded("pair_search", validate_fold, tasks).to_dict("records")

    def _labels(self, method: str, fold: int, model: Model) -> Row:
        """The labels of a task's row. Refuses a model that needs identities, unless ``unrestricted``."""
        if not needs_identities(model):
            return {"features": self.label, "method": method, "fold": fold}
        if not self._unrestricted:
            raise ValueError(
                f"{method} has no fit_pairs, so it needs the people's identities, which the image-restricted "
                "protocol withholds. Set unrestricted to give it those; its results are then labelled so."
            )
        return {"features": self.label, "method": f"{method} (unrestricted)", "fold": fold}


def _best_place(aucs: dict[int, float]) -> int:
    """The position in the grid with the highest AUC; of equals, the one that was tried first."""
    return max(aucs, key=lambda place: aucs[place])


def _beside_the_best(aucs: dict[int, float], grid_size: int) -> list[int]:
    """The untried positions in the grid next to the best one. ``aucs`` has those tried so far."""
    best = _best_place(aucs)
    return [place for place in (best - 1, best + 1) if 0 <= place < grid_size and place not in aucs]
