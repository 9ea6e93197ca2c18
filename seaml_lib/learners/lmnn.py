"""LMNN as an estimator."""

from dataclasses import dataclass

import numpy as np

from seaml_lib.learners.base import MetricLearner
from seaml_lib.learners.supervision import LabelledRows, Supervision
from seaml_lib.learners.units import Standardize
from seaml_lib.linalg import Array, components_from_metric, typical_sizes
from seaml_lib.neighbours import nearest, snap_to_grid


@dataclass(kw_only=True, eq=False, repr=False)
class LMNN(MetricLearner):
    """Large-margin nearest neighbours.

    Pulls each point's nearest neighbours of its own class closer, and pushes points of other classes a
    margin beyond them. Choose it for nearest-neighbour classification with up to some thousands of rows:
    memory grows with the rows, and time with their square. It needs class labels, so it has no ``fit_pairs``.

    Parameters
    ----------
    n_neighbors : int, default=3
        Target neighbours a point; fewer in a class that is too small. Copies of the point do not count.
    push_weight : float, default=0.5
        The weight of pushing, between 0 and 1; pulling has the rest.
    n_components : int, default=None
        Keep only this many directions: those in which the classes lie furthest apart under the metric.
    tol : float, default=1e-4
        Stop when neither further steps nor further impostors change the objective by this fraction.
    max_iter : int, default=2000
        The most L-BFGS steps.
    standardize : "auto" or bool, default="auto"
        Whether to divide each column by its standard deviation before learning. The division is folded into
        the metric. "auto" does so if the columns' ranges differ a hundredfold.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        The linear map, in the data's own units: ``transform(X)`` is ``X @ components_.T``.
    column_scales_ : ndarray of shape (n_features,) or None
        What the columns were divided by; None if they kept their units.
    scale_ : float
        A pair has shrunk if its learned squared distance is below ``scale_`` times the Euclidean one, taken
        after that division.
    converged_ : bool
        Whether the solver reached its tolerance.
    n_iter_ : int
        The solver's iterations.

    References
    ----------
    K. Q. Weinberger and L. K. Saul, "Distance metric learning for large margin nearest neighbor
    classification", Journal of Machine Learning Research 10, 2009.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from seaml_lib import LMNN
    >>> X, y = load_iris(return_X_y=True)
    >>> learner = LMNN().fit(X, y)
    >>> learner.transform(X).shape, learner.converged_
    ((150, 4), True)
    """

    n_neighbors: int = 3
    push_weight: float = 0.5
    n_components: int | None = None
    standardize: Standardize = "auto"
    tol: float = 1e-4
    max_iter: int = 2000

    _positive = ("push_weight", "tol")
    _counts = ("n_neighbors", "max_iter")

    def _check_parameters(self) -> None:
        super()._check_parameters()
        if self.push_weight >= 1:
            raise ValueError(f"push_weight must be below 1, got {self.push_weight:g}.")

    def _fit(self, data: Supervision) -> None:
        """Find each row's target neighbours, solve on points without units, and restore the units."""
        from seaml_lib.solvers.baselines.lmnn import solve_lmnn  # loads numba

        assert isinstance(data, LabelledRows)
        targets = target_neighbours(data.X, data.classes, self.n_neighbors)
        points, units = _without_units(data.X)
        result = solve_lmnn(
            points, data.classes, targets, push_weight=self.push_weight, tol=self.tol, max_iter=self.max_iter
        )
        metric = result.metric / np.outer(units, units)
        # The margin sets the metric's size, so "shrunk" is judged against its mean eigenvalue.
        mean_eigenvalue = float(np.trace(metric)) / len(metric)
        scale = mean_eigenvalue or 1.0
        components = self._reduce(components_from_metric(metric / scale), data)
        self._store(components, scale=scale, converged=result.converged, n_iter=result.n_iter)


def _without_units(X: Array) -> tuple[Array, Array]:
    """Points and units with ``points * units`` close to the centred X; the points are alike in any units.

    L-BFGS on a hinge amplifies rounding, so equal input is the only way to an equal fit. Each column keeps
    16 bits of its own typical size, and the columns keep their relative sizes to a part in a thousand.
    """
    centred = X - np.median(X, axis=0)
    sizes = typical_sizes(centred)
    relative_sizes = 2 ** (np.round(1024 * np.log2(sizes / sizes.max())) / 1024)
    rounded = np.round(centred / sizes * 2**16) / 2**16
    return rounded * relative_sizes, sizes / relative_sizes


def target_neighbours(X: Array, classes: Array, k: int) -> Array:
    """Each row's ``k`` nearest distinct rows of its own class, padded with -1."""
    grid = snap_to_grid(X)
    k = min(k, np.bincount(classes).max() - 1)
    targets = np.full((len(X), k), -1)
    for label in np.unique(classes):
        rows = np.flatnonzero(classes == label)
        found = nearest(grid[rows], grid[rows], k, distinct=True)
        targets[rows] = np.where(found >= 0, rows[found], -1)
        if len(rows) > 1 and (found < 0).all():
            targets[rows, 0] = np.roll(rows, 1)  # a class of copies of one point has only these
    return targets
