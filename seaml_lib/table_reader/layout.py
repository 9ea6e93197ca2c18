"""Find the table in a grid: its header and its data, apart from titles, units, comments and totals."""

import re
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import Any

from seaml_lib.spelling import name_key
from seaml_lib.table_reader.cells import Grid
from seaml_lib.table_reader.numbers import is_missing, is_number, is_numeric

_SUMMARY = re.compile(r"((grand |sub)?totals?|sum|mean|average):?", re.IGNORECASE)


@dataclass
class Layout:
    """The data by column. ``headings`` are empty where the file names none."""

    headings: list[str]
    columns: list[tuple[str, ...]]
    row_numbers: list[int]
    notes: list[str]

    def warn(self, message: str) -> None:
        """For a guess that could be wrong, which should not wait for someone to read the notes."""
        self.notes.append(message)
        warnings.warn(message, stacklevel=4)

    @cached_property
    def has_header(self) -> bool:
        return any(self.headings)

    @cached_property
    def names(self) -> list[str]:
        """A distinct name for each column."""
        names: dict[str, None] = {}
        for position, heading in enumerate(self.headings):
            name = heading or f"column_{position}"
            while name in names:
                name += f"_{position}"
            names[name] = None
        return list(names)


class _Pattern:
    """What the data rows look like, judged on the later half of the grid, which holds no titles."""

    def __init__(self, rows: list[list[str]]) -> None:
        later = rows[len(rows) // 2 :]
        self.width = Counter(map(len, later)).most_common(1)[0][0]
        columns = list(zip_longest(*later[:: len(later) // 200 + 1], fillvalue=""))[: self.width]
        self.used = [j for j, column in enumerate(columns) if any(column)]
        self.numeric = [j for j, column in enumerate(columns) if is_numeric(column)]
        self.rows = rows

    def numbers(self, row: list[str]) -> int:
        return sum(is_number(row[j]) for j in self.numeric if j < len(row))

    def is_wide(self, row: list[str]) -> bool:
        return 2 * sum(map(bool, row)) > len(self.used) or (not row[0] and len(row) == self.width)

    def is_data(self, row: list[str]) -> bool:
        all_words = not self.numeric and len(self.used) > 1  # a table of categories alone
        return self.is_wide(row) and (all_words or 2 * self.numbers(row) > len(self.numeric))

    def recurs(self, row: list[str], j: int) -> bool:
        """Whether a cell's text stands in the same column of some other data row, as a class's does."""
        alike = (other for other in self.rows if other[j : j + 1] == [row[j]] and other is not row)
        return any(map(self.is_data, alike))

    def is_words(self, row: list[str]) -> bool:
        """Whether a row is about the table, and not a data row with gaps or mistakes."""
        text = [j for j in self.used if j not in self.numeric and j < len(row) and row[j] not in ("", "-")]
        words = [cell for cell in row if cell == "-" or not (is_missing(cell) or is_number(cell))]
        return len(words) > self.numbers(row) and not any(self.recurs(row, j) for j in text)


def find_layout(grid: Grid, names: Sequence[str], header: bool | None) -> Layout:
    """Locate the table. ``names`` are columns that the caller expects; ``header`` overrides the guess."""
    rows, pattern = grid.rows, _Pattern(grid.rows)
    first = next((i for i, row in enumerate(rows) if pattern.is_data(row)), None)
    if first is None:
        example = [cell[:40] for cell in rows[-1][:5]]
        raise ValueError(
            f"there are no rows of numbers. Read as {grid.description}, the last row begins {example}. Give "
            "one sample a row, with one plain number a cell."
        )
    wanted = set(map(name_key, names))
    top = None if header is False else _find_header(rows, first, pattern, wanted, bool(header))
    skipped: dict[str, list[int]] = {}
    kept = []
    later = reversed(range(first, len(rows)))
    last = next((i for i in later if pattern.is_data(rows[i]) and not _is_summary(rows[i], pattern)), first)
    for i, row in enumerate(rows):
        if i == top:
            continue
        if top is not None and i < top:
            reason = "above the header"
        elif top is not None and row == rows[top]:
            reason = "a repeat of the header"
        elif i < first and not pattern.numbers(row) and pattern.is_words(row):
            reason = "text above the data"
        elif i > last and _is_summary(row, pattern):
            reason = "a total"
        elif (i > last or row[0].startswith("#")) and _is_remark(row, pattern):
            reason = "a comment"
        else:
            kept.append(i)
            continue
        skipped.setdefault(reason, []).append(grid.row_numbers[i])
    if not kept:
        raise ValueError("there are no data rows below the header. Export the table again.")
    notes = ["No header: columns count from 0." if top is None else f"Header in row {grid.row_numbers[top]}."]
    notes += [f"Skipped {list_rows(numbers)}: {reason}." for reason, numbers in skipped.items()]
    if "a total" in skipped:  # the one reason that takes away a row of numbers
        warnings.warn(f"Skipped {list_rows(skipped['a total'])}: a total.", stacklevel=3)
    body, row_numbers = [rows[i] for i in kept], [grid.row_numbers[i] for i in kept]
    headings = [] if top is None else _headings(grid, top, body)
    width = max((j + 1 for j, heading in enumerate(headings) if heading), default=0)
    _check_widths(body, row_numbers, width, pattern.width if top is None else len(headings), grid.separator)
    columns = list(zip_longest(*body, fillvalue=""))
    both = zip_longest(headings, columns, fillvalue="")
    filled = [(heading, column or ("",) * len(body)) for heading, column in both if heading or any(column)]
    return Layout([str(name) for name, _ in filled], [tuple(rest) for _, rest in filled], row_numbers, notes)


def list_rows(numbers: Any) -> str:
    """Such as "rows 3, 8, 9, 12, 15 and 4 more"."""
    return f"row{'s' * (len(numbers) > 1)} {list_some(numbers)}"


def list_some(items: Sequence[object], shown: int = 5) -> str:
    """The first few items, and how many more there are."""
    more = f" and {len(items) - shown:,} more" if len(items) > shown else ""
    return ", ".join(map(str, items[:shown])) + more


def _is_summary(row: list[str], pattern: _Pattern) -> bool:
    return any(_SUMMARY.fullmatch(cell) and not pattern.recurs(row, j) for j, cell in enumerate(row))


def _is_remark(row: list[str], pattern: _Pattern) -> bool:
    is_marked = row[0].startswith("# ") and len(row) != pattern.width
    is_short = is_marked or sum(map(bool, row)) == 1 < len(pattern.used)
    return is_short and not pattern.numbers(row) and pattern.is_words(row)


def _find_header(
    rows: list[list[str]], first: int, pattern: _Pattern, names: set[str], required: bool
) -> int | None:
    def wanted(row: list[str]) -> list[int]:
        return [j for j, cell in enumerate(row) if name_key(cell) in names and not is_number(cell)]

    wide = [(i, row) for i, row in enumerate(rows[:first]) if pattern.is_wide(row)]
    above = [i for i, row in wide if pattern.is_words(row) or (wanted(row) and not pattern.numbers(row))]
    # A title splits at its commas or spaces too, but seldom into as many cells as the data.
    above = [i for i in above if len(rows[i]) >= len(pattern.used) - 1 or wanted(rows[i])]
    # Headings can be numbers, such as wavelengths or the 0, 1, 2 that pandas writes.
    row = rows[first]
    if not any(wanted(rows[i]) for i in above) and any(not pattern.recurs(row, j) for j in wanted(row)):
        return first

    def fitness(i: int) -> tuple[int, int, bool, int]:
        """Group names and units repeat or leave gaps over the numbers. Units come below the names."""
        distinct = len({rows[i][j] for j in pattern.numeric if j < len(rows[i])} - {""})
        return distinct, len(wanted(rows[i])), len(rows[i]) == pattern.width, -i

    if above:
        return max(above, key=fitness)
    for i in range(first + 1, min(first + 3, len(rows))):  # under a row that numbers the columns
        if wanted(rows[i]) and not pattern.numbers(rows[i]) and pattern.is_words(rows[i]):
            return i
    return first if required or _counts_columns(row, rows[first + 1 : first + 50], pattern) else None


def _counts_columns(row: list[str], below: list[list[str]], pattern: _Pattern) -> bool:
    digits = [cell for cell in row if is_number(cell)]
    if len(digits) < 3 or digits != [str(j) for j in range(len(digits))]:
        return False
    words = [j for j, cell in enumerate(row) if not is_number(cell)]
    if words:
        return not any(pattern.recurs(row, j) for j in words)
    return any(is_number(cell) and not cell.lstrip("-").isdigit() for other in below for cell in other)


def _headings(grid: Grid, top: int, body: list[list[str]]) -> list[str]:
    headings = [" ".join(cell.split()) for cell in grid.rows[top]]
    if grid.separator == " " and headings[0] == "#":
        del headings[0]
    headings[0] = headings[0].removeprefix("# ")  # as numpy writes it
    is_under_a_row = top and grid.row_numbers[top - 1] == grid.row_numbers[top] - 1
    if is_under_a_row and sum(map(bool, grid.rows[top - 1])) > 1:
        # In a header of two rows, a heading merged over both is stored in the upper one.
        upper = grid.rows[top - 1] + [""] * len(headings)
        headings = [
            cell or (upper[j] if any(row[j : j + 1] != [""] for row in body[:50]) else "")
            for j, cell in enumerate(headings)
        ]
    if all(len(row) == len(headings) + 1 for row in body) and any(row[-1] for row in body):
        # R leaves out the heading of its row names. Unquoted decimal commas look alike, but repeat.
        leading = [row[0] for row in body]
        if not is_numeric(leading) or len(set(leading)) == len(leading):
            headings.insert(0, "")
    return headings


def _check_widths(
    body: list[list[str]], row_numbers: list[int], named: int, width: int, separator: str
) -> None:
    """A row with too few or too many cells has its values in the wrong columns."""
    usual = Counter(map(len, body)).most_common(1)[0][0]
    least = min(named, usual) if named else max(j + 1 for j, cell in enumerate(body[0]) if cell)
    for number, row in zip(row_numbers, body, strict=True):
        if any(row[width:]) or len(row) < least:
            quote = f"Put quotes around any value that holds {separator!r}, such as a decimal comma."
            advice = quote if len(row) > width else "The file may be cut off: complete the row or remove it."
            raise ValueError(f"row {number} has {len(row)} cells where {width} are expected. {advice}")
