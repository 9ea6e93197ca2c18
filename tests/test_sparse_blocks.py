import numpy as np
import pytest
import scipy.sparse as sp

from seaml_lib import scatter, solve_trace_ratio
from seaml_lib.sparse_blocks import multiply


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-13), (np.float32, 1e-5)])
@pytest.mark.parametrize("width", [1, 8, 9, 35])
def test_products_equal_scipys(width, dtype, tolerance):
    rng = np.random.default_rng(width)
    X = sp.random_array((40, 23), density=0.1, rng=rng).tocsr()
    right, left = rng.standard_normal((width, 23)).T, rng.standard_normal((40, width))
    np.testing.assert_allclose(multiply(X, right, dtype=dtype), X @ right, atol=tolerance)
    np.testing.assert_allclose(multiply(X, left, transpose=True, dtype=dtype), X.T @ left, atol=tolerance)


@pytest.mark.parametrize("unit", [1, 1e-40, 1e40])
def test_single_precision_inner_steps_leave_the_optimum_exact(monkeypatch, unit):
    X = sp.random_array((200, 300), density=0.05, rng=np.random.default_rng(0)) * unit
    A, B = scatter.class_scatter(X, np.arange(200) % 6)
    B = B.regularised(0.5)
    expected = solve_trace_ratio(A, B, 4, solver="dense").rho
    monkeypatch.setattr(scatter, "_COMPILED_ENTRIES", 0)
    result = solve_trace_ratio(A, B, 4, solver="lanczos")
    assert result.converged and result.rho == pytest.approx(expected, rel=1e-12)
