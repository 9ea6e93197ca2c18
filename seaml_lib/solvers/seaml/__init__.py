"""Solvers for the SEAML problem, Eq. (6) of Wang, Zuo, Zhang and Li (ECCV 2014).

``sdp.py`` is the problem written in cvxpy. ``alternating.py`` is the paper's Algorithm 1, which
``speedups.py`` runs. ``default/`` is our own, faster method. All take the value in ``problem.py``, and are
judged by ``certificate.py``.
"""

from seaml_lib.solvers.seaml.certificate import SEAMLResult
from seaml_lib.solvers.seaml.solve import SOLVERS, solve_seaml

__all__ = ["SOLVERS", "SEAMLResult", "solve_seaml"]
