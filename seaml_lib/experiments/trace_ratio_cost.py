"""Inputs and rivals for measuring what the trace ratio costs."""

import numpy as np
import scipy.linalg
from sklearn.model_selection import StratifiedKFold

from seaml_lib.linalg import Array
from seaml_lib.scatter import Scatter, class_scatter, pair_scatter
from seaml_lib.solvers.trace_ratio.dense import top_eigenpairs
from seaml_lib.solvers.trace_ratio.preconditioners import conjugate_gradients, damped_scaling

_REDUCTION = 1e-12  # of the squared residuals, at which a solve stops
_MAX_SOLVE_STEPS = 5000


def dense_problem(
    size: int, n_classes: int, seed: int, *, ridge: float, full_rank: bool = False, decay: float = 1.0
) -> tuple[Array, Array]:
    """A and B for 2 x ``size`` synthetic points, whose variances fall as k^-``decay`` along random axes.

    B is the scatter within the classes, plus ``ridge`` times its mean eigenvalue. A is the scatter between
    them or, with ``full_rank``, that of pairs of points from different classes.
    """
    rng = np.random.default_rng(seed)
    rows = np.arange(2 * size)
    labels = rows % n_classes
    noise = rng.standard_normal((2 * size, size))
    class_means = 0.3 * rng.standard_normal((n_classes, size))
    axes = np.linalg.qr(rng.standard_normal((size, size)))[0]
    spreads = (1.0 + np.arange(size)) ** (-decay / 2)
    X = (noise + class_means[labels]) @ (axes * spreads).T
    between, within = class_scatter(X, labels)
    if full_rank:
        pairs = np.column_stack([rows, rng.permutation(rows)])
        similar = labels[pairs[:, 0]] == labels[pairs[:, 1]]
        between, _ = pair_scatter(X, pairs, similar)
    return between.toarray(), within.regularised(ridge).toarray()


def fold_covariances(pixels: Array, labels: Array, fold: int) -> tuple[Array, Array]:
    """The between-class and within-class covariances of the training part of one of ten folds."""
    folds = StratifiedKFold(10, shuffle=True, random_state=0).split(pixels, labels)
    train, _ = list(folds)[fold]
    return covariances(pixels[train], labels[train])


def covariances(pixels: Array, labels: Array) -> tuple[Array, Array]:
    """The covariance between the classes and the pooled one within them, of pixels over 255."""
    between, within = class_scatter(pixels, labels)
    degrees_of_freedom = len(labels) - len(np.unique(labels))
    return between.toarray() / 255**2 / len(labels), within.toarray() / 255**2 / degrees_of_freedom


def low_rank_lda(A: Array, B: Array, d: int) -> tuple[Array, Array]:
    """The top generalized eigenpairs of a semidefinite A of low rank, by one Cholesky factor of B.

    With A = UU', the eigenvalues are those of the small matrix U'B^-1 U. There are no more than A's rank.
    """
    factor, order, rank, _ = scipy.linalg.lapack.dpstrf(A.T, lower=True)  # Cholesky with pivoting
    U = np.empty((len(A), rank))
    U[order - 1] = np.tril(factor[:, :rank])  # LAPACK counts the pivots from 1
    solved = scipy.linalg.cho_solve(scipy.linalg.cho_factor(B.T, lower=True), U)
    values, vectors = top_eigenpairs(U.T @ solved, min(d, rank))
    return values, solved @ vectors / np.sqrt(values)


def matrix_free_lda(between: Scatter, within: Scatter, d: int) -> tuple[Array, Array]:
    """The top d generalized eigenpairs of two scatters, by a conjugate-gradient solve for each class.

    Unlike `low_rank_lda`, it forms neither matrix, and uses the same products as our solver.
    """
    U = np.ascontiguousarray(between.rows.T)
    no_shifts = np.zeros(U.shape[1])
    preconditioner = damped_scaling(within.diagonal())
    solved = conjugate_gradients(within.multiply, U, no_shifts, preconditioner, _REDUCTION, _MAX_SOLVE_STEPS)
    image = U.T @ solved
    # This form of U'B^-1 U has an error of second order in that of the solves.
    values, vectors = top_eigenpairs(image + image.T - solved.T @ (within @ solved), d)
    return values, solved @ vectors / np.sqrt(values)
