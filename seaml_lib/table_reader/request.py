"""What the caller asks of a file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from seaml_lib.checks import check_choice

ColumnName = str | int
"""A heading, a position from 0, "first" or "last"."""


@dataclass(kw_only=True)
class Request:
    """The options of ``load_table``, which explains them, and ``new_rows``.

    ``new_rows`` is for a table that a model is applied to. Whatever could be a sample is then read as one,
    and its categories are left for the model to recognise, so that no row affects another.
    """

    label: ColumnName | None = None
    group: ColumnName | None = None
    id_column: ColumnName | None = None
    features: Sequence[ColumnName] | None = None
    ignore: Sequence[ColumnName] = ()
    categories: Sequence[ColumnName] | None = None
    verbatim: Sequence[ColumnName] = ()
    missing: str = "refuse"
    decimal: str | None = None
    sheet: str | None = None
    header: bool | None = None
    encoding: str | None = None
    new_rows: bool = False

    def __post_init__(self) -> None:
        check_choice(self.missing, "missing", ("refuse", "drop", "impute", "keep"))
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"decimal must be '.' or ',', not {self.decimal!r}.")
        self.features = _as_list(self.features)
        self.categories = _as_list(self.categories)
        self.ignore = _as_list(self.ignore) or []
        self.verbatim = _as_list(self.verbatim) or []
        if self.sheet is not None:
            self.sheet = str(self.sheet)

    @property
    def headings(self) -> list[str]:
        """The columns that are asked for by name. They help to find the sheet and the header."""
        asked = [self.label, self.group, self.id_column, *self.ignore, *(self.features or ())]
        return [name for name in asked if isinstance(name, str) and as_position(name) is None]


def as_position(name: ColumnName) -> int | None:
    """The position that a column's name stands for, or None for a heading."""
    word = str(name).strip().casefold()
    if re.fullmatch(r"-?[0-9]+", word):
        return int(word)
    return {"first": 0, "last": -1}.get(word)


def _as_list(names: Sequence[ColumnName] | ColumnName | None) -> list[ColumnName] | None:
    """One name or several as a list. None stays None."""
    if names is None:
        return None
    return [names] if isinstance(names, str | int) else list(names)
