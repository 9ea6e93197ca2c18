"""Numbers as people write them. A spelling with two readings is refused unless the file settles it."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from seaml_lib.table_reader.grid import Column

SPREADSHEET_ERRORS = {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "#spill!", "#calc!"}
_GAP_SIGNS = {"", "?", "-", "--", ".", "\N{EN DASH}", "\N{EM DASH}"}
_GAP_WORDS = {"na", "n/a", "n.a.", "n.a", "#na", "<na>", "nan", "null", "(null)", "none", "\\n"}  # SQL's \N
_MISSING = _GAP_SIGNS | _GAP_WORDS | SPREADSHEET_ERRORS
_TRUTH = {"true": 1.0, "false": 0.0}
# Other minus signs, a wide point, and the spaces and apostrophes that stand between thousands.
_TO_ASCII = str.maketrans("\u2212\u2013\uff0d\uff0e\u00a0\u202f\u2009\u2019'", "---.     ")
_AS_PROGRAMS_WRITE = re.compile(r"[0-9eE+\-.\n]*")
_THOUSANDS_MARK = {".": ",", ",": "."}  # for each decimal mark


def _number_pattern(decimal: str) -> re.Pattern[str]:
    """A pattern for numbers with this decimal mark, such as -1,234.5, 1 234.5 or .5e3 for a point."""
    in_thousands = rf"[1-9]\d{{0,2}}(?:[{_THOUSANDS_MARK[decimal]}]\d{{3}})+"
    spaced = r"[1-9]\d{0,2}(?: \d{3})+"
    whole = rf"(?:\d+|{in_thousands}|{spaced})"
    digits = rf"{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+"
    return re.compile(rf"[+-]?(?:{digits})(?:[eE][+-]?\d+)?")


_NUMBER = {decimal: _number_pattern(decimal) for decimal in ".,"}


class Stored(str):
    """A number that a workbook holds as a number, so that its spelling is not in doubt."""


def is_missing(cell: str) -> bool:
    return cell.casefold() in _MISSING


def without_gaps(cells: Sequence[str]) -> list[str]:
    """The cells that are not missing."""
    return [cell for cell in cells if not is_missing(cell)]


def read_number(cell: str, decimal: str) -> float | None:
    """The cell's value with this decimal mark, or None if it is not such a number."""
    if isinstance(cell, Stored):
        return float(cell)
    text = cell.translate(_TO_ASCII)
    if not _NUMBER[decimal].fullmatch(text):
        return _TRUTH.get(cell.casefold())
    ungrouped = text.replace(_THOUSANDS_MARK[decimal], "").replace(" ", "")
    return float(ungrouped.replace(",", "."))


def is_number(cell: str) -> bool:
    """Whether the cell reads as a number with either decimal mark. "true" and "false" count as numbers."""
    return read_number(cell, ".") is not None or read_number(cell, ",") is not None


def is_numeric(cells: Sequence[str]) -> bool:
    """Whether at least half of the filled cells are numbers, judged on about 200 of them."""
    present = without_gaps(cells)
    sample = present[:: len(present) // 200 + 1]
    return bool(sample) and 2 * sum(map(is_number, sample)) >= len(sample)


def choose_decimal(columns: Sequence[Column], separator: str) -> str:
    """The decimal mark of a table, from the cells that can be read in one way only."""
    has_commas = any("," in "".join(column.cells) for column in columns)
    if separator != ";" and not has_commas:
        return "."
    proofs: dict[str, str] = {}  # for each mark, a cell that needs it as the decimal mark
    doubts: dict[str, str] = {}  # for each mark, a cell such as 1,234
    has_thousands_marks = False
    for column, cell in _cells_with_a_mark(columns):
        decimals = [mark for mark in ".," if read_number(cell, mark) is not None]
        if len(decimals) == 2:
            _keep_first(doubts, "," if "," in cell else ".", column, cell)
        elif decimals:
            _keep_first(proofs, decimals[0], column, cell)
            has_thousands_marks |= _THOUSANDS_MARK[decimals[0]] in cell

    if len(proofs) == 2:
        raise ValueError(
            f"{proofs['.']} needs a decimal point, but {proofs[',']} needs a decimal comma. "
            "Write all numbers in one way."
        )
    for mark, doubt in doubts.items():
        if mark not in proofs and not has_thousands_marks:
            raise ValueError(
                f"{doubt} is ambiguous: {mark!r} may mark decimals or thousands. "
                "Give the decimal mark with decimal='.' or decimal=',' (--decimal)."
            )
    return "," if "," in proofs else "."


def _cells_with_a_mark(columns: Sequence[Column]) -> Iterator[tuple[Column, str]]:
    """Each cell of text that holds a point or a comma, with its column."""
    for column in columns:
        for cell in column.cells:
            if not isinstance(cell, Stored) and ("," in cell or "." in cell):
                yield column, cell


def _keep_first(examples: dict[str, str], mark: str, column: Column, cell: str) -> None:
    """Store the cell and its place as the example for ``mark``, unless there is one already."""
    if mark not in examples:
        examples[mark] = column.quote(cell)


def read_numbers(column: Column, decimal: str) -> np.ndarray:
    """The column's values, with NaN for missing cells. Other text, and infinity, are refused."""
    values = read_cells(column.cells, decimal)
    wrong = [index for index, value in enumerate(values) if value is None or abs(value) == np.inf]
    if wrong:
        others = f" ({len(wrong) - 1} more in that column)" if len(wrong) > 1 else ""
        raise ValueError(
            f"{column.quote(column.cells[wrong[0]])} is not a finite number{others}. Write a plain number "
            f"with the decimal mark {decimal!r} and no unit, empty the cell, or name the column in ignore= "
            "(--ignore) or categories= (--categories)."
        )
    return np.array(values, dtype=float)


def read_cells(cells: Sequence[str], decimal: str) -> list[float | None]:
    """Each cell's value: NaN if it is missing, and None if it is no number."""
    if decimal == "." and _AS_PROGRAMS_WRITE.fullmatch("\n".join(cells)):
        try:
            return list(map(float, cells))  # ten times as quick
        except ValueError:  # at a gap or a slip, which the slow way tells apart
            pass
    return [np.nan if is_missing(cell) else read_number(cell, decimal) for cell in cells]
