"""The SEAML problems of the benchmarks, and Eq. (6) written apart from the library to judge every answer."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sklearn.datasets import load_breast_cancer, load_digits, load_wine
from sklearn.preprocessing import scale

from seaml_lib import SEAMLResult, sample_pairs, solve_seaml
from seaml_lib.datasets import DataUnavailable, load_dataset
from seaml_lib.linalg import Array, project_psd


@dataclass(frozen=True)
class Case:
    """The pairs of a data set, and a C."""

    data: str
    differences: Array
    similar: Array
    C: float = 1.0

    @property
    def name(self) -> str:
        n_pairs, d = self.differences.shape
        return f"{self.data}, {n_pairs} x {d}, C = {self.C:g}"

    @cached_property
    def distances(self) -> Array:
        return (self.differences**2).sum(axis=1)

    @cached_property
    def signs(self) -> Array:
        return np.where(self.similar, -1.0, 1.0)

    @cached_property
    def targets(self) -> Array:
        """The signed bounds of Eq. (4)."""
        D = self.distances
        d_max = D.max()
        upper = D - D / d_max
        positive_D = np.where(self.similar, 1, D)  # only a similar pair may have D = 0
        lower = D + d_max / positive_D ** np.log(d_max / (d_max - 2))
        return np.where(self.similar, -upper, lower)

    def objective(self, metric: Array) -> float:
        metric = project_psd(metric)
        learned = ((self.differences @ metric) * self.differences).sum(axis=1)
        violations = self.targets - self.signs * learned
        return float(np.sum(metric**2) / 2 + self.C * np.maximum(violations, 0).sum())

    def solve(self, solver: str = "auto", tol: float = 1e-6) -> SEAMLResult:
        return solve_seaml(self.differences, self.similar, self.C, solver, tol)


def _modular(name: str, X: Array, y: Array, modulus: int, C: float = 1.0) -> Case:
    i, j = np.triu_indices(len(X), 1)
    chosen = (i + j) % modulus == 0
    return Case(name, X[i[chosen]] - X[j[chosen]], y[i[chosen]] == y[j[chosen]], C)


def _sampled(name: str, X: Array, y: Array, rule: str, n_pairs: int | None) -> Case:
    pairs = sample_pairs(X, y, rule=rule, n_pairs=n_pairs, random_state=0)
    return Case(name, pairs.differences(X), pairs.similar)


def wine(C: float = 1.0, *, raw: bool = False) -> Case:
    X, y = load_wine(return_X_y=True)
    if raw:
        return _modular("wine, raw", X, y, 23, C)
    return _modular("wine", scale(X), y, 23, C)


def breast() -> Case:
    X, y = load_breast_cancer(return_X_y=True)
    return _modular("breast", scale(X), y, 81)


def digits() -> Case:
    X, y = load_digits(return_X_y=True)
    return _sampled("digits", scale(X), y, "random", 2_000)


def synthetic(n_pairs: int, d: int) -> Case:
    """Ten Gaussian classes that differ in a quarter of the features."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20_000, d))
    y = rng.integers(10, size=20_000)
    X[:, : d // 4] += 1.5 * rng.normal(size=(10, d // 4))[y]
    pairs = sample_pairs(X, y, n_pairs=n_pairs, random_state=0)
    differences = X[pairs.indices[:, 0]]
    for block in np.array_split(np.arange(n_pairs), 20):  # in place, so that making the input sets no peak
        differences[block] -= X[pairs.indices[block, 1]]
    return Case("synthetic", differences, pairs.similar)


def letter() -> Case:
    """Many pairs in few dimensions. Without the data it is a synthetic case of that size, and so named."""
    try:
        data = load_dataset("letter", download=False)
    except DataUnavailable:
        return synthetic(74_000, 16)
    return _sampled("letter", scale(data.X[:16_000]), data.y[:16_000], "near", None)


def lfw() -> Case:
    """The training pairs of LFW's first split, on 100 principal components of our SIFT features.

    Without the data it is a synthetic case of that size, and so named.
    """
    from seaml_lib.datasets.faces import load_benchmark
    from seaml_lib.experiments.folds import principal_components

    try:
        benchmark = load_benchmark("lfw-our-sift", download=False)
    except DataUnavailable:
        return synthetic(5_400, 100)
    train = benchmark.pairs.folds != 0
    indices = benchmark.pairs.indices[train]
    components, _ = principal_components(benchmark.features(0), np.unique(indices))
    points = components[:, :100].astype(float)
    differences = points[indices[:, 0]] - points[indices[:, 1]]
    # The paper's threshold of about 70 gives the scale of its distances.
    differences *= np.sqrt(70 / np.median((differences**2).sum(axis=1)))
    return Case("LFW, our features", differences, benchmark.pairs.similar[train])
