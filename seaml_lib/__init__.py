"""Shrinkage-expansion adaptive metric learning and the exact trace ratio."""

from importlib import import_module
from typing import TYPE_CHECKING

from seaml_lib.bounds import AdaptiveBounds, DrawnBounds, FixedBounds
from seaml_lib.learners.auto import AutoMetric
from seaml_lib.learners.categories import CategoryEncoder
from seaml_lib.learners.dml_eig import DMLEig
from seaml_lib.learners.itml import ITML, SEAITML
from seaml_lib.learners.kissme import KISSME
from seaml_lib.learners.ldml import LDML
from seaml_lib.learners.lmnn import LMNN
from seaml_lib.learners.neighbour_pipeline import NeighbourPipeline
from seaml_lib.learners.pair_svm import PairSVM
from seaml_lib.learners.rca import RCA
from seaml_lib.learners.seaml import SEAML
from seaml_lib.learners.trace_ratio import TraceRatio
from seaml_lib.learners.tuned import Tuned
from seaml_lib.learners.verifier import PairVerifier
from seaml_lib.pairs import sample_pairs
from seaml_lib.retrieval import retrieval_scores
from seaml_lib.solvers.seaml import SEAMLResult, solve_seaml
from seaml_lib.solvers.trace_ratio import TraceRatioResult, solve_trace_ratio

if TYPE_CHECKING:
    from seaml_lib.model_files.archive import load_model, save_model
    from seaml_lib.table_reader import load_pairs, load_table

# No solver or learner needs the code for users' files, so it is imported when it is first asked for.
_IMPORTED_ON_USE = {
    "load_model": "seaml_lib.model_files.archive",
    "save_model": "seaml_lib.model_files.archive",
    "load_pairs": "seaml_lib.table_reader",
    "load_table": "seaml_lib.table_reader",
}

__all__ = [
    "ITML",
    "KISSME",
    "LDML",
    "LMNN",
    "RCA",
    "SEAITML",
    "SEAML",
    "AdaptiveBounds",
    "AutoMetric",
    "CategoryEncoder",
    "DMLEig",
    "DrawnBounds",
    "FixedBounds",
    "NeighbourPipeline",
    "PairSVM",
    "PairVerifier",
    "SEAMLResult",
    "TraceRatio",
    "TraceRatioResult",
    "Tuned",
    "load_model",
    "load_pairs",
    "load_table",
    "retrieval_scores",
    "sample_pairs",
    "save_model",
    "solve_seaml",
    "solve_trace_ratio",
]


def __getattr__(name: str) -> object:
    if name not in _IMPORTED_ON_USE:
        raise AttributeError(f"module 'seaml_lib' has no attribute {name!r}")
    return getattr(import_module(_IMPORTED_ON_USE[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_IMPORTED_ON_USE})
