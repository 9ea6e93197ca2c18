"""The check that B makes the problem well posed, for the route that never takes B's eigenvalues."""

from itertools import islice

import numpy as np
import scipy.sparse as sp
from scipy.linalg.lapack import dpotrf

from seaml_lib.scatter import Scatter
from seaml_lib.solvers.trace_ratio.dense import checked_spectrum
from seaml_lib.solvers.trace_ratio.problem import EPS, SMALL, Matrix, Problem, check_spectrum
from seaml_lib.solvers.trace_ratio.subspace import Subspace


def check_denominator(problem: Problem) -> float:
    """Refuse a B that is indefinite or too singular: for certain if it is dense or small, else by Lanczos.

    Returns the ``floor`` for ``Lanczos``: about B's smallest eigenvalue if B is matrix-free, or zero.
    """
    B, d, size = problem.B, problem.d, problem.size
    if isinstance(B.source, Scatter) and B.source.ridge > 0:
        return B.source.ridge / B.scale
    if isinstance(B.source, np.ndarray) or size <= SMALL:
        # Cholesky with room to spare shows that B is definite, at a tenth of the cost of the eigenvalues.
        shifted = B.toarray()
        shifted[np.diag_indices(size)] -= max(size, 8) * EPS * np.linalg.norm(shifted)
        if dpotrf(shifted.T, overwrite_a=True)[1]:
            checked_spectrum(B.toarray(), d)
        return 0.0
    if sp.issparse(B.source):
        # A semidefinite matrix has a null vector for each zero on its diagonal.
        diagonal = np.sort(B.source.diagonal())
        check_spectrum(diagonal, diagonal[-1], 8, d)
    if isinstance(B.source, Scatter) and B.source.rows.shape[0] <= size - d:
        check_spectrum(np.zeros(d), 1.0, size, d)
    # With A = 0 and rho = 1, the largest Ritz values of A - rho B are minus the smallest of B. One vector
    # usually shows that B is definite; only a block can count its zero eigenvalues.
    only_b = Problem(Matrix(sp.csr_array(B.source.shape), "A", scale=1.0), B, d)
    for block, steps in ((1, 60), (min(d + 1, size), 200)):
        space, largest = Subspace(only_b, block), 0.0
        space.extend(np.random.default_rng(1).standard_normal((block, size)))
        for step, ritz in enumerate(islice(space.steps(1.0), steps)):
            largest = max(largest, float(np.linalg.norm(space.b)))
            check_spectrum(-ritz.values, largest, size, d)
            wanted = min(block, d) - 1
            settled = ritz.norms[: wanted + 1].max() < -0.1 * ritz.values[wanted]
            if step >= 30 and settled and -ritz.values[wanted] > size * EPS * largest:
                return float(-ritz.values[0] - ritz.norms[0])
    return 0.0
