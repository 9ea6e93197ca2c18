"""The methods compared on pairs: each with one setting, or with its grid of settings.

The protocol prepares the features, so no learner standardises them again.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler

from seaml_lib.bounds import BoundRule, FixedBounds
from seaml_lib.checks import check_choice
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
from seaml_lib.learners.verifier import steps_of
from seaml_lib.linalg import Array

Model: TypeAlias = BaseEstimator | None  # None is Euclidean distance

PAIR_METHODS = ("Euclidean", "LDML", "ITML", "DML-eig", "KISSME", "SEA-ITML", "SEAML")
BEYOND_THE_PAPER = ("whitened ITML", "AutoMetric")

D_MAX = 20.0  # SEAML and SEA-ITML see the pairs scaled to this largest squared distance
_TRADE_OFFS = (0.0016, 0.008, 0.04, 0.2, 1.0, 5.0, 25.0, 125.0)  # round the paper's C = gamma = 1
_GAP = 1e-2
# Rounding can change the order of ITML's projections. At a gap of 1e-3, two orders still differ by some
# percent in a distance. That moves the threshold and a dozen decisions, but hardly the AUC of a search.
_ITML_TO_THE_END = {"tol": 1e-10, "max_iter": 10_000}
_ITML_IN_A_SEARCH = {"tol": 1e-3, "max_iter": 1_000}


def candidates(method: str, *, d_max: float = D_MAX, bounds: BoundRule | None = None) -> list[Model]:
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
    grids: dict[str, list[Model]] = {
        "Euclidean": [None],
        "LDML": [_ldml(C) for C in np.logspace(-4, 3, 8)],
        "ITML": [_itml(gamma) for gamma in _TRADE_OFFS],
        "DML-eig": [_dml_eig(smoothing) for smoothing in np.geomspace(0.025, 3.2, 8)],
        "KISSME": [_kissme(ridge) for ridge in np.logspace(-5, 2, 8)],
        "LMNN": [_lmnn(weight) for weight in (0.01, 0.03, 0.1, 0.3, 0.5, 0.9, 0.97, 0.99)],
        "SVM": [PairSVM(C=C, standardize=False) for C in np.logspace(-6, 1, 8)],
        "SEA-ITML": [_sea_itml(gamma, d_max, bounds) for gamma in _TRADE_OFFS],
        "SEAML": [_seaml(C, d_max, bounds) for C in _TRADE_OFFS],
        "whitened ITML": [_whitened_itml(gamma) for gamma in _TRADE_OFFS],
        "AutoMetric": [AutoMetric()],
    }
    return grids[check_choice(method, "method", grids)]


def untuned(method: str) -> Model:
    """One of ``PAIR_METHODS`` with the paper's C = gamma = 1, or with next to no ridge if it has neither."""
    models = {
        "Euclidean": None,
        "LDML": _ldml(C=100.0),
        "ITML": _itml(gamma=1.0),
        "DML-eig": _dml_eig(smoothing=0.2),
        "KISSME": _kissme(ridge=1e-3),
        "SEA-ITML": _sea_itml(gamma=1.0),
        "SEAML": _seaml(C=1.0),
    }
    return models[check_choice(method, "method", models)]


def grids_of(learner: BaseEstimator) -> list[list[Model]]:
    """A user's learner as grids for ``Study.choose``. ``Tuned`` gives a grid of one for each setting."""
    if not isinstance(learner, Tuned):
        return [[learner]]
    return [[clone(learner.learner).set_params(**setting)] for setting in listed_settings(learner.settings)]


def for_a_search(model: Model) -> Model:
    """A copy of the model to fit during a search, in which this module's ITML and SEA-ITML stop sooner."""
    rough = clone(model, safe=False)
    for step in steps_of(rough):
        if isinstance(step, ITML | SEAITML) and step.tol == _ITML_TO_THE_END["tol"]:
            step.set_params(**_ITML_IN_A_SEARCH)
    return rough


def _ldml(C: float) -> LDML:
    return LDML(C=C, tol=_GAP, standardize=False)


def _itml(gamma: float) -> ITML:
    return ITML(gamma=gamma, standardize=False).set_params(**_ITML_TO_THE_END)


def _dml_eig(smoothing: float) -> DMLEig:
    return DMLEig(smoothing=smoothing, ridge=0.03, tol=_GAP, standardize=False)


def _kissme(ridge: float) -> KISSME:
    return KISSME(ridge=ridge, standardize=False)


def _lmnn(push_weight: float) -> LMNN:
    return LMNN(push_weight=push_weight, standardize=False)


def _sea_itml(gamma: float, d_max: float = D_MAX, bounds: BoundRule | None = None) -> SEAITML:
    return SEAITML(gamma=gamma, d_max=d_max, bounds=bounds, standardize=False).set_params(**_ITML_TO_THE_END)


def _seaml(C: float, d_max: float = D_MAX, bounds: BoundRule | None = None) -> SEAML:
    # The hinge grows with the distances, so C * d_max is what stays comparable across scales.
    return SEAML(C=C * (D_MAX / d_max), d_max=d_max, bounds=bounds, tol=_GAP, standardize=False)


def _whitened_itml(gamma: float) -> Pipeline:
    """ITML after the preparation that ``AutoMetric`` gives SEAML."""
    return make_pipeline(RCA(standardize=False), StandardScaler(with_std=False), Normalizer(), _itml(gamma))


@dataclass(frozen=True)
class PercentileBounds:
    """Fixed bounds, Eq. (2), from the pairs' squared distances.

    The upper bound of similar pairs is at ``percentile``, and the lower bound of the others at 100 less it.
    """

    percentile: float

    def __call__(self, distances: Array, similar: Array) -> Array:
        upper, lower = np.percentile(distances[distances > 0], [self.percentile, 100 - self.percentile])
        return FixedBounds(upper=upper, lower=lower)(distances, similar)
