"""Cross-validated scores of Euclidean distance and the learners on a user's table."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import seaml_lib
from seaml_lib.datasets.tables.cells import name_key
from seaml_lib.learners.selection import inner_folds, neighbour_score
from seaml_lib.learners.verifier import steps_of
from seaml_lib.linalg import Array, squared_norms
from seaml_lib.neighbours import knn_accuracy
from seaml_lib.own_data.problem import Fold, TableProblem

BASELINES = ("Euclidean", "Euclidean, unscaled")
LEARNERS = ("SEAML", "SEA-ITML", "ITML", "LMNN", "LDML", "KISSME", "DML-eig", "TraceRatio", "AutoMetric")
NEED_CLASSES = ("LMNN", "TraceRatio", "AutoMetric")
# These two keep the cost in proportion to the rows.
MAX_FEATURES = 100
MAX_LMNN_ROWS = 3_000


class FoldScore(NamedTuple):
    """One method on one fold. ``trouble`` says why there is no score, or why to doubt it."""

    method: str
    fold: int
    accuracy: float
    shares: Array | None
    trouble: str


def choose_methods(problem: TableProblem, names: Sequence[str] = ()) -> list[str]:
    """The baselines, then the learners named: by default all that suit the problem."""
    usable = [name for name in LEARNERS if problem.pairs is None or name not in NEED_CLASSES]
    known = {name_key(name).replace("-", ""): name for name in [*BASELINES, *usable]}
    try:
        chosen = [known[name_key(name).replace("-", "")] for name in names]
    except KeyError as error:
        raise ValueError(
            f"There is no learner {error} for this problem. Choose from: {', '.join(usable)}."
        ) from None
    return [*BASELINES, *dict.fromkeys([name for name in chosen if name not in BASELINES] or usable)]


def _class_name(method: str) -> str:
    return {"SEA-ITML": "SEAITML", "DML-eig": "DMLEig"}.get(method, method)


def _imputer() -> SimpleImputer:
    return SimpleImputer(strategy="median", keep_empty_features=True)


def _units_help(problem: TableProblem, X: Array, train: Array, seed: int) -> bool:
    """Whether Euclidean distance does clearly better on the training part in the features' own units."""
    spread, target = X[problem.rows(train)].std(axis=0), problem.target[train]
    scores = []
    for points in (X, X / np.where(spread > 0, spread, 1)):
        if problem.pairs is None:
            rows, classes = points[train], np.unique(target, return_inverse=True)[1]
            folds = inner_folds(classes, np.random.default_rng(seed))
            scores.append(
                np.mean([neighbour_score(rows[a], classes[a], rows[b], classes[b]) for a, b in folds] or 0)
            )
        else:
            first, second = problem.pairs[train].T
            scores.append(roc_auc_score(target, -squared_norms(points[first] - points[second])))
    return bool(scores[0] > scores[1] + 0.02)


def _make_steps(problem: TableProblem, method: str, X: pd.DataFrame, train: Array, seed: int) -> list[Any]:
    """Scaling, PCA if the table is wide, and the learner with its defaults."""
    if method in BASELINES:
        return [StandardScaler(with_std=method == "Euclidean")]
    steps = [StandardScaler(with_std=not _units_help(problem, X.to_numpy(), train, seed))]
    if X.shape[1] > MAX_FEATURES:
        n_distinct = len(np.unique(X.to_numpy()[problem.rows(train)], axis=0))
        steps.append(PCA(min(MAX_FEATURES, n_distinct - 1), random_state=seed))
    learner = getattr(seaml_lib, _class_name(method))()
    if "random_state" in learner.get_params():
        learner.set_params(random_state=seed)
    return [*steps, learner]


def fit_model(problem: TableProblem, method: str, train: Array | None = None, seed: int = 0) -> Any:
    """A Pipeline, or for pairs a PairVerifier, fitted on the part ``train`` (by default on everything)."""
    train = np.arange(len(problem.target)) if train is None else train
    if method == "LMNN" and len(train) > MAX_LMNN_ROWS:
        train = np.random.default_rng(seed).choice(train, MAX_LMNN_ROWS, replace=False)
    X = filled(problem, train)
    steps = _make_steps(problem, method, X, train, seed)
    if problem.pairs is None:
        imputer = [_imputer()] if np.isnan(problem.table.X).any() else []
        return make_pipeline(*imputer, *steps).fit(problem.frame.iloc[train], problem.target[train])
    verifier = seaml_lib.PairVerifier(make_pipeline(*steps))
    if method in BASELINES:  # a verifier only calibrates what cannot learn from pairs
        verifier.set_params(delta_range=0.0).learner.fit(X.iloc[problem.rows(train)])
    return verifier.fit(problem.pairs[train], problem.target[train], X=X)


def filled(problem: TableProblem, train: Array) -> pd.DataFrame:
    """All rows, with gaps filled from the training rows."""
    frame = problem.frame
    if not np.isnan(problem.table.X).any():
        return frame
    return _imputer().set_output(transform="pandas").fit(frame.iloc[problem.rows(train)]).transform(frame)


def embed(model: Any, frame: pd.DataFrame) -> Array:
    """The rows in the model's space. A verifier's space is its learner's."""
    mapping = model.learner_ if isinstance(model, seaml_lib.PairVerifier) else model
    if not steps_of(mapping):
        return frame.to_numpy()
    named = hasattr(steps_of(mapping)[0], "feature_names_in_")
    return np.asarray(mapping.transform(frame if named else frame.to_numpy()))


def feature_shares(model: Any, frame: pd.DataFrame) -> Array:
    """How far one standard deviation of each feature moves the mean row, as shares of squared distance."""
    centre, steps = frame.mean().to_numpy(), frame.std(ddof=0).to_numpy()
    moves = []
    for start in range(0, len(steps), 500):  # in blocks, so that a wide table needs no d x d matrix
        shifts = np.eye(min(500, len(steps) - start), len(steps), start) * steps
        mapped = embed(model, pd.DataFrame(np.vstack([centre, centre + shifts]), columns=frame.columns))
        moves.append(squared_norms(mapped[1:] - mapped[0]))
    shares = np.concatenate(moves)
    return shares / (shares.sum() or 1.0)


def score_fold(problem: TableProblem, method: str, number: int, fold: Fold, seed: int) -> FoldScore:
    """3-NN accuracy, or verification accuracy, on the held-out part."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ConvergenceWarning)
        try:
            model = fit_model(problem, method, fold.train, seed)
        except ValueError as error:
            return FoldScore(method, number, np.nan, None, f"failed: {error}")
    X, target = filled(problem, fold.train), problem.target
    if problem.pairs is None:
        mapped, classes = embed(model, X), np.unique(target, return_inverse=True)[1]
        accuracy = knn_accuracy(
            mapped[fold.train], classes[fold.train], mapped[fold.test], classes[fold.test]
        )
    else:
        # Grouped folds lose more dissimilar pairs than similar ones, so restore the whole list's mix.
        right, similar = model.predict(problem.pairs[fold.test], X=X) == target[fold.test], target[fold.test]
        accuracy = target.mean() * right[similar].mean() + (1 - target.mean()) * right[~similar].mean()
    stopped = any(issubclass(each.category, ConvergenceWarning) for each in caught)
    shares = feature_shares(model, X.iloc[problem.rows(fold.train)])
    return FoldScore(
        method, number, 100 * accuracy, shares, "stopped at its iteration limit" if stopped else ""
    )


def plan_tasks(
    problem: TableProblem, methods: Sequence[str], folds: Sequence[Fold], seed: int
) -> list[dict[str, Any]]:
    """The arguments of ``score_fold`` for every method and fold."""
    return [
        {"problem": problem, "method": method, "number": number, "fold": fold, "seed": seed}
        for method in methods
        for number, fold in enumerate(folds)
    ]
