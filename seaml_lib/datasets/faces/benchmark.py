"""Pairs in folds, and a feature vector for each image that they name."""

from dataclasses import dataclass, field

import numpy as np

from seaml_lib.linalg import Array


@dataclass(frozen=True, eq=False)
class PairList:
    """A benchmark's pairs. ``indices`` (n_pairs, 2) point into ``images``; folds count from 0."""

    images: tuple[str, ...] = field(repr=False)
    indices: Array = field(repr=False)
    similar: Array = field(repr=False)
    folds: Array = field(repr=False)

    @property
    def n_folds(self) -> int:
        return int(self.folds.max()) + 1


@dataclass(frozen=True, eq=False)
class PairBenchmark:
    """A pair list with features, and the reduction that the protocol applies to them.

    Attributes
    ----------
    label : str
        What every result on these features is called.
    pairs : PairList
    X : array of shape (n_images, n_features)
    present : bool array of shape (n_images,)
        False for an image that the feature file lacks. Its pairs are left out of training and testing.
    dimension : int
        The principal components to keep.
    normalise : bool
        Whether components are half whitened and vectors scaled to unit length.
    X_first_split : array, optional
        Replaces ``X`` when fold 0 is tested, because the landmark templates behind ``X`` come from fold 0.
    """

    label: str
    pairs: PairList
    X: Array = field(repr=False)
    present: Array = field(repr=False)
    dimension: int
    normalise: bool = False
    X_first_split: Array | None = field(default=None, repr=False)

    def features(self, test_fold: int) -> Array:
        """The features to use when ``test_fold`` is tested: none was fitted to that fold's images."""
        if test_fold == 0 and self.X_first_split is not None:
            return self.X_first_split
        return self.X

    @property
    def usable(self) -> Array:
        """Which pairs have features for both images."""
        return np.asarray(self.present[self.pairs.indices].all(axis=1))
