"""Seeded trace-ratio problems, and an independent check of their solutions."""

import numpy as np
import pytest
import scipy.linalg


def with_spectrum(values, rng):
    Q = np.linalg.qr(rng.standard_normal((len(values),) * 2))[0]
    return (Q * values) @ Q.T


def make_problem(kind, m, seed):
    rng = np.random.default_rng(seed)
    d = {"d=1": 1, "d=m": m}.get(kind, int(rng.integers(2, 6)))
    a, b, C = rng.uniform(0, 3, m), rng.uniform(0.1, 2, m), None
    if kind in ("ties", "clusters"):  # a shared eigenbasis, with a tie that straddles position d
        a[: d + 2], b[: d + 2] = 4.0, 0.1
        a[0] = 5.0
        a += (kind == "clusters") * 1e-7 * rng.standard_normal(m)
        return with_spectrum(a, np.random.default_rng(0)), with_spectrum(b, np.random.default_rng(0)), d, C
    a = {"indefinite": a - 2, "negative": -a - 0.1, "zero A": 0 * a}.get(kind, a)
    if kind == "singular":
        b[: d - 1] = 0
    if kind == "with C":
        C = with_spectrum(rng.uniform(0.2, 5, m), rng)
    return with_spectrum(a, rng), with_spectrum(b, rng), d, C


def assert_optimal(result, A, B, d, C=None):
    """Feasible, and f(rho) = 0 by eigenvalues that the solver had no part in."""
    W = result.W
    assert result.converged and result.residual < 1e-8
    np.testing.assert_allclose(W.T @ (W if C is None else C @ W), np.eye(d), atol=1e-10)
    slope = np.trace(W.T @ B @ W)
    assert np.trace(W.T @ A @ W) / slope == pytest.approx(result.rho, rel=1e-11, abs=1e-14)
    f = scipy.linalg.eigh(A - result.rho * B, C, eigvals_only=True)[-d:].sum()
    assert abs(f) / slope <= 1e-10 * max(abs(result.rho), 1e-3)
    assert (np.diff(result.history) >= 0).all() and result.history[-1] == result.rho
