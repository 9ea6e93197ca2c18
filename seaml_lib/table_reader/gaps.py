"""What is done about missing cells."""

from itertools import compress

import numpy as np
import pandas as pd

from seaml_lib.table_reader.classes import is_gap
from seaml_lib.table_reader.grid import Column, list_rows
from seaml_lib.table_reader.layout import Layout
from seaml_lib.table_reader.roles import Roles

_WHY_EMPTY = "In a workbook, a merged cell or a formula that was never calculated is empty too."


def check_classes_known(role: str, column: Column, words: np.ndarray) -> None:
    """Refuse a label or a group with gaps, which cannot be filled in."""
    gaps = pd.isna(words)
    if gaps.any():
        rows = list_rows(list(compress(column.row_numbers, gaps)))
        raise ValueError(
            f"the {role} is missing in {rows}, column {column.name!r}. Fill it in, or drop such rows with "
            f"missing='drop' (--missing drop). {_hint(column.cells[gaps.argmax()], is_text=True)}".strip()
        )


def rows_to_keep(frame: pd.DataFrame, classes: list[np.ndarray], layout: Layout) -> np.ndarray:
    """A mask of the rows with no missing feature, label or group. The others are listed in the notes."""
    keep = frame.notna().all(axis="columns").to_numpy()
    for words in classes:
        keep = keep & pd.notna(words)
    if not keep.any():
        raise ValueError("every row has a gap. Use missing='impute', or ignore= the emptiest columns.")
    if not keep.all():
        layout.notes.append(
            f"Dropped for missing cells: {list_rows(list(compress(layout.row_numbers, ~keep)))}."
        )
    return keep


def check_no_column_is_empty(frame: pd.DataFrame) -> None:
    empty = [name for name, values in frame.items() if values.isna().all()]
    if empty:
        raise ValueError(
            f"the columns {empty} have no values. Drop them with ignore= (--ignore). {_WHY_EMPTY}"
        )


def check_no_gaps(frame: pd.DataFrame, roles: Roles) -> None:
    """Refuse features with a missing cell, and say where the first one stands."""
    gaps = frame.isna().to_numpy()
    if gaps.any():
        index, position = np.argwhere(gaps)[0]
        column = roles.features[position]
        cell = column.cells[index]
        raise ValueError(
            f"a value is missing in {column.place(index)} ({cell!r}; {gaps.sum():,} in all). Use "
            "missing='drop' (--missing drop) to drop such rows, or missing='impute' (--missing impute) to "
            f"fill them in. {_hint(cell, is_text=column in roles.categories)}".strip()
        )


def _hint(cell: str, *, is_text: bool) -> str:
    """A sentence on why this cell may wrongly count as missing, or "" if there is nothing to add."""
    if is_text and not is_gap(cell, verbatim=True):
        return f"If {cell!r} is a value and no gap, name the column in verbatim= (--verbatim)."
    return "" if cell else _WHY_EMPTY


def note_gaps(frame: pd.DataFrame, layout: Layout, what: str) -> None:
    """Add a note, which opens with ``what``, of how many cells are missing and in which rows."""
    gaps_by_row = frame.isna().sum(axis="columns")
    if gaps_by_row.any():
        rows = list(compress(layout.row_numbers, gaps_by_row))
        layout.notes.append(f"{what}: {gaps_by_row.sum():,}, in {list_rows(rows)}.")


def impute(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with each gap filled by its column's median or commonest category."""
    usual = {}
    for name, values in frame.items():
        usual[name] = values.median() if values.dtype == float else values.mode()[0]
    return frame.fillna(usual)
