"""The trace-ratio problem: maximise tr(W'AW) / tr(W'BW) subject to W'CW = I.

The slides' Newton-Lanczos algorithm is in ``lanczos.py``, and ``dense.py`` has the plainest Newton loop.
``solve.py`` chooses between them. The other files serve the Lanczos route:

- ``eigensolver.py`` is the Lanczos algorithm, on the basis of ``subspace.py``.
- ``denominator.py`` checks B, and gives a rough inverse from ``factors.py`` or ``preconditioners.py``.
- ``certificate.py`` says when to stop, with the bounds on the spectrum from ``ceilings.py``.
"""

from seaml_lib.solvers.trace_ratio.analysis import (
    pencil_interval,
    ratio_trace,
    spectral_interval,
    trace_difference,
    trace_ratio_value,
)
from seaml_lib.solvers.trace_ratio.problem import IllPosed
from seaml_lib.solvers.trace_ratio.progress import Step
from seaml_lib.solvers.trace_ratio.reference import bisect_trace_ratio, sdp_trace_ratio
from seaml_lib.solvers.trace_ratio.solve import TraceRatioResult, solve_trace_ratio

__all__ = [
    "IllPosed",
    "Step",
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
