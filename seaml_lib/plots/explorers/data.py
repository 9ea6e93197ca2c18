"""The labelled sets that an explorer offers."""

from typing import Any, NamedTuple

import numpy as np

from seaml_lib.checks import as_labelled, class_codes
from seaml_lib.datasets import load_dataset, toys
from seaml_lib.linalg import Array
from seaml_lib.neighbours import knn_accuracy
from seaml_lib.pairs import Pairs, sample_pairs

MAX_ROWS, MAX_FEATURES = 2000, 200


# The points, their class codes, and the name of each code.
Labelled = tuple[Array, Array, list[str]]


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
    """A synthetic or a bundled set. Features but pixels are divided by their spread in the training half."""
    if name in ("stripes", "arcs", "rings"):
        return checked(name, getattr(toys, name)())
    data = load_dataset(name, download=False)
    spread = 1.0 if name == "digits" else halves(data.X, data.y).train.std(axis=0)
    return data.X / spread, data.y, list(data.class_names)


def checked(name: str, given: tuple[Any, Any]) -> Labelled:
    """A set given as (X, y), thinned at random to ``MAX_ROWS``."""
    if not isinstance(given, tuple | list) or len(given) != 2:
        raise ValueError(f"The set {name!r} must be given as (X, y).")
    X, y = as_labelled(given[0], given[1], f"X of {name!r}")
    if not 2 <= X.shape[1] <= MAX_FEATURES:
        raise ValueError(
            f"{name!r} has {X.shape[1]} features, and a live picture needs 2 to {MAX_FEATURES}. "
            "Reduce a larger set with PCA first."
        )
    rows = np.sort(np.random.default_rng(0).permutation(len(X))[:MAX_ROWS])
    _, first, codes = np.unique(class_codes(y)[rows], return_index=True, return_inverse=True)
    if np.sum(np.bincount(codes) >= 4) < 2:
        raise ValueError(f"{name!r} needs two classes of at least 4 rows, to give pairs in both halves.")
    if not 1e-25 < np.ptp(X[rows], axis=0).max() < 1e25:
        raise ValueError(f"The rows of {name!r} are all equal, or their differences too extreme to square.")
    return X[rows], codes, [str(label) for label in y[rows][first]]


def halves(X: Array, y: Array) -> Halves:
    """A fixed random half of each class for training, and the other half held out."""
    shuffled = np.random.default_rng(0).permutation(len(y))
    order = shuffled[np.argsort(y[shuffled], kind="stable")]
    return Halves(X[order[::2]], y[order[::2]], X[order[1::2]], y[order[1::2]])


def some_pairs(X: Array, y: Array, rule: str = "random") -> Pairs:
    """Up to 400 pairs, few enough to tell apart in a picture."""
    pairs = sample_pairs(X, y, rule=rule, random_state=0)
    if pairs.similar.all() or not pairs.similar.any():
        raise ValueError(f"The {rule!r} rule finds only one kind of pair, because too many rows are equal.")
    rng = np.random.default_rng(0)
    kinds = [rng.permutation(np.flatnonzero(pairs.similar == kind))[:200] for kind in (True, False)]
    rows = np.concatenate(kinds)
    return Pairs(pairs.indices[rows], pairs.similar[rows])
