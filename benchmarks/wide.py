"""Fits on hundreds of features, beside scikit-learn's NCA."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.neighbors import NeighborhoodComponentsAnalysis
from sklearn.preprocessing import normalize, scale

from benchmarks.timing import cpu_seconds
from seaml_lib import SEAML, AutoMetric
from seaml_lib.linalg import Array
from seaml_lib.neighbours import knn_accuracy


class Split(NamedTuple):
    X: Array
    y: Array
    X_test: Array
    y_test: Array


def noisy_table(rng: np.random.Generator) -> Split:
    """1,000 x 300: five Gaussian classes that differ in six features."""
    y = np.arange(3_000) % 5
    X = rng.normal(size=(3_000, 300))
    X[:, :6] += 1.3 * rng.normal(size=(5, 6))[y]
    X = scale(X)
    return Split(X[:1_000], y[:1_000], X[1_000:], y[1_000:])


def synthetic_embeddings(rng: np.random.Generator) -> Split:
    """3,000 x 384, of unit length: 60 classes, whose noise has its own few strong directions."""
    y = np.arange(5_000) % 60
    spreads = 1 / np.sqrt(1 + np.arange(384))
    rotation, _ = np.linalg.qr(rng.normal(size=(384, 384)))
    centres = 0.4 * (rng.normal(size=(60, 384)) * spreads @ rotation)
    X = normalize(centres[y] + rng.normal(size=(5_000, 384)) * spreads)
    return Split(X[:3_000], y[:3_000], X[3_000:], y[3_000:])


def fit(model: BaseEstimator, split: Split) -> tuple[float, float]:
    """CPU seconds, and 3-NN accuracy on fresh rows in percent."""
    seconds = cpu_seconds(lambda: model.fit(split.X, split.y))
    accuracy = knn_accuracy(model.transform(split.X), split.y, model.transform(split.X_test), split.y_test)
    return seconds, 100 * accuracy


def compare(learner: BaseEstimator, split: Split) -> dict[str, object]:
    n_rows, n_features = split.X.shape
    our_seconds, our_accuracy = fit(learner, split)
    their_seconds, their_accuracy = fit(NeighborhoodComponentsAnalysis(), split)
    return {
        "case": f"{type(learner).__name__}(), {n_rows:,} x {n_features}",
        "against": "NCA",
        "our_seconds": our_seconds,
        "their_seconds": their_seconds,
        "ratio": their_seconds / our_seconds,
        "target": np.nan,
        "our_accuracy": our_accuracy,
        "their_accuracy": their_accuracy,
    }


def run() -> pd.DataFrame:
    rng = np.random.default_rng(0)
    table = compare(SEAML(random_state=0), noisy_table(rng))
    embeddings = compare(AutoMetric(random_state=0), synthetic_embeddings(rng))
    return pd.DataFrame([table, embeddings])
