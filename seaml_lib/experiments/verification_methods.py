"""The methods compared on pairs, each with four settings to choose from, and their variations."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from seaml_lib.bounds import BoundRule, FixedBounds
from seaml_lib.checks import check_choice
from seaml_lib.decisions import best_delta
from seaml_lib.experiments.verification import Outcome, Split, Study
from seaml_lib.learners.dml_eig import DMLEig
from seaml_lib.learners.itml import ITML, SEAITML
from seaml_lib.learners.kissme import KISSME
from seaml_lib.learners.ldml import LDML
from seaml_lib.learners.lmnn import LMNN
from seaml_lib.learners.pair_svm import PairSVM
from seaml_lib.learners.seaml import SEAML
from seaml_lib.linalg import Array, squared_norms

PAIR_METHODS = ("Euclidean", "LDML", "ITML", "DML-eig", "KISSME", "SEA-ITML", "SEAML")
TWO_STEP_METHODS = ("SEA-ITML", "SEAML")  # as in the paper, the others use a plain threshold
D_MAX = 20.0
_TRADE_OFFS = (0.04, 0.2, 1.0, 5.0)  # round the paper's C = gamma = 1
_GAP, _BREGMAN_GAP = 1e-2, 1e-3


def candidates(method: str, *, d_max: float = D_MAX, bounds: BoundRule | None = None) -> list[Any]:
    """The settings among which each split chooses. ``d_max`` and ``bounds`` apply to SEAML and SEA-ITML."""
    grids: dict[str, list[Any]] = {
        "Euclidean": [None],
        "LDML": [LDML(C=C, tol=_GAP) for C in (0.01, 0.1, 1.0, 10.0)],
        "ITML": [ITML(gamma=gamma, tol=_BREGMAN_GAP) for gamma in _TRADE_OFFS],
        "DML-eig": [DMLEig(smoothing=heat, ridge=0.03, tol=_GAP) for heat in (0.1, 0.2, 0.4, 0.8)],
        "KISSME": [KISSME(ridge=ridge) for ridge in (1e-3, 1e-2, 0.1, 1.0)],
        "LMNN": [LMNN(push_weight=weight) for weight in (0.1, 0.3, 0.5, 0.9)],
        "SVM": [PairSVM(C=C) for C in (1e-4, 1e-3, 1e-2, 0.1)],
        "SEA-ITML": [
            SEAITML(gamma=gamma, d_max=d_max, bounds=bounds, tol=_BREGMAN_GAP) for gamma in _TRADE_OFFS
        ],
        # The hinge grows with the distances, so C * d_max is what stays comparable across scales.
        "SEAML": [SEAML(C=C * (D_MAX / d_max), d_max=d_max, bounds=bounds, tol=_GAP) for C in _TRADE_OFFS],
    }
    return grids[check_choice(method, "method", grids)]


def untuned(method: str) -> Any:
    """The setting nearest to the paper's: C = gamma = 1, and next to no ridge in LDML and KISSME."""
    if method == "LMNN":
        return LMNN(tol=1e-7, max_iter=5_000)  # a looser fit ends at a point that depends on rounding
    if method == "LDML":
        return LDML(C=100.0, tol=_GAP)
    return candidates(method)[{"ITML": 2, "SEA-ITML": 2, "SEAML": 2, "DML-eig": 1}.get(method, 0)]


def run_method(
    study: Study, method: str, *, tuned: bool = True, dimension: int | None = None
) -> list[Outcome]:
    """A method on every fold, decided as in the paper. Tuning is at the study's own dimension."""
    outcomes = study.test(study.choose(candidates(method) if tuned else [untuned(method)]), dimension)
    return [outcome.two_step() for outcome in outcomes] if method in TWO_STEP_METHODS else outcomes


def fuse(*parts: Sequence[Outcome]) -> list[Outcome]:
    """Add several features' standardised scores, fold by fold, on the pairs that all of them cover."""
    fused = []
    for outcomes in zip(*parts, strict=True):
        scores = np.sum([outcome.standard_scores for outcome in outcomes], axis=0)
        train = np.all([outcome.train for outcome in outcomes], axis=0)
        test = np.all([outcome.test for outcome in outcomes], axis=0)
        converged = all(outcome.converged for outcome in outcomes)
        unknown = scores * np.nan
        fused.append(Outcome(scores, unknown, unknown, outcomes[0].similar, train, test, converged=converged))
    return fused


@dataclass(frozen=True)
class PercentileBounds:
    """Eq. (2), with u at this percentile of the pairs' squared distances and l as far from the top."""

    percentile: float

    def __call__(self, distances: Array, similar: Array) -> Array:
        upper, lower = np.percentile(distances[distances > 0], [self.percentile, 100 - self.percentile])
        return FixedBounds(upper=upper, lower=lower)(distances, similar)


def recentred(outcome: Outcome) -> Outcome:
    """The two-step rule with "before" rescaled so that half of the training pairs near b have shrunk.

    This gives Eq. (13) its best chance, whatever the overall size of the learned metric.
    """
    after, similar = outcome.after[outcome.train], outcome.similar[outcome.train]
    nearest = np.argsort(np.abs(after - outcome.threshold))[: len(after) // 4]
    before = outcome.before * outcome.threshold / np.median(outcome.before[outcome.train][nearest])
    delta = best_delta(before[outcome.train], after, similar, outcome.threshold, after.std() / 2)
    return replace(outcome, before=before, delta=delta).two_step()


def vanishing_penalty(split: Split, dimension: int, C: float) -> float:
    """The smallest trace penalty at which SEAML's metric is zero.

    At M = 0 only the dissimilar pairs miss their bounds, and they pull with C times their scatter.
    """
    points = split.points(dimension)[split.indices[split.train]]
    differences = points[:, 0] - points[:, 1]
    apart = differences[~split.similar[split.train]]
    return float(C * D_MAX / squared_norms(differences).max() * np.linalg.eigvalsh(apart.T @ apart)[-1])
