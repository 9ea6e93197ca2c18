"""A user's table, named as ``FILE:COLUMN``, as one more data set of Table 2."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from seaml_lib.datasets.registry import SETS
from seaml_lib.experiments.splits import TRAINING_SHARE, Protocol
from seaml_lib.linalg import Array
from seaml_lib.table_reader import Table, load_table

MAX_FEATURES = 100  # beyond this, the baselines' searches take minutes for each split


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
    reading = dict(options)
    if reading.get("missing", "impute") == "impute":
        reading["missing"] = "keep"  # each split fills the gaps from its own training part
    tables = {}
    for text, (path, label) in sources.items():
        is_distinct = bool(path.suffix) and file_names.count(path.name) == 1
        table = load_table(path, label, **reading)
        tables[text] = _prepare(path.name if is_distinct else text, table)
    return tables


def _file_and_label(text: str) -> tuple[Path, str]:
    """Split at the colon that follows a file's name: a drive or a column's heading may have one too."""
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
    classes = np.unique(np.asarray(table.y), return_inverse=True)[1]
    groups = _inseparable_rows(table)
    kept = _rows_that_can_be_split(name, classes, groups)
    X, classes, groups = table.X[kept], classes[kept], groups[kept]

    n_groups = len(np.unique(groups))
    n_classes = len(np.unique(classes))
    n_test = max(n_groups - round(TRAINING_SHARE * n_groups), n_classes)
    n_train = n_groups - n_test
    n_components = min(MAX_FEATURES, n_train - 1) if X.shape[1] > MAX_FEATURES else None
    n_indicators = X.shape[1] - table.frame.select_dtypes("number").shape[1]
    protocol = Protocol(X, classes, n_train, n_test, "z-score", n_components, n_indicators, groups)
    return OwnTable(name, protocol, _summary(name, protocol, n_left_out=int(np.sum(~kept))), table.notes)


def _inseparable_rows(table: Table) -> Array:
    """A number for each row, shared by its copies and by the other rows of its subject.

    With such rows on both sides of a split, a test row would find its answer among the training rows.
    """
    features = pd.DataFrame(table.X)
    keys = [features.groupby(list(features.columns), dropna=False, sort=False).ngroup().to_numpy()]
    if table.groups is not None:
        keys.append(table.groups)
    rows = np.arange(len(features))
    links = coo_array((len(rows), len(rows)))
    for key in keys:  # link each row to the first that has its key
        _, first, inverse = np.unique(key, return_index=True, return_inverse=True)
        links += coo_array((np.ones(len(rows)), (rows, first[inverse])), shape=links.shape)
    return connected_components(links, directed=False)[1]


def _rows_that_can_be_split(name: str, classes: Array, groups: Array) -> Array:
    """Which rows to keep. A class needs two groups to be split; a group counts as its first row's class."""
    _, first_rows = np.unique(groups, return_index=True)
    group_classes = classes[first_rows]
    groups_of_class = np.bincount(group_classes)
    kept = groups_of_class[group_classes[groups]] >= 2
    if np.sum(groups_of_class >= 2) < 2 or kept.mean() < 0.5:
        raise ValueError(
            f"{name} has {classes.max() + 1:,} class(es) among {len(first_rows):,} distinct row(s) or "
            "subjects. Table 2 needs two classes or more, with several in each. Check the column of classes."
        )
    return kept


def _summary(name: str, protocol: Protocol, n_left_out: int) -> str:
    n_rows = len(protocol.y)
    n_joined = n_rows - protocol.n_train - protocol.n_test
    n_gaps = int(np.isnan(protocol.X).sum())
    sentences = [f"{name} is not one of the paper's sets. Its {n_rows:,} rows are split about 70:30."]
    if n_left_out:
        sentences.append(f"Rows left out because their class is too small to split: {n_left_out:,}.")
    if n_joined:
        sentences.append("Copies of a row, and rows of one subject, stay on one side of a split.")
    if n_gaps:
        sentences.append(f"Missing numbers, filled with the training part's medians: {n_gaps:,}.")
    if protocol.n_indicators:
        sentences.append("Each category is a column of 0 and 1.")
    if protocol.n_components:
        sentences.append(f"{protocol.n_components} principal components of the training part are kept.")
    return " ".join(sentences)
