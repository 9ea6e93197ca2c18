"""The record that every baseline's solver returns."""

from typing import NamedTuple

import numpy as np

from seaml_lib.linalg import Array


class BaselineResult(NamedTuple):
    """The best metric that a baseline's solver found. The defaults describe a closed form.

    Attributes
    ----------
    metric : ndarray of shape (d, d)
        M, positive semidefinite.
    objective : float
        The method's own objective at ``metric``; NaN for KISSME, which has none.
    gap : float
        A proven bound on the objective's relative distance from the optimum; NaN for LMNN, which has none.
    converged : bool
        Whether the run reached its ``tol``.
    n_iter : int
        The iterations taken, counted as at least one.
    bias : float
        LDML's threshold on the squared distance; zero for the other methods.
    """

    metric: Array
    objective: float = np.nan
    gap: float = 0.0
    converged: bool = True
    n_iter: int = 1
    bias: float = 0.0
