"""``load_pairs``: which rows of a table are the same subject, and which are not."""

import os
import warnings
from pathlib import Path

import numpy as np

from seaml_lib.table_reader.cells import Grid, read_grid
from seaml_lib.table_reader.numbers import plain_spelling
from seaml_lib.table_reader.table import Table

_SIMILAR = ("1", "true", "yes", "same", "similar", "match")
_DISSIMILAR = ("0", "-1", "false", "no", "different", "dissimilar", "mismatch")
_NEVER_HEADINGS = ("1", "0", "-1", "true", "false", "yes", "no")


def load_pairs(path: str | os.PathLike[str], table: Table) -> tuple[np.ndarray, np.ndarray]:
    """Read a list of similar and dissimilar pairs of a table's rows.

    Parameters
    ----------
    path : path
        Three columns: two of ``table.ids``, then 1/0, 1/-1, true/false, yes/no or same/different.
    table : Table
        The rows that the pairs name.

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
    return read_pair_list(path, table, decided=True)


def read_pair_list(path: str | os.PathLike, table: Table, *, decided: bool) -> tuple[np.ndarray, np.ndarray]:
    """A list that is not ``decided`` needs only its first two columns."""
    try:
        return _read_pairs(read_grid(Path(path).expanduser()), table, decided)
    except ValueError as error:
        error.args = (f"{os.fspath(path)}: {error}",)
        raise


def _could_be_header(row: list[str], ids: set[str]) -> bool:
    names_rows = any(cell.casefold() in ids or cell.isdigit() for cell in row[:2])
    return not row[0] or not (names_rows or "".join(row[2:3]).casefold() in _NEVER_HEADINGS)


def _read_pairs(grid: Grid, table: Table, decided: bool) -> tuple[np.ndarray, np.ndarray]:
    ids = [plain_spelling(cell) for cell in table.ids]
    position = {name: i for i, name in enumerate(ids)}
    if len(position) < len(ids):
        repeated = next(name for i, name in enumerate(ids) if position[name] != i)
        raise ValueError(f"the id {repeated!r} names several rows of the table. Give each row its own.")
    naming = f"Its rows are named {ids[0]!r} to {ids[-1]!r}; id_column= (--id-column) chooses other names."
    margin = min(next(j for j, cell in enumerate(row) if cell) for row in grid.rows)
    start, header_seen, known = margin, False, {name.casefold() for name in ids}
    pairs: list[list[int]] = []
    similar = []
    for number, cells in zip(grid.row_numbers, grid.rows, strict=True):
        row = [plain_spelling(cell) for cell in cells[start:]]
        is_title = sum(map(bool, cells)) < 2
        if not pairs and (is_title or (not header_seen and _could_be_header(row, known))):
            if not is_title:
                start, header_seen = margin + (not row[0]), True  # an unnamed first column is an index
            continue
        verdict = "".join(row[2:3]).casefold()
        if len(row) < 2 or any(row[3:]) or (decided and verdict not in _SIMILAR + _DISSIMILAR):
            raise ValueError(
                f"row {number} is {row[:5]}. Give two rows of the table, then 1 for a similar pair or 0 for "
                "a dissimilar one."
            )
        for name in row[:2]:
            if name not in position:
                raise ValueError(f"row {number} names {name!r}, which is not in the table. {naming}")
        pairs.append([position[row[0]], position[row[1]]])
        similar.append(verdict in _SIMILAR)
    if not pairs:
        raise ValueError(f"no row names two rows of the table. {naming}")
    if ids[0] == "0" and np.min(pairs) > 0:
        warnings.warn(f"No pair names row 0: check that the list counts from 0. {naming}", stacklevel=4)
    return np.array(pairs), np.array(similar)
