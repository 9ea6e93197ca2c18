"""What all learners share: one way through ``fit``, one through ``fit_pairs``, and the fitted map.

A learner is a dataclass whose fields are its parameters, which gives it the ``__init__`` that scikit-learn
asks for. It extends one of these classes:

- ``PairLearner``, if it finds a Mahalanobis matrix from pairs. It implements ``_solve``.
- ``MetricLearner``, if it finds a linear map in some other way. It implements ``_fit``.
- ``Learner``, if its map is not linear. It implements ``_fit`` and ``_map``.

``FitsPairs`` adds ``fit_pairs`` to the last two.
"""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from seaml_lib.checks import as_weights, check_count, check_number, check_spread, is_auto
from seaml_lib.learners import validation
from seaml_lib.learners.outliers import without_strays
from seaml_lib.learners.supervision import LabelledRows, PairedRows, Supervision, separating_axes
from seaml_lib.learners.units import Standardize, check_standardize, column_scales, divide_columns
from seaml_lib.learners.validation import RandomState
from seaml_lib.limits import check_metric_size
from seaml_lib.linalg import Array, Matrix, components_from_metric, squared_norms
from seaml_lib.pairs import Pairs, scaled_to
from seaml_lib.solvers.baselines.result import BaselineResult
from seaml_lib.solvers.seaml import SEAMLResult


class Learner(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A map, learned from class labels, after which Euclidean distance is the learned distance."""

    # The parameters that must be positive numbers, and those that must be whole numbers from 1.
    _positive: tuple[str, ...] = ()
    _counts: tuple[str, ...] = ()
    _takes_sparse = False
    _is_linear = False
    n_components: int | None = None
    converged_: bool

    @validation.all_or_nothing
    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Learn from class labels.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The training rows.
        y : array-like of shape (n_samples,)
            Class labels of any type.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        rows = validation.check_features(self, X, reset=True, sparse=self._takes_sparse)
        data = LabelledRows(rows, validation.check_classes(y, rows.shape[0]))
        self._check_ready(rows)
        self._fit(self._prepare(data))
        return self

    def transform(self, X: ArrayLike) -> Array:
        """Map rows to the space in which Euclidean distance is the learned distance.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Any rows with the training data's columns.

        Returns
        -------
        ndarray of shape (n_samples, n_components)
            The mapped rows.
        """
        check_is_fitted(self)
        rows = validation.check_features(self, X, reset=False, sparse=self._takes_sparse)
        return self._map(rows)

    def squared_distances(self, pairs: ArrayLike, *, X: ArrayLike | None = None) -> Array:
        """Compute the learned squared distance of each pair.

        Parameters
        ----------
        pairs : array-like of shape (n_pairs, 2, n_features) or (n_pairs, 2)
            The pairs' points, or their row indices into ``X``.
        X : array-like of shape (n_samples, n_features), default=None
            The rows that index pairs refer to.

        Returns
        -------
        ndarray of shape (n_pairs,)
            The squared distances.
        """
        check_is_fitted(self)
        rows, indices = validation.check_pair_points(self, pairs, X, reset=False, sparse=self._takes_sparse)
        first, second = indices.T
        if self._is_linear:
            # Mapping the differences loses no digits to an offset in the data.
            return squared_norms(self._map(rows[first] - rows[second]))
        mapped = self._map(rows)
        return squared_norms(mapped[first] - mapped[second])

    def _check_ready(self, X: Matrix) -> None:
        """Refuse rows from which nothing can be learned, and parameters that are out of range."""
        ranges = X.max(axis=0) - X.min(axis=0)
        check_spread(ranges.max())
        if not self._takes_sparse:
            check_metric_size(X.shape[1])
        self._check_parameters()

    def _prepare(self, data: Supervision) -> Supervision:
        """The checked data, as ``_fit`` should see it."""
        return data

    def _check_parameters(self) -> None:
        """Refuse parameters that are out of range."""
        for name in self._positive:
            check_number(getattr(self, name), name, above=0)
        for name in self._counts:
            check_count(getattr(self, name), name)
        if self.n_components is not None:
            # A kernel's feature space may have more dimensions than X.
            most = self.n_features_in_ if self._is_linear else None
            name = f"n_components, with n_features={self.n_features_in_},"
            check_count(self.n_components, name, at_most=most)

    def _fit(self, data: Supervision) -> None:
        """Learn from checked ``LabelledRows`` or ``PairedRows``, and set ``converged_``."""
        raise NotImplementedError

    def _map(self, X: Matrix) -> Array:
        """Transform checked rows."""
        raise NotImplementedError

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.sparse = self._takes_sparse
        return tags


class FitsPairs(Learner):
    """Adds ``fit_pairs`` to a learner whose ``_fit`` also takes ``PairedRows``."""

    _needs_dissimilar = True  # whether `fit_pairs` refuses pairs that are all similar

    @validation.all_or_nothing
    def fit_pairs(
        self,
        pairs: ArrayLike,
        similar: ArrayLike,
        *,
        X: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Learn from given pairs.

        Parameters
        ----------
        pairs : array-like of shape (n_pairs, 2, n_features) or (n_pairs, 2)
            The pairs' points, or their row indices into ``X``.
        similar : array-like of shape (n_pairs,)
            True, or 1, for a same-class pair; False, 0 or -1 otherwise. ``AutoMetric`` and ``RCA`` also learn
            from matches alone, where all are true.
        X : array-like of shape (n_samples, n_features), default=None
            The rows that index pairs refer to.
        sample_weight : array-like of shape (n_pairs,), default=None
            How much each pair counts. A pair of weight zero is left out.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        rows, indices = validation.check_pair_points(self, pairs, X, reset=True, sparse=self._takes_sparse)
        labels = validation.check_pair_labels(similar, len(indices), need_dissimilar=self._needs_dissimilar)
        self._check_ready(rows)
        validation.warn_of_unused_sampling(self)
        weights = as_weights(sample_weight, len(labels))
        data = PairedRows(rows, Pairs(indices, labels), weights).usable()
        self._fit(self._prepare(data))
        return self


class MetricLearner(Learner):
    """A learned linear map. Every distance derives from ``components_``.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        The map G, in the data's own units. The metric is M = G'G.
    column_scales_ : ndarray of shape (n_features,) or None
        What the columns were divided by before learning; None if they kept their units.
    scale_ : float
        The factor by which squared distances were then multiplied. Both are already part of ``components_``.
    converged_ : bool
        Whether the solver reached its tolerance.
    n_iter_ : int
        The solver's iterations.
    """

    _is_linear = True
    # Pairs are scaled to this largest squared distance, so that the data's units do not matter.
    d_max: float | None = 1.0
    standardize: Standardize = "auto"
    column_scales_: Array | None

    def get_mahalanobis_matrix(self) -> Array:
        """Compute the matrix M for which the learned squared distance is (x - y)'M(x - y).

        Returns
        -------
        ndarray of shape (n_features, n_features)
            ``components_.T @ components_``, which is positive semidefinite.
        """
        check_is_fitted(self)
        if not self._is_linear:
            raise ValueError("With a kernel the map is not linear in X. Use transform or squared_distances.")
        return self.components_.T @ self.components_

    def _map(self, X: Matrix) -> Array:
        return X @ self.components_.T

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_standardize(self.standardize)

    def _column_scales(self, X: Matrix) -> Array | None:
        """What this learner divides the columns of X by; None if it leaves them."""
        # With d_max=None the user has asked for the data to be taken as it is.
        takes_data_as_it_is = self.d_max is None and "d_max" in self.get_params()
        if is_auto(self.standardize) and takes_data_as_it_is:
            return None
        return column_scales(X, self.standardize)

    def _prepare(self, data: Supervision) -> Supervision:
        """The data without stray rows, and with its columns standardised if ``standardize`` calls for it."""
        self.column_scales_ = self._column_scales(data.used_X)
        return without_strays(data.with_rows(divide_columns(data.X, self.column_scales_)))

    def _reduce(self, components: Array, data: Supervision) -> Array:
        """The map ``components``, cut to the ``n_components`` directions that separate the classes best."""
        if self.n_components is None:
            return components
        between, within = (components @ scatter.toarray() @ components.T for scatter in data.scatter())
        return separating_axes(between, within, self.n_components) @ components

    def _store(self, components: Array, *, scale: float, converged: bool, n_iter: int) -> None:
        """Set the fitted attributes, and warn if the solver stopped short or the metric is zero.

        ``components`` was learned on squared distances times ``scale``, and is stored in the data's units.
        """
        components = components * np.sqrt(scale)
        if self._is_linear:
            components = divide_columns(components, self.column_scales_)
        self.components_: Array = components
        self.scale_ = float(scale)
        self.converged_ = bool(converged)
        self.n_iter_ = int(n_iter)
        if not converged:
            warnings.warn(
                f"{type(self).__name__} stopped after {n_iter} iterations without reaching tol, and keeps "
                "its best iterate. Raise max_iter or tol, or try standardize=True.",
                ConvergenceWarning,
                stacklevel=5,
            )
        elif not components.any():
            warnings.warn(
                f"{type(self).__name__} found no direction that separates the classes: the metric is zero. "
                "Weaken any penalty, or try another learner.",
                stacklevel=5,
            )

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)


@dataclass(kw_only=True, eq=False, repr=False)
class PairLearner(FitsPairs, MetricLearner):
    """A Mahalanobis metric learned from pairs, which ``fit`` draws from the class labels."""

    n_components: int | None = None
    pair_rule: str = "random"
    n_pairs: int | None = None
    standardize: Standardize = "auto"
    random_state: RandomState = None

    def _check_parameters(self) -> None:
        super()._check_parameters()
        if self.d_max is not None:
            check_number(self.d_max, "d_max", above=0)

    def _fit(self, data: Supervision) -> None:
        """Draw pairs if the data has class labels, scale them, and store the metric that ``_solve`` finds."""
        if isinstance(data, LabelledRows):
            rng = validation.make_generator(self.random_state)
            data = data.draw_pairs(self.pair_rule, self.n_pairs, rng)
        differences, scale = scaled_to(data.differences, self.d_max)
        result = self._solve(differences, data.pairs.similar, data.weights)
        self.gap_ = result.gap
        components = self._reduce(components_from_metric(result.metric), data)
        self._store(components, scale=scale, converged=result.converged, n_iter=result.n_iter)

    def _solve(self, differences: Array, similar: Array, weights: Array) -> BaselineResult | SEAMLResult:
        """Find the metric, given each pair's scaled difference, whether it is similar, and its weight."""
        raise NotImplementedError
