"""Users' own tables: a file's cells, then the table among them, then its numbers and labels."""

from seaml_lib.table_reader.pair_list import load_pairs
from seaml_lib.table_reader.table import Table, load_table

__all__ = ["Table", "load_pairs", "load_table"]
