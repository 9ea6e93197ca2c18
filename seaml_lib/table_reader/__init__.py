"""Users' own tables.

``table.py`` runs the stages in order. ``cells.py`` and ``workbook.py`` turn a file into rows of text.
``layout.py`` finds the table among those rows, with ``shape.py`` and ``header.py``. ``roles.py`` says what
each column is for, and ``leaks.py`` keeps out those that would give the classes away. ``numbers.py``,
``classes.py`` and ``gaps.py`` then turn text into values. ``odd_rows.py`` finds copies and wild values,
and ``near_copies.py`` finds rows that are nearly equal.
"""

from seaml_lib.table_reader.pair_list import load_pairs
from seaml_lib.table_reader.table import Table, load_table

__all__ = ["Table", "load_pairs", "load_table"]
