"""LMNN as an estimator."""

from typing import Any, Self

import numpy as np

from seaml_lib.checks import check_count, check_number
from seaml_lib.learners.base import MetricLearner
from seaml_lib.learners.validation import all_or_nothing, check_labelled
from seaml_lib.limits import check_metric_size
from seaml_lib.linalg import Array, components_from_metric
from seaml_lib.neighbours import nearest, snap_to_grid


class LMNN(MetricLearner):
    """Large-margin nearest neighbours (Weinberger and Saul, 2009).

    Pulls each point's nearest neighbours of its own class closer, and pushes points of other classes a
    margin beyond them. It needs class labels, so it has no ``fit_pairs``. Memory grows with the rows, and
    time with their square.

    Parameters
    ----------
    n_neighbors : int
        Target neighbours a point; fewer in a class that is too small. Copies of the point do not count.
    push_weight : float
        The weight of pushing, between 0 and 1; pulling has the rest.
    tol : float
        Stop when neither further steps nor further impostors change the objective by this fraction.
    max_iter : int
        The most L-BFGS steps.
    """

    def __init__(
        self, *, n_neighbors: int = 3, push_weight: float = 0.5, tol: float = 1e-4, max_iter: int = 2000
    ) -> None:
        self.n_neighbors = n_neighbors
        self.push_weight = push_weight
        self.tol = tol
        self.max_iter = max_iter

    @all_or_nothing
    def fit(self, X: Any, y: Any) -> Self:
        """Learn from the class labels ``y``."""
        from seaml_lib.solvers.baselines.lmnn import solve_lmnn  # loads numba

        X, classes = check_labelled(self, X, y)
        check_metric_size(X.shape[1])
        check_count(self.n_neighbors, "n_neighbors")
        check_count(self.max_iter, "max_iter")
        check_number(self.tol, "tol", above=0)
        if check_number(self.push_weight, "push_weight", above=0) >= 1:
            raise ValueError(f"push_weight must be below 1, got {self.push_weight:g}.")
        size = np.ptp(X, axis=0).max()
        if size == 0:
            raise ValueError("The classes consist of identical points, so no metric can separate them.")
        if not 1e-100 < size < 1e100:
            raise ValueError(f"Differences of size {size:.1e} cannot be squared safely. Rescale the data.")
        targets = target_neighbours(X, classes, self.n_neighbors)
        points, units = _without_units(X)
        result = solve_lmnn(
            points, classes, targets, push_weight=self.push_weight, tol=self.tol, max_iter=self.max_iter
        )
        metric = result.metric / np.outer(units, units)
        # The margin sets the metric's size, so "shrunk" is judged against its mean eigenvalue.
        scale = float(np.trace(metric)) / X.shape[1] or 1.0
        components = components_from_metric(metric / scale)
        return self._store(components, scale=scale, converged=result.converged, n_iter=result.n_iter)


def _without_units(X: Array) -> tuple[Array, Array]:
    """Points and units with ``points * units`` close to the centred X; the points are alike in any units.

    L-BFGS on a hinge amplifies rounding, so equal input is the only way to an equal fit. Each column keeps
    16 bits of its own typical size, and the columns keep their relative sizes to a part in a thousand.
    """
    centred = X - np.median(X, axis=0)
    sizes = np.array([np.median(column[column > 0]) if column.any() else 0 for column in np.abs(centred).T])
    sizes[sizes == 0] = sizes.max()
    relative = 2 ** (np.round(1024 * np.log2(sizes / sizes.max())) / 1024)
    return np.round(centred / sizes * 2**16) / 2**16 * relative, sizes / relative


def target_neighbours(X: Array, classes: Array, k: int) -> Array:
    """Each row's ``k`` nearest distinct rows of its own class, padded with -1."""
    largest_class = int(np.bincount(classes).max())
    if largest_class < 2:
        raise ValueError("Every class has one member, so there is no neighbour to learn from.")
    grid, k = snap_to_grid(X), min(k, largest_class - 1)
    targets = np.full((len(X), k), -1)
    for label in np.unique(classes):
        rows = np.flatnonzero(classes == label)
        targets[rows] = np.append(rows, -1)[nearest(grid[rows], grid[rows], k, distinct=True)]
        if len(rows) > 1 and targets[rows[0], 0] < 0:
            targets[rows, 0] = np.roll(rows, 1)  # a class of copies of one point has only these
    return targets
