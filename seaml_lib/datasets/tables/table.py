"""``load_table``: features and labels from a CSV, TSV or Excel file, with an account of how it was read."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from seaml_lib.datasets.tables.cells import fold, read_grid
from seaml_lib.datasets.tables.layout import Layout, find_layout, list_rows
from seaml_lib.datasets.tables.numbers import (
    choose_decimal,
    is_missing,
    is_numeric,
    read_columns,
    read_number,
)

if TYPE_CHECKING:
    import pandas as pd

Column = str | int
MISSING_RULES = ("refuse", "drop", "impute", "keep")
_INDEX_HEADING = re.compile(r"|unnamed:0")
_ID_HEADING = re.compile(r"#|id|index|row|no\.?|.*[ _.-]id", re.IGNORECASE)
_ROWS_TO_TELL_AN_ID = 100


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

    if missing not in MISSING_RULES:
        raise ValueError(f"missing must be one of {MISSING_RULES}, not {missing!r}.")
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}.")
    features, ignore = None if features is None else _as_list(features), _as_list(ignore)
    asked = {"label": label, "group": group, "id": id_column}
    headings = [column for column in [*asked.values(), *ignore, *(features or ())] if isinstance(column, str)]
    headings = [name for name in headings if _position(name) is None]
    try:
        grid = read_grid(Path(path).expanduser(), sheet=sheet, encoding=encoding, names=headings)
        layout = find_layout(grid, headings, header)
        roles, chosen = _assign_columns(layout, asked, features, ignore)
        names = layout.names

        def place(i: int, j: int) -> str:
            return f"row {layout.row_numbers[i]}, column {names[chosen[j]]!r}"

        cells = [layout.columns[j] for j in chosen]
        decimal = decimal or choose_decimal(cells, grid.separator, place)
        X = read_columns(cells, decimal, place)
        keep = _handle_missing(X, layout, roles, chosen, missing, is_workbook=not grid.separator)
    except ValueError as error:
        error.args = (f"{os.fspath(path)}: {error}",)
        raise

    def text(j: int) -> np.ndarray:
        return np.array([str(cell) for cell in layout.columns[j]], dtype=object)[keep]

    classes = {
        role: _read_classes(text(roles[role]), names[roles[role]], layout.notes)
        for role in ("label", "group")
        if role in roles
    }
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


def _as_list(columns: Sequence[Column] | Column) -> list[Column]:
    return [columns] if isinstance(columns, str | int) else list(columns)


def _position(column: Column) -> int | None:
    word = str(column).strip().casefold()
    return int(word) if re.fullmatch(r"-?[0-9]+", word) else {"first": 0, "last": -1}.get(word)


def _find_column(column: Column, layout: Layout, names: list[str]) -> int | None:
    """A heading as written comes first, then one spelled alike, then a position."""
    if isinstance(column, str):
        if layout.headings.count(column) <= 1 and column in names:
            return names.index(column)
        spellings = [heading or name for heading, name in zip(layout.headings, names, strict=True)]
        alike = [j for j, name in enumerate(spellings) if fold(name) == fold(column)]
        if len(alike) > 1:
            raise ValueError(f"columns {alike} are all named {column!r}. Rename them, or give a position.")
        if alike:
            return alike[0]
    position = _position(column)
    return position % len(names) if position is not None and -len(names) <= position < len(names) else None


def _assign_columns(
    layout: Layout, asked: dict[str, Column | None], features: list[Column] | None, ignore: list[Column]
) -> tuple[dict[str, int], list[int]]:
    """The positions of the label, group and id columns, and of the features."""
    names = layout.names
    text = [
        j
        for j, cells in enumerate(layout.columns)
        if not is_numeric(cells) and not all(map(is_missing, cells))
    ]

    def find(column: Column, fallback: int | None = None) -> int:
        position = _find_column(column, layout, names)
        if position is None and fallback is not None and _position(column) is None:
            _warn(
                layout.notes, f"No column is named {column!r}: took column {fallback}, the only text, for it."
            )
            return fallback
        if position is None:
            shown = ", ".join(map(repr, names if len(names) <= 30 else [*names[:20], "...", *names[-9:]]))
            known = f"The columns are {shown}" if layout.has_header else "The file has no header"
            raise ValueError(
                f"there is no column {column!r}. {known}. Give a heading, or a position from 0 to "
                f"{len(names) - 1}."
            )
        return position

    unnamed_text = text[0] if len(text) == 1 and not layout.has_header else None
    roles = {
        role: find(column, unnamed_text if role == "label" else None)
        for role, column in asked.items()
        if column is not None
    }
    if "label" in roles and roles["label"] == roles.get("group"):
        raise ValueError("the label and the group are the same column. Give two different ones.")
    taken = {*roles.values(), *map(find, ignore)}
    chosen = [j for j in range(len(names)) if j not in taken]
    wanted = {_find_column(column, layout, names) for column in features or ()}
    if "id" not in roles and len(chosen) > 1:
        found = _find_id(layout, [j for j in chosen if j not in wanted], is_guess=features is None)
        if found is not None:
            roles["id"] = found
            chosen.remove(found)
    if features is not None and (layout.has_header or None not in wanted):
        chosen = [find(column) for column in features]
    elif features is not None:
        chosen = [j for j in chosen if j not in text]
        if len(chosen) != len(features):
            raise ValueError(
                f"the file has no header, and {len(chosen)} columns of numbers for {len(features)} features. "
                "Add a header."
            )
        _warn(layout.notes, "The file has no header: took its columns of numbers as the features, in order.")
    if "label" in roles and roles["label"] in chosen:
        raise ValueError(f"the label {names[roles['label']]!r} cannot also be a feature.")
    if words := [j for j in chosen if j in text]:
        i, cell = next(
            (i, cell)
            for i, cell in enumerate(layout.columns[words[0]])
            if not is_missing(cell) and not is_numeric([cell])
        )
        raise ValueError(
            f"{cell[:40]!r} in row {layout.row_numbers[i]}, column {names[words[0]]!r} is text, not a "
            "number. "
            f"Drop the text columns {[names[j] for j in words]} with ignore= (--ignore), or code them as "
            "numbers."
        )
    if not chosen:
        raise ValueError("no column is left as a feature. Give at least one column of numbers.")
    layout.notes += [f"The {role} is column {names[j]!r}." for role, j in roles.items()]
    if left_out := [names[j] for j in range(len(names)) if j not in {*chosen, *roles.values()}]:
        layout.notes.append(f"Not used as features: {', '.join(map(repr, left_out))}.")
    return roles, chosen


def _find_id(layout: Layout, candidates: list[int], *, is_guess: bool) -> int | None:
    """A column that names the rows. As a feature it would leak the order of a sorted file."""
    for j in candidates:
        heading, cells = layout.headings[j], layout.columns[j]
        if j > 0 and not _ID_HEADING.fullmatch(heading):
            continue
        is_whole = all(cell.isdigit() for cell in cells)
        if not is_whole and is_numeric(cells):
            continue
        if j == 0 and layout.has_header and _INDEX_HEADING.fullmatch(fold(heading)):
            return j
        is_unnamed_key = is_whole and not layout.has_header and len(cells) >= _ROWS_TO_TELL_AN_ID
        if len(set(cells)) == len(cells) and (_ID_HEADING.fullmatch(heading) or is_unnamed_key):
            if is_guess:
                _warn(
                    layout.notes,
                    f"Column {layout.names[j]!r} differs in every row and looks like an id, so it is not a "
                    "feature. List it in features= (--features) to use it.",
                )
            return j
    return None


def _handle_missing(
    X: np.ndarray, layout: Layout, roles: dict[str, int], chosen: list[int], rule: str, *, is_workbook: bool
) -> np.ndarray:
    """Apply the rule for missing cells, filling ``X`` in place, and return which rows to keep."""
    names, rows, gaps = layout.names, np.array(layout.row_numbers), np.isnan(X)
    hint = " A merged cell, or a formula that was never calculated, is empty too." if is_workbook else ""
    keep = np.ones(len(X), dtype=bool)
    for role in sorted(roles.keys() - {"id"}):
        unknown = np.array([cell in ("", "?") for cell in layout.columns[roles[role]]])  # "NA" can be a class
        if unknown.any() and rule != "drop":
            raise ValueError(
                f"the {role} is missing in {list_rows(list(rows[unknown]))}, column "
                f"{names[roles[role]]!r}.{hint} "
                "Fill it in, or drop such rows with missing='drop' (--missing drop)."
            )
        keep &= ~unknown
    if (empty := gaps.all(axis=0)).any():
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


def _read_classes(cells: np.ndarray, name: str, notes: list[str]) -> np.ndarray:
    """Whole numbers as integers, so that 1 and 1.0 are one class. Codes such as 007 stay text."""
    spellings = dict.fromkeys(cells)
    values = {cell: whole_number(cell) for cell in spellings}
    if None not in values.values():
        return np.array([values[cell] for cell in cells])
    seen: dict[str, str] = {}
    for cell in spellings:
        other = seen.setdefault(fold(cell).rstrip("."), cell)
        if other != cell:
            _warn(
                notes,
                f"{other!r} and {cell!r} in column {name!r} count as different. If they are not, spell them "
                "alike.",
            )
            break
    return cells.astype(str) if max(map(len, spellings)) <= 100 else cells  # fixed-width text could be huge


def whole_number(cell: str) -> int | None:
    """The value of 3, 3.0, 3,0 or 3e0; None for anything else, codes such as 007 and 3E1 included."""
    match = re.fullmatch(
        r"[+\u2212-]?(0|[1-9][0-9]{0,14})([.,]0*)?|-?[0-9](\.[0-9]*)?[eE][+-][0-9]{1,2}", cell
    )
    value = read_number(cell.replace(",", "."), ".") if match else None
    return int(value) if value is not None and value.is_integer() and abs(value) < 1e15 else None


def _warn(notes: list[str], message: str) -> None:
    """For a guess that could be wrong, which should not wait for someone to read the notes."""
    notes.append(message)
    warnings.warn(message, stacklevel=2)
