"""The random splits of Tables 1 and 2, and one learner's score on one of them."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from seaml_lib.datasets.registry import load_dataset
from seaml_lib.experiments.tasks import Data, Row, Source, describe_arguments, few_test_rows, tolerates
from seaml_lib.linalg import Array
from seaml_lib.neighbours import knn_accuracy

SCALERS = {"z-score": StandardScaler(), "raw": StandardScaler(with_std=False), "unit range": MinMaxScaler()}
_CHOICES = ("C_factor_", "pair_rule_", "chosen_")  # of the learners that tune themselves


class Protocol(NamedTuple):
    """A data set, with how it is split and prepared."""

    X: Array
    y: Array
    n_train: int
    n_test: int
    scaling: str
    n_components: int | None


class Split(NamedTuple):
    """Training and test parts, prepared with the training part's statistics."""

    X_train: Array
    y_train: Array
    X_test: Array
    y_test: Array


def protocol_for(dataset: Any, *, max_rows: int | None = None) -> Protocol:
    """Say how a data set is split and prepared: Table 1's sizes for its sets, and 70:30 for any other.

    Pixels share one unit, and standardising would magnify the nearly blank ones, so images are only centred.

    Parameters
    ----------
    dataset : Dataset
        From ``load_dataset``.
    max_rows : int, default=None
        The most rows in the training part, and in the test part.

    Returns
    -------
    Protocol
        The data, the two sizes, the scaling, and the number of principal components, if any.

    Examples
    --------
    >>> from seaml_lib.datasets import load_dataset
    >>> protocol = protocol_for(load_dataset("iris"), max_rows=100)
    >>> protocol.n_train, protocol.n_test, protocol.scaling
    (100, 45, 'z-score')
    """
    n_train = dataset.n_train or round(0.7 * len(dataset.y))
    sizes = n_train, dataset.n_test or len(dataset.y) - n_train
    n_train, n_test = (min(size, max_rows or size) for size in sizes)
    scaling = "z-score" if dataset.image_shape is None else "raw"
    return Protocol(dataset.X, dataset.y, n_train, n_test, scaling, dataset.n_components)


def splits_of(name: str, **options: Any) -> Data:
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
    full = protocol_for(load_dataset(name, source.data_dir, source.download))
    n_train = min(full.n_train, max_train or full.n_train)
    return full._replace(n_train=n_train, scaling=scaling or full.scaling)


def make_split(protocol: Protocol, seed: int) -> Split:
    """Run number ``seed``: a random split that keeps the class shares."""
    X, y = protocol.X, protocol.y
    train, test = train_test_split(
        np.arange(len(y)),
        train_size=protocol.n_train,
        test_size=protocol.n_test,
        stratify=y,
        random_state=seed,
    )
    scaler = clone(SCALERS[protocol.scaling])
    X_train, X_test = scaler.fit_transform(X[train]), scaler.transform(X[test])
    if protocol.n_components:
        # Exact PCA through the Gram matrix: with more pixels than images, it is far cheaper than an SVD.
        values, vectors = np.linalg.eigh(X_train @ X_train.T)
        top = slice(None, -protocol.n_components - 1, -1)
        axes = X_train.T @ (vectors[:, top] / np.sqrt(values[top]))
        X_train, X_test = X_train @ axes, X_test @ axes
    return Split(X_train, y[train], X_test, y[test])


def _unless_chosen_otherwise(row: Row) -> float:
    """Rounding can tip a near tie of the inner search, and another setting learns another metric."""
    return 0.02 * row["spread"] + 0.01 if row["same_text"] else np.inf


@tolerates(accuracy=few_test_rows, spread=_unless_chosen_otherwise)
def score_split(protocol: Protocol, learner: Any, seed: int, k: int = 3) -> dict[str, Any]:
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
    if learner is not None:
        seeds = {name: seed for name in learner.get_params() if name.endswith("random_state")}
        model = clone(learner).set_params(**seeds)
        with warnings.catch_warnings():
            # A short fit is kept as `converged`. Raw features have unlike units on purpose.
            warnings.simplefilter("ignore", UserWarning if protocol.scaling == "raw" else ConvergenceWarning)
            model.fit(X_train, y_train)
        X_train, X_test = model.transform(X_train), model.transform(X_test)
    chosen = {name[:-1]: getattr(model, name) for name in _CHOICES if hasattr(model, name)}
    within = sum(
        np.var(X_test[y_test == label], axis=0).sum() * np.mean(y_test == label) for label in set(y_test)
    )
    return {
        "n_train": protocol.n_train,
        "n_test": protocol.n_test,
        "accuracy": 100 * knn_accuracy(X_train, y_train, X_test, y_test, k),
        "spread": round(100 * within / (np.var(X_test, axis=0).sum() or 1.0), 4),
        "converged": getattr(model, "converged_", True),
        "setting": describe_arguments(getattr(model, "best_params_", chosen)),
    }
