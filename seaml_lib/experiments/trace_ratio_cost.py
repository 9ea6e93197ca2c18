"""Inputs and rivals for measuring what the trace ratio costs."""

import numpy as np

from seaml_lib.linalg import Array
from seaml_lib.scatter import Scatter, class_scatter
from seaml_lib.solvers.trace_ratio.dense import top_eigenpairs
from seaml_lib.solvers.trace_ratio.preconditioners import conjugate_gradients, scaling


def dense_problem(size: int, n_classes: int, seed: int) -> tuple[Array, Array]:
    """The class scatter of 2 x ``size`` synthetic points, whose variances fall as 1/k along random axes."""
    rng = np.random.default_rng(seed)
    labels = np.arange(2 * size) % n_classes
    X = rng.standard_normal((2 * size, size)) + 0.3 * rng.standard_normal((n_classes, size))[labels]
    axes = np.linalg.qr(rng.standard_normal((size, size)))[0] / np.sqrt(1 + np.arange(size))
    between, within = class_scatter(X @ axes.T, labels)
    return between.toarray(), within.toarray()


def matrix_free_lda(between: Scatter, within: Scatter, d: int) -> tuple[Array, Array]:
    """The top generalized eigenpairs of class scatter, by one conjugate-gradient solve a class.

    With A = UU', the eigenvalues are those of the small matrix U'B^-1 U. This is the strongest rival of
    Newton-Lanczos on sparse data, and runs on the same compiled products.
    """
    U = between.rows.T
    diagonal = within.diagonal()
    solved = conjugate_gradients(
        within.multiply,
        np.ascontiguousarray(U),
        np.zeros(U.shape[1]),
        scaling(diagonal + 2 * diagonal.mean()),
        1e-12,
        5_000,
    )
    image = U.T @ solved
    # This form of U'B^-1 U has an error of second order in that of the solves.
    values, vectors = top_eigenpairs(image + image.T - solved.T @ (within @ solved), d)
    return values, solved @ vectors / np.sqrt(values)
