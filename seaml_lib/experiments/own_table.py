"""A user's table, named as ``FILE:COLUMN``, as one more data set of Table 2."""

import inspect
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from seaml_lib.checks import check_choice
from seaml_lib.datasets.registry import SETS
from seaml_lib.experiments.splits import TRAINING_SHARE, Protocol
from seaml_lib.linalg import Array
from seaml_lib.table_reader import Table, load_table
from seaml_lib.table_reader.near_copies import join_near_copies
from seaml_lib.table_reader.odd_rows import originals_of, wild_rows

MAX_FEATURES = 100  # beyond this, the baselines' searches take minutes for each split
_READING_OPTIONS = list(inspect.signature(load_table).parameters)[2:]  # those after the path and the label


class OwnTable(NamedTuple):
    """A user's table, ready for ``score_split``."""

    name: str  # of its row in Table 2
    protocol: Protocol
    summary: str  # what was done to it, for a caption
    notes: tuple[str, ...]  # how the file was read


def load_own_tables(datasets: Sequence[str], options: Mapping[str, Any]) -> dict[str, OwnTable]:
    """Read each of ``datasets`` that is not one of the project's sets. ``options`` go to ``load_table``.

    The result is by the text that named each table. A table is called by its file's name, or by that whole
    text if the name alone could be taken for another set's.
    """
    sources = {text: _file_and_label(text) for text in datasets if text not in SETS}
    file_names = [path.name for path, _ in sources.values()]
    tables = {}
    for text, (path, label) in sources.items():
        is_distinct = bool(path.suffix) and file_names.count(path.name) == 1
        tables[text] = _prepare(path.name if is_distinct else text, _read(path, label, options))
    return tables


def _read(path: Path, label: str, options: Mapping[str, Any]) -> Table:
    """The table of a file, read with the user's options. Gaps that are to be imputed stay NaN."""
    reading = dict(options)
    for name in reading:
        check_choice(name, "Each key of table_options", _READING_OPTIONS)
    if reading.get("missing", "impute") == "impute":
        reading["missing"] = "keep"  # each split fills the gaps from its own training part
    try:
        return load_table(path, label, **reading)
    except ValueError as error:
        how = "Table 2 takes the reader's options as -p table_options \"{'NAME': VALUE}\"."
        raise ValueError(f"{error} {how}") from None


def _file_and_label(text: str) -> tuple[Path, str]:
    """The file and the column of ``FILE:COLUMN``. Either may hold a colon, so each colon is tried."""
    if Path(text).expanduser().is_file():
        raise ValueError(f"Name the column that holds the classes of {text}, as in {text}:COLUMN.")
    colons = [place for place, character in enumerate(text) if character == ":"]
    if not colons:
        raise ValueError(
            f"There is no data set named {text!r}. Name a table of your own as FILE:COLUMN, "
            f"or choose from: {', '.join(SETS)}."
        )
    for place in colons:
        path = Path(text[:place]).expanduser()
        if path.is_file():
            return path, text[place + 1 :]
    raise ValueError(f"There is no file {text[: colons[-1]]!r}, which {text!r} names, in {Path.cwd()}.")


def _prepare(name: str, table: Table) -> OwnTable:
    """The table ready for splitting, without extreme rows and tiny classes, and a summary of that."""
    _, classes = np.unique(np.asarray(table.y), return_inverse=True)
    groups = _inseparable_rows(table, classes)
    is_wild = wild_rows(table.frame)  # one such row would decide its feature's scale
    ordinary = np.flatnonzero(~is_wild)
    kept = ordinary[_rows_that_can_be_split(name, classes[ordinary], groups[ordinary])]
    n_indicators = table.X.shape[1] - table.frame.select_dtypes("number").shape[1]
    protocol = _protocol(table.X[kept], classes[kept], groups[kept], n_indicators)

    n_too_rare = len(ordinary) - len(kept)
    size = f"{len(kept):,} rows of {table.frame.shape[1]:,} feature(s)"
    sentences = [f"{name} is not one of the paper's sets: {size}, split about 70:30."]
    if is_wild.any():
        sentences.append(f"Rows left out for a value far beyond the rest of its column: {is_wild.sum():,}.")
    if n_too_rare:
        sentences.append(f"Rows left out because their class is too small to split: {n_too_rare:,}.")
    return OwnTable(name, protocol, " ".join(sentences + _preparation(protocol)), table.notes)


def _protocol(X: Array, classes: Array, groups: Array, n_indicators: int) -> Protocol:
    """A 70:30 split of the groups of rows, with z-scores, and with PCA if there are many features.

    The last ``n_indicators`` columns of X hold categories as 0 and 1.
    """
    _, first_rows = np.unique(groups, return_index=True)
    n_groups = len(first_rows)
    n_classes = len(np.unique(classes[first_rows]))
    n_test = max(n_groups - round(TRAINING_SHARE * n_groups), n_classes)
    n_train = n_groups - n_test
    n_components = min(MAX_FEATURES, n_train - 1) if X.shape[1] > MAX_FEATURES else None
    return Protocol(X, classes, n_train, n_test, "z-score", n_components, n_indicators, groups)


def _inseparable_rows(table: Table, classes: Array) -> Array:
    """A number for each row, shared by its copies and by the other rows of its subject.

    With such rows on both sides of a split, a test row would find its answer among the training rows.
    """
    originals = originals_of(table.frame)
    if table.groups is None:  # then near copies stand for the subjects
        keys = [join_near_copies(table.frame, classes, originals)]
    else:
        keys = [originals, table.groups]
    rows = np.arange(len(table.X))
    links = coo_array((len(rows), len(rows)))
    for key in keys:  # link each row to the first that has its key
        _, first, inverse = np.unique(key, return_index=True, return_inverse=True)
        links += coo_array((np.ones(len(rows)), (rows, first[inverse])), shape=links.shape)
    _, group_of_row = connected_components(links, directed=False)
    return group_of_row


def _rows_that_can_be_split(name: str, classes: Array, groups: Array) -> Array:
    """A mask of the rows whose class has two groups or more. A group has the class of its first row."""
    _, first_rows, group_of_row = np.unique(groups, return_index=True, return_inverse=True)
    group_classes = classes[first_rows]
    class_can_be_split = np.bincount(group_classes) >= 2
    kept = class_can_be_split[group_classes[group_of_row]]
    if class_can_be_split.sum() < 2 or kept.mean() < 0.5:
        raise ValueError(
            f"{name} has {len(set(classes)):,} class(es) among {len(first_rows):,} distinct row(s) or "
            "subjects. Table 2 needs two classes or more, with several in each. Check the column of classes."
        )
    return kept


def _preparation(protocol: Protocol) -> list[str]:
    """What each split does to the table, in sentences."""
    n_gaps = int(np.isnan(protocol.X).sum())
    sentences = []
    n_groups = protocol.n_train + protocol.n_test
    if n_groups < len(protocol.y):
        sentences.append("Copies of a row, and rows of one subject, stay on one side of a split.")
    if n_gaps:
        sentences.append(f"Missing numbers, filled with the training part's medians: {n_gaps:,}.")
    if protocol.n_indicators:
        sentences.append("Each category is a column of 0 and 1.")
    if protocol.n_components:
        sentences.append(f"{protocol.n_components} principal components of the training part are kept.")
    return sentences
