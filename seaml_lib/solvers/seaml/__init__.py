"""Solvers for the SEAML problem, Eq. (6)."""

from seaml_lib.solvers.seaml.certificate import SEAMLResult
from seaml_lib.solvers.seaml.solve import SOLVERS, solve_seaml

__all__ = ["SOLVERS", "SEAMLResult", "solve_seaml"]
