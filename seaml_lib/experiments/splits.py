"""The random splits of Tables 1 and 2, and one learner's score on one of them."""

import ast
import re
import warnings
from typing import NamedTuple

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from seaml_lib.datasets.registry import Dataset, load_dataset
from seaml_lib.experiments.tasks import Data, Row, Source, describe_arguments, few_test_rows, tolerates
from seaml_lib.learners.seaml import SEAML
from seaml_lib.learners.tuned import Tuned
from seaml_lib.linalg import Array
from seaml_lib.neighbours import knn_accuracy

TRAINING_SHARE = 0.7  # of a set that is not in Table 1
SCALERS = {"z-score": StandardScaler(), "raw": StandardScaler(with_std=False), "unit range": MinMaxScaler()}
# The attributes, less their final underscore, in which SEAML and AutoMetric say what their search chose.
_CHOICES = ("C_factor", "pair_rule", "chosen")


class Protocol(NamedTuple):
    """A data set, with how it is split and prepared. The last two fields serve a user's table."""

    X: Array
    y: Array
    n_train: int
    n_test: int
    scaling: str
    n_components: int | None
    n_indicators: int = 0  # the last columns, whose 0 and 1 stand for categories and are not scaled
    groups: Array | None = None  # rows with one number stay together, and the two sizes then count groups


class Split(NamedTuple):
    """Training and test parts, prepared with the training part's statistics."""

    X_train: Array
    y_train: Array
    X_test: Array
    y_test: Array


def protocol_for(dataset: Dataset) -> Protocol:
    """Say how a data set is split and prepared: Table 1's sizes for its sets, and 70:30 for any other.

    Pixels share one unit, and standardising would magnify the nearly blank ones, so images are only centred.

    Parameters
    ----------
    dataset : Dataset
        From ``load_dataset``.

    Returns
    -------
    Protocol
        The data, the two sizes, the scaling, and the number of principal components, if any.

    Examples
    --------
    >>> from seaml_lib.datasets import load_dataset
    >>> protocol = protocol_for(load_dataset("iris"))
    >>> protocol.n_train, protocol.n_test, protocol.scaling
    (105, 45, 'z-score')
    """
    n_train = dataset.n_train or round(TRAINING_SHARE * len(dataset.y))
    n_test = dataset.n_test or len(dataset.y) - n_train
    scaling = "z-score" if dataset.image_shape is None else "raw"
    return Protocol(dataset.X, dataset.y, n_train, n_test, scaling, dataset.n_components)


def splits_of(name: str, **options: int | str) -> Data:
    """The ``protocol`` argument of a task on a data set, loaded only if the task is computed.

    Parameters
    ----------
    name : str
        A data set, such as "wine".
    **options
        ``max_train`` caps the training rows. ``scaling`` is "z-score", "raw" (only centred) or "unit range".

    Returns
    -------
    Data

    Examples
    --------
    >>> splits_of("letter", max_train=400)
    letter(max_train=400)
    """
    return Data(_load_protocol, name, **options)


def _load_protocol(source: Source, name: str, max_train: int | None = None, scaling: str = "") -> Protocol:
    """The protocol of a data set, with a cap on its training rows and another scaling if given."""
    protocol = protocol_for(load_dataset(name, source.data_dir, source.download))
    if max_train:
        protocol = protocol._replace(n_train=min(protocol.n_train, max_train))
    if scaling:
        protocol = protocol._replace(scaling=scaling)
    return protocol


def make_split(protocol: Protocol, seed: int) -> Split:
    """The random split of this seed, which keeps the class shares, prepared on its training part."""
    train, test = split_rows(protocol, seed)
    X = protocol.X
    if np.isnan(X).any():
        X = SimpleImputer(strategy="median", keep_empty_features=True).fit(X[train]).transform(X)
    numbers, indicators = np.hsplit(X, [X.shape[1] - protocol.n_indicators])
    if numbers.size:
        numbers = clone(SCALERS[protocol.scaling]).fit(numbers[train]).transform(numbers)
    X = np.hstack([numbers, indicators])
    if protocol.n_components:
        X = PCA(protocol.n_components, svd_solver="full").fit(X[train]).transform(X)
    return Split(X[train], protocol.y[train], X[test], protocol.y[test])


def split_rows(protocol: Protocol, seed: int) -> tuple[Array, Array]:
    """The positions of the training rows and of the test rows."""
    groups = np.arange(len(protocol.y)) if protocol.groups is None else protocol.groups
    _, first_rows = np.unique(groups, return_index=True)
    train, test = train_test_split(
        first_rows,
        train_size=protocol.n_train,
        test_size=protocol.n_test,
        stratify=protocol.y[first_rows],
        random_state=seed,
    )
    return _with_their_groups(train, groups), _with_their_groups(test, groups)


def _with_their_groups(rows: Array, groups: Array) -> Array:
    """These rows in their order, and then the other rows of their groups."""
    members = np.flatnonzero(np.isin(groups, groups[rows]))
    return np.concatenate([rows, np.setdiff1d(members, rows)])


def _two_percent_of_spread(row: Row) -> float:
    """The tolerance of the result ``spread`` of ``score_split``."""
    return 0.02 * row["spread"] + 0.01


@tolerates(accuracy=few_test_rows, spread=_two_percent_of_spread)
def score_split(
    protocol: Protocol, learner: BaseEstimator | None, seed: int, k: int = 3, setting: str | None = None
) -> Row:
    """Fit a copy of a learner on one random split, and score a nearest-neighbour vote on its test part.

    Parameters
    ----------
    protocol : Protocol
        From ``protocol_for``, or ``splits_of`` in a ``Task``.
    learner : transformer or None
        None is the Euclidean metric.
    seed : int
        Seeds the split and every ``random_state`` of the learner.
    k : int, default=3
        The neighbours that vote.
    setting : str, default=None
        The ``setting`` of an earlier result, to take in place of what the inner search chooses. Rounding can
        tip a near tie of that search, and ``seaml verify`` then checks the fit at the recorded setting.

    Returns
    -------
    dict
        ``n_train``, ``n_test``, the ``accuracy`` in percent, whether the fit ``converged``, and the
        ``setting`` that its inner search chose. ``spread`` is the percentage of the mapped test rows'
        variance that lies within their classes: it shows a change of the metric that moves no vote.

    Examples
    --------
    >>> from seaml_lib.datasets import load_dataset
    >>> score_split(protocol_for(load_dataset("wine")), None, seed=0)["n_test"]
    53
    """
    X_train, y_train, X_test, y_test = make_split(protocol, seed)
    model = None
    chosen = ""
    if learner is not None:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # the result's `converged` tells of it
            if protocol.scaling == "raw":
                warnings.simplefilter("ignore", UserWarning)  # the features have unlike units on purpose
            model, chosen = _fit(_seeded(learner, seed), X_train, y_train, setting)
        X_train, X_test = model.transform(X_train), model.transform(X_test)
    return {
        "n_train": len(y_train),
        "n_test": len(y_test),
        "accuracy": 100 * knn_accuracy(X_train, y_train, X_test, y_test, k),
        "spread": round(100 * _share_within_classes(X_test, y_test), 4),
        "converged": getattr(model, "converged_", True),
        "setting": chosen,
    }


def _fit(learner: BaseEstimator, X: Array, y: Array, setting: str | None) -> tuple[BaseEstimator, str]:
    """The fitted learner and its setting in words: ``setting`` if it can take that, else its own choice."""
    model = learner.fit(X, y)  # also with a setting, since `_pinned_at` starts from the search's last fit
    if setting:
        pinned = _pinned_at(setting, model)
        if pinned is not None:
            return pinned.fit(X, y), setting
    return model, describe_arguments(_chosen_setting(model))


def _seeded(learner: BaseEstimator, seed: int) -> BaseEstimator:
    """A copy in which every ``random_state``, those of a pipeline's steps included, is ``seed``."""
    names = [name for name in learner.get_params() if name.endswith("random_state")]
    return clone(learner).set_params(**dict.fromkeys(names, seed))


def _chosen_setting(model: BaseEstimator) -> Row:
    """What a fitted model's inner search chose. It is empty for a model without one."""
    if hasattr(model, "best_params_"):
        return model.best_params_
    return {name: getattr(model, f"{name}_") for name in _CHOICES if hasattr(model, f"{name}_")}


def _pinned_at(setting: str, model: BaseEstimator) -> BaseEstimator | None:
    """An unfitted learner that repeats the last fit of ``model``'s search, but at ``setting``.

    ``setting`` is a text such as "gamma=0.5". The result is None if the model cannot take it.
    """
    if not re.fullmatch(r"(\w+=[\w.+-]+ ?)+", setting):  # only numbers and words can be read back
        return None
    values = {name: _number_or_word(text) for name, text in re.findall(r"(\w+)=(\S+)", setting)}
    if isinstance(model, Tuned):
        return clone(model.model_).set_params(**values)
    if isinstance(model, SEAML):
        factors = [values["C_factor"]] if model.C == "auto" else None
        return clone(model).set_params(C_factors=factors, pair_rule=values["pair_rule"])
    return None


def _number_or_word(text: str) -> object:
    """The value of a text that is a Python literal, and otherwise the text itself."""
    try:
        return ast.literal_eval(text)
    except (SyntaxError, ValueError):
        return text


def _share_within_classes(X: Array, y: Array) -> float:
    """The share of the total variance of X that lies within the classes y."""
    within = 0.0
    for label in np.unique(y):
        members = y == label
        within += members.mean() * np.var(X[members], axis=0).sum()
    total = np.var(X, axis=0).sum()
    return within / total if total else 0.0
