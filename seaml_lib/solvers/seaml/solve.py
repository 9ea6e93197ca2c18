"""The one way into the SEAML solvers."""

import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from seaml_lib.bounds import BoundRule, apply_rule
from seaml_lib.checks import as_finite_floats, as_similar, as_weights, check_choice, check_count, check_number
from seaml_lib.limits import check_metric_size
from seaml_lib.linalg import Array, positive_factor, squared_norms
from seaml_lib.solvers.seaml.certificate import Certificate, SEAMLResult
from seaml_lib.solvers.seaml.default.solve import solve_auto
from seaml_lib.solvers.seaml.losses import LOSSES
from seaml_lib.solvers.seaml.problem import Problem, Start
from seaml_lib.solvers.seaml.sdp import solve_sdp
from seaml_lib.solvers.seaml.speedups import solve_alternating
from seaml_lib.solvers.threads import threads_for

SOLVERS: dict[str, Callable[[Problem, Certificate, Start | None], None]] = {
    "auto": solve_auto,
    "alternating": solve_alternating,
    "alternating_plain": partial(solve_alternating, accelerate=False),
    "sdp": solve_sdp,
}


def solve_seaml(
    differences: ArrayLike,
    similar: ArrayLike,
    C: float = 1.0,
    solver: str = "auto",
    tol: float = 1e-6,
    *,
    bounds: BoundRule | None = None,
    max_iter: int = 20_000,
    warm_start: SEAMLResult | None = None,
    sample_weight: ArrayLike | None = None,
    loss: str = "hinge",
    trace_penalty: float = 0.0,
    prior: ArrayLike | None = None,
) -> SEAMLResult:
    """Solve Eq. (6) of the SEAML paper on the data exactly as given, with no rescaling.

    Minimises ``||M - prior||_F**2 / 2 + trace_penalty * tr(M) + C * sum(loss(violation))`` over positive
    semidefinite M. A pair's violation is how far its squared distance z'Mz lies beyond its bound.

    Parameters
    ----------
    differences : array of shape (n_pairs, d)
        z = x_i - x_j for each pair.
    similar : array of shape (n_pairs,)
        True, or 1, for a same-class pair; False, 0 or -1 otherwise.
    C : float, default=1.0
        The cost of violations.
    solver : {"auto", "alternating", "alternating_plain", "sdp"}, default="auto"
        "auto" is the fastest, and does not mind badly scaled data. "alternating" is the paper's Algorithm 1
        with momentum, and "alternating_plain" without; both are for the hinge loss. "sdp" is the cvxpy
        reference, for small problems.
    tol : float, default=1e-6
        The relative duality gap to reach.
    bounds : callable, default=None
        The bound rule. None means ``AdaptiveBounds()``, Eq. (4).
    max_iter : int, default=20000
        The limit on iterations, each at most one pass over the pairs. Reaching it gives a
        ``ConvergenceWarning`` and the best metric found.
    warm_start : SEAMLResult, default=None
        A result for the same pairs, usually at a smaller C. "sdp" has no use for one, and refuses it.
    sample_weight : array of shape (n_pairs,), default=None
        A positive factor on each pair's C.
    loss : {"hinge", "squared_hinge", "logistic"}, default="hinge"
        The cost of a violation v: max(v, 0), its square, or ln(1 + exp(v)). The paper uses the hinge.
    trace_penalty : float, default=0.0
        Subtracted from the eigenvalues before the PSD projection, so that larger values give a lower rank.
    prior : array of shape (d, d), default=None
        The metric to pull towards, in place of zero.

    Returns
    -------
    SEAMLResult
        The metric, its multipliers and their duality gap.

    See Also
    --------
    SEAML : The estimator, which draws the pairs, scales them and chooses C.

    References
    ----------
    Q. Wang, W. Zuo, L. Zhang and P. Li, "Shrinkage expansion adaptive metric learning", ECCV 2014.

    Examples
    --------
    >>> from seaml_lib import solve_seaml
    >>> result = solve_seaml([[2.0, 0.0], [0.0, 2.0]], [True, False])
    >>> result.metric.round(3).tolist(), result.converged
    ([[0.0, 0.0], [0.0, 1.383]], True)
    """
    check_choice(solver, "solver", SOLVERS)
    check_choice(loss, "loss", LOSSES)
    if loss != "hinge" and solver.startswith("alternating"):
        raise ValueError(f"Algorithm 1 is for the hinge loss. Use solver='auto' for loss={loss!r}.")
    C = check_number(C, "C", above=0)
    tol = check_number(tol, "tol", above=0)
    max_iter = check_count(max_iter, "max_iter")
    trace_penalty = check_number(trace_penalty, "trace_penalty", at_least=0)
    z = _checked_differences(differences)
    n_pairs, d = z.shape
    is_similar = as_similar(similar, n_pairs)
    weights = _checked_weights(sample_weight, n_pairs)
    distances = _checked_distances(z, is_similar)
    M_0 = _checked_prior(prior, d)

    signs = np.where(is_similar, -1.0, 1.0)
    problem = Problem(
        differences=z,
        signs=signs,
        targets=signs * apply_rule(bounds, distances, is_similar),
        costs=C * weights,
        loss=LOSSES[loss],
        offset=M_0 - trace_penalty * np.eye(d),
        prior=M_0,
        trace_penalty=trace_penalty,
    )
    start = None if warm_start is None else _start(warm_start, problem, C, solver)

    certificate = Certificate(problem, tol, max_iter)
    with threads_for(d):
        SOLVERS[solver](problem, certificate, start)
    if not certificate.converged:
        _warn_of_gap(certificate, solver)
    return certificate.result(C, solver)


def _warn_of_gap(certificate: Certificate, solver: str) -> None:
    advice = "Raise max_iter or tol." if solver == "auto" else "Raise max_iter or tol, or use solver='auto'."
    warnings.warn(
        f"solver={solver!r} stopped after {certificate.n_iter} iterations at a relative gap of "
        f"{certificate.gap:.1e}, above tol={certificate.tol:g}. {advice}",
        ConvergenceWarning,
        stacklevel=3,
    )


def _checked_differences(differences: ArrayLike) -> Array:
    z = as_finite_floats(differences, "differences")
    if z.ndim != 2 or z.shape[1] == 0:
        raise ValueError(f"differences must have shape (n_pairs, n_features), got {z.shape}.")
    check_metric_size(z.shape[1])
    return np.ascontiguousarray(z)


def _checked_weights(sample_weight: ArrayLike | None, n_pairs: int) -> Array:
    weights = as_weights(sample_weight, n_pairs)
    if not weights.all():
        raise ValueError(f"sample_weight is zero for pair {weights.argmin()}. Leave that pair out instead.")
    return weights


def _checked_distances(z: Array, is_similar: Array) -> Array:
    """Each pair's squared distance. Refuses a dissimilar pair of identical points, and extreme scales."""
    distances = squared_norms(z)
    impossible = np.flatnonzero(~is_similar & (distances == 0))
    if len(impossible):
        raise ValueError(
            f"{len(impossible)} dissimilar pair(s), first pair {impossible[0]}, join identical points, which "
            "no metric separates. Leave them out, as the estimators do."
        )
    if not 1e-60 < distances.max() < 1e60:
        raise ValueError(f"The largest squared distance is {distances.max():.1e}. Rescale the data.")
    return distances


def _checked_prior(prior: ArrayLike | None, d: int) -> Array:
    """The prior as a symmetric d x d array; zeros if there is none."""
    shape = (d, d)
    if prior is None:
        return np.zeros(shape)
    M_0 = as_finite_floats(prior, "prior")
    if M_0.shape != shape or np.abs(M_0 - M_0.T).max() > 1e-10 * np.abs(M_0).max():
        raise ValueError(f"prior must be a symmetric matrix of shape {shape}.")
    return M_0


def _start(result: SEAMLResult, problem: Problem, C: float, solver: str) -> Start:
    """A start from an earlier result, whose multipliers grow in proportion to C."""
    if solver == "sdp":
        raise ValueError("solver='sdp' cannot use a warm start.")
    if not isinstance(result, SEAMLResult) or (len(result.multipliers), len(result.metric)) != problem.shape:
        raise ValueError("warm_start must be the result of solve_seaml for the same pairs.")
    multipliers = result.multipliers * (C / result.C)
    # Multipliers at their upper bound must stay exactly on it.
    at_bound = np.isclose(multipliers, problem.costs, rtol=1e-12, atol=0)
    return Start(positive_factor(result.metric), np.where(at_bound, problem.costs, multipliers))
