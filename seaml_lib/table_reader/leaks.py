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
_SHARE_IN_ORDER = 0.85  # of the steps from row to row that go one way, in a column that follows the rows
_MANY_CONSECUTIVE = 30
MIN_SUBJECTS = 8  # a column with fewer values is taken for categories, however well it tells the class
_MANY_SUBJECTS = 20  # among this many, a few may change class


def set_numbering_aside(layout: Layout, roles: Roles, decimal: str) -> None:
    """Take each column that numbers the rows out of the features, and refuse one that may do so."""
    for column in layout.columns:
        if column not in roles.unassigned or roles.features == [column]:
            continue
        values = _whole_numbers(column, decimal)
        opens_headerless_file = column is layout.columns[0] and not layout.has_header
        if _is_numbering(values) or (opens_headerless_file and _are_serial_numbers(values)):
            roles.set_aside(column)
            layout.notes.append(
                f"Column {column.name!r} numbers the rows, so it is no feature unless features= (--features) "
                "lists it."
            )
        elif column in roles.features and _follows_rows(values):
            raise ValueError(
                f"the rows are sorted by column {column.name!r}, wholly or in long runs. If it numbers the "
                "rows, give it as id_column= (--id-column) or ignore= (--ignore). If it is a measurement, "
                "list it with the other features in features= (--features)."
            )


def _whole_numbers(column: Column, decimal: str) -> np.ndarray:
    """The values of the filled cells. Empty unless they are all whole numbers."""
    for cells in (column.cells[:5], column.cells):  # most columns fail at a first look
        readings = read_cells(cells, decimal)  # NaN for a missing cell, and None for text
        values = [value for value in readings if value is None or not math.isnan(value)]
        if not all(value is not None and value.is_integer() for value in values):
            return np.empty(0)
    return np.array(values)


def _is_numbering(values: np.ndarray) -> bool:
    """Whether whole numbers count the rows, though some rows may since have been deleted, copied or moved."""
    distinct = np.unique(values)
    if len(distinct) < _ROWS_IN_ORDER:
        return False
    steps = np.diff(distinct)
    n_consecutive = np.sum(steps == steps.min())
    n_repeats = len(values) - len(distinct)
    is_sorted = (np.diff(values) >= 0).all() or (np.diff(values) <= 0).all()
    if is_sorted:
        is_mostly_consecutive = n_consecutive >= len(steps) / 2
        return bool(is_mostly_consecutive and n_repeats <= len(values) / 20)
    # Measurements that lie so close together would often coincide: once for every two consecutive ones.
    is_dense = n_consecutive >= min(len(steps) / 2, _MANY_CONSECUTIVE)
    seldom_coincide = n_repeats <= n_consecutive / 20
    return bool(len(values) >= _ROWS_IN_ANY_ORDER and is_dense and seldom_coincide)


def _follows_rows(values: np.ndarray) -> bool:
    """Whether many different numbers rise from nearly every row to the next, or fall."""
    if len(np.unique(values)) < _ROWS_IN_ANY_ORDER:
        return False
    steps = np.diff(values)
    return bool(max(np.mean(steps > 0), np.mean(steps < 0)) >= _SHARE_IN_ORDER)


def _are_serial_numbers(values: np.ndarray) -> bool:
    """Whether there are many values, and no two are equal."""
    return len(values) >= _ROWS_OF_SERIAL_NUMBERS and len(np.unique(values)) == len(values)


def check_for_subjects(frame: pd.DataFrame, labels: np.ndarray, roles: Roles) -> None:
    """Refuse a feature that seems to name subjects: it has many values, and each has rows of one class."""
    classes, _ = pd.factorize(labels)
    for column in roles.features:
        if column in roles.unassigned and _seems_to_name_subjects(frame[column.name], classes):
            raise subjects_refused(column.name)


def subjects_refused(name: str) -> ValueError:
    """The error to raise for a feature that seems to say which subject, such as a patient, a row is from."""
    return ValueError(
        f"column {name!r} seems to name subjects, since the rows with one value in it are of one class. As "
        "a feature it would give the classes away. Give it as group= (--group), or, if new rows will have "
        "these same values, list it in categories= (--categories) or features= (--features)."
    )


def _seems_to_name_subjects(values: pd.Series, classes: np.ndarray) -> bool:
    """Whether a column has many recurring values that each tell the class, as patients' ids would."""
    is_filled = values.notna().to_numpy()
    codes, distinct = pd.factorize(values[is_filled])
    n_classes = classes.max() + 1
    has_many_values = len(distinct) >= max(MIN_SUBJECTS, n_classes + 1)
    values_recur = len(distinct) <= len(codes) / 2
    if not (has_many_values and values_recur):
        return False
    # Guess each row's class from its value, and then from nothing.
    count_by_value_and_class = coo_array((np.ones(len(codes)), (codes, classes[is_filled]))).tocsr()
    errors_with_value = len(codes) - count_by_value_and_class.max(axis=1).sum()
    errors_without = len(classes) - np.bincount(classes).max()
    errors_allowed = errors_without / 10 if len(distinct) >= _MANY_SUBJECTS else 0
    if errors_without == 0 or errors_with_value > errors_allowed:
        return False
    return values.dtype != float or not _could_be_measured(values, pd.Series(classes))


def _could_be_measured(values: pd.Series, classes: pd.Series) -> bool:
    """Whether numbers behave as a measurement does, which may tell the class too.

    A subject's number is whole. Its rows stand together, or every number has as many rows, or the class
    jumps from number to number.
    """
    values = values.dropna()
    if (values % 1).any():
        return True
    class_by_value = classes.groupby(values).first()
    rows_stand_together = _count_runs(values) == len(class_by_value)
    class_jumps = _count_runs(class_by_value) > max(2 * classes.nunique(), len(class_by_value) / 4)
    has_equal_counts = values.value_counts().nunique() == 1
    return not (rows_stand_together or has_equal_counts or class_jumps)


def _count_runs(values: pd.Series) -> int:
    """How many stretches of equal values there are: three in 5, 5, 7, 5."""
    return int((values != values.shift()).sum())
