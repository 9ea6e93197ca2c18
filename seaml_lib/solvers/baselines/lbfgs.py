"""SciPy's L-BFGS on a factor L of M = LL', which keeps M positive semidefinite without a projection."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import OptimizeResult, minimize

from seaml_lib.linalg import Array


def minimise_factor(
    function: Callable[[Array], tuple[float, Array]],
    start: Array,
    max_iter: int,
    stop: Callable[[Array, list[float]], bool] | None = None,
) -> tuple[Array, int]:
    """Minimise ``function``, which gives a factor's value and gradient. Returns the factor and the steps.

    The run ends after ``max_iter`` steps, when no step gains anything, or when ``stop(factor, values)`` is
    true, where ``values`` holds the value after each step so far. SciPy's own tolerances are turned off.
    """
    values: list[float] = []

    def flat_function(flat: Array) -> tuple[float, Array]:
        value, gradient = function(flat.reshape(start.shape))
        return value, gradient.ravel()

    def check(intermediate_result: OptimizeResult) -> None:
        """Note the step's value, and end the run if ``stop`` says so. SciPy needs this parameter name."""
        values.append(intermediate_result.fun)
        if stop and stop(intermediate_result.x.reshape(start.shape), values):
            raise StopIteration

    options = {"maxiter": max_iter, "maxfun": np.inf, "ftol": 0, "gtol": 0}
    run = minimize(flat_function, start.ravel(), jac=True, method="L-BFGS-B", callback=check, options=options)
    return run.x.reshape(start.shape), run.nit
