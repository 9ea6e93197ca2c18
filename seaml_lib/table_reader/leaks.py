"""Columns that would give the classes away, although they measure nothing.

In a file that is sorted by class, a row's number tells its class. Where a subject has several rows, its
name leads from a held-out row to the subject's other rows.
"""

import numpy as np
import pandas as pd

from seaml_lib.table_reader.grid import Column
from seaml_lib.table_reader.layout import Layout
from seaml_lib.table_reader.numbers import filled, read_number
from seaml_lib.table_reader.roles import Roles

# With fewer rows than these, a measurement could look like a numbering by chance.
_ROWS_IN_ORDER = 10
_ROWS_IN_ANY_ORDER = 20
_ROWS_OF_SERIAL_NUMBERS = 100
MIN_SUBJECTS = 8  # a column with fewer values is taken for categories, however well it tells the class
_MANY_SUBJECTS = 20  # among this many, a few may change class


def set_numbering_aside(layout: Layout, roles: Roles, decimal: str) -> None:
    """Take each column that numbers the rows out of the features, whatever its heading."""
    for column in list(roles.unnamed):
        values = _whole_numbers(column, decimal)
        if values is None or roles.features == [column]:
            continue
        opens_headerless_file = column is layout.columns[0] and not layout.has_header
        if _counts_rows(values) or (opens_headerless_file and _are_serial_numbers(values)):
            roles.set_aside(column)
            layout.notes.append(
                f"Column {column.name!r} numbers the rows, so it is no feature unless features= (--features) "
                "lists it."
            )
        elif (
            column in roles.features and len(values) >= _ROWS_IN_ANY_ORDER and _is_sorted_and_distinct(values)
        ):
            raise ValueError(
                f"the rows are sorted by column {column.name!r}, whose whole numbers hardly repeat. If it "
                "numbers the rows, give it as id_column= (--id-column) or ignore= (--ignore). If it is a "
                "measurement, list it with the other features in features= (--features)."
            )


def _whole_numbers(column: Column, decimal: str) -> np.ndarray | None:
    """The values of the filled cells, or None unless they are all whole numbers."""
    values: dict[str, float] = {}
    for cell in filled(list(set(column.cells))):
        value = read_number(cell, decimal)
        if value is None or not value.is_integer():
            return None
        values[cell] = value
    return np.array([values[cell] for cell in column.cells if cell in values])


def _counts_rows(values: np.ndarray) -> bool:
    """Whether the numbers count in equal steps, though rows may since have been deleted or shuffled."""
    distinct = np.unique(values)
    in_order = len(values) >= _ROWS_IN_ORDER and _is_sorted_and_distinct(values)
    shuffled = len(values) >= _ROWS_IN_ANY_ORDER and len(distinct) == len(values)
    if not (in_order or shuffled):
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
    classes = pd.Series(pd.factorize(labels)[0])
    for column in roles.features:
        if column in roles.unnamed and _names_subjects(frame[column.name], classes):
            raise subjects_refused(column.name)


def subjects_refused(name: str) -> ValueError:
    return ValueError(
        f"column {name!r} seems to name subjects, since the rows with one value in it are of one class. As "
        "a feature it would give the classes away. Give it as group= (--group), or, if new rows will have "
        "these same values, list it in categories= (--categories) or features= (--features)."
    )


def _names_subjects(values: pd.Series, classes: pd.Series) -> bool:
    n_values = values.nunique()
    n_classes = classes.nunique()
    if not max(MIN_SUBJECTS, n_classes + 1) <= n_values <= values.count() / 2:
        return False
    if values.dtype == float and _could_be_measured(values, classes):
        return False
    # Guess each row's class from its value, and then from nothing.
    commonest_of_each_value = classes.groupby(values).value_counts().groupby(level=0).max()
    errors_with_value = values.count() - commonest_of_each_value.sum()
    errors_without = len(classes) - classes.value_counts().max()
    errors_allowed = errors_without / 10 if n_values >= _MANY_SUBJECTS else 0
    return bool(errors_without > 0 and errors_with_value <= errors_allowed)


def _could_be_measured(values: pd.Series, classes: pd.Series) -> bool:
    """A measurement may tell the class too, but its classes lie in bands and its equal values scattered."""
    values = values.dropna()
    if (values % 1).any():
        return True
    class_by_value = classes.groupby(values).first()
    n_bands = _count_runs(class_by_value)
    is_in_blocks = _count_runs(values) == len(class_by_value)
    return n_bands <= max(2 * classes.nunique(), len(class_by_value) / 4) and not is_in_blocks


def _count_runs(values: pd.Series) -> int:
    return int((values != values.shift()).sum())
