"""The trace-ratio problem: maximise tr(W'AW) / tr(W'BW) subject to W'CW = I.

The slides' Newton-Lanczos algorithm is in ``lanczos.py``, and Lanczos itself in ``subspace.py``. ``dense.py``
has the plainest Newton loop, and ``solve.py`` chooses the route.
"""

from seaml_lib.solvers.trace_ratio.analysis import (
    pencil_interval,
    ratio_trace,
    spectral_interval,
    trace_difference,
    trace_ratio_value,
)
from seaml_lib.solvers.trace_ratio.problem import IllPosed
from seaml_lib.solvers.trace_ratio.reference import bisect_trace_ratio, sdp_trace_ratio
from seaml_lib.solvers.trace_ratio.solve import TraceRatioResult, solve_trace_ratio

__all__ = [
    "IllPosed",
    "TraceRatioResult",
    "bisect_trace_ratio",
    "pencil_interval",
    "ratio_trace",
    "sdp_trace_ratio",
    "solve_trace_ratio",
    "spectral_interval",
    "trace_difference",
    "trace_ratio_value",
]
