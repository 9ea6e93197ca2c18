"""Columns of classes, groups and categories: which cells are missing, and which spell one value."""

from collections import Counter

import numpy as np

from seaml_lib.spelling import category_key, plain_spelling, whole_number
from seaml_lib.table_reader.grid import Column, list_some
from seaml_lib.table_reader.layout import Layout
from seaml_lib.table_reader.numbers import SPREADSHEET_ERRORS, is_missing
from seaml_lib.table_reader.shape import TOTAL_WORD


def is_gap(cell: str, *, verbatim: bool = False) -> bool:
    """Whether a cell among classes or categories is missing. The word "None" is a value like any other."""
    if verbatim:
        return not cell or cell.casefold() in SPREADSHEET_ERRORS
    return is_missing(cell) and cell.casefold() != "none"


def read_words(column: Column, notes: list[str], *, verbatim: bool, merge: bool = True) -> np.ndarray:
    """The column's text values, with None for a missing cell.

    With ``merge``, spellings such as "Male" and "male" all become the commonest one, and ``notes`` says so.
    A ``verbatim`` column is never merged, and "NA" is a value there.
    """
    spellings = [
        cell for cell, _ in Counter(column.cells).most_common() if not is_gap(cell, verbatim=verbatim)
    ]
    values = {cell: plain_spelling(cell) for cell in spellings}
    if merge and not verbatim:
        commonest: dict[str, str] = {}
        changes = []
        for cell, value in values.items():
            values[cell] = commonest.setdefault(category_key(value), value)
            if values[cell] != value:
                changes.append(f"{cell!r} as {values[cell]!r}")
        if changes:
            notes.append(
                f"In column {column.name!r}, read {list_some(changes)}. To keep them apart, name the "
                "column in verbatim= (--verbatim)."
            )
    return np.array([values.get(cell) for cell in column.cells], dtype=object)


def as_classes(words: np.ndarray) -> np.ndarray:
    """The labels as integers if all are whole numbers, and otherwise as text, as for codes such as 007."""
    numbers = {word: whole_number(word) for word in set(words)}
    if None not in numbers.values():
        return np.array([numbers[word] for word in words])
    longest = max(map(len, numbers))
    return words.astype(str) if longest <= 100 else words  # text of a fixed width could be huge


def check_first_label(layout: Layout, label: Column) -> None:
    """Refuse a headerless file whose first label occurs only once, since it may be a heading after all."""
    first = label.cells[0]
    if not layout.has_header and _is_lone(first, label):
        raise ValueError(
            f"only the first row has the class {first!r}. Say whether that row is a header, with header=True "
            "(--header) or header=False (--no-header)."
        )


def check_last_label(label: Column) -> None:
    """Refuse a last label that occurs only once, if it looks cut off or is a word such as "Total"."""
    last = label.cells[-1]
    if not _is_lone(last, label):
        return
    is_cut_off = not last.isdigit() and any(cell.startswith(last) for cell in set(label.cells) - {last})
    if is_cut_off or TOTAL_WORD.fullmatch(last):
        raise ValueError(
            f"{label.quote(last)} is the only one of its class, so the file may be cut off or end in a "
            "total. Mend or remove that row, or name the column in verbatim= (--verbatim)."
        )


def _is_lone(cell: str, label: Column) -> bool:
    """Whether no other row has this class, in a column whose classes mostly recur."""
    spellings = Counter(label.cells)
    n_rows = sum(count for other, count in spellings.items() if category_key(other) == category_key(cell))
    classes_recur = 2 * len(spellings) <= len(label.cells)
    return n_rows == 1 and not is_gap(cell) and classes_recur
