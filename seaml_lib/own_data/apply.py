"""A saved model applied to a user's table."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from seaml_lib.datasets import Table
from seaml_lib.datasets.tables.pair_list import load_undecided_pairs
from seaml_lib.learners.verifier import PairClassifier, PairVerifier, steps_of
from seaml_lib.own_data.problem import read_table
from seaml_lib.own_data.scoring import embed


def apply_model(
    model: Any, file: Path, *, pairs: Path | None = None, missing: str = "refuse", **reading: Any
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The table's other columns and its new coordinates, or a decision for each of ``pairs``; and notes.

    Features are found by name if the model was fitted on named columns, and otherwise taken in order.
    """
    if pairs and not isinstance(model, PairClassifier):
        raise ValueError(
            "This model has no threshold to decide pairs with. Make one with `seaml compare --pairs`."
        )
    if not pairs and not (hasattr(model, "transform") or isinstance(model, PairVerifier)):
        raise ValueError(f"A {type(model).__name__} has no coordinates to write. Give --pairs.")
    entry = steps_of(model)[0]
    usual = _training_values(entry)
    if usual is not None and (missing == "impute" or (missing == "refuse" and hasattr(entry, "statistics_"))):
        missing = "keep"
    names = getattr(entry, "feature_names_in_", None)
    if names is None:
        table = _read_numbers(file, entry.n_features_in_, missing=missing, **reading)
    else:
        table = read_table(file, features=list(names), missing=missing, **reading)
    if usual is not None and (gaps := np.isnan(table.X)).any():
        note = "Missing cells got the usual values of the model's training rows."
        table = replace(table, X=np.where(gaps, usual, table.X), notes=(*table.notes, note))
    frame = pd.DataFrame(table.X, columns=names)
    if pairs:
        indices = load_undecided_pairs(pairs, table)
        scores = model.decision_function(indices, X=table.X if names is None else frame)
        result = pd.DataFrame(
            indices if table.ids is None else table.ids[indices], columns=["first", "second"]
        )
        return result.assign(similar=(scores > 0).astype(int), score=scores), table.notes
    mapped = embed(model, frame)
    prefix = "z"
    while any(f"{prefix}{j}" in table.other_columns for j in range(mapped.shape[1])):
        prefix += "z"
    return pd.concat(
        [table.other_columns, pd.DataFrame(mapped).add_prefix(prefix)], axis="columns"
    ), table.notes


def _training_values(entry: Any) -> np.ndarray | None:
    """The training medians or means, if the model's first step has them."""
    steps = steps_of(entry.learner_ if isinstance(entry, PairVerifier) else entry)
    return getattr(steps[0], "statistics_", getattr(steps[0], "mean_", None)) if steps else None


def _read_numbers(file: Path, n_features: int, **reading: Any) -> Table:
    table = read_table(file, **reading)
    if table.X.shape[1] != n_features:
        raise ValueError(
            f"{file} has {table.X.shape[1]} features, but the model takes {n_features} and does not know "
            "their names. Leave out the other columns, such as the label, with --ignore."
        )
    return table
