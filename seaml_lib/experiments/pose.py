"""Fig. 1 as a measurement: how much of a person's pose manifold lies nearer than any other person."""

from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.decomposition import PCA

from seaml_lib.linalg import Array

_COMPONENTS = 30


def accepted_without_error(points: Array, people: Array) -> tuple[Array, Array]:
    """Each anchor's squared distance to the nearest other person, and its own points nearer than that."""
    distances = cdist(points, points, "sqeuclidean")
    own = people[:, None] == people
    thresholds = np.where(own, np.inf, distances).min(axis=1)
    return thresholds, own & (distances < thresholds[:, None]) & ~np.eye(len(points), dtype=bool)


def manifold_reach(points: Array, people: Array) -> float:
    """The percentage of same-person pairs accepted when no anchor's threshold admits another person."""
    counts = np.unique(people, return_counts=True)[1]
    return 100 * float(accepted_without_error(points, people)[1].sum() / np.sum(counts * (counts - 1)))


def map_held_out(X: Array, people: Array, learner: Any, new_people: bool, seed: int) -> tuple[Array, Array]:
    """Learn on a random half of the people (or points); return the other half mapped, and its people.

    Images are first reduced to 30 principal components of the training half. None is the Euclidean metric.
    """
    groups = people if new_people else np.arange(len(people))
    shuffled = np.random.default_rng(seed).permutation(np.unique(groups))
    train = np.isin(groups, shuffled[: len(shuffled) // 2])
    if X.shape[1] > _COMPONENTS:
        X = PCA(_COMPONENTS, random_state=seed).fit(X[train]).transform(X)
    if learner is not None:
        X = clone(learner).set_params(random_state=seed).fit(X[train], people[train]).transform(X)
    return X[~train], people[~train]
