"""``load_table``: features and labels from a CSV, TSV or Excel file, with an account of how it was read."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from seaml_lib import limits
from seaml_lib.table_reader import gaps
from seaml_lib.table_reader.cells import read_grid
from seaml_lib.table_reader.classes import as_classes, check_first_label, check_last_label, read_words
from seaml_lib.table_reader.grid import list_some
from seaml_lib.table_reader.layout import Layout, find_layout
from seaml_lib.table_reader.leaks import check_for_subjects, set_numbering_aside
from seaml_lib.table_reader.numbers import choose_decimal, read_numbers
from seaml_lib.table_reader.request import ColumnName, Request
from seaml_lib.table_reader.roles import Roles, assign_roles, describe_roles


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
        The text that names each row: from a column of ids, or else its entry in ``positions``.
    other_columns : DataFrame
        Every column that is not a feature, as text.
    notes : tuple of str
        How the file was read, with everything that was skipped or filled in.
    frame : DataFrame
        The features, with categories as text. Use this with ``CategoryEncoder`` for a model that is to take
        other files, whose categories may differ.
    cells : DataFrame
        Every column, as the file spells it.
    id_column : str or None
        The column that ``ids`` come from.
    positions : ndarray of shape (n,)
        Each row's position from 0 among the file's samples, of which some may have been dropped.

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
    other_columns: pd.DataFrame = field(repr=False)
    notes: tuple[str, ...]
    frame: pd.DataFrame = field(repr=False)
    cells: pd.DataFrame = field(repr=False)
    id_column: str | None = field(repr=False)
    positions: np.ndarray = field(repr=False)


def load_table(
    path: str | os.PathLike[str],
    label: ColumnName | None = None,
    *,
    group: ColumnName | None = None,
    id_column: ColumnName | None = None,
    features: Sequence[ColumnName] | None = None,
    ignore: Sequence[ColumnName] = (),
    categories: Sequence[ColumnName] | None = None,
    verbatim: Sequence[ColumnName] = (),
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
        Names of the rows. By default, the first column that is headed like an index or an id, or else one
        that counts the rows. No such column is a feature unless ``features`` lists it.
    features : list of columns, default=None
        The features, in this order. By default, all remaining columns.
    ignore : list of columns, default=()
        Columns to leave out.
    categories : list of columns, default=None
        All the features that hold categories, which may be written as numbers. By default, the columns of
        text in which at most 100 values recur. Dates, ids, free text and numbers with units are refused.
    verbatim : list of columns, default=()
        Columns of classes or categories to take exactly as they are written. ``NA`` or ``-`` is then a value
        and no gap, and ``Aa`` is not ``aa``. Elsewhere letter case, accents and spaces do not matter.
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
        For text that is not UTF-8 or UTF-16, such as "cp1252" for the plain CSV of Excel on Windows.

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
    request = Request(
        label=label,
        group=group,
        id_column=id_column,
        features=features,
        ignore=ignore,
        categories=categories,
        verbatim=verbatim,
        missing=missing,
        decimal=decimal,
        sheet=sheet,
        header=header,
        encoding=encoding,
    )
    return read_table(path, request)


def read_table(path: str | os.PathLike[str], request: Request) -> Table:
    """``load_table``, with its options in one record."""
    with faults_named_after(path):
        grid = read_grid(Path(path).expanduser(), request)
        layout = find_layout(grid, request)
        roles = assign_roles(layout, request)

        decimal = request.decimal or choose_decimal(roles.numeric, grid.separator)
        commas = ", with decimal commas" if decimal == "," else ""
        layout.notes.insert(0, f"Read as {grid.description}{commas}.")
        set_numbering_aside(layout, roles, decimal)
        layout.notes += describe_roles(layout, roles)

        frame = _read_features(layout, roles, decimal, request)
        classes = _read_classes(layout, roles, request)
        frame, keep = _handle_gaps(frame, classes, layout, roles, request.missing)
        table = _assemble(frame, classes, keep, layout, roles)
        if table.y is not None and table.groups is None:
            check_for_subjects(table.frame, table.y, roles)
        return table


@contextmanager
def faults_named_after(path: str | os.PathLike[str]) -> Iterator[None]:
    """Put the file's name before the message of any ValueError."""
    if not isinstance(path, str | os.PathLike):
        raise ValueError(f"path must name a file, but is a {type(path).__name__}.")
    try:
        yield
    except ValueError as error:
        error.args = (f"{os.fspath(path)}: {error}",)
        raise


def _read_features(layout: Layout, roles: Roles, decimal: str, request: Request) -> pd.DataFrame:
    """The feature columns as floats or as category names, with NaN or None for missing cells."""
    features = {}
    for column in roles.features:
        if column in roles.categories:
            words = read_words(
                column, layout.notes, verbatim=column in roles.verbatim, merge=not request.new_rows
            )
            found = [repr(word) for word in sorted(set(words) - {None})]
            layout.notes.append(f"Column {column.name!r} holds categories: {list_some(found)}.")
            features[column.name] = words
        else:
            features[column.name] = read_numbers(column, decimal)
    return pd.DataFrame(features)


def _read_classes(layout: Layout, roles: Roles, request: Request) -> dict[str, np.ndarray]:
    """The text values of the label and group columns, under "label" and "group", where they exist."""
    if roles.label is not None and request.header is None:
        check_first_label(layout, roles.label)
    if roles.label is not None and roles.label not in roles.verbatim:
        check_last_label(roles.label)
    classes = {}
    for role, column in roles.special.items():
        if role != "id":
            classes[role] = read_words(column, layout.notes, verbatim=column in roles.verbatim)
            if request.missing != "drop":
                gaps.check_classes_known(role, column, classes[role])
    return classes


def _handle_gaps(
    frame: pd.DataFrame, classes: dict[str, np.ndarray], layout: Layout, roles: Roles, rule: str
) -> tuple[pd.DataFrame, np.ndarray]:
    """The features after the rule for missing cells, and which of their rows to keep."""
    keep = np.ones(len(frame), dtype=bool)
    if rule == "keep":
        gaps.note_gaps(frame, layout, "Missing cells, left for the model to impute")
        return frame, keep
    gaps.check_no_column_is_empty(frame)
    if rule == "drop":
        keep = gaps.rows_to_keep(frame, list(classes.values()), layout)
    elif rule == "impute":
        gaps.note_gaps(frame, layout, "Imputed cells")
        frame = gaps.impute(frame)
    else:
        gaps.check_no_gaps(frame, roles)
    return frame, keep


def _assemble(
    frame: pd.DataFrame, classes: dict[str, np.ndarray], keep: np.ndarray, layout: Layout, roles: Roles
) -> Table:
    """The finished table: the rows in the mask ``keep``, with a column of 0 and 1 for each category."""
    frame = frame[keep].reset_index(drop=True)
    n_categories = sum(frame[column.name].nunique() for column in roles.categories)
    limits.check_table_cells(len(frame) * n_categories)
    encoded = pd.get_dummies(frame, prefix_sep="=")
    text = np.array([column.cells for column in layout.columns], dtype=object).T[keep]
    cells = pd.DataFrame(text, columns=[column.name for column in layout.columns], dtype=object)
    positions = np.flatnonzero(keep)
    if roles.id is None:
        ids = positions.astype(str)
    else:
        ids = np.array([str(cell) for cell in cells[roles.id.name]], dtype=object)
    return Table(
        X=np.array(encoded, dtype=float, order="C"),
        y=as_classes(classes["label"][keep]) if "label" in classes else None,
        feature_names=list(encoded.columns),
        groups=as_classes(classes["group"][keep]) if "group" in classes else None,
        ids=ids,
        other_columns=cells.drop(columns=frame.columns).astype(str),
        notes=tuple(layout.notes),
        frame=frame,
        cells=cells,
        id_column=None if roles.id is None else roles.id.name,
        positions=positions,
    )
