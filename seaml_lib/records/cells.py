"""A result as the text of one cell of a record, and back."""

import json
import math
from typing import Any

import numpy as np

from seaml_lib.experiments.tasks import Row

DECIMALS = 8
WORDS = {"": math.nan, "True": True, "False": False, "inf": math.inf, "-inf": -math.inf}
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")  # a spreadsheet would run such a text


def to_cell(value: Any) -> str:
    """A number or a flag as Python prints it, a list as JSON, and a missing value as nothing."""
    value = _plain(value)
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, list):
        return json.dumps(value, separators=(",", ":"), ensure_ascii=False)
    if isinstance(value, str) and _needs_quotes(value):
        return json.dumps(value, ensure_ascii=False)
    return str(value)


def from_cell(cell: str) -> Any:
    """The value that `to_cell` wrote. An empty cell is NaN."""
    if cell in WORDS:
        return WORDS[cell]
    try:
        return json.loads(cell)
    except json.JSONDecodeError:
        return cell


def as_recorded(result: Row) -> Row:
    """A result as it would be read back, so that tables do not depend on whether it was computed or read."""
    return {name: from_cell(to_cell(value)) for name, value in result.items()}


def _plain(value: Any) -> Any:
    """The value in Python's own types, with lists for arrays and tuples, and floats rounded."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return round(value, DECIMALS)
    return value


def _needs_quotes(text: str) -> bool:
    """Whether a bare text would be read back as another value, or be run by a spreadsheet."""
    would_change = text != "" and from_cell(text) != text  # such as "1.50", which would become a number
    return would_change or text.startswith(FORMULA_STARTS)
