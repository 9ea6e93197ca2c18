"""``load_table``: features and labels from a CSV, TSV or Excel file, with an account of how it was read."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from seaml_lib import limits
from seaml_lib.checks import check_choice
from seaml_lib.spelling import name_key
from seaml_lib.table_reader import numbers
from seaml_lib.table_reader.cells import read_grid
from seaml_lib.table_reader.columns import Column, as_position, assign_columns
from seaml_lib.table_reader.layout import Layout, find_layout, list_rows, list_some
from seaml_lib.table_reader.numbers import is_missing, is_number, plain_spelling, whole_number


@dataclass(frozen=True, eq=False)
class Table:
    """A user's table, as ``load_table`` returns it.

    Attributes
    ----------
    X : ndarray of shape (n, d)
        The numeric features, then a column of 0 and 1 for each category. A missing category is all zeros.
    y : ndarray of shape (n,) or None
        Integers if every label is a whole number, otherwise text.
    feature_names : list of str
        The columns of ``X``. Those of categories read like ``island=Dream``.
    groups : ndarray of shape (n,) or None
        The subject or batch of each row.
    ids : ndarray of shape (n,)
        The text that names each row: from a column of ids, or else its position among the file's samples.
    other_columns : DataFrame
        Every column that is not a feature, as text.
    notes : tuple of str
        How the file was read, with everything that was skipped or filled in.
    frame : DataFrame
        The features, with categories as text. Use this with ``CategoryEncoder`` for a model that is to take
        other files, whose categories may differ.
    cells : DataFrame
        Every column, as the file spells it.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = pathlib.Path(folder, "fish.csv").write_text("name,length,kind\\nAda,25,a\\nBo,19,b\\n")
    ...     table = load_table(f"{folder}/fish.csv", label="kind", id_column="name")
    >>> table.X.tolist(), table.y.tolist(), table.ids.tolist()
    ([[25.0], [19.0]], ['a', 'b'], ['Ada', 'Bo'])
    """

    X: np.ndarray = field(repr=False)
    y: np.ndarray | None = field(repr=False)
    feature_names: list[str]
    groups: np.ndarray | None = field(repr=False)
    ids: np.ndarray = field(repr=False)
    other_columns: Any = field(repr=False)
    notes: tuple[str, ...]
    frame: Any = field(default=None, repr=False)
    cells: Any = field(default=None, repr=False)


def load_table(
    path: str | os.PathLike[str],
    label: Column | None = None,
    *,
    group: Column | None = None,
    id_column: Column | None = None,
    features: Sequence[Column] | None = None,
    ignore: Sequence[Column] = (),
    categories: Sequence[Column] | None = None,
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
        The file. Its content, not its name, decides the format.
    label : column, default=None
        The classes.
    group : column, default=None
        The subject or batch of each row.
    id_column : column, default=None
        Names of the rows. By default, a column that plainly numbers or names them.
    features : list of columns, default=None
        The features, in this order. By default, all remaining columns.
    ignore : list of columns, default=()
        Columns to leave out.
    categories : list of columns, default=None
        All the features that hold categories, which may be written as numbers. By default, the columns of
        text in which at most 100 values recur. Dates, ids, free text and numbers with units are refused.
    missing : {"refuse", "drop", "impute", "keep"}, default="refuse"
        For cells that are empty, ``NA``, ``?`` and the like: raise, drop their rows, put in the column's
        median or commonest category, or keep NaN. Before cross-validation, keep them and impute in a
        pipeline.
    decimal : {".", ","}, default=None
        The decimal mark, where the file leaves it in doubt.
    sheet : str, default=None
        The sheet, where several hold a table.
    header : bool, default=None
        Whether there is a header, where the guess is wrong.
    encoding : str, default=None
        For text that is not UTF-8, UTF-16 or Windows-1252.

    Returns
    -------
    Table
        The arrays, with notes on how the file was read.

    Raises
    ------
    ValueError
        Naming the file, the row and column, and the way out.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = pathlib.Path(folder, "fish.csv").write_text("length;lake;kind\\n25,4;Erie;a\\n19,1;Erie;b\\n")
    ...     table = load_table(f"{folder}/fish.csv", label="kind")
    >>> table.feature_names, table.X.tolist()
    (['length', 'lake=Erie'], [[25.4, 1.0], [19.1, 1.0]])
    """
    if not isinstance(path, str | os.PathLike):
        raise ValueError(f"path must name a file, but is a {type(path).__name__}.")
    check_choice(missing, "missing", ("refuse", "drop", "impute", "keep"))
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}.")
    features, ignore, categories = _as_list(features), _as_list(ignore) or [], _as_list(categories)
    sheet = None if sheet is None else str(sheet)
    asked = {"label": label, "group": group, "id": id_column}
    headings = [column for column in [*asked.values(), *ignore, *(features or ())] if isinstance(column, str)]
    headings = [name for name in headings if as_position(name) is None]
    try:
        grid = read_grid(Path(path).expanduser(), sheet=sheet, encoding=encoding, names=headings)
        layout = find_layout(grid, headings, header)
        roles, chosen, categorical = assign_columns(layout, asked, features, ignore, categories)
        names = layout.names

        def place(i: int, j: int) -> str:
            return f"row {layout.row_numbers[i]}, column {names[chosen[j]]!r}"

        zeros = ("0",) * len(layout.row_numbers)  # hold the places of the categories
        numeric = [zeros if j in categorical else layout.columns[j] for j in chosen]
        decimal = decimal or numbers.choose_decimal(numeric, grid.separator, place)
        frame = pd.DataFrame(numbers.read_matrix(numeric, decimal, place), columns=[names[j] for j in chosen])
        for j in categorical:
            frame[names[j]] = _read_categories(layout, j)
        limits.check_table_cells(len(frame) * sum(frame[names[j]].nunique() for j in categorical))
        keep = _handle_missing(frame, layout, roles, chosen, missing, is_workbook=not grid.separator)
    except ValueError as error:
        error.args = (f"{os.fspath(path)}: {error}",)
        raise

    frame = frame[keep].reset_index(drop=True)
    cells = pd.DataFrame(np.array(layout.columns, dtype=object).T[keep], columns=names, dtype=object)
    text = {role: np.array([*map(str, cells[names[j]])], dtype=object) for role, j in roles.items()}
    classes = {role: _read_classes(text[role], names[j], layout) for role, j in roles.items() if role != "id"}
    if label is not None:
        _doubt_the_ends(layout, roles["label"], header_is_guess=header is None)
    encoded = pd.get_dummies(frame, prefix_sep="=")
    summary = f"Read as {grid.description}{', with decimal commas' if decimal == ',' else ''}."
    return Table(
        X=np.array(encoded, dtype=float, order="C"),
        y=classes.get("label"),
        feature_names=list(encoded.columns),
        groups=classes.get("group"),
        ids=text.get("id", np.flatnonzero(keep).astype(str)),
        other_columns=cells.drop(columns=frame.columns).astype(str),
        notes=(summary, *layout.notes),
        frame=frame,
        cells=cells,
    )


def _as_list(columns: Sequence[Column] | Column | None) -> list[Column] | None:
    return None if columns is None else [columns] if isinstance(columns, str | int) else list(columns)


def _read_categories(layout: Layout, j: int) -> np.ndarray:
    """The cells, with None for a missing one. The word "None" is a category like any other."""
    cells, name = layout.columns[j], layout.names[j]
    present = [cell for cell in dict.fromkeys(cells) if not is_missing(cell) or cell.casefold() == "none"]
    known = {cell: plain_spelling(cell) for cell in present}
    _doubt_thousands(present, name, layout)
    _doubt_spellings(found := sorted(set(known.values())), name, layout)
    layout.notes.append(f"Column {name!r} holds categories: {list_some([repr(cell) for cell in found])}.")
    return np.array([known.get(cell) for cell in cells], dtype=object)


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
    X: Any, layout: Layout, roles: dict[str, int], chosen: list[int], rule: str, *, is_workbook: bool
) -> np.ndarray:
    """Apply the rule for missing cells, filling the DataFrame ``X`` in place. Return the rows to keep."""
    names, rows, gaps = layout.names, np.array(layout.row_numbers), X.isna().to_numpy()
    hint = " A merged cell, or a formula that was never calculated, is empty too." if is_workbook else ""
    keep = np.ones(len(X), dtype=bool)
    for role in sorted(roles.keys() - {"id"}):
        unknown = _unknown_classes(layout.columns[roles[role]])
        if unknown.any() and rule != "drop":
            raise ValueError(
                f"the {role} is missing in {list_rows(rows[unknown])}, column {names[roles[role]]!r}."
                f"{hint} Fill it in, or drop such rows with missing='drop' (--missing drop)."
            )
        keep &= ~unknown
    if rule != "keep" and (empty := gaps.all(axis=0)).any():
        void = list(X.columns[empty])
        raise ValueError(f"the columns {void} have no values.{hint} Drop them with ignore= (--ignore).")
    if rule == "drop":
        keep &= ~gaps.any(axis=1)
        if not keep.any():
            raise ValueError("every row has a gap. Use missing='impute', or ignore= the emptiest columns.")
        if not keep.all():
            layout.notes.append(f"Dropped for missing cells: {list_rows(rows[~keep])}.")
    elif gaps.any():
        i, j = np.argwhere(gaps)[0]
        if rule == "refuse":
            raise ValueError(
                f"a value is missing in row {rows[i]}, column {X.columns[j]!r} "
                f"({layout.columns[chosen[j]][i]!r}; {gaps.sum():,} in all).{hint} Use missing='drop' "
                "(--missing drop) to drop such rows, or missing='impute' (--missing impute) to fill them in."
            )
        if rule == "impute":
            for name in X.columns[gaps.any(axis=0)]:
                X[name] = X[name].fillna(X[name].median() if X[name].dtype == float else X[name].mode()[0])
        action = "Imputed cells" if rule == "impute" else "Missing cells, left for the model to impute"
        layout.notes.append(f"{action}: {gaps.sum():,}, in {list_rows(rows[gaps.any(axis=1)])}.")
    return keep


def _doubt_the_ends(layout: Layout, column: int, *, header_is_guess: bool) -> None:
    """A class of one in the first or last row may be a heading, or a label that was cut off."""
    labels = layout.columns[column]
    first, last, classes = labels[0], labels[-1], set(labels)
    if 2 * len(classes) > len(labels):
        return
    if header_is_guess and not layout.has_header and labels.count(first) == 1:
        layout.warn(f"Only the first row has the class {first!r}. For a header, give header=True (--header).")
    if labels.count(last) == 1 and labels[-2] != last and labels[-2].startswith(last or " "):
        layout.warn(f"Only the last row has the class {last!r}. Check that the file is not cut off.")


def _read_classes(cells: np.ndarray, name: str, layout: Layout) -> np.ndarray:
    """Whole numbers as integers, so that 1 and 1.0 are one class. Codes such as 007 stay text."""
    spellings = dict.fromkeys(cells)
    values = {cell: whole_number(cell) for cell in spellings}
    if None not in values.values():
        _doubt_thousands(spellings, name, layout)
        return np.array([values[cell] for cell in cells])
    _doubt_spellings(spellings, name, layout)
    return cells.astype(str) if max(map(len, spellings)) <= 100 else cells  # fixed-width text could be huge


def _doubt_thousands(spellings: Iterable[str], name: str, layout: Layout) -> None:
    """Among numbers that all have three decimals, 1.000 is one. Beside 1 or 500 it may be a thousand."""
    whole = [cell for cell in spellings if whole_number(cell) is not None]
    grouped = [cell for cell in whole if cell.endswith((".000", ",000"))]
    if 0 < len(grouped) < len(whole):
        cell = grouped[0]
        layout.warn(f"{cell!r} in column {name!r} is read as {cell[:-4]}. Write thousands with no separator.")


def _doubt_spellings(spellings: Iterable[str], name: str, layout: Layout) -> None:
    """They are not merged, since "Aa" and "aa" can be two things."""
    seen: dict[str, str] = {}
    for cell in spellings:
        if (other := seen.setdefault(name_key(cell).rstrip("."), cell)) != cell:
            layout.warn(f"{other!r} and {cell!r} in column {name!r} count as two. If one, spell them alike.")
            break
