"""Text cells: a file's rows of them, and a table's columns."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

# Colour codes, control characters and invisible marks, which would make two equal labels differ.
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\u200b\u200e\u200f\ufeff]")

Row = list[str]


@dataclass
class Grid:
    """The rows that hold anything, with their numbers as an editor or spreadsheet shows them."""

    rows: list[Row]
    row_numbers: list[int]
    description: str
    separator: str = ""  # empty for a workbook


@dataclass(eq=False)
class Column:
    """One column of the table. ``heading`` is empty where the file has none; ``name`` never is."""

    name: str
    heading: str
    cells: tuple[str, ...]
    row_numbers: list[int]

    def place(self, index: int) -> str:
        """Where one of the cells stands, such as "row 3, column 'mass'"."""
        return f"row {self.row_numbers[index]}, column {self.name!r}"

    def quote(self, cell: str) -> str:
        """A cell's text and its first place, such as "'12a' in row 3, column 'mass'"."""
        return f"{cell[:40]!r} in {self.place(self.cells.index(cell))}"


def visible_text(text: str) -> str:
    """The text without what cannot be seen, and with one way of writing each accented letter."""
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text))


def list_some(items: Sequence[object], shown: int = 5) -> str:
    """The first few items, and how many more there are."""
    first_few = ", ".join(map(str, items[:shown]))
    return first_few if len(items) <= shown else f"{first_few} and {len(items) - shown:,} more"


def list_rows(numbers: Sequence[int]) -> str:
    """Row numbers as text for a message, such as "rows 3, 8, 9, 12, 15 and 4 more"."""
    word = "row" if len(numbers) == 1 else "rows"
    return f"{word} {list_some(numbers)}"
