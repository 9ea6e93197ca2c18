"""What a table's rows of data look like, which tells them from its titles, units, comments and totals."""

import math
import re
from collections import Counter
from collections.abc import Callable
from itertools import zip_longest
from statistics import fmean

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
        """How many numbers the row has in the table's numeric columns."""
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

    def has_only_gaps(self, row: Row) -> bool:
        """Whether the row has the usual width, and every cell in its numeric columns is missing."""
        cells = self.numeric_cells(row)
        return len(row) == self.width and bool(cells) and all(map(is_missing, cells))

    def recurs_in_data(self, row: Row, j: int) -> bool:
        """Whether a cell's text stands in the same column of some other data row, as a class's does."""
        alike = (other for other in self.rows if other is not row and other[j : j + 1] == [row[j]])
        return any(map(self.is_data, alike))

    def is_descriptive(self, row: Row) -> bool:
        """Whether the row is text about the table, such as a title, and not data with gaps or mistakes."""
        if sum(map(_is_word, row)) <= self.count_numbers(row):
            return False
        could_be_classes = [j for j in self.text if j < len(row) and row[j] not in ("", "-")]
        return not any(self.recurs_in_data(row, j) for j in could_be_classes)

    def is_comment(self, row: Row) -> bool:
        """Whether the row is a remark with no numbers: one that starts with "# ", or fills a single cell."""
        is_marked = row[0].startswith("# ") and len(row) != self.width
        is_one_cell = len(row) - row.count("") == 1 and len(self.used) > 1
        return (is_marked or is_one_cell) and not self.count_numbers(row) and self.is_descriptive(row)

    def is_total(self, row: Row, *, may_be_new_sample: bool) -> bool:
        """Whether the row is called a total or a mean, and is no sample that happens to have that name.

        A new sample may have gaps, and may well be a mean of others. It is never their sum.
        """
        places = [j for j, cell in enumerate(row) if TOTAL_WORD.fullmatch(cell)]
        if all(self.recurs_in_data(row, j) for j in places):  # there is no such word, or it is a class
            return False
        word_replaces_a_number = any(j in self.numeric for j in places)
        if len(row) != self.width or word_replaces_a_number or self._is_summary(sum, row):
            return True
        has_empty_cells = not all(row[j] for j in self.used)
        return not may_be_new_sample and (has_empty_cells or self._is_summary(fmean, row))

    def _is_summary(self, summary: Callable[[list[float]], float], row: Row) -> bool:
        """Whether most of the row's numbers are, to within rounding, this summary of their columns."""
        samples = [other for other in self.rows if not any(map(TOTAL_WORD.fullmatch, other))]
        for decimal in ".,":
            n_right = 0
            for j in self.numeric:
                given = read_number(row[j], decimal)
                values = _numbers_in_column(samples, j, decimal)
                if given is not None and len(values) > 1:
                    n_right += math.isclose(given, summary(values), rel_tol=0.02, abs_tol=0.01)
            if n_right > self.count_numbers(row) / 2:
                return True
        return False


def _numbers_in_column(rows: list[Row], j: int, decimal: str) -> list[float]:
    readings = [read_number(row[j], decimal) for row in rows if j < len(row)]
    return [value for value in readings if value is not None]


def _is_word(cell: str) -> bool:
    """Whether the cell is text, and neither a number nor a sign for a missing value."""
    means_no_unit = cell == "-"  # in a row of units, a dash is no missing value
    return means_no_unit or not (is_missing(cell) or is_number(cell))
