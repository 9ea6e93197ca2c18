"""The labelled sets that an explorer offers."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from seaml_lib.checks import DataWarning, as_labelled, class_codes
from seaml_lib.datasets import load_dataset, toys
from seaml_lib.linalg import Array
from seaml_lib.neighbours import knn_accuracy
from seaml_lib.pairs import Pairs, sample_pairs

MAX_ROWS = 2000
MAX_FEATURES = 200
PAIRS_OF_A_KIND = 200
_TOYS = {"stripes": toys.stripes, "arcs": toys.arcs, "rings": toys.rings}

Sets = Mapping[str, tuple[ArrayLike, ArrayLike]]


@dataclass(frozen=True, eq=False)  # compared by identity, so that it can be the key of a cache
class Labelled:
    """The points, their class codes, and the name of each code."""

    X: Array
    y: Array
    class_names: list[str]


class Halves(NamedTuple):
    """The points to learn from and the points held out, each with their class codes."""

    train: Array
    train_labels: Array
    test: Array
    test_labels: Array

    def accuracy(self, W: Array) -> float:
        """The held-out 3-NN accuracy in percent, on the points' coordinates along the columns of ``W``."""
        return 100 * knn_accuracy(self.train @ W, self.train_labels, self.test @ W, self.test_labels)


def built_in(name: str) -> Labelled:
    """A synthetic or a bundled set. Measurements are divided by their spread in the training half."""
    if name in _TOYS:
        return _as_labelled_set(name, _TOYS[name]())
    data = load_dataset(name, download=False)
    X = data.X
    if name != "digits":  # its pixels share one unit, and some never vary
        X = X / halves(X, data.y).train.std(axis=0)
    return Labelled(X, data.y, list(data.class_names))


def users_sets(data: Sets) -> dict[str, Labelled]:
    """The user's (X, y) sets by name, each checked and cut down to a size that draws quickly."""
    if not isinstance(data, Mapping) or not data:
        raise ValueError("data must map at least one name to a set, as in {'mine': (X, y)}.")
    return {str(name): _as_labelled_set(name, given) for name, given in data.items()}


def _as_labelled_set(name: str, given: tuple[ArrayLike, ArrayLike]) -> Labelled:
    """A set given as (X, y), thinned at random to ``MAX_ROWS``. Refuses one that no explorer could show."""
    if not isinstance(given, tuple | list) or len(given) != 2:
        raise ValueError(f"The set {name!r} must be given as (X, y).")
    X, y = as_labelled(given[0], given[1], f"X of {name!r}")
    if not 2 <= X.shape[1] <= MAX_FEATURES:
        raise ValueError(
            f"{name!r} has {X.shape[1]} features, and a live picture needs 2 to {MAX_FEATURES}. "
            "Reduce a larger set with PCA first."
        )
    kept = np.sort(np.random.default_rng(0).permutation(len(X))[:MAX_ROWS])
    X, y = X[kept], y[kept]
    _, first_rows, codes = np.unique(class_codes(y), return_index=True, return_inverse=True)
    class_sizes = np.bincount(codes)
    if np.count_nonzero(class_sizes >= 4) < 2:
        raise ValueError(f"{name!r} needs two classes of at least 4 rows, to give pairs in both halves.")
    widest_range = np.ptp(X, axis=0).max()
    if not 1e-25 < widest_range < 1e25:
        raise ValueError(f"The rows of {name!r} are all equal, or their differences too extreme to square.")
    class_names = [str(label) for label in y[first_rows]]
    return Labelled(X, codes, class_names)


def halves(X: Array, y: Array) -> Halves:
    """A fixed random half of each class for training, and the other half held out."""
    shuffled = np.random.default_rng(0).permutation(len(y))
    by_class = shuffled[np.argsort(y[shuffled], kind="stable")]
    train, test = by_class[::2], by_class[1::2]
    return Halves(X[train], y[train], X[test], y[test])


def some_pairs(X: Array, y: Array, rule: str = "random") -> Pairs:
    """Up to 400 pairs, few enough to tell apart in a picture."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DataWarning)  # advice on the data would be repeated at every move
        pairs = sample_pairs(X, y, rule=rule, random_state=0)
    if pairs.similar.all() or not pairs.similar.any():
        raise ValueError(f"The {rule!r} rule finds only one kind of pair, because too many rows are equal.")
    rng = np.random.default_rng(0)
    similar = rng.permutation(np.flatnonzero(pairs.similar))[:PAIRS_OF_A_KIND]
    dissimilar = rng.permutation(np.flatnonzero(~pairs.similar))[:PAIRS_OF_A_KIND]
    chosen = np.concatenate([similar, dissimilar])
    return Pairs(pairs.indices[chosen], pairs.similar[chosen])
