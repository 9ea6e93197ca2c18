"""What a table's rows of data look like, which tells them from its titles, units, comments and totals."""

import math
import re
from collections import Counter
from itertools import zip_longest

from seaml_lib.table_reader.grid import Row
from seaml_lib.table_reader.numbers import is_missing, is_number, is_numeric, read_number

TOTAL_WORD = re.compile(r"((grand |sub)?totals?|sum|mean|average):?", re.IGNORECASE)


class DataShape:
    """The usual row, judged on the later half of the rows, which holds no titles.

    ``width`` is its number of cells. ``used`` are the positions of the columns that hold anything, and these
    are divided into ``numeric`` and ``text``.
    """

    def __init__(self, rows: list[Row]) -> None:
        later = rows[len(rows) // 2 :]
        sample = later[:: len(later) // 200 + 1]
        self.rows = rows
        self.width = Counter(map(len, later)).most_common(1)[0][0]
        columns = list(zip_longest(*sample, fillvalue=""))[: self.width]
        self.used = [j for j, cells in enumerate(columns) if any(cells)]
        self.numeric = [j for j in self.used if is_numeric(columns[j])]
        self.text = [j for j in self.used if j not in self.numeric]

    def numeric_cells(self, row: Row) -> list[str]:
        """What the row has in the columns of numbers."""
        return [row[j] for j in self.numeric if j < len(row)]

    def count_numbers(self, row: Row) -> int:
        return sum(map(is_number, self.numeric_cells(row)))

    def is_wide(self, row: Row) -> bool:
        """Whether the row spans the table, as data and headers do and titles do not."""
        n_filled = len(row) - row.count("")
        has_unnamed_index = not row[0] and len(row) == self.width
        return 2 * n_filled > len(self.used) or has_unnamed_index

    def is_data(self, row: Row) -> bool:
        """Whether the row is plainly data. One with many gaps or mistakes is not."""
        if not self.is_wide(row):
            return False
        if not self.numeric:  # a table of categories alone
            return len(self.used) > 1
        return 2 * self.count_numbers(row) > len(self.numeric)

    def could_be_sample(self, row: Row) -> bool:
        """Whether the row has a number or a gap in each column of numbers."""
        cells = self.numeric_cells(row)
        return len(cells) == len(self.numeric) and all(is_number(cell) or is_missing(cell) for cell in cells)

    def has_only_gaps(self, row: Row) -> bool:
        """Whether the row could be a sample of which nothing was measured."""
        cells = self.numeric_cells(row)
        return len(row) == self.width and bool(cells) and all(map(is_missing, cells))

    def recurs(self, row: Row, j: int) -> bool:
        """Whether a cell's text stands in the same column of some other data row, as a class's does."""
        alike = (other for other in self.rows if other is not row and other[j : j + 1] == [row[j]])
        return any(map(self.is_data, alike))

    def is_words(self, row: Row) -> bool:
        """Whether the row is about the table, and not a data row with gaps or mistakes."""
        if sum(map(_is_word, row)) <= self.count_numbers(row):
            return False
        could_be_classes = [j for j in self.text if j < len(row) and row[j] not in ("", "-")]
        return not any(self.recurs(row, j) for j in could_be_classes)

    def is_comment(self, row: Row) -> bool:
        is_marked = row[0].startswith("# ") and len(row) != self.width
        is_one_cell = len(row) - row.count("") == 1 and len(self.used) > 1
        return (is_marked or is_one_cell) and not self.count_numbers(row) and self.is_words(row)

    def is_total(self, row: Row) -> bool:
        """Whether the row is called a total or a mean, and is no sample that happens to have that name."""
        places = [j for j, cell in enumerate(row) if TOTAL_WORD.fullmatch(cell)]
        if all(self.recurs(row, j) for j in places):  # there is no such word, or it is a class
            return False
        has_empty_cells = any(j >= len(row) or not row[j] for j in self.used)
        if has_empty_cells or self.count_numbers(row) < len(self.numeric):
            return True
        n_sums = sum(self._sums_up(row, j, ".") or self._sums_up(row, j, ",") for j in self.numeric)
        return 2 * n_sums > len(self.numeric)

    def _sums_up(self, row: Row, j: int, decimal: str) -> bool:
        """Whether the row has, to within rounding, the sum or the mean of column ``j``."""
        samples = [
            other for other in self.rows if j < len(other) and not any(map(TOTAL_WORD.fullmatch, other))
        ]
        readings = [read_number(other[j], decimal) for other in samples]
        values = [value for value in readings if value is not None]
        given = read_number(row[j], decimal)
        if given is None or not values:
            return False
        total = sum(values)
        return any(
            math.isclose(given, true, rel_tol=0.02, abs_tol=0.01) for true in (total, total / len(values))
        )


def _is_word(cell: str) -> bool:
    is_no_unit = cell == "-"  # as a row of units has it
    return is_no_unit or not (is_missing(cell) or is_number(cell))
