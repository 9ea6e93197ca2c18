"""Fit one method to a user's table, with the steps that prepare its rows."""

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from seaml_lib import CategoryEncoder, NeighbourPipeline, PairVerifier
from seaml_lib.learners.catalogue import METHODS
from seaml_lib.learners.categories import feature_names
from seaml_lib.learners.selection import cross_validate
from seaml_lib.learners.supervision import LabelledRows, PairedRows, Supervision
from seaml_lib.learners.verifier import steps_of
from seaml_lib.linalg import Array
from seaml_lib.own_data.problem import TableProblem
from seaml_lib.pairs import Pairs
from seaml_lib.table_reader.odd_rows import wild_rows

EUCLIDEAN = "Euclidean"
UNSCALED = "Euclidean, unscaled"
BASELINES = (EUCLIDEAN, UNSCALED)
LOGISTIC = "Logistic regression"
MAX_LMNN_ROWS = 3_000  # its time grows with their square
_CLEAR_LEAD = 0.02  # in accuracy, for keeping the features' own units
_MAX_FEATURES = {"SEAML": 1_024, "AutoMetric": 1_024, "RCA": 1_024, "TraceRatio": np.inf}


def max_features(learner: str) -> float:
    """The most features that this learner is given. PCA reduces more, which would be slow or overfit."""
    return _MAX_FEATURES.get(learner, 100)


def fit_model(problem: TableProblem, method: str, train: Array | None = None, seed: int = 0) -> BaseEstimator:
    """The method, fitted on the rows or pairs ``train``, or else on all.

    A distance becomes a NeighbourPipeline, or for pairs a PairVerifier.
    """
    if train is None:
        train = np.arange(len(problem.target))
    used = _part_to_fit_on(problem, method, train, seed)
    steps = _preparing_steps(problem, method, used, seed) + _learning_steps(problem, method, used, seed)
    if problem.pairs is not None:
        return _fit_verifier(problem, problem.pairs, steps, used, learns=method in METHODS)

    pipeline = make_pipeline(*steps).fit(problem.frame.iloc[used], problem.target[used])
    if method == LOGISTIC:
        return pipeline
    voters = problem.frame.iloc[train]
    return NeighbourPipeline(pipeline.steps).keep_rows(
        voters, problem.target[train], problem.table.ids[train]
    )


def _part_to_fit_on(problem: TableProblem, method: str, train: Array, seed: int) -> Array:
    """``train`` without the rows, or pairs, that hold extreme values. For LMNN, at most a sample of it.

    One extreme value would decide its feature's scale. Such rows still vote as neighbours.
    """
    rows = problem.rows(train)
    wild = rows[wild_rows(problem.frame.iloc[rows])]
    if problem.pairs is None:
        used = train[~np.isin(train, wild)]
    else:
        used = train[~np.isin(problem.pairs[train], wild).any(axis=1)]
    if method == "LMNN" and len(used) > MAX_LMNN_ROWS:
        return np.random.default_rng(seed).choice(used, MAX_LMNN_ROWS, replace=False)
    return used


def _preparing_steps(problem: TableProblem, method: str, train: Array, seed: int) -> list[BaseEstimator]:
    """The unfitted pipeline steps that fill gaps, scale the numbers and encode the categories."""
    keeps_units = method == UNSCALED
    if method in METHODS and not problem.categories:  # beside columns of 0 and 1, units mean nothing
        keeps_units = _units_help(problem, train, seed)
    imputer = SimpleImputer(strategy="median", keep_empty_features=True)
    scaler = StandardScaler(with_std=not keeps_units)
    if problem.categories:
        return [CategoryEncoder(make_pipeline(imputer, scaler))]
    # A verifier refuses gaps before its steps see them, so it is given rows that are filled already.
    if problem.pairs is None and np.isnan(problem.table.X).any():
        return [imputer, scaler]
    return [scaler]


def _units_help(problem: TableProblem, train: Array, seed: int) -> bool:
    """Whether Euclidean distance does clearly better on the training part in the features' own units."""
    X = filled(problem, train).to_numpy()
    y = problem.target[train]
    data: Supervision
    if problem.pairs is None:
        _, classes = np.unique(y, return_inverse=True)
        data = LabelledRows(X[train], classes)
    else:
        data = PairedRows(X, Pairs(problem.pairs[train], y), np.ones(len(y)))
    scaler = StandardScaler().fit(X[problem.rows(train)])
    maps = {"own units": np.asarray, "standardised": scaler.transform}
    scores = cross_validate(data.folds(np.random.default_rng(seed)), lambda fold: maps.items())
    return bool(scores) and scores["own units"] > scores["standardised"] + _CLEAR_LEAD


def _learning_steps(problem: TableProblem, method: str, train: Array, seed: int) -> list[BaseEstimator]:
    """The learner with its defaults, after PCA if the table is too wide for it."""
    if method in BASELINES:
        return []
    if method == LOGISTIC:
        return [LogisticRegression(max_iter=1_000, class_weight="balanced" if problem.is_unequal else None)]
    learner = METHODS[method].learner()
    parameters = learner.get_params()
    if "random_state" in parameters:
        learner.set_params(random_state=seed)
    if method != "AutoMetric":  # the units are settled, but AutoMetric's search may know better
        learner.set_params(standardize=False)

    training_rows = filled(problem, train).iloc[problem.rows(train)]
    encoded = pd.get_dummies(training_rows).to_numpy(float)
    if encoded.shape[1] <= max_features(method):
        return [learner]
    rank = len(np.unique(encoded, axis=0)) - 1
    return [PCA(int(min(max_features(method), rank)), random_state=seed), learner]


def _fit_verifier(
    problem: TableProblem, pairs: Array, steps: list[BaseEstimator], train: Array, *, learns: bool
) -> BaseEstimator:
    """A PairVerifier with these steps, fitted on ``pairs[train]``. ``learns`` is False for a baseline.

    A verifier takes numbers alone, so with categories it comes second in a pipeline, after the encoder.
    """
    frame = filled(problem, train)
    first, *rest = steps
    if problem.categories or not learns:  # a verifier fits its steps only if the last of them learns
        first.fit(frame.iloc[problem.rows(train)])
    inner_steps = rest if problem.categories else steps
    learner = make_pipeline(*inner_steps) if inner_steps else None
    verifier = PairVerifier(learner) if learns else PairVerifier(learner, delta_range=0.0)

    if not problem.categories:
        return verifier.fit(pairs[train], problem.target[train], X=frame)
    verifier.fit(pairs[train], problem.target[train], X=first.transform(frame))
    return make_pipeline(first, verifier)


def filled(problem: TableProblem, train: Array) -> pd.DataFrame:
    """All rows, with missing numbers filled from the training rows."""
    if not np.isnan(problem.table.X).any():
        return problem.frame
    medians = problem.frame.iloc[problem.rows(train)].median(numeric_only=True)
    return problem.frame.fillna(medians.fillna(0))


def past_encoder(model: BaseEstimator, frame: pd.DataFrame) -> tuple[BaseEstimator, pd.DataFrame | Array]:
    """What follows a model's CategoryEncoder, if it starts with one, and the rows as that part takes them."""
    first, *rest = steps_of(model)
    if not isinstance(first, CategoryEncoder):
        rows = frame if feature_names(first) else frame.to_numpy()
        return model, rows
    encoded = first.transform(frame)
    if len(rest) == 1:
        return rest[0], encoded
    later_steps = rest or ["passthrough"]
    return make_pipeline(*later_steps), encoded


def embed(model: BaseEstimator, frame: pd.DataFrame) -> Array:
    """The rows in the model's space. A verifier's space is its learner's."""
    if not steps_of(model):
        return frame.to_numpy()
    model, rows = past_encoder(model, frame)
    if isinstance(model, PairVerifier):
        return embed(model.learner_, pd.DataFrame(rows))
    return np.asarray(model.transform(rows) if steps_of(model) else rows)
