"""The papers' data sets."""

from seaml_lib.datasets.banking import load_banking77
from seaml_lib.datasets.download import DataUnavailable, locate
from seaml_lib.datasets.registry import (
    BUNDLED_SETS,
    TABLE1_SETS,
    Dataset,
    is_available,
    load_dataset,
    status_table,
)
from seaml_lib.table_reader import Table

__all__ = [
    "BUNDLED_SETS",
    "TABLE1_SETS",
    "DataUnavailable",
    "Dataset",
    "Table",
    "is_available",
    "load_banking77",
    "load_dataset",
    "locate",
    "status_table",
]
