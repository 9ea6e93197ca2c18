"""Shrinkage-expansion adaptive metric learning and the exact trace ratio."""

from seaml_lib.bounds import AdaptiveBounds, FixedBounds
from seaml_lib.pairs import sample_pairs

__all__ = [
    "AdaptiveBounds",
    "FixedBounds",
    "sample_pairs",
]
