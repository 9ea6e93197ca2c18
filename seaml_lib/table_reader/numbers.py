"""Numbers as people write them. A spelling with two readings is refused unless the file settles it."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

MISSING = {"", "?", "-", "--", ".", "\u2013", "\u2014", "na", "n/a", "n.a.", "<na>", "nan", "null", "none"}
MISSING |= {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}  # a spreadsheet's errors
_TRUTH = {"true": 1.0, "false": 0.0}
_SPELLING = str.maketrans("\u2212\u2013\uff0d\uff0e\u00a0\u202f\u2009\u2019'", "---.     ")
_WHOLE = re.compile(r"[+\u2212-]?(0|[1-9][0-9]{0,14})([.,]0*)?|-?[0-9](\.[0-9]*)?[eE][+-][0-9]{1,2}")
_PLAIN = re.compile(r"[0-9eE+\-.\n]*")


def _style(point: str, grouping: str) -> re.Pattern[str]:
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{grouping}]\d{{3}})+|[1-9]\d{{0,2}}(?: \d{{3}})+"
    return re.compile(rf"[+-]?(?:(?:{whole})(?:[{point}]\d*)?|[{point}]\d+)(?:[eE][+-]?\d+)?")


_OTHER = {".": ",", ",": "."}
_STYLES = {point: _style(point, grouping) for point, grouping in _OTHER.items()}

Locator = Callable[[int, int], str]
"""Names the place of a cell, given its row and column in the columns being read."""


class Stored(str):
    """A number that a workbook holds as a number, so that its spelling is not in doubt."""


def is_missing(cell: str) -> bool:
    return cell.casefold() in MISSING


def read_number(cell: str, point: str) -> float | None:
    """The cell's value with this decimal mark, or None if it is not such a number."""
    if isinstance(cell, Stored):
        return float(cell)
    text = cell.translate(_SPELLING)
    if _STYLES[point].fullmatch(text):
        return float(text.replace(_OTHER[point], "").replace(" ", "").replace(",", "."))
    return _TRUTH.get(cell.casefold())


def is_number(cell: str) -> bool:
    return read_number(cell, ".") is not None or read_number(cell, ",") is not None


def whole_number(cell: str) -> int | None:
    """The value of 3, 3.0, 3,0 or 3e0; None for anything else, codes such as 007 and 3E1 included."""
    value = read_number(cell.replace(",", "."), ".") if _WHOLE.fullmatch(cell) else None
    return int(value) if value is not None and value.is_integer() and abs(value) < 1e15 else None


def plain_spelling(cell: str) -> str:
    """A name or code as it is compared, so that 3 and 3.0 are one."""
    number = whole_number(cell)
    return str(cell if number is None else number)


def is_numeric(cells: Sequence[str]) -> bool:
    """Whether at least half of the filled cells are numbers, judged on some hundreds of them."""
    filled = [cell for cell in cells if not is_missing(cell)]
    sample = filled[:: len(filled) // 200 + 1]
    return bool(sample) and 2 * sum(map(is_number, sample)) >= len(sample)


def choose_decimal(columns: Sequence[Sequence[str]], separator: str, place: Locator) -> str:
    """The decimal mark of a table, from the cells that can be read in one way only."""
    if separator != ";" and not any("," in "".join(column) for column in columns):
        return "."
    proof: dict[str, tuple[int, int]] = {}
    doubt: dict[str, tuple[int, int]] = {}
    groups_digits = False
    for j, column in enumerate(columns):
        for i, cell in enumerate(column):
            if isinstance(cell, Stored) or ("," not in cell and "." not in cell):
                continue
            marks = [mark for mark, style in _STYLES.items() if style.fullmatch(cell.translate(_SPELLING))]
            if len(marks) == 2:
                doubt.setdefault("," if "," in cell else ".", (i, j))
            elif marks:
                proof.setdefault(marks[0], (i, j))
                groups_digits |= _OTHER[marks[0]] in cell

    def quote(at: tuple[int, int]) -> str:
        return f"{columns[at[1]][at[0]]!r} in {place(*at)}"

    if len(proof) == 2:
        raise ValueError(
            f"{quote(proof['.'])} needs a decimal point, but {quote(proof[','])} needs a decimal comma. "
            "Write all numbers in one way."
        )
    for mark, at in doubt.items():
        if mark not in proof and not groups_digits:
            raise ValueError(
                f"{quote(at)} is ambiguous: {mark!r} may mark decimals or thousands. "
                "Give the decimal mark with decimal='.' or decimal=',' (--decimal)."
            )
    return next(iter(proof), ".")


def read_matrix(columns: Sequence[Sequence[str]], point: str, place: Locator) -> np.ndarray:
    """The columns as a matrix, with NaN for missing cells. Other text, and infinity, are refused."""
    X = np.empty((len(columns[0]), len(columns)))
    for j, column in enumerate(columns):
        values = _read_column(column, point)
        bad = [i for i, value in enumerate(values) if value is None or abs(value) == np.inf]
        if bad:
            others = f" ({len(bad) - 1} more in that column)" if len(bad) > 1 else ""
            raise ValueError(
                f"{column[bad[0]][:40]!r} in {place(bad[0], j)} is not a finite number{others}. Write a "
                f"plain number with the decimal mark {point!r} and no unit, empty the cell, or name the "
                "column in ignore= (--ignore) or categories= (--categories)."
            )
        X[:, j] = values
    return X


def _read_column(column: Sequence[str], point: str) -> list[float | None]:
    if point == "." and _PLAIN.fullmatch("\n".join(column)):
        with suppress(ValueError):  # the quick way, for a column as programs write it
            return list(map(float, column))
    return [np.nan if is_missing(cell) else read_number(cell, point) for cell in column]
