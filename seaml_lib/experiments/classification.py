"""Table 2: its methods, its tasks, and the table made from their scores."""

from typing import Any

from seaml_lib.experiments.tuning import Tuned
from seaml_lib.learners.dml_eig import DMLEig
from seaml_lib.learners.itml import ITML, SEAITML
from seaml_lib.learners.lmnn import LMNN


def table2_methods() -> dict[str, Any]:
    """Each baseline with four settings, which the pair learners try under both pair rules."""
    gammas = [{"gamma": gamma} for gamma in (0.01, 0.1, 0.5, 3.0)]
    margins = [{"n_neighbors": k, "push_weight": w} for k, w in ((3, 0.5), (3, 0.25), (3, 0.9), (5, 0.5))]
    soft_minima = [{"smoothing": s, "ridge": r} for s, r in ((0.3, 0.3), (0.1, 0.3), (1.0, 0.3), (0.3, 0.01))]
    return {
        "Euclidean": None,
        "ITML": Tuned(ITML(tol=1e-3), gammas, search_tol=3e-2),
        "LMNN": Tuned(LMNN(tol=1e-3), margins, search_tol=1e-2),
        "DML-eig": Tuned(DMLEig(tol=1e-2), soft_minima, search_tol=3e-2),
        "SEA-ITML": Tuned(SEAITML(tol=1e-3), gammas, search_tol=3e-2),
    }
