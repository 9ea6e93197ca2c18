"""The methods compared on pairs, each with its grid of settings."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler

from seaml_lib.bounds import BoundRule, FixedBounds
from seaml_lib.checks import check_choice
from seaml_lib.experiments.fold_scores import D_MAX
from seaml_lib.learners.auto import AutoMetric
from seaml_lib.learners.dml_eig import DMLEig
from seaml_lib.learners.itml import ITML, SEAITML
from seaml_lib.learners.kissme import KISSME
from seaml_lib.learners.ldml import LDML
from seaml_lib.learners.lmnn import LMNN
from seaml_lib.learners.pair_svm import PairSVM
from seaml_lib.learners.rca import RCA
from seaml_lib.learners.seaml import SEAML
from seaml_lib.learners.tuned import Tuned, listed_settings
from seaml_lib.linalg import Array

PAIR_METHODS = ("Euclidean", "LDML", "ITML", "DML-eig", "KISSME", "SEA-ITML", "SEAML")
BEYOND_THE_PAPER = ("whitened ITML", "AutoMetric")
_TRADE_OFFS = (0.0016, 0.008, 0.04, 0.2, 1.0, 5.0, 25.0, 125.0)  # round the paper's C = gamma = 1
_GAP, _BREGMAN_GAP = 1e-2, 1e-3


def candidates(method: str, *, d_max: float = D_MAX, bounds: BoundRule | None = None) -> list[Any]:
    """List the settings of a method of Table 3, in the order of its trade-off, for ``Study.choose``.

    Parameters
    ----------
    method : str
        One of ``PAIR_METHODS`` or ``BEYOND_THE_PAPER``, or "LMNN" or "SVM".
    d_max : float, default=20.0
        The scale of SEAML and SEA-ITML.
    bounds : callable, default=None
        Their bound rule. None means Eq. (4).

    Returns
    -------
    list
        Unfitted learners. None stands for Euclidean distance.

    Examples
    --------
    >>> [model.gamma for model in candidates("ITML")][2:6]
    [0.04, 0.2, 1.0, 5.0]
    """
    grids: dict[str, list[Any]] = {
        "Euclidean": [None],
        "LDML": [LDML(C=C, tol=_GAP) for C in np.logspace(-4, 3, 8)],
        "ITML": [ITML(gamma=gamma, tol=_BREGMAN_GAP) for gamma in _TRADE_OFFS],
        "DML-eig": [DMLEig(smoothing=heat, ridge=0.03, tol=_GAP) for heat in np.geomspace(0.025, 3.2, 8)],
        "KISSME": [KISSME(ridge=ridge) for ridge in np.logspace(-5, 2, 8)],
        "LMNN": [LMNN(push_weight=weight) for weight in (0.01, 0.03, 0.1, 0.3, 0.5, 0.9, 0.97, 0.99)],
        "SVM": [PairSVM(C=C) for C in np.logspace(-6, 1, 8)],
        "SEA-ITML": [
            SEAITML(gamma=gamma, d_max=d_max, bounds=bounds, tol=_BREGMAN_GAP) for gamma in _TRADE_OFFS
        ],
        # The hinge grows with the distances, so C * d_max is what stays comparable across scales.
        "SEAML": [SEAML(C=C * (D_MAX / d_max), d_max=d_max, bounds=bounds, tol=_GAP) for C in _TRADE_OFFS],
        "AutoMetric": [AutoMetric()],
    }
    whitening = RCA(), StandardScaler(with_std=False), Normalizer()
    grids["whitened ITML"] = [make_pipeline(*whitening, model) for model in grids["ITML"]]
    return grids[check_choice(method, "method", grids)]


def grids_of(learner: Any) -> list[list[Any]]:
    """A user's learner as grids for ``Study.choose``. ``Tuned`` gives one for each of its settings."""
    if isinstance(learner, Tuned):
        return [[clone(learner.learner).set_params(**each)] for each in listed_settings(learner.settings)]
    return [[learner]]


def untuned(method: str) -> Any:
    """Our learner with the paper's C = gamma = 1, or with next to no ridge for LDML and KISSME."""
    if method == "LMNN":
        return LMNN(tol=1e-7, max_iter=5_000)  # a looser fit ends at a point that depends on rounding
    if method == "LDML":
        return LDML(C=100.0, tol=_GAP)
    return candidates(method)[
        {"ITML": 4, "SEA-ITML": 4, "SEAML": 4, "DML-eig": 3, "Euclidean": 0}.get(method, 2)
    ]


@dataclass(frozen=True)
class PercentileBounds:
    """Eq. (2), with u at this percentile of the pairs' squared distances and l as far from the top."""

    percentile: float

    def __call__(self, distances: Array, similar: Array) -> Array:
        upper, lower = np.percentile(distances[distances > 0], [self.percentile, 100 - self.percentile])
        return FixedBounds(upper=upper, lower=lower)(distances, similar)
