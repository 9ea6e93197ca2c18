"""The Newton-Lanczos algorithm of Bellalij's slides, "The trace ratio optimization problem" (2013).

The largest ratio Tr(W'AW) / Tr(W'BW) is the root of f(rho), the sum of the d largest eigenvalues of the
matrix A - rho B. With W their eigenvectors, df/drho = -Tr(W'BW), so Newton's step leads to the ratio at W.
The constraint is W'CW = I. The basis V is C-orthonormal, so C does not appear below.

``newton_lanczos`` is the slide "Newton-Lanczos algorithm for TROP", and the comments in capitals are its
steps. The slides' conclusion adds "a good initialization" and "inexact eigenvector calculations in the early
stages". Those are in ``eigensolver.py``, with the Lanczos algorithm itself. The slide leaves "convergence"
open, and ``certificate.py`` defines it.
"""

import numpy as np

from seaml_lib.solvers.trace_ratio.certificate import Certificate
from seaml_lib.solvers.trace_ratio.dense import ratio, top_eigenpairs
from seaml_lib.solvers.trace_ratio.eigensolver import Lanczos
from seaml_lib.solvers.trace_ratio.problem import check_spectrum, magnitude
from seaml_lib.solvers.trace_ratio.progress import Progress, Solution


def newton_lanczos(lanczos: Lanczos, progress: Progress) -> Solution:
    """Maximise the ratio by products with A and B, and note each Newton step in ``progress``.

    ``lanczos`` holds the input: A, B, the dimension d, and a basis V that starts as a guess at W. Each call
    of the Lanczos algorithm adds vectors to V, restarting it when it is full, and W is always the best choice
    within its span. So the loop keeps W as VU, works with the small matrices ``lanczos.a`` = V'AV and
    ``lanczos.b`` = V'BV, and forms W only at the end.
    """
    d = lanczos.problem.d
    certificate = Certificate(lanczos, progress.tol)
    # SELECT AN INITIAL W, AND COMPUTE RHO. The guess at W is already in V. Newton starts from
    # Tr(V'AV) / Tr(V'BV), which cannot exceed the optimum, and rises to the best ratio in the span.
    rho = _newton_steps(lanczos, float(np.trace(lanczos.a) / np.trace(lanczos.b)))
    progress.begin(rho)
    # WHILE NOT CONVERGED
    while not certificate.converged and progress.may_continue and lanczos.has_budget:
        # CALL LANCZOS FOR THE d LARGEST EIGENVALUES OF A - rho B, AND THEIR EIGENVECTORS W
        # They stay in V. `accurate` says whether they are exact enough to test for convergence.
        accurate = lanczos.refine(rho, certificate.is_accurate)
        # SET rho := Tr(W'AW) / Tr(W'BW)
        rho = _newton_steps(lanczos, rho)
        progress.add_step(rho, lanczos.residual_norm(rho))
        if accurate:
            certificate.check(rho)
            progress.add_check()
    W = lanczos.vectors(lanczos.top(rho, d))  # VU
    return Solution(W, certificate.upper_bound, certificate.converged, "lanczos")


def _newton_steps(lanczos: Lanczos, rho: float) -> float:
    """Newton's step from ``rho``, with W = VU in the span of the Lanczos basis V.

    There A and B are the small matrices a = V'AV and b = V'BV. The slides take one step for each call of
    Lanczos. A step costs no product with A or B, so we repeat it until rho stops rising.
    """
    a, b = lanczos.a, lanczos.b
    d = lanczos.problem.d
    spectrum = np.linalg.eigvalsh(b)
    # The slides' lemma: Tr(W'BW) must not reach zero. size=8 allows 8 eps of b's norm for rounding.
    check_spectrum(spectrum, max(spectrum[-1], 0.0), size=8, d=d)
    for _ in range(50):  # a handful is usual
        U = top_eigenpairs(a - rho * b, d)[1]  # the eigenvectors of the d largest eigenvalues
        rise = ratio(a, b, U) - rho  # Tr(W'AW) / Tr(W'BW), less the old rho
        rho += max(rise, 0.0)
        if rise <= 1e-8 * magnitude(rho):  # convergence is quadratic, so the next rise would be rounding
            break
    return rho
