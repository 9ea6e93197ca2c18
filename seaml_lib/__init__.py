"""Shrinkage-expansion adaptive metric learning and the exact trace ratio."""

from seaml_lib.bounds import AdaptiveBounds, FixedBounds
from seaml_lib.learners.dml_eig import DMLEig
from seaml_lib.learners.itml import ITML, SEAITML
from seaml_lib.learners.lmnn import LMNN
from seaml_lib.pairs import sample_pairs

__all__ = [
    "ITML",
    "LMNN",
    "SEAITML",
    "AdaptiveBounds",
    "DMLEig",
    "FixedBounds",
    "sample_pairs",
]
