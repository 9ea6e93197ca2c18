"""Pairs of scikit-learn's handwritten digits, so that the protocol runs where there are no faces."""

import numpy as np
from sklearn.datasets import load_digits

from seaml_lib.checks import check_choice
from seaml_lib.datasets.faces.benchmark import PairBenchmark, PairList
from seaml_lib.linalg import Array
from seaml_lib.pairs import sample_pairs

_FOLDS, _PAIRS_PER_FOLD, _COMPONENTS = 4, 150, 12


def stand_in_images() -> Array:
    """The 8 x 8 pictures behind the stand-in's rows."""
    return load_digits().images


def stand_in_benchmark(kind: str = "pixels") -> PairBenchmark:
    """Four folds of 150 digit pairs, described by "pixels" or by "edges". No picture is in two folds."""
    check_choice(kind, "kind", ("pixels", "edges"))
    digits = load_digits()
    indices, similar = [], []
    for fold, rows in enumerate(np.array_split(np.arange(len(digits.data)), _FOLDS)):
        drawn = sample_pairs(
            digits.data[rows], digits.target[rows], n_pairs=_PAIRS_PER_FOLD, random_state=fold
        )
        indices.append(rows[drawn.indices])
        similar.append(drawn.similar)
    names = tuple(f"digit_{digit}_{row:04d}" for row, digit in enumerate(digits.target))
    folds = np.repeat(np.arange(_FOLDS), _PAIRS_PER_FOLD)
    pairs = PairList(names, np.vstack(indices), np.concatenate(similar), folds)
    X = (
        digits.data
        if kind == "pixels"
        else np.hypot(*np.gradient(digits.images, axis=(1, 2))).reshape(-1, 64)
    )
    return PairBenchmark(f"stand-in digit {kind}", pairs, X, np.ones(len(X), dtype=bool), _COMPONENTS)
