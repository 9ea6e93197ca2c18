"""``load_pairs``: which rows of a table are the same subject, and which are not."""

import os
import warnings
from pathlib import Path

import numpy as np

from seaml_lib.datasets.tables.cells import Grid, read_grid
from seaml_lib.datasets.tables.table import Table, whole_number

_VERDICTS = dict.fromkeys(["1", "true", "yes", "same", "similar", "match"], True) | dict.fromkeys(
    ["0", "-1", "false", "no", "different", "dissimilar", "mismatch"], False
)


def load_pairs(path: str | os.PathLike[str], table: Table) -> tuple[np.ndarray, np.ndarray]:
    """Read a list of pairs of the rows of ``table``, as positions (n_pairs, 2) and ``similar`` (n_pairs,).

    The file has three columns: two rows of the table, then 1/0, 1/-1, true/false, yes/no or same/different.
    Rows are named by ``table.ids`` or, if the table has none, by their position from 0.
    """
    try:
        return _read_pairs(read_grid(Path(path).expanduser()), table)
    except ValueError as error:
        error.args = (f"{os.fspath(path)}: {error}",)
        raise


def _key(cell: str) -> str:
    number = whole_number(cell)
    return cell if number is None else str(number)


def _read_pairs(grid: Grid, table: Table) -> tuple[np.ndarray, np.ndarray]:
    ids = [str(i) for i in range(len(table.X))] if table.ids is None else [_key(cell) for cell in table.ids]
    position = {name: i for i, name in enumerate(ids)}
    if len(position) < len(ids):
        repeated = next(name for i, name in enumerate(ids) if position[name] != i)
        raise ValueError(f"the id {repeated!r} names several rows of the table. Give each row its own.")
    rows = [[_key(cell) for cell in row if cell] for row in grid.rows]
    has_index = False
    pairs, similar = [], []
    for number, cells, row in zip(grid.row_numbers, grid.rows, rows, strict=True):
        names_a_row = any(cell in position for cell in row[:2]) or any(cell.isdigit() for cell in row[:2])
        if not pairs and not (len(row) > 2 and names_a_row):
            has_index = len(row) == 3 and len(cells) == 4 and not cells[0]
            continue  # a title or the header
        row = row[1:] if has_index and len(row) == 4 else row
        if len(row) != 3 or row[2].casefold() not in _VERDICTS:
            raise ValueError(
                f"row {number} is {row[:5]}. Give two rows of the table, then 1 for a similar pair or 0 for "
                "a dissimilar one."
            )
        for name in row[:2]:
            if name not in position:
                raise ValueError(f"row {number} names {name!r}, which is not in the table. {_naming(table)}")
        pairs.append([position[row[0]], position[row[1]]])
        similar.append(_VERDICTS[row[2].casefold()])
    if not pairs:
        raise ValueError(f"no row names two rows of the table. {_naming(table)}")
    if table.ids is None and np.min(pairs) > 0:
        warnings.warn(
            f"No pair names row 0: check that the list does not count from 1. {_naming(table)}", stacklevel=3
        )
    return np.array(pairs), np.array(similar)


def _naming(table: Table) -> str:
    if table.ids is not None:
        return f"Use the table's ids, such as {table.ids[0]!r}."
    return f"Count rows from 0 to {len(table.X) - 1}, or name a column of ids with id_column= (--id-column)."
