import numpy as np
import pytest

from seaml_lib.solvers.trace_ratio import (
    pencil_interval,
    ratio_trace,
    sdp_trace_ratio,
    solve_trace_ratio,
    spectral_interval,
    trace_difference,
    trace_ratio_value,
)


def matrices(seed, shift=0.0):
    F, G, H = np.random.default_rng(seed).standard_normal((3, 12, 7))
    return 50 * (F.T @ F - shift * np.eye(7)), G.T @ G / 30, 7 * H.T @ H


def test_f_of_diagonal_matrices_is_known_on_paper():
    f = trace_difference(np.diag([40, 30, 10]), np.diag([1, 3, 1]), 2, [0, 25, 30])
    np.testing.assert_allclose(f.value, [70, 0, -10], atol=1e-12)
    np.testing.assert_allclose(f.derivative, [-4, -2, -2])
    np.testing.assert_allclose(f.eigenvalues[1], [15, -15, -45])


def test_the_derivative_is_the_slope_with_c():
    A, B, C = matrices(0)
    rho = solve_trace_ratio(A, B, 3, C).rho
    left, middle, right = (trace_difference(A, B, 3, rho + step, C=C) for step in (-1e-2, 0, 1e-2))
    assert middle.value == pytest.approx(0, abs=1e-9)
    assert (right.value - left.value) / 2e-2 == pytest.approx(middle.derivative, rel=1e-7)


@pytest.mark.parametrize("shift", [0, 12, 60])
def test_both_intervals_hold_the_optimum(shift):
    for seed in range(10):
        A, B, C = matrices(seed, shift)
        for constraint in (None, C):
            rho = solve_trace_ratio(A, B, 3, constraint).rho
            for interval in (pencil_interval(A, B, 3), spectral_interval(A, B, 3, C=constraint)):
                assert interval.lower < rho < interval.upper


def test_ratio_trace_solves_its_own_problem_and_not_ours():
    A, B, _ = matrices(1)
    W, values = ratio_trace(A, B, 3)
    np.testing.assert_allclose(W.T @ B @ W, np.eye(3), atol=1e-12)
    np.testing.assert_allclose(A @ W, B @ W * values, atol=1e-8)
    assert trace_ratio_value(A, B, np.linalg.qr(W)[0]) < 0.99 * solve_trace_ratio(A, B, 3).rho
    assert solve_trace_ratio(A, B, 3, B).rho == pytest.approx(values.mean())
    assert solve_trace_ratio(A, B, 1).rho == pytest.approx(values[0])


def test_refusals():
    with pytest.raises(ValueError, match="positive definite B"):
        ratio_trace(np.eye(2), np.ones((2, 2)), 1)
    with pytest.raises(ValueError, match="undefined"):
        trace_ratio_value(np.eye(2), [[0, 1], [1, 0]], [[1], [0]])
    with pytest.raises(ValueError, match="limit of 80"):
        sdp_trace_ratio(np.eye(81), np.eye(81), 2)
