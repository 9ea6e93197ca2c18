"""Columns that would give the classes away, although they measure nothing.

In a file that is sorted by class, a row's number tells its class. Where a subject has several rows, its
name leads from a held-out row to the subject's other rows.
"""

import math

import numpy as np
import pandas as pd
from scipy.sparse import coo_array

from seaml_lib.table_reader.grid import Column
from seaml_lib.table_reader.layout import Layout
from seaml_lib.table_reader.numbers import read_cells
from seaml_lib.table_reader.roles import Roles

# With fewer rows than these, a measurement could look like a numbering by chance.
_ROWS_IN_ORDER = 10
_ROWS_IN_ANY_ORDER = 20
_ROWS_OF_SERIAL_NUMBERS = 100
MIN_SUBJECTS = 8  # a column with fewer values is taken for categories, however well it tells the class
_MANY_SUBJECTS = 20  # among this many, a few may change class


def set_numbering_aside(layout: Layout, roles: Roles, decimal: str) -> None:
    """Take each column that numbers the rows out of the features, whatever its heading."""
    for column in layout.columns:
        if column not in roles.unnamed or roles.features == [column]:
            continue
        values = _whole_numbers(column, decimal)
        opens_headerless_file = column is layout.columns[0] and not layout.has_header
        is_in_order = len(values) >= _ROWS_IN_ANY_ORDER and _is_sorted_and_distinct(values)
        if _counts_rows(values) or (opens_headerless_file and _are_serial_numbers(values)):
            roles.set_aside(column)
            layout.notes.append(
                f"Column {column.name!r} numbers the rows, so it is no feature unless features= (--features) "
                "lists it."
            )
        elif is_in_order and column in roles.features:
            raise ValueError(
                f"the rows are sorted by column {column.name!r}, whose whole numbers hardly repeat. If it "
                "numbers the rows, give it as id_column= (--id-column) or ignore= (--ignore). If it is a "
                "measurement, list it with the other features in features= (--features)."
            )


def _whole_numbers(column: Column, decimal: str) -> np.ndarray:
    """The values of the filled cells. Empty unless they are all whole numbers."""
    for cells in (column.cells[:5], column.cells):  # most columns fail at a first look
        values = [value for value in read_cells(cells, decimal) if value is None or not math.isnan(value)]
        if not all(value is not None and value.is_integer() for value in values):
            return np.empty(0)
    return np.array(values)


def _counts_rows(values: np.ndarray) -> bool:
    """Whether the numbers count in equal steps, though rows may since have been deleted or shuffled."""
    if len(values) < _ROWS_IN_ORDER:
        return False
    distinct = np.unique(values)
    in_order = _is_sorted_and_distinct(values)
    shuffled = len(values) >= _ROWS_IN_ANY_ORDER and len(distinct) == len(values)
    if not in_order and not shuffled:
        return False
    steps = np.diff(distinct)
    return bool(np.mean(steps == steps.min()) >= 0.5)


def _is_sorted_and_distinct(values: np.ndarray) -> bool:
    """Whether the numbers rise or fall, with at most one in twenty entered twice."""
    steps = np.diff(values)
    is_sorted = (steps >= 0).all() or (steps <= 0).all()
    return bool(is_sorted and np.mean(steps == 0) <= 0.05)


def _are_serial_numbers(values: np.ndarray) -> bool:
    return len(values) >= _ROWS_OF_SERIAL_NUMBERS and len(np.unique(values)) == len(values)


def check_for_subjects(frame: pd.DataFrame, labels: np.ndarray, roles: Roles) -> None:
    """Refuse a feature that seems to name subjects: it has many values, and each has rows of one class."""
    classes, _ = pd.factorize(labels)
    for column in roles.features:
        if column in roles.unnamed and _names_subjects(frame[column.name], classes):
            raise subjects_refused(column.name)


def subjects_refused(name: str) -> ValueError:
    return ValueError(
        f"column {name!r} seems to name subjects, since the rows with one value in it are of one class. As "
        "a feature it would give the classes away. Give it as group= (--group), or, if new rows will have "
        "these same values, list it in categories= (--categories) or features= (--features)."
    )


def _names_subjects(values: pd.Series, classes: np.ndarray) -> bool:
    is_filled = values.notna().to_numpy()
    codes, distinct = pd.factorize(values[is_filled])
    n_classes = classes.max() + 1
    if not max(MIN_SUBJECTS, n_classes + 1) <= len(distinct) <= len(codes) / 2:
        return False
    # Guess each row's class from its value, and then from nothing.
    counts = coo_array((np.ones(len(codes)), (codes, classes[is_filled])))
    errors_with_value = len(codes) - counts.tocsr().max(axis=1).sum()
    errors_without = len(classes) - np.bincount(classes).max()
    errors_allowed = errors_without / 10 if len(distinct) >= _MANY_SUBJECTS else 0
    if errors_without == 0 or errors_with_value > errors_allowed:
        return False
    return values.dtype != float or not _could_be_measured(values, pd.Series(classes))


def _could_be_measured(values: pd.Series, classes: pd.Series) -> bool:
    """Whether numbers behave as a measurement does, which may tell the class too.

    A subject's number is whole. Either its rows stand together, or the class jumps from number to number.
    """
    values = values.dropna()
    if (values % 1).any():
        return True
    class_by_value = classes.groupby(values).first()
    rows_stand_together = _count_runs(values) == len(class_by_value)
    class_jumps = _count_runs(class_by_value) > max(2 * classes.nunique(), len(class_by_value) / 4)
    return not rows_stand_together and not class_jumps


def _count_runs(values: pd.Series) -> int:
    return int((values != values.shift()).sum())
