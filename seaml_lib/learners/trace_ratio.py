"""The orthogonal projection with the largest ratio of between scatter to within scatter."""

import warnings
from dataclasses import KW_ONLY, dataclass
from functools import partial

import numpy as np
import scipy.sparse as sp
from sklearn.exceptions import ConvergenceWarning

from seaml_lib import limits
from seaml_lib.checks import check_choice, check_count, check_number, is_auto
from seaml_lib.learners.base import FitsPairs, MetricLearner
from seaml_lib.learners.ridge_search import choose_ridge
from seaml_lib.learners.supervision import LabelledRows, PairedRows, Supervision
from seaml_lib.learners.units import Standardize, divide_columns
from seaml_lib.learners.validation import make_generator
from seaml_lib.linalg import Array, Matrix
from seaml_lib.pairs import sample_pairs
from seaml_lib.scatter import (
    Scatter,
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
_MOST_DEFAULT_COMPONENTS = 50  # for pairs, which do not say how many classes there are
_BLOCK_ROWS = 2_000


@dataclass(eq=False, repr=False)
class TraceRatio(FitsPairs, MetricLearner):
    """Maximise tr(W'AW) / tr(W'(B + ridge)W) over orthonormal W, for between and within scatter A and B.

    LDA solves the easier ratio trace instead. Choose the exact trace ratio when the projection should be
    orthogonal, so that it keeps lengths and angles within the subspace, or when the data is sparse or very
    wide: sparse X stays sparse, and no m x m matrix is needed. Right angles depend on the features' relative
    units, so W is orthonormal in the units that ``standardize`` chooses. In ``fit_pairs``, A is the scatter
    of the dissimilar pairs' differences, and B that of the similar pairs'.

    Parameters
    ----------
    n_components : int, default=None
        The dimension of the projection. None means one less than the number of classes, or three quarters of
        the features if that would be all of them; for ``fit_pairs``, half the features and at most 50.
    scatter : {"classes", "graph", "pairs"}, default="classes"
        How ``fit`` builds A and B: as LDA does; from each point's nearest neighbours in other classes and in
        its own (graph embedding); or from random pairs.
    ridge : float or "auto", default="auto"
        Added to B's diagonal, in units of B's mean eigenvalue. With too small a ridge the columns go to
        directions in which the data hardly varies. "auto" chooses by three-fold cross-validation.
    n_neighbors : int, default=None
        For scatter="graph": the neighbours of each kind. None means 5.
    n_pairs : int, default=None
        For scatter="pairs": how many to draw; see ``sample_pairs``.
    kernel : {"rbf", "poly", "linear"}, default=None
        Solve in the kernel's feature space: ``exp(-gamma |x - y|^2)``, ``(gamma x'y + 1)^3`` or ``x'y``. The
        last two are taken about the training mean if X is dense.
    gamma : float, default=None
        The kernel's coefficient. None means one over the mean squared distance between training points.
    n_landmarks : int, default=None
        For a kernel: W lies in the span of this many random training points. None means 2,000. That is exact
        if there are no more points than landmarks, and Nystroem's approximation otherwise.
    standardize : "auto" or bool, default="auto"
        Whether to divide each column by its standard deviation first; W is orthonormal in those units. "auto"
        does so if X is dense and the columns' ranges differ a hundredfold.
    solver : str, default="auto"
        The method; see ``solve_trace_ratio``.
    tol : float, default=1e-9
        The bound on the ratio's relative distance from the optimum at which to stop.
    max_iter : int, default=100
        The most Newton steps.
    random_state : int, Generator or None, default=0
        Seeds the folds of the ridge search, random pairs and landmarks.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        W', with orthonormal rows if ``column_scales_`` is None. Otherwise it includes the division, and
        ``components_ * column_scales_`` is orthonormal. With a kernel, the coefficients of the landmarks.
    column_scales_ : ndarray of shape (n_features,) or None
        What each column was divided by, or None if the columns kept their units.
    rho_ : float
        The ratio reached.
    residual_ : float
        The bound on the ratio's relative distance from the optimum.
    ridge_ : float
        The ridge used.
    route_ : str
        The route that the solver took.
    converged_ : bool
        Whether the solver reached its tolerance.
    n_iter_ : int
        The Newton steps taken.

    References
    ----------
    T. T. Ngo, M. Bellalij and Y. Saad, "The trace ratio optimization problem for dimensionality reduction",
    SIAM Journal on Matrix Analysis and Applications 31, 2010.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.datasets import load_iris
    >>> from seaml_lib import TraceRatio
    >>> W = TraceRatio().fit(*load_iris(return_X_y=True)).components_.T
    >>> W.shape, np.allclose(W.T @ W, np.eye(2))
    ((4, 2), True)
    """

    n_components: int | None = None
    _: KW_ONLY
    scatter: str = "classes"
    ridge: float | str = "auto"
    n_neighbors: int | None = None
    n_pairs: int | None = None
    kernel: str | None = None
    gamma: float | None = None
    n_landmarks: int | None = None
    standardize: Standardize = "auto"
    solver: str = "auto"
    tol: float = 1e-9
    max_iter: int = 100
    random_state: int | np.random.Generator | None = 0

    _positive = ("tol",)
    _counts = ("max_iter",)
    _takes_sparse = True

    def _fit(self, data: Supervision) -> None:
        """Apply any kernel, choose the dimension and the ridge, and solve on all the data."""
        rng = make_generator(self.random_state)
        points, to_landmarks = self._features(data.X, rng)
        data = data.with_rows(points)
        d = self._dimension(data)
        seed = int(rng.integers(2**31)) if isinstance(data, LabelledRows) else 0
        if self.ridge == "auto":
            # The folds are smaller than the data, so they draw the usual number of pairs for their size.
            ridge = choose_ridge(data, partial(self._scatter, n_pairs=None, seed=seed), d, rng)
        else:
            ridge = float(self.ridge)
        between, within = self._scatter(data, self.n_pairs, seed)
        self._solve(between, within, d, ridge, to_landmarks)

    def _scatter(self, data: Supervision, n_pairs: int | None, seed: int) -> tuple[Scatter, Scatter]:
        """The between and the within scatter, built as the parameter ``scatter`` says."""
        if isinstance(data, PairedRows) or self.scatter == "classes":
            return data.scatter()
        if self.scatter == "graph":
            return graph_scatter(data.X, data.classes, n_neighbors=self.n_neighbors or 5)
        # Only the labels decide the draw: a pair of identical points adds nothing to either scatter.
        places = np.arange(len(data.classes))[:, None]
        pairs = sample_pairs(places, data.classes, n_pairs=n_pairs, random_state=seed)
        return pair_scatter(data.X, pairs.indices, pairs.similar)

    @property
    def _is_linear(self) -> bool:  # type: ignore[override]
        return self.kernel is None

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_choice(self.scatter, "scatter", SCATTERS)
        check_choice(self.solver, "solver", SOLVERS)
        if not is_auto(self.ridge):
            check_number(self.ridge, "ridge, unless it is 'auto',", at_least=0)
        if self.kernel is not None:
            check_choice(self.kernel, "kernel, unless it is None,", KERNELS)
        self._refuse_unless(self.scatter == "graph", "n_neighbors", "scatter='graph'")
        self._refuse_unless(self.scatter == "pairs", "n_pairs", "scatter='pairs'")
        self._refuse_unless(self.kernel is not None, "n_landmarks", "a kernel")
        self._refuse_unless(self.kernel in ("rbf", "poly"), "gamma", "kernel='rbf' or 'poly'")
        if self.n_neighbors is not None:
            check_count(self.n_neighbors, "n_neighbors")
        if self.n_pairs is not None:
            check_count(self.n_pairs, "n_pairs")
        if self.n_landmarks is not None:
            check_count(self.n_landmarks, "n_landmarks", at_most=limits.MAX_METRIC_FEATURES)
        if self.gamma is not None:
            check_number(self.gamma, "gamma", above=0)

    def _refuse_unless(self, applies: bool, name: str, condition: str) -> None:
        """Refuse a parameter that is set, but would have no effect."""
        value = getattr(self, name)
        if value is not None and not applies:
            raise ValueError(f"{name}={value!r} acts only with {condition}.")

    def _dimension(self, data: Supervision) -> int:
        """The dimension of the projection: ``n_components`` once it is checked, or else the default."""
        available = data.X.shape[1]
        if self.n_components is None:
            if isinstance(data, LabelledRows):
                usual = int(data.classes.max())  # one less than the number of classes
            else:
                usual = min((self.n_features_in_ + 1) // 2, _MOST_DEFAULT_COMPONENTS)
            # With more classes than features, keeping them all would be a rotation.
            return usual if usual < available else max(3 * available // 4, 1)
        if self._is_linear and available > 1 and self.n_components == available:
            message = (
                f"n_components={available} keeps every feature, so W changes no distance. Ask for fewer."
            )
            warnings.warn(message, stacklevel=5)
        space = "the kernel's feature space" if self.kernel else "X"
        name = f"n_components, with n_features={available} in {space},"
        return check_count(self.n_components, name, at_most=available)

    def _features(self, X: Matrix, rng: np.random.Generator) -> tuple[Matrix, Array | None]:
        """The points to project, and the matrix that turns kernel values into such points.

        Without a kernel these are X and None. With one, this also sets ``gamma_`` and draws the landmarks:
        the training rows against which the kernel is evaluated.
        """
        if self.kernel is None:
            return X, None
        chosen = X[np.sort(rng.permutation(X.shape[0])[: self.n_landmarks or _LANDMARKS])]
        centred = without_offset(X)
        variance = row_squares(centred).mean() - np.square(centred.mean(axis=0)).sum()
        self.gamma_ = float(self.gamma or 1 / (2 * variance))
        if sp.issparse(X):
            # These are kept as the three plain arrays of CSR, so that a model file needs no pickle.
            self.mean_ = np.zeros(X.shape[1])
            self.landmarks_ = chosen.data
            self.landmark_indices_ = chosen.indices
            self.landmark_indptr_ = chosen.indptr
        else:
            self.mean_ = X.mean(axis=0)
            self.landmarks_ = chosen - self.mean_
            self.landmark_indices_ = np.empty(0, dtype=int)
            self.landmark_indptr_ = np.empty(0, dtype=int)
        to_landmarks = span_basis(self._kernel_values(chosen))[1]
        return self._through_kernel(X, to_landmarks), to_landmarks

    def _kernel_values(self, X: Matrix) -> Array:
        """The kernel between each row of X and each landmark, of shape (n_rows, n_landmarks)."""
        landmarks = self.landmarks_
        if landmarks.ndim == 1:  # sparse landmarks are stored as the three arrays of CSR
            n_landmarks = len(self.landmark_indptr_) - 1
            parts = (landmarks, self.landmark_indices_, self.landmark_indptr_)
            landmarks = sp.csr_array(parts, shape=(n_landmarks, self.n_features_in_))
        else:
            X = (X.toarray() if sp.issparse(X) else X) - self.mean_
        products = row_products(X, landmarks)
        if self.kernel == "rbf":
            distances = row_squares(X)[:, None] + row_squares(landmarks) - 2 * products
            return np.exp(-self.gamma_ * np.maximum(distances, 0.0))
        return (self.gamma_ * products + 1) ** 3 if self.kernel == "poly" else products

    def _through_kernel(self, X: Matrix, coefficients: Array) -> Array:
        """The kernel values of X times ``coefficients``, computed in blocks of rows to limit the memory."""
        starts = range(0, X.shape[0], _BLOCK_ROWS)
        return np.vstack([self._kernel_values(X[i : i + _BLOCK_ROWS]) @ coefficients for i in starts])

    def _map(self, X: Matrix) -> Array:
        if self.kernel is None:
            return X @ self.components_.T
        return self._through_kernel(divide_columns(X, self.column_scales_), self.components_.T)

    def _solve(
        self, between: Scatter, within: Scatter, d: int, ridge: float, to_landmarks: Array | None
    ) -> None:
        """Find the best projection to ``d`` dimensions, and set the fitted attributes.

        ``to_landmarks`` comes from ``_features``. It turns a kernel's W into the landmarks' coefficients.
        """
        unit = within.diagonal().mean()
        between_unit = between.diagonal().mean()
        if unit <= 1e-20 * between_unit:
            # Each class is one point repeated. B is only rounding, so A has to set the ridge's unit.
            unit = between_unit
            within = Scatter(0 * within.rows)
        B = Scatter(within.rows, weights=within.weights, ridge=ridge * unit)
        try:
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # _store gives ours
                result = solve_trace_ratio(
                    between, B, d, solver=self.solver, tol=self.tol, max_iter=self.max_iter
                )
        except IllPosed as error:
            raise IllPosed(
                f"With ridge={ridge:g}, the within scatter is zero in {d} or more directions, so the ratio "
                "has no maximum. Use a larger ridge, or ridge='auto'."
            ) from error
        self.rho_ = result.rho
        self.residual_ = result.residual
        self.ridge_ = ridge
        self.route_ = result.route
        W = result.W if to_landmarks is None else to_landmarks @ result.W
        self._store(W.T.copy(), scale=1.0, converged=result.converged, n_iter=result.n_iter)
