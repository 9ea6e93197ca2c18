"""A user's table as a problem to compare methods on, and its folds."""

import warnings
from dataclasses import dataclass, replace
from inspect import signature
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from seaml_lib.checks import check_count
from seaml_lib.linalg import Array
from seaml_lib.table_reader import Table, load_pairs, load_table
from seaml_lib.table_reader.layout import list_some

MAX_TEST_ROWS = 2_000  # keeps the cost in proportion to the rows
UNEQUAL_CLASSES = 1.5  # the largest class over the smallest, from which balanced accuracy decides
WILD = 30  # for normal values this is about 60 standard deviations; skewed ones such as incomes stay below
READING_OPTIONS = tuple(signature(load_table).parameters)[1:]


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
        return list(self.frame.select_dtypes(exclude="number").columns)

    @property
    def is_unequal(self) -> bool:
        sizes = np.unique(self.target, return_counts=True)[1]
        return bool(sizes.max() >= UNEQUAL_CLASSES * sizes.min())

    def rows(self, positions: Array) -> Array:
        """The rows of the table that a fold's part touches."""
        return positions if self.pairs is None else np.unique(self.pairs[positions])


def wild_rows(frame: pd.DataFrame) -> Array:
    """Which rows hold a number that is WILD times as far from its column's median as 95% of the column.

    None do if that would be over 5% of the rows: the table then has heavy tails, not a few mistakes.
    """
    numbers = frame.select_dtypes("number")
    distances = (numbers - numbers.median()).abs()
    usual = distances.quantile(0.95, interpolation="lower")
    wild = (distances > WILD * usual.where(usual > 0)).any(axis="columns").to_numpy()
    return wild & (wild.mean() <= 0.05)


def read_table(file: Any, **reading: Any) -> Table:
    """``load_table`` for the command line and the notebook, where an empty option means none."""
    return load_table(file, **{key: value for key, value in reading.items() if value not in ("", [], None)})


def read_problem(file: str, *, pairs: str = "", missing: str = "refuse", **reading: Any) -> TableProblem:
    """Read the files. ``reading`` goes to ``load_table``, and its warnings become notes."""
    if not (label := reading.get("label")) and not pairs:
        raise ValueError("Name the column of classes with --label, or a list of pairs with --pairs.")
    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
        # Gaps are kept, and filled in each fold from its training rows alone.
        table = read_table(file, missing="keep" if missing == "impute" else missing, **reading)
        indices, target = load_pairs(pairs, table) if pairs else (None, np.asarray(table.y))
    notes = [*table.notes, *(str(each.message) for each in caught if each.category is UserWarning)]
    counts = pd.Series(target).value_counts()
    if pairs and (len(counts) < 2 or counts.min() < 2):
        raise ValueError(f"{pairs}: at least two similar and two dissimilar pairs are needed.")
    if not pairs and (len(counts) < 2 or 2 * (counts == 1).sum() > len(target)):
        raise ValueError(
            f"{file}: the label {label!r} takes {len(counts):,} value(s) in {len(target):,} rows, but two or "
            "more classes with several rows each are needed. Choose another column, or bin this one."
        )
    if (empty := table.frame.isna().all()).any():
        raise ValueError(f"{file}: column {empty.idxmax()!r} has no values. Drop it with --ignore.")
    if not np.nanmax(np.nanmax(table.X, axis=0) - np.nanmin(table.X, axis=0)):
        raise ValueError(f"{file}: every feature is constant, so no distance can tell the rows apart.")
    sizes = [f"{name} ({count:,})" for name, count in counts.sort_index().items()]
    content = f"{len(counts):,} classes: {list_some(sizes, 12)}"
    if pairs:
        content = f"{len(target):,} pairs, {target.sum():,} of them similar"
    notes.append(f"{len(table.X):,} rows, {table.frame.shape[1]:,} features, {content}.")
    if table.frame.isna().any(axis=None):
        notes.append("Missing cells get the median, or commonest category, of each fold's training rows.")
    if wild := table.ids[wild_rows(table.frame)].tolist():
        notes.append(f"Not fitted on, for wild values (rows by id, or from 0): {list_some(wild)}.")
    if not pairs and table.groups is None and (copies := int(pd.DataFrame(table.X).duplicated().sum())):
        notes.append(f"Rows that repeat an earlier one: {copies:,}. Such copies flatter every score.")
    # The other columns are not needed, and would travel to every worker.
    table = replace(table, other_columns=pd.DataFrame(), cells=None)
    return TableProblem(table, target, indices, tuple(dict.fromkeys(notes)))


def make_folds(problem: TableProblem, n_folds: int = 5, repeats: int = 0, seed: int = 0) -> list[Fold]:
    """Stratified folds. No group is on both sides, so pairs that would join the sides go unused."""
    check_count(n_folds, "folds", at_least=2)
    check_count(repeats, "repeats", at_least=0)
    repeats = repeats or (2 if len(problem.target) < 5_000 else 1)
    check_count(seed, "seed", at_least=0, at_most=2**32 - 1)
    rng, groups, target = np.random.default_rng(seed), problem.table.groups, problem.target
    folds = []
    for _ in range(repeats):
        if groups is None:
            part = _deal(target, n_folds, rng)[:, None]
        else:
            _, first, group = np.unique(groups, return_index=True, return_inverse=True)
            strata = target[first] if problem.pairs is None else np.zeros(len(first))
            part = _deal(strata, n_folds, rng)[group]
            part = part[:, None] if problem.pairs is None else part[problem.pairs]
        for held in range(n_folds):
            train = np.flatnonzero((part != held).all(axis=1))
            test = np.flatnonzero((part == held).all(axis=1))
            if problem.pairs is None:
                test = rng.permutation(test)[:MAX_TEST_ROWS]
                seen = set(target[train])
                usable = 1 < len(seen) < len(train) and not seen.isdisjoint(target[test])
            else:
                usable = len(set(target[train])) == len(set(target[test])) == 2
            if usable:
                folds.append(Fold(train, test))
    if len(folds) < 2 * repeats:
        raise ValueError(
            "There is too little to cross-validate: each class, or each kind of pair, must occur on both "
            "sides of a fold. Add rows or groups, or use fewer --folds."
        )
    return folds


def _deal(strata: Array, n_folds: int, rng: np.random.Generator) -> Array:
    """Deal each stratum round the folds. Unlike StratifiedKFold, this takes classes of any size."""
    order = rng.permutation(len(strata))
    part = np.empty(len(strata), dtype=int)
    part[order[np.argsort(strata[order], kind="stable")]] = np.arange(len(strata)) % n_folds
    return part
