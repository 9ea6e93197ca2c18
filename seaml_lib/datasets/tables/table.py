"""``load_table``: features and labels from a CSV, TSV or Excel file, with an account of how it was read."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from seaml_lib.datasets.tables.cells import name_key, read_grid
from seaml_lib.datasets.tables.columns import Column, as_position, assign_columns
from seaml_lib.datasets.tables.layout import Layout, find_layout, list_rows
from seaml_lib.datasets.tables.numbers import choose_decimal, is_missing, is_number, read_matrix, whole_number

if TYPE_CHECKING:
    import pandas as pd

MISSING_RULES = ("refuse", "drop", "impute", "keep")


@dataclass(frozen=True, eq=False)
class Table:
    """A user's table.

    Attributes
    ----------
    X : ndarray of shape (n, d)
    y : ndarray of shape (n,) or None
        Integers if every label is a whole number, otherwise text.
    feature_names : list of str
    groups : ndarray of shape (n,) or None
    ids : ndarray of shape (n,)
        The text that names each row: from a column of ids, or else its position among the file's samples.
    other_columns : DataFrame
        Every column that is not a feature, as text.
    notes : tuple of str
        How the file was read, with everything that was skipped or filled in.
    """

    X: np.ndarray = field(repr=False)
    y: np.ndarray | None = field(repr=False)
    feature_names: list[str]
    groups: np.ndarray | None = field(repr=False)
    ids: np.ndarray = field(repr=False)
    other_columns: pd.DataFrame = field(repr=False)
    notes: tuple[str, ...]


def load_table(
    path: str | os.PathLike[str],
    label: Column | None = None,
    *,
    group: Column | None = None,
    id_column: Column | None = None,
    features: Sequence[Column] | None = None,
    ignore: Sequence[Column] = (),
    missing: str = "refuse",
    decimal: str | None = None,
    sheet: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
) -> Table:
    """Read a table with one sample a row from CSV, TSV, other delimited text, xlsx or xls.

    A column is given by its heading (letter case, spaces and underscores do not matter), by its position
    (from 0; -1 is the last), or as "first" or "last".

    Parameters
    ----------
    path : path
    label : column, optional
        The classes.
    group : column, optional
        The subject or batch of each row.
    id_column : column, optional
        Names of the rows. By default, a column that plainly numbers or names them.
    features : list of columns, optional
        The features, in this order. By default, all remaining columns.
    ignore : list of columns
        Columns to leave out.
    missing : {"refuse", "drop", "impute", "keep"}
        For cells that are empty, ``NA``, ``?`` and the like: raise, drop their rows, put in the column's
        median, or keep NaN. Before cross-validation, keep them and impute in a pipeline.
    decimal : {".", ","}, optional
        The decimal mark, where the file leaves it in doubt.
    sheet : str, optional
        The sheet, where several hold a table.
    header : bool, optional
        Whether there is a header, where the guess is wrong.
    encoding : str, optional
        For text that is not UTF-8, UTF-16 or Windows-1252.

    Returns
    -------
    Table

    Raises
    ------
    ValueError
        Naming the file, the row and column, and the way out.
    """
    import pandas as pd

    if not isinstance(path, str | os.PathLike):
        raise ValueError(f"path must name a file, but is a {type(path).__name__}.")
    if missing not in MISSING_RULES:
        raise ValueError(f"missing must be one of {MISSING_RULES}, not {missing!r}.")
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}.")
    features, ignore = None if features is None else _as_list(features), _as_list(ignore)
    sheet = None if sheet is None else str(sheet)
    asked = {"label": label, "group": group, "id": id_column}
    headings = [column for column in [*asked.values(), *ignore, *(features or ())] if isinstance(column, str)]
    headings = [name for name in headings if as_position(name) is None]
    try:
        grid = read_grid(Path(path).expanduser(), sheet=sheet, encoding=encoding, names=headings)
        layout = find_layout(grid, headings, header)
        roles, chosen = assign_columns(layout, asked, features, ignore)
        names = layout.names

        def place(i: int, j: int) -> str:
            return f"row {layout.row_numbers[i]}, column {names[chosen[j]]!r}"

        cells = [layout.columns[j] for j in chosen]
        decimal = decimal or choose_decimal(cells, grid.separator, place)
        X = read_matrix(cells, decimal, place)
        keep = _handle_missing(X, layout, roles, chosen, missing, is_workbook=not grid.separator)
    except ValueError as error:
        error.args = (f"{os.fspath(path)}: {error}",)
        raise

    def text(j: int) -> np.ndarray:
        return np.array([str(cell) for cell in layout.columns[j]], dtype=object)[keep]

    classes = {
        role: _read_classes(text(roles[role]), names[roles[role]], layout)
        for role in ("label", "group")
        if role in roles
    }
    if label is not None:
        _doubt_the_ends(layout, roles["label"], header_is_guess=header is None)
    others = sorted(set(range(len(names))) - set(chosen))
    summary = f"Read as {grid.description}{', with decimal commas' if decimal == ',' else ''}."
    return Table(
        X=X[keep],
        y=classes.get("label"),
        feature_names=[names[j] for j in chosen],
        groups=classes.get("group"),
        ids=text(roles["id"]) if "id" in roles else np.flatnonzero(keep).astype(str),
        other_columns=pd.DataFrame({names[j]: text(j) for j in others}, index=range(keep.sum())),
        notes=(summary, *layout.notes),
    )


def _as_list(columns: Sequence[Column] | Column | None) -> list[Column]:
    return [] if columns is None else [columns] if isinstance(columns, str | int) else list(columns)


def _unknown_classes(cells: tuple[str, ...]) -> np.ndarray:
    """Among words "NA" can be a class. Among numbers it cannot, though "None" can."""
    marks = {cell for cell in set(cells) if is_missing(cell)}
    classes = set(cells) - marks
    if classes and all(map(is_number, classes)):
        unknown = {cell for cell in marks if cell.casefold() != "none"}
    else:
        unknown = {cell for cell in marks if cell in ("", "?") or cell.startswith("#")}
    return np.array([cell in unknown for cell in cells])


def _handle_missing(
    X: np.ndarray, layout: Layout, roles: dict[str, int], chosen: list[int], rule: str, *, is_workbook: bool
) -> np.ndarray:
    """Apply the rule for missing cells, filling ``X`` in place, and return which rows to keep."""
    names, rows, gaps = layout.names, np.array(layout.row_numbers), np.isnan(X)
    hint = " A merged cell, or a formula that was never calculated, is empty too." if is_workbook else ""
    keep = np.ones(len(X), dtype=bool)
    for role in sorted(roles.keys() - {"id"}):
        unknown = _unknown_classes(layout.columns[roles[role]])
        if unknown.any() and rule != "drop":
            raise ValueError(
                f"the {role} is missing in {list_rows(list(rows[unknown]))}, column "
                f"{names[roles[role]]!r}.{hint} "
                "Fill it in, or drop such rows with missing='drop' (--missing drop)."
            )
        keep &= ~unknown
    if rule != "keep" and (empty := gaps.all(axis=0)).any():
        raise ValueError(
            f"the columns {[names[j] for j in np.array(chosen)[empty]]} have no values.{hint} Drop them with "
            "ignore= (--ignore)."
        )
    if rule == "drop":
        keep &= ~gaps.any(axis=1)
        if not keep.any():
            raise ValueError(
                "every row has a missing cell. Use missing='impute', or ignore= the emptiest columns."
            )
        if not keep.all():
            layout.notes.append(f"Dropped for missing cells: {list_rows(list(rows[~keep]))}.")
    elif gaps.any():
        i, j = np.argwhere(gaps)[0]
        if rule == "refuse":
            cell = layout.columns[chosen[j]][i]
            raise ValueError(
                f"a value is missing in row {rows[i]}, column {names[chosen[j]]!r} "
                f"({repr(cell) if cell else 'empty'}; "
                f"{gaps.sum():,} in all).{hint} Use missing='drop' (--missing drop) to drop such rows, or "
                "missing='impute' (--missing impute) to put in each column's median."
            )
        if rule == "impute":
            X[gaps] = np.nanmedian(X, axis=0)[np.nonzero(gaps)[1]]
        action = "Filled with the column's median" if rule == "impute" else "Missing cells"
        layout.notes.append(f"{action}: {gaps.sum():,}, in {list_rows(list(rows[gaps.any(axis=1)]))}.")
    return keep


def _doubt_the_ends(layout: Layout, column: int, *, header_is_guess: bool) -> None:
    """A class of one in the first or last row may be a heading, or a label that was cut off."""
    labels = layout.columns[column]
    first, last, classes = labels[0], labels[-1], set(labels)
    if 2 * len(classes) > len(labels):
        return
    if header_is_guess and not layout.has_header and labels.count(first) == 1:
        layout.warn(
            f"Only the first row has the class {first!r}. If it is a header, give header=True (--header)."
        )
    if labels.count(last) == 1 and labels[-2] != last and labels[-2].startswith(last or " "):
        layout.warn(f"Only the last row has the class {last!r}. Check that the file is not cut off.")


def _read_classes(cells: np.ndarray, name: str, layout: Layout) -> np.ndarray:
    """Whole numbers as integers, so that 1 and 1.0 are one class. Codes such as 007 stay text."""
    spellings = dict.fromkeys(cells)
    values = {cell: whole_number(cell) for cell in spellings}
    if None not in values.values():
        return np.array([values[cell] for cell in cells])
    seen: dict[str, str] = {}
    for cell in spellings:
        other = seen.setdefault(name_key(cell).rstrip("."), cell)
        if other != cell:
            layout.warn(
                f"{other!r} and {cell!r} in column {name!r} count as different. If they are not, spell them "
                "alike.",
            )
            break
    return cells.astype(str) if max(map(len, spellings)) <= 100 else cells  # fixed-width text could be huge
