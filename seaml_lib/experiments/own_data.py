"""Cross-validated scores of Euclidean distance and the learners on a user's table."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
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
from seaml_lib.checks import check_count
from seaml_lib.datasets import Table, load_pairs, load_table
from seaml_lib.datasets.tables.cells import fold as spelling
from seaml_lib.learners.selection import inner_folds, neighbour_score
from seaml_lib.learners.verifier import steps_of
from seaml_lib.linalg import Array, squared_norms
from seaml_lib.neighbours import knn_accuracy

BASELINES = ("Euclidean", "Euclidean, unscaled")
LEARNERS = ("SEAML", "SEA-ITML", "ITML", "LMNN", "LDML", "KISSME", "DML-eig", "TraceRatio", "AutoMetric")
NEED_CLASSES = ("LMNN", "TraceRatio", "AutoMetric")
# These three keep the cost in proportion to the rows.
MAX_FEATURES = 100
MAX_TEST_ROWS = 2_000
MAX_LMNN_ROWS = 3_000


class Fold(NamedTuple):
    """Positions of rows or, in verification, of pairs."""

    train: Array
    test: Array


@dataclass(frozen=True)
class Problem:
    """A table with a class for each row, or with ``pairs`` and whether each is similar, as ``target``."""

    table: Table
    target: Array
    pairs: Array | None
    notes: tuple[str, ...]

    @property
    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.table.X, columns=self.table.feature_names, copy=False)

    def rows(self, positions: Array) -> Array:
        """The rows of the table that a fold's part touches."""
        return positions if self.pairs is None else np.unique(self.pairs[positions])


class Outcome(NamedTuple):
    """One method on one fold. ``trouble`` says why there is no score, or why to doubt it."""

    method: str
    fold: int
    accuracy: float
    shares: Array | None
    trouble: str


def read_problem(
    file: str, *, label: str = "", pairs: str = "", missing: str = "refuse", **reading: Any
) -> Problem:
    """Read the files. ``reading`` goes to ``load_table``, where not empty; warnings become notes."""
    if not label and not pairs:
        raise ValueError("Name the column of classes with --label, or a list of pairs with --pairs.")
    if missing not in ("refuse", "drop", "impute"):
        raise ValueError(f"missing must be 'refuse', 'drop' or 'impute', not {missing!r}.")
    reading = {key: value for key, value in reading.items() if value not in ("", [], None)}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        # Gaps are kept, and filled in each fold from its training rows alone.
        table = load_table(file, label or None, missing="keep" if missing == "impute" else missing, **reading)
        indices, target = load_pairs(pairs, table) if pairs else (None, np.asarray(table.y))
    notes = [*table.notes, *(str(each.message) for each in caught if each.category is UserWarning)]
    counts = pd.Series(target).value_counts()
    if pairs and (len(counts) < 2 or counts.min() < 2):
        raise ValueError(f"{pairs}: at least two similar and two dissimilar pairs are needed.")
    if not pairs and (len(counts) < 2 or 2 * (counts == 1).sum() > len(target)):
        raise ValueError(
            f"{file}: the label {label!r} takes {len(counts):,} value(s) in {len(target):,} rows, but two or "
            "more classes with several rows each are needed. Choose another column, or bin this one."
        )
    if (empty := np.isnan(table.X).all(axis=0)).any():
        raise ValueError(
            f"{file}: column {table.feature_names[empty.argmax()]!r} has no values. Drop it with --ignore."
        )
    if not np.nanmax(np.nanmax(table.X, axis=0) - np.nanmin(table.X, axis=0)):
        raise ValueError(f"{file}: every feature is constant, so no distance can tell the rows apart.")
    sizes = ", ".join(
        f"{name} ({count:,})" for name, count in counts.sort_index().head(12).items()
    ) + ", ..." * (len(counts) > 12)
    content = (
        f"{len(target):,} pairs, {target.sum():,} of them similar"
        if pairs
        else f"{len(counts):,} classes: {sizes}"
    )
    notes.append(f"{len(table.X):,} rows, {table.X.shape[1]:,} features, {content}.")
    if np.isnan(table.X).any():
        notes.append("Missing cells get the median of each fold's training rows.")
    if not pairs and table.groups is None and (copies := int(pd.DataFrame(table.X).duplicated().sum())):
        notes.append(
            f"Rows that repeat an earlier one: {copies:,}. A copy among the training rows flatters every "
            "score."
        )
    # The other columns are not needed, and would travel to every worker.
    return Problem(replace(table, other_columns=pd.DataFrame()), target, indices, tuple(dict.fromkeys(notes)))


def choose_methods(problem: Problem, names: Sequence[str] = ()) -> list[str]:
    """The baselines, then the learners named: by default all that suit the problem."""
    usable = [name for name in LEARNERS if problem.pairs is None or name not in NEED_CLASSES]
    known = {spelling(name).replace("-", ""): name for name in [*BASELINES, *usable]}
    try:
        chosen = [known[spelling(name).replace("-", "")] for name in names]
    except KeyError as error:
        raise ValueError(
            f"There is no learner {error} for this problem. Choose from: {', '.join(usable)}."
        ) from None
    return [*BASELINES, *dict.fromkeys([name for name in chosen if name not in BASELINES] or usable)]


def make_folds(problem: Problem, n_folds: int = 5, repeats: int = 0, seed: int = 0) -> list[Fold]:
    """Stratified folds. No group is on both sides, so pairs that would join the sides go unused."""
    check_count(n_folds, "folds", at_least=2)
    check_count(repeats, "repeats", at_least=0)
    repeats = repeats or (2 if len(problem.target) < 5_000 else 1)
    check_count(seed, "seed", at_least=0, at_most=2**32 - 1)
    rng, groups, target = np.random.default_rng(seed), problem.table.groups, problem.target
    folds = []
    for _ in range(repeats):
        if groups is None:
            part = _deal(target, n_folds, rng)[:, None]
        else:
            _, first, group = np.unique(groups, return_index=True, return_inverse=True)
            part = _deal(target[first] if problem.pairs is None else np.zeros(len(first)), n_folds, rng)[
                group
            ]
            part = part[:, None] if problem.pairs is None else part[problem.pairs]
        for held in range(n_folds):
            train, test = (
                np.flatnonzero((part != held).all(axis=1)),
                np.flatnonzero((part == held).all(axis=1)),
            )
            if problem.pairs is None:
                test = rng.permutation(test)[:MAX_TEST_ROWS]
                usable = 1 < len(set(target[train])) < len(train) and bool(
                    np.isin(target[test], target[train]).any()
                )
            else:
                usable = len(set(target[train])) == len(set(target[test])) == 2
            if usable:
                folds.append(Fold(train, test))
    if len(folds) < 2 * repeats:
        raise ValueError(
            "There is too little to cross-validate: each class, or each kind of pair, must occur on both "
            "sides of a fold. Add rows or groups, or use fewer --folds."
        )
    return folds


def _deal(strata: Array, n_folds: int, rng: np.random.Generator) -> Array:
    """Deal each stratum round the folds. Unlike StratifiedKFold, this takes classes of any size."""
    order = rng.permutation(len(strata))
    part = np.empty(len(strata), dtype=int)
    part[order[np.argsort(strata[order], kind="stable")]] = np.arange(len(strata)) % n_folds
    return part


def _class_name(method: str) -> str:
    return {"SEA-ITML": "SEAITML", "DML-eig": "DMLEig"}.get(method, method)


def _imputer() -> SimpleImputer:
    return SimpleImputer(strategy="median", keep_empty_features=True)


def _units_help(problem: Problem, X: Array, train: Array, seed: int) -> bool:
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


def _make_steps(problem: Problem, method: str, X: pd.DataFrame, train: Array, seed: int) -> list[Any]:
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


def fit_model(problem: Problem, method: str, train: Array | None = None, seed: int = 0) -> Any:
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


def filled(problem: Problem, train: Array) -> pd.DataFrame:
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


def score_fold(problem: Problem, method: str, number: int, fold: Fold, seed: int) -> Outcome:
    """3-NN accuracy, or verification accuracy, on the held-out part."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ConvergenceWarning)
        try:
            model = fit_model(problem, method, fold.train, seed)
        except ValueError as error:
            return Outcome(method, number, np.nan, None, f"failed: {error}")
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
    return Outcome(
        method, number, 100 * accuracy, shares, "stopped at its iteration limit" if stopped else ""
    )


def plan_tasks(
    problem: Problem, methods: Sequence[str], folds: Sequence[Fold], seed: int
) -> list[dict[str, Any]]:
    """The arguments of ``score_fold`` for every method and fold."""
    return [
        {"problem": problem, "method": method, "number": number, "fold": fold, "seed": seed}
        for method in methods
        for number, fold in enumerate(folds)
    ]
