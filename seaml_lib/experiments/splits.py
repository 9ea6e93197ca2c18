"""The random splits of Tables 1 and 2, and one learner's score on one of them.

This module imports no learner, so a cached score goes stale only when its own method changes.
"""

import warnings
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

from seaml_lib.linalg import Array
from seaml_lib.neighbours import knn_accuracy


class Protocol(NamedTuple):
    """A data set, with how it is split and prepared."""

    X: Array
    y: Array
    n_train: int
    n_test: int
    standardise: bool
    n_components: int | None


class Split(NamedTuple):
    """Training and test parts, prepared with the training part's statistics."""

    X_train: Array
    y_train: Array
    X_test: Array
    y_test: Array


def protocol_for(dataset: Any, *, max_rows: int | None = None) -> Protocol:
    """Table 1's sizes for a ``Dataset`` (70:30 for any other set), each part capped at ``max_rows``.

    Pixels share one unit, and standardising would magnify the nearly blank ones, so images are only centred.
    """
    n_train = dataset.n_train or round(0.7 * len(dataset.y))
    sizes = n_train, dataset.n_test or len(dataset.y) - n_train
    n_train, n_test = (min(size, max_rows or size) for size in sizes)
    return Protocol(dataset.X, dataset.y, n_train, n_test, dataset.image_shape is None, dataset.n_components)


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
    scaler = StandardScaler(with_std=protocol.standardise)
    X_train, X_test = scaler.fit_transform(X[train]), scaler.transform(X[test])
    if protocol.n_components:
        # Exact PCA through the Gram matrix: with more pixels than images, it is far cheaper than an SVD.
        values, vectors = np.linalg.eigh(X_train @ X_train.T)
        top = slice(None, -protocol.n_components - 1, -1)
        axes = X_train.T @ (vectors[:, top] / np.sqrt(values[top]))
        X_train, X_test = X_train @ axes, X_test @ axes
    return Split(X_train, y[train], X_test, y[test])


def score_split(protocol: Protocol, learner: Any, seed: int) -> dict[str, Any]:
    """The 3-NN test accuracy in percent after fitting a copy of ``learner``; None is the Euclidean metric.

    A fit that stops short is recorded under "converged" instead of being warned about.
    """
    X_train, y_train, X_test, y_test = make_split(protocol, seed)
    converged = True
    setting: dict[str, Any] = {}
    if learner is not None:
        model = clone(learner)
        if "random_state" in model.get_params():
            model.set_params(random_state=seed)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            model.fit(X_train, y_train)
        X_train, X_test = model.transform(X_train), model.transform(X_test)
        converged, setting = getattr(model, "converged_", True), getattr(model, "best_params_", {})
        if hasattr(model, "pair_rule_"):
            setting = {"pair_rule": model.pair_rule_}
    return {
        "accuracy": 100 * knn_accuracy(X_train, y_train, X_test, y_test),
        "converged": converged,
        "setting": " ".join(f"{name}={value}" for name, value in setting.items()),
    }
