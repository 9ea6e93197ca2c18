"""The orthogonal projection with the largest ratio of between scatter to within scatter."""

from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from seaml_lib.checks import as_similar, as_weights, check_choice, check_count, check_number
from seaml_lib.learners.base import MetricLearner
from seaml_lib.learners.ridge_search import ridge_for_classes, ridge_for_pairs
from seaml_lib.learners.validation import (
    all_or_nothing,
    check_differences,
    check_features,
    check_labelled,
    check_pair_points,
    make_generator,
    warn_of_unused_sampling,
)
from seaml_lib.limits import MAX_METRIC_FEATURES
from seaml_lib.linalg import Array, squared_norms
from seaml_lib.pairs import sample_pairs
from seaml_lib.scatter import (
    Scatter,
    class_scatter,
    graph_scatter,
    pair_scatter,
    row_products,
    row_squares,
    span_basis,
    without_offset,
)
from seaml_lib.solvers.trace_ratio.problem import IllPosed
from seaml_lib.solvers.trace_ratio.solve import SOLVERS, solve_trace_ratio

SCATTERS = ("classes", "graph", "pairs")
KERNELS = ("rbf", "poly", "linear")
_LANDMARKS = 2_000
_BLOCK_ROWS = 2_000


class TraceRatio(MetricLearner):
    """Maximise tr(W'AW) / tr(W'(B + ridge)W) over orthonormal W, for between and within scatter A and B.

    LDA solves the easier ratio trace instead. The exact trace ratio's projection is orthogonal: it
    keeps lengths and angles within the subspace. It depends on the features' relative units, so standardise
    features that are not alike. Sparse X stays sparse, and wide data needs no m x m matrix.

    Parameters
    ----------
    n_components : int, optional
        By default one less than the number of classes; for ``fit_pairs``, half the features and at most 50.
    scatter : {"classes", "graph", "pairs"}
        How ``fit`` builds A and B: as LDA does; from each point's nearest neighbours in other classes and in
        its own (graph embedding); or from random pairs.
    ridge : float or "auto"
        Added to B's diagonal, in units of B's mean eigenvalue. With too small a ridge the columns go to
        directions in which the data hardly varies. "auto" chooses by three-fold cross-validation.
    n_neighbors : int, optional
        For scatter="graph": neighbours of each kind, 5 by default.
    n_pairs : int, optional
        For scatter="pairs": how many to draw.
    kernel : {"rbf", "poly", "linear"}, optional
        Solve in the kernel's feature space: exp(-gamma |x - y|^2), (gamma x'y + 1)^3 or x'y. The last two are
        taken about the training mean if X is dense.
    gamma : float, optional
        By default, one over the mean squared distance between training points.
    n_landmarks : int, optional
        For a kernel: W lies in the span of this many random training points, 2,000 by default. That is exact
        if there are no more points than landmarks, and Nystrom's approximation otherwise.
    solver, tol, max_iter
        As in ``solve_trace_ratio``.
    random_state : int, Generator or None
        For the folds of the ridge search, random pairs and landmarks.

    Attributes
    ----------
    components_ : array of shape (n_components, n_features)
        W', with orthonormal rows. With a kernel, the coefficients of the landmarks instead.
    rho_, residual_ : float
        The ratio reached, and the bound on its relative distance from the optimum.
    ridge_ : float
        The ridge used.
    route_ : str
        How the solver went about it.
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        scatter: str = "classes",
        ridge: float | str = "auto",
        n_neighbors: int | None = None,
        n_pairs: int | None = None,
        kernel: str | None = None,
        gamma: float | None = None,
        n_landmarks: int | None = None,
        solver: str = "auto",
        tol: float = 1e-9,
        max_iter: int = 100,
        random_state: Any = 0,
    ) -> None:
        self.n_components = n_components
        self.scatter = scatter
        self.ridge = ridge
        self.n_neighbors = n_neighbors
        self.n_pairs = n_pairs
        self.kernel = kernel
        self.gamma = gamma
        self.n_landmarks = n_landmarks
        self.solver = solver
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state

    @all_or_nothing
    def fit(self, X: Any, y: Any) -> Self:
        """Learn from the class labels ``y``."""
        X, classes = check_labelled(self, X, y, sparse=True)
        self._check_parameters()
        if np.bincount(classes).max() < 2:
            raise ValueError("Every class has one member, so there is no within-class scatter to learn from.")
        rng = make_generator(self.random_state)
        points, to_landmarks = self._features(X, rng)
        d = self._dimension(int(classes.max()), points.shape[1])
        seed = int(rng.integers(2**31))

        def make(rows: Any, labels: Array) -> tuple[Scatter, Scatter]:
            if self.scatter == "classes":
                return class_scatter(rows, labels)
            if self.scatter == "graph":
                return graph_scatter(rows, labels, n_neighbors=self.n_neighbors or 5)
            # Only the labels decide the draw: a pair of identical points adds nothing to either scatter.
            count = self.n_pairs if rows is points else None
            places = np.arange(len(labels))[:, None]
            return pair_scatter(rows, *sample_pairs(places, labels, n_pairs=count, random_state=seed))

        ridge = ridge_for_classes(points, classes, make, d, rng) if self.ridge == "auto" else self.ridge
        return self._solve(*make(points, classes), d, float(ridge), to_landmarks)

    @all_or_nothing
    def fit_pairs(
        self, pairs: ArrayLike, similar: ArrayLike, *, X: Any = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Learn from given pairs: points (n_pairs, 2, n_features), or row indices (n_pairs, 2) into ``X``.

        A is the scatter of the dissimilar pairs' differences, and B that of the similar pairs'.
        """
        X, indices = check_pair_points(self, pairs, X, reset=True, sparse=True)
        self._check_parameters()
        warn_of_unused_sampling(self, "n_pairs" if self.scatter == "pairs" else "scatter")
        labels, weights = as_similar(similar, len(indices)), as_weights(sample_weight, len(indices))
        lengths = np.sqrt(row_squares(X[indices[:, 0]] - X[indices[:, 1]]))
        check_differences(lengths[:, None], labels, weights)
        keep = (weights > 0) & (labels | (lengths > 0))
        rng = make_generator(self.random_state)
        points, to_landmarks = self._features(X, rng)
        d = self._dimension(min(-(-self.n_features_in_ // 2), 50), points.shape[1])
        differences, labels = points[indices[keep, 0]] - points[indices[keep, 1]], labels[keep]
        differences = sp.diags_array(np.sqrt(weights[keep])) @ differences
        ridge = ridge_for_pairs(differences, labels, d, rng) if self.ridge == "auto" else self.ridge
        between, within = Scatter(differences[~labels]), Scatter(differences[labels])
        return self._solve(between, within, d, float(ridge), to_landmarks)

    def transform(self, X: Any) -> Array:
        """Project ``X``."""
        check_is_fitted(self, "components_")
        return self._project(check_features(self, X, reset=False, sparse=True))

    def squared_distances(self, pairs: ArrayLike, *, X: Any = None) -> Array:
        """The projected squared distance of each pair, given as points or as row indices into ``X``."""
        check_is_fitted(self, "components_")
        X, indices = check_pair_points(self, pairs, X, reset=False, sparse=True)
        if self.kernel is None:
            return squared_norms(self._project(X[indices[:, 0]] - X[indices[:, 1]]))
        projected = self._project(X)
        return squared_norms(projected[indices[:, 0]] - projected[indices[:, 1]])

    def get_mahalanobis_matrix(self) -> Array:
        """The projector WW'. A kernel form has no such matrix."""
        if self.kernel is not None:
            raise ValueError("With a kernel the map is not linear in X. Use transform or squared_distances.")
        return super().get_mahalanobis_matrix()

    def _check_parameters(self) -> None:
        check_choice(self.scatter, "scatter", SCATTERS)
        check_choice(self.solver, "solver", SOLVERS)
        check_number(self.tol, "tol", above=0)
        check_count(self.max_iter, "max_iter")
        if not (isinstance(self.ridge, str) and self.ridge == "auto"):
            check_number(self.ridge, "ridge, unless it is 'auto',", at_least=0)
        if self.kernel is not None:
            check_choice(self.kernel, "kernel, unless it is None,", KERNELS)
        for name, applies, condition in (
            ("n_neighbors", self.scatter == "graph", "scatter='graph'"),
            ("n_pairs", self.scatter == "pairs", "scatter='pairs'"),
            ("n_landmarks", self.kernel is not None, "a kernel"),
            ("gamma", self.kernel in ("rbf", "poly"), "kernel='rbf' or 'poly'"),
        ):
            value = getattr(self, name)
            if value is None:
                continue
            if not applies:
                raise ValueError(f"{name}={value!r} acts only with {condition}.")
            if name == "gamma":
                check_number(value, name, above=0)
            else:
                check_count(value, name, at_most=MAX_METRIC_FEATURES if name == "n_landmarks" else None)

    def _dimension(self, default: int, available: int) -> int:
        if self.n_components is None:
            return min(default, available)
        space = "the kernel's feature space" if self.kernel else "X"
        name = f"n_components, with n_features={available} in {space},"
        return check_count(self.n_components, name, at_most=available)

    def _features(self, X: Any, rng: np.random.Generator) -> tuple[Any, Array | None]:
        """X, or its coordinates in the kernel's feature space with the map from kernel values to them."""
        spread = float((X.max(axis=0) - X.min(axis=0)).max())
        if spread == 0:
            raise ValueError("All rows of X are identical, so no projection can separate them.")
        if not 1e-100 < spread < 1e100:
            raise ValueError(f"Differences of size {spread:.1e} cannot be squared safely. Rescale the data.")
        if self.kernel is None:
            return X, None
        chosen = X[np.sort(rng.permutation(X.shape[0])[: self.n_landmarks or _LANDMARKS])]
        centred = without_offset(X)
        variance = row_squares(centred).mean() - np.square(centred.mean(axis=0)).sum()
        self.gamma_ = float(self.gamma or 1 / (2 * variance))
        self.mean_ = np.zeros(X.shape[1]) if sp.issparse(X) else X.mean(axis=0)
        # Sparse landmarks are kept as the three plain arrays of CSR, so that a model file needs no pickle.
        self.landmarks_ = chosen.data if sp.issparse(X) else chosen - self.mean_
        self.landmark_indices_ = chosen.indices if sp.issparse(X) else np.empty(0, dtype=int)
        self.landmark_indptr_ = chosen.indptr if sp.issparse(X) else np.empty(0, dtype=int)
        to_landmarks = span_basis(self._kernel_values(chosen))[1]
        return self._through_kernel(X, to_landmarks), to_landmarks

    def _kernel_values(self, X: Any) -> Array:
        landmarks = self.landmarks_
        if landmarks.ndim == 1:
            parts = (landmarks, self.landmark_indices_, self.landmark_indptr_)
            landmarks = sp.csr_array(parts, shape=(len(parts[2]) - 1, self.n_features_in_))
        else:
            X = (X.toarray() if sp.issparse(X) else X) - self.mean_
        products = row_products(X, landmarks)
        if self.kernel == "rbf":
            distances = row_squares(X)[:, None] + row_squares(landmarks) - 2 * products
            return np.exp(-self.gamma_ * np.maximum(distances, 0.0))
        return (self.gamma_ * products + 1) ** 3 if self.kernel == "poly" else products

    def _through_kernel(self, X: Any, coefficients: Array) -> Array:
        starts = range(0, X.shape[0], _BLOCK_ROWS)
        return np.vstack([self._kernel_values(X[i : i + _BLOCK_ROWS]) @ coefficients for i in starts])

    def _project(self, X: Any) -> Array:
        return X @ self.components_.T if self.kernel is None else self._through_kernel(X, self.components_.T)

    def _solve(
        self, between: Scatter, within: Scatter, d: int, ridge: float, to_landmarks: Array | None
    ) -> Self:
        # Where each class is one point repeated, B is zero, so A has to set the ridge's unit.
        unit, other = within.diagonal().mean(), between.diagonal().mean()
        if unit <= 1e-20 * other:
            unit, within = other, Scatter(0 * within.rows)  # what is left of B is rounding
        regularised = Scatter(within.rows, weights=within.weights, ridge=ridge * unit)
        try:
            result = solve_trace_ratio(
                between, regularised, d, solver=self.solver, tol=self.tol, max_iter=self.max_iter
            )
        except IllPosed as error:
            raise IllPosed(
                f"With ridge={ridge:g}, the within scatter is zero in {d} or more directions, so the ratio "
                "has no maximum. Use a larger ridge, or ridge='auto'."
            ) from error
        self.rho_, self.residual_, self.ridge_, self.route_ = result.rho, result.residual, ridge, result.route
        W = result.W if to_landmarks is None else to_landmarks @ result.W
        return self._store(W.T.copy(), scale=1.0, converged=result.converged, n_iter=max(result.n_iter, 1))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
