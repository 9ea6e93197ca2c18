"""``load_pairs``: which rows of a table are the same subject, and which are not."""

import os
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from seaml_lib.spelling import plain_spelling
from seaml_lib.table_reader.cells import read_grid
from seaml_lib.table_reader.grid import Grid, Row
from seaml_lib.table_reader.request import Request
from seaml_lib.table_reader.table import Table, faults_named_after

_SIMILAR = ("1", "true", "yes", "same", "similar", "match")
_DISSIMILAR = ("0", "-1", "false", "no", "different", "dissimilar", "mismatch")
_NEVER_HEADINGS = ("1", "0", "-1", "true", "false", "yes", "no")
_COUNTING = "count_from=0 or count_from=1 (--count-from)"


class PairList(NamedTuple):
    """For each pair: its positions in the table's ``X``, the list's names for those rows, and its verdict."""

    indices: np.ndarray
    names: np.ndarray
    similar: np.ndarray


def load_pairs(
    path: str | os.PathLike[str], table: Table, *, count_from: int | None = None, encoding: str | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Read a list of similar and dissimilar pairs of a table's rows.

    Parameters
    ----------
    path : path
        Three columns: two of ``table.ids``, then 1/0, 1/-1, true/false, yes/no or same/different.
    table : Table
        The rows that the pairs name.
    count_from : {0, 1}, default=None
        For a list that names rows by their position: the number of the first row. A table with no column of
        ids needs this, unless the list shows where it starts by naming row 0.
    encoding : str, default=None
        For text that is not UTF-8 or UTF-16.

    Returns
    -------
    indices : ndarray of shape (n_pairs, 2)
        Positions in ``table.X``, as ``fit_pairs(indices, similar, X=table.X)`` takes them.
    similar : ndarray of shape (n_pairs,)
        True for a similar pair.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from seaml_lib import load_table
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     rows, pairs = pathlib.Path(folder, "rows.csv"), pathlib.Path(folder, "pairs.csv")
    ...     _ = rows.write_text("name,size\\nAda,1\\nBo,2\\nCy,9\\n")
    ...     _ = pairs.write_text("Ada,Bo,1\\nAda,Cy,0\\n")
    ...     indices, similar = load_pairs(pairs, load_table(rows, id_column="name"))
    >>> indices.tolist(), similar.tolist()
    ([[0, 1], [0, 2]], [True, False])
    """
    pairs = read_pair_list(path, table, decided=True, count_from=count_from, encoding=encoding)
    return pairs.indices, pairs.similar


def read_pair_list(
    path: str | os.PathLike[str], table: Table, *, decided: bool, count_from: int | None, encoding: str | None
) -> PairList:
    """Read a file of pairs of the table's rows. With ``decided``, each must say whether it is similar."""
    if count_from not in (None, 0, 1):
        raise ValueError(f"count_from must be 0 or 1, not {count_from!r}.")
    with faults_named_after(path):
        grid = read_grid(Path(path).expanduser(), Request(encoding=encoding))
        row_names = _row_names(table, count_from)
        lines = _lines_of_pairs(grid, row_names)
        _check_lines(lines, row_names, decided)
        names = np.array([row[:2] for row in lines.values()], dtype=object)
        if table.id_column is None and count_from is None and "0" not in names:
            raise ValueError(
                "no pair names row 0, so the list may count the table's rows from 0 or from 1. Say which, "
                f"with {_COUNTING}."
            )
    index_of = {name: index for index, name in enumerate(row_names)}
    indices = np.array([[index_of[first], index_of[second]] for first, second in names])
    similar = np.array([_verdict(row) in _SIMILAR for row in lines.values()])
    return PairList(indices, names, similar)


def _row_names(table: Table, count_from: int | None) -> list[str]:
    """What the list calls each row of the table."""
    if count_from is not None:
        return [str(position + count_from) for position in table.positions]
    names = [plain_spelling(name) for name in table.ids]
    commonest, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise ValueError(f"the id {commonest!r} names several rows of the table. Give each row its own.")
    return names


def _lines_of_pairs(grid: Grid, row_names: list[str]) -> dict[int, Row]:
    """The rows that list pairs, by row number, without titles, header, empty margin or index column."""
    margin = min(map(_first_filled, grid.rows))
    rows = [[plain_spelling(cell) for cell in row[margin:]] for row in grid.rows]
    start = _past_titles(rows, 0)
    if start < len(rows) and _is_header(rows[start], row_names):
        if not rows[start][0]:  # a first column with no heading is an index
            rows = [row[1:] for row in rows]
        start = _past_titles(rows, start + 1)
    return dict(zip(grid.row_numbers[start:], rows[start:], strict=True))


def _first_filled(row: Row) -> int:
    """The position of the row's first cell that is not empty."""
    return next(j for j, cell in enumerate(row) if cell)


def _past_titles(rows: list[Row], start: int) -> int:
    """The index of the first row from ``start`` on that has two filled cells, which a title has not."""
    while start < len(rows) and sum(map(bool, rows[start])) < 2:
        start += 1
    return start


def _is_header(row: Row, row_names: list[str]) -> bool:
    """Whether a pair list's first row holds headings, and not two of ``row_names`` and an answer."""
    if not row[0]:
        return True
    known = {name.casefold() for name in row_names}
    names_a_row = any(cell.casefold() in known or cell.isdigit() for cell in row[:2])
    return not names_a_row and _verdict(row) not in _NEVER_HEADINGS


def _verdict(row: Row) -> str:
    """The third cell in lower case, which says whether the pair is similar. Empty if there is none."""
    return row[2].casefold() if len(row) > 2 else ""


def _check_lines(lines: dict[int, Row], row_names: list[str], decided: bool) -> None:
    """Refuse a line that does not name two known rows or, if ``decided``, say whether they are similar."""
    known = set(row_names)
    naming = (
        f"Its rows are named {row_names[0]!r} to {row_names[-1]!r}. Choose other names with id_column= "
        f"(--id-column), or positions with {_COUNTING}."
    )
    if not lines:
        raise ValueError(f"no row names two rows of the table. {naming}")
    for number, row in lines.items():
        lacks_verdict = decided and _verdict(row) not in _SIMILAR + _DISSIMILAR
        if len(row) < 2 or any(row[3:]) or lacks_verdict:
            raise ValueError(
                f"row {number} is {row[:5]}. Give two rows of the table, then 1 for a similar pair or 0 for "
                "a dissimilar one."
            )
        for name in row[:2]:
            if name not in known:
                raise ValueError(f"row {number} names {name!r}, which is not in the table. {naming}")
