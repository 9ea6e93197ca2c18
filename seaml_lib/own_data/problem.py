"""A user's table as a problem to compare methods on, and its folds."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from seaml_lib.checks import check_count
from seaml_lib.linalg import Array
from seaml_lib.table_reader import Table, load_pairs
from seaml_lib.table_reader.grid import list_some
from seaml_lib.table_reader.leaks import MIN_SUBJECTS, subjects_refused
from seaml_lib.table_reader.near_copies import join_near_copies
from seaml_lib.table_reader.odd_rows import originals_of, wild_rows
from seaml_lib.table_reader.request import Request
from seaml_lib.table_reader.table import faults_named_after, read_table

MAX_TEST_ROWS = 2_000  # keeps the cost in proportion to the rows
UNEQUAL_CLASSES = 1.5  # the largest class over the smallest, from which balanced accuracy decides

# The options of ``load_table`` that say which column is what, and how the file is written.
READING_OPTIONS = (
    "label",
    "group",
    "id_column",
    "features",
    "ignore",
    "categories",
    "missing",
    "decimal",
    "sheet",
    "header",
    "encoding",
)


class Fold(NamedTuple):
    """Positions of rows or, in verification, of pairs."""

    train: Array
    test: Array


@dataclass(frozen=True)
class TableProblem:
    """A table with a class for each row, or with ``pairs`` and whether each is similar, as ``target``."""

    table: Table
    target: Array
    pairs: Array | None
    notes: tuple[str, ...]

    @property
    def frame(self) -> pd.DataFrame:
        return self.table.frame

    @property
    def categories(self) -> list[str]:
        """The names of the features that hold categories."""
        return list(self.frame.select_dtypes(exclude="number").columns)

    @property
    def class_sizes(self) -> pd.Series:
        return pd.Series(self.target).value_counts().sort_index()

    @property
    def is_unequal(self) -> bool:
        """Whether the classes differ so much in size that balanced accuracy should decide."""
        return bool(self.class_sizes.max() >= UNEQUAL_CLASSES * self.class_sizes.min())

    @property
    def score(self) -> str:
        """The score that decides. With unequal classes, accuracy would reward ignoring the small ones."""
        return "balanced_accuracy" if self.is_unequal else "accuracy"

    @property
    def guessing(self) -> dict[str, float]:
        """Both scores, in percent, of always giving the commonest answer."""
        sizes = self.class_sizes
        return {"accuracy": 100 * (sizes.max() / sizes.sum()), "balanced_accuracy": 100 / len(sizes)}

    def rows(self, positions: Array) -> Array:
        """The table's rows behind a fold's ``train`` or ``test``, which for pairs counts pairs, not rows."""
        return positions if self.pairs is None else np.unique(self.pairs[positions])


def request_from(options: dict[str, Any]) -> Request:
    """The options for reading a table as a ``Request``. One that is empty keeps its default."""
    return Request(**{name: value for name, value in options.items() if value not in ("", [], None)})


def read_problem(
    file: str, *, pairs: str = "", count_from: int | None = None, **reading: Any
) -> TableProblem:
    """Read the table, and the list of ``pairs`` if there is one. ``reading`` is for ``load_table``."""
    request = request_from(reading)
    if request.label is None and not pairs:
        raise ValueError("Name the column of classes with --label, or a list of pairs with --pairs.")
    if request.missing == "impute":  # each fold fills the gaps from its own training rows
        request.missing = "keep"
    table = read_table(file, request)
    # The text of the cells is not needed, and would travel to every worker.
    table = replace(table, other_columns=pd.DataFrame(), cells=pd.DataFrame())

    if pairs:
        indices, similar = load_pairs(pairs, table, count_from=count_from, encoding=request.encoding)
        if min(similar.sum(), (~similar).sum()) < 2:
            raise ValueError(
                f"{pairs}: at least two similar and two dissimilar pairs are needed for a score."
            )
        problem = TableProblem(table, similar, indices, table.notes)
    else:
        problem = TableProblem(table, np.asarray(table.y), None, table.notes)
    with faults_named_after(file):
        _check_features(table)
        if problem.pairs is None:
            _check_classes(problem, request)
        elif request.features is None:
            _check_for_subjects(problem, problem.pairs, request)
    return replace(problem, notes=(*table.notes, *_describe(problem)))


def _check_features(table: Table) -> None:
    """Refuse a table with an empty feature, or with only constant ones."""
    for name, values in table.frame.items():
        if values.isna().all():
            raise ValueError(f"column {name!r} has no values. Drop it with --ignore.")
    if (table.frame.nunique() == 1).all():
        raise ValueError("every feature is constant, so no distance can tell the rows apart.")


def _check_classes(problem: TableProblem, request: Request) -> None:
    """Refuse a label with one class only, or with most rows alone in their class."""
    sizes = problem.class_sizes
    n_alone = (sizes == 1).sum()
    if len(sizes) < 2 or n_alone > sizes.sum() / 2:
        raise ValueError(
            f"the label {request.label!r} takes {len(sizes):,} value(s) in {sizes.sum():,} rows, but two or "
            "more classes with several rows each are needed. Choose another column, or bin this one."
        )


def _check_for_subjects(problem: TableProblem, pairs: Array, request: Request) -> None:
    """Refuse a feature whose values are equal in the similar pairs, and only in those."""
    for name, values in problem.frame.items():
        is_declared = request.categories is not None and name in problem.categories
        codes, distinct = pd.factorize(values)
        are_equal = codes[pairs[:, 0]] == codes[pairs[:, 1]]
        similar = problem.target
        tells_the_answer = are_equal[similar].mean() >= 0.99 and are_equal[~similar].mean() <= 0.01
        if tells_the_answer and len(distinct) >= MIN_SUBJECTS and not is_declared:
            raise subjects_refused(str(name))


def _describe(problem: TableProblem) -> list[str]:
    """Notes for the report on the table's size, its missing cells, extreme values and copied rows."""
    frame = problem.frame
    if problem.pairs is None:
        sizes = [f"{name} ({size:,})" for name, size in problem.class_sizes.items()]
        content = f"{len(sizes):,} classes: {list_some(sizes, 12)}"
    else:
        content = f"{len(problem.target):,} pairs, {problem.target.sum():,} of them similar"
    notes = [f"{len(frame):,} rows, {frame.shape[1]:,} features, {content}."]

    if frame.isna().any(axis=None):
        notes.append("Missing cells get the median, or commonest category, of each fold's training rows.")
    wild = problem.table.ids[wild_rows(frame)].tolist()
    if wild:
        notes.append(f"Not fitted on, for wild values (rows by id, or from 0): {list_some(wild)}.")
    n_copies = len(frame) - len(np.unique(_copies(problem)))
    if n_copies:
        notes.append(f"Rows that equal an earlier one, or nearly: {n_copies:,}. They stay in its fold.")
    return notes


def _copies(problem: TableProblem) -> Array:
    """A number for each row, shared by its copies and, if there are no groups or pairs, its near copies."""
    originals = originals_of(problem.frame)
    if problem.pairs is not None or problem.table.groups is not None:
        return originals
    return join_near_copies(problem.frame, problem.target, originals)


def make_folds(problem: TableProblem, n_folds: int = 5, repeats: int = 0, seed: int = 0) -> list[Fold]:
    """Stratified folds, in which training sees no held-out row, none of its copies and none of its group."""
    check_count(n_folds, "folds", at_least=2)
    check_count(repeats, "repeats", at_least=0)
    check_count(seed, "seed", at_least=0, at_most=2**32 - 1)
    if not repeats:
        repeats = 2 if len(problem.target) < 5_000 else 1

    rng = np.random.default_rng(seed)
    originals = _copies(problem)
    kept_together = originals if problem.table.groups is None else problem.table.groups
    _, first_rows, set_of_row = np.unique(kept_together, return_index=True, return_inverse=True)
    strata = problem.target[first_rows] if problem.pairs is None else np.zeros(len(first_rows))
    folds = []
    for _ in range(repeats):
        fold_of_row = _deal(strata, n_folds, rng)[set_of_row]
        for number in range(n_folds):
            held_out = fold_of_row == number
            hidden = np.isin(originals, originals[held_out])  # two groups may share a copy
            fold = _split(problem, held_out, hidden, rng)
            if _is_usable(fold, problem):
                folds.append(fold)
    if len(folds) < 2 * repeats:
        raise ValueError(
            "There is too little to cross-validate: each class, or each kind of pair, must occur on both "
            "sides of a fold. Add rows or groups, or use fewer --folds."
        )
    return folds


def _deal(strata: Array, n_folds: int, rng: np.random.Generator) -> Array:
    """A fold number for each item, with each class in ``strata`` spread evenly over the folds.

    Unlike StratifiedKFold, this takes classes of any size.
    """
    shuffled = rng.permutation(len(strata))
    by_stratum = shuffled[np.argsort(strata[shuffled], kind="stable")]
    fold = np.empty(len(strata), dtype=int)
    fold[by_stratum] = np.arange(len(strata)) % n_folds
    return fold


def _split(problem: TableProblem, held_out: Array, hidden: Array, rng: np.random.Generator) -> Fold:
    """The fold that tests on the rows ``held_out``, and trains on none of the rows ``hidden``."""
    if problem.pairs is None:
        test = rng.permutation(np.flatnonzero(held_out))[:MAX_TEST_ROWS]
        return Fold(np.flatnonzero(~hidden), test)
    trains = ~hidden[problem.pairs].any(axis=1)
    # With groups the question is about new subjects, so both rows of a pair must be new.
    n_new_rows = 1 if problem.table.groups is None else 2
    tests = held_out[problem.pairs].sum(axis=1) >= n_new_rows
    return Fold(np.flatnonzero(trains), np.flatnonzero(tests))


def _is_usable(fold: Fold, problem: TableProblem) -> bool:
    """Whether the fold trains on two classes or more and tests on one of them, or for pairs on both kinds."""
    trained = set(problem.target[fold.train])
    tested = set(problem.target[fold.test])
    if problem.pairs is not None:
        return len(trained) == 2 and len(tested) == 2
    some_class_recurs = len(trained) < len(fold.train)
    return len(trained) > 1 and some_class_recurs and bool(trained & tested)
