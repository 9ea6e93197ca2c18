"""Fit one method on one fold of a user's table, and score it."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from seaml_lib import CategoryEncoder, NeighbourPipeline, PairVerifier
from seaml_lib.learners.catalogue import METHODS
from seaml_lib.learners.selection import cross_validate
from seaml_lib.learners.supervision import LabelledRows, PairedRows, Supervision
from seaml_lib.learners.verifier import steps_of
from seaml_lib.linalg import Array, squared_norms
from seaml_lib.own_data.problem import Fold, TableProblem, wild_rows
from seaml_lib.pairs import Pairs
from seaml_lib.spelling import name_key

BASELINES = ("Euclidean", "Euclidean, unscaled")
LOGISTIC = "Logistic regression"  # a yardstick that uses no neighbours, and is never the model
# A wider table is reduced by PCA. The learners not listed are slow, or overfit, beyond MAX_FEATURES.
MAX_FEATURES = 100
WIDE_LEARNERS = {"SEAML": 1_024, "AutoMetric": 1_024, "RCA": 1_024, "TraceRatio": np.inf}
MAX_LMNN_ROWS = 3_000  # its time grows with their square


class FoldScore(NamedTuple):
    """One method on one fold, in percent. ``trouble`` says why there is no score, or why to doubt it."""

    method: str
    fold: int
    trouble: str
    accuracy: float = np.nan
    balanced_accuracy: float = np.nan
    truth: Any = None
    predicted: Any = None
    shares: Any = None


def choose_methods(problem: TableProblem, names: Sequence[str] = ()) -> list[str]:
    """The baselines, then the learners named: by default all that suit the problem."""
    needed = "fit" if problem.pairs is None else "fit_pairs"
    usable = [name for name, method in METHODS.items() if hasattr(method.learner, needed)]
    known = {name_key(name).replace("-", ""): name for name in [*BASELINES, *usable]}
    chosen = {name: known.get(name_key(name).replace("-", ""), "") for name in names}
    if wrong := [name for name in names if not chosen[name]]:
        raise ValueError(f"There is no learner {wrong[0]!r} for this task. Choose from: {', '.join(usable)}.")
    return [*BASELINES, *dict.fromkeys([name for name in chosen.values() if name not in BASELINES] or usable)]


def _units_help(problem: TableProblem, train: Array, seed: int) -> bool:
    """Whether Euclidean distance does clearly better on the training part in the features' own units."""
    X, y = filled(problem, train).to_numpy(), problem.target[train]
    if problem.pairs is None:
        data: Supervision = LabelledRows(X[train], np.unique(y, return_inverse=True)[1])
    else:
        data = PairedRows(X, Pairs(problem.pairs[train], y), np.ones(len(y)))
    maps = {"own": np.asarray, "standard": StandardScaler().fit(X[problem.rows(train)]).transform}
    scores = cross_validate(data.folds(np.random.default_rng(seed)), lambda fold: maps.items())
    return bool(scores) and scores["own"] > scores["standard"] + 0.02


def _preparing_steps(problem: TableProblem, method: str, train: Array, seed: int) -> list[Any]:
    """Impute, scale and encode. A verifier refuses gaps, so it is given rows that are filled already."""
    raw = method == "Euclidean, unscaled"
    if method in METHODS and not problem.categories:  # beside 0 and 1, other units mean nothing
        raw = _units_help(problem, train, seed)
    steps = [SimpleImputer(strategy="median", keep_empty_features=True), StandardScaler(with_std=not raw)]
    if problem.categories:
        return [CategoryEncoder(make_pipeline(*steps))]
    return steps if problem.pairs is None and np.isnan(problem.table.X).any() else steps[1:]


def _learning_steps(problem: TableProblem, method: str, train: Array, seed: int) -> list[Any]:
    """The learner with its defaults, after PCA if the table is too wide for it."""
    if method == LOGISTIC:
        return [LogisticRegression(max_iter=1_000, class_weight="balanced" if problem.is_unequal else None)]
    if method in BASELINES:
        return []
    learner, widest = METHODS[method].learner(), WIDE_LEARNERS.get(method, MAX_FEATURES)
    if "random_state" in learner.get_params():
        learner.set_params(random_state=seed)
    seen = pd.get_dummies(filled(problem, train).iloc[problem.rows(train)]).to_numpy(float)
    if seen.shape[1] <= widest:
        return [learner]
    return [PCA(int(min(widest, len(np.unique(seen, axis=0)) - 1)), random_state=seed), learner]


def fit_model(problem: TableProblem, method: str, train: Array | None = None, seed: int = 0) -> Any:
    """A NeighbourPipeline, or for pairs a PairVerifier, fitted on the part ``train`` (by default on all).

    Wild rows take no part in the fit, since one of them would decide every feature's scale. They still vote.
    """
    train = np.arange(len(problem.target)) if train is None else train
    X, y, rows = problem.frame, problem.target, problem.rows(train)
    touched = train[:, None] if problem.pairs is None else problem.pairs[train]
    used = train[~np.isin(touched, rows[wild_rows(X.iloc[rows])]).any(axis=1)]
    if method == "LMNN" and len(used) > MAX_LMNN_ROWS:
        used = np.random.default_rng(seed).choice(used, MAX_LMNN_ROWS, replace=False)
    steps = _preparing_steps(problem, method, used, seed) + _learning_steps(problem, method, used, seed)
    if problem.pairs is not None:
        return _fit_verifier(problem, steps, used, learns=method in METHODS)
    model = make_pipeline(*steps).fit(X.iloc[used], y[used])
    if method == LOGISTIC:
        return model
    return NeighbourPipeline(model.steps).keep_rows(X.iloc[train], y[train], problem.table.ids[train])


def _fit_verifier(problem: Any, steps: list[Any], train: Array, *, learns: bool) -> Any:
    """A verifier takes numbers alone, so with categories it comes second in a pipeline, after the encoder."""
    X, rows = filled(problem, train), problem.rows(train)
    if problem.categories or not learns:  # a verifier only calibrates what cannot learn from pairs
        steps[0].fit(X.iloc[rows])
    if problem.categories:
        encoder = steps.pop(0)
        X = encoder.transform(X)
    learner = make_pipeline(*steps) if steps else None
    verifier = PairVerifier(learner) if learns else PairVerifier(learner, delta_range=0.0)
    verifier.fit(problem.pairs[train], problem.target[train], X=X)
    return make_pipeline(encoder, verifier) if problem.categories else verifier


def filled(problem: TableProblem, train: Array) -> pd.DataFrame:
    """All rows, with missing numbers filled from the training rows."""
    frame, has_gaps = problem.frame, np.isnan(problem.table.X).any()
    medians: Any = frame.iloc[problem.rows(train)].median(numeric_only=True).fillna(0) if has_gaps else {}
    return frame.fillna(medians)


def past_encoder(model: Any, frame: pd.DataFrame) -> tuple[Any, Any]:
    """What follows a model's CategoryEncoder, if it starts with one, and the rows as that part takes them."""
    first, *rest = steps_of(model)
    if not isinstance(first, CategoryEncoder):
        return model, frame if hasattr(first, "feature_names_in_") else frame.to_numpy()
    return rest[0] if len(rest) == 1 else make_pipeline(*rest or ["passthrough"]), first.transform(frame)


def embed(model: Any, frame: pd.DataFrame) -> Array:
    """The rows in the model's space. A verifier's space is its learner's."""
    model, rows = past_encoder(model, frame)
    if isinstance(model, PairVerifier):
        model, rows = model.learner_, pd.DataFrame(rows)
        return embed(model, rows) if steps_of(model) else rows.to_numpy()
    return np.asarray(model.transform(rows) if steps_of(model) else rows)


def feature_shares(model: Any, frame: pd.DataFrame) -> Array:
    """How far one standard deviation of each feature moves the mean row, as shares of squared distance.

    A column of categories gets the sum over its columns of 0 and 1.
    """
    sources = getattr(steps_of(model)[0], "sources_", frame.columns)
    model, encoded = past_encoder(model, frame)
    rows, moves = pd.DataFrame(encoded), []
    centre, steps = rows.mean().to_numpy(), rows.std(ddof=0).to_numpy()
    for start in range(0, len(steps), 500):  # in blocks, so that a wide table needs no d x d matrix
        shifts = np.eye(min(500, len(steps) - start), len(steps), start) * steps
        mapped = embed(model, pd.DataFrame(np.vstack([centre, centre + shifts]), columns=rows.columns))
        moves.append(squared_norms(mapped[1:] - mapped[0]))
    shares = np.bincount(frame.columns.get_indexer(sources), np.concatenate(moves), frame.shape[1])
    return shares / (shares.sum() or 1.0)


def score_fold(problem: TableProblem, method: str, number: int, fold: Fold, seed: int) -> FoldScore:
    """Classify the held-out rows, or decide the held-out pairs."""
    X, truth = filled(problem, fold.train), problem.target[fold.test]
    with warnings.catch_warnings(record=True, action="always", category=ConvergenceWarning) as caught:
        try:
            model = fit_model(problem, method, fold.train, seed)
        except ValueError as error:
            return FoldScore(method, number, f"failed: {error}")
        if problem.pairs is None:
            predicted = model.predict(X.iloc[fold.test])
        else:
            verifier, rows = past_encoder(model, X)
            predicted = verifier.predict(problem.pairs[fold.test], X=rows)
    right = pd.Series(100.0 * (predicted == truth))
    recall = right.groupby(truth).mean()
    # Grouped folds lose more dissimilar pairs than similar ones, so restore the whole list's mix.
    accuracy = right.mean() if problem.pairs is None else np.average(recall, 0, np.bincount(problem.target))
    stopped = any(issubclass(each.category, ConvergenceWarning) for each in caught)
    seen = X.iloc[problem.rows(fold.train)]
    shares = feature_shares(model, seen[~wild_rows(seen)]) if method in METHODS else None
    trouble = "stopped at its iteration limit" if stopped else ""
    return FoldScore(method, number, trouble, float(accuracy), recall.mean(), truth, predicted, shares)


def plan_tasks(problem: TableProblem, methods: Sequence[str], folds: Sequence[Fold], seed: int) -> list[dict]:
    """The arguments of ``score_fold`` for every method and fold."""
    parts = [{"number": number, "fold": fold, "seed": seed} for number, fold in enumerate(folds)]
    return [{"problem": problem, "method": method, **part} for method in methods for part in parts]
