"""A saved model applied to a user's table."""

import os
import shlex
import subprocess
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression

from seaml_lib import NeighbourPipeline, PairVerifier, load_model
from seaml_lib.learners.inputs import Inputs, fill_numbers, inputs_of
from seaml_lib.learners.verifier import PairClassifier, steps_of
from seaml_lib.linalg import Array
from seaml_lib.neighbours import majority
from seaml_lib.own_data.models import embed, past_encoder
from seaml_lib.own_data.problem import request_from
from seaml_lib.table_reader import Table
from seaml_lib.table_reader.classes import is_gap
from seaml_lib.table_reader.pair_list import read_pair_list
from seaml_lib.table_reader.request import Request
from seaml_lib.table_reader.table import read_table

FilePath = str | os.PathLike[str]


def predict_table(model: BaseEstimator | FilePath, file: FilePath, **reading: Any) -> pd.DataFrame:
    """Classify the rows of a table's file, as ``seaml predict`` does.

    For rows that are in a DataFrame already, ``load_model(path).predict(frame)`` gives the classes.

    Parameters
    ----------
    model : path or NeighbourPipeline
        The ``model.npz`` or ``logistic.npz`` of ``seaml compare --label``, or a model that is loaded.
    file : path
        A table that has the model's features. They are found by name.
    **reading : dict
        Options of ``load_table``, such as ``sheet`` or ``missing``.

    Returns
    -------
    DataFrame
        The table's columns as text, then ``predicted``, ``vote_share`` (the share of the three neighbours
        that are of that class; no calibrated probability), and the ids of the training rows
        ``nearest_1`` to ``nearest_3``. If one of these headings is taken, they all get ``new_`` before them.
        A logistic regression adds ``predicted`` and its ``probability`` instead.
        Its ``attrs["notes"]`` say how the file was read.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from sklearn.preprocessing import StandardScaler
    >>> from seaml_lib import NeighbourPipeline
    >>> fish = pd.DataFrame({"length": [10, 12, 30, 33]})
    >>> model = NeighbourPipeline([("scale", StandardScaler())]).fit(fish, ["roach"] * 2 + ["pike"] * 2)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = pathlib.Path(folder, "new.csv").write_text("name,length\\nAda,29\\n")
    ...     print(predict_table(model, f"{folder}/new.csv").round(2).to_string(index=False))
    name length predicted  vote_share  nearest_1  nearest_2  nearest_3
     Ada     29      pike        0.67          2          3          1
    """
    if isinstance(model, str | os.PathLike):
        model = load_model(model)
    if isinstance(model, NeighbourPipeline):
        classify = _vote
    elif isinstance(steps_of(model)[-1], LogisticRegression):
        classify = _regress
    else:
        raise ValueError(
            "This model holds no training rows to vote. Make one with `seaml compare --label`, or decide "
            "pairs with `seaml transform --pairs`."
        )
    inputs = _expected_by(model)
    table, frame = _read_for(inputs, file, request_from(reading))
    answers = classify(model, frame if inputs.names else frame.to_numpy())
    return _join_columns(table.cells, answers, "new_", table)


def _vote(model: NeighbourPipeline, rows: pd.DataFrame | Array) -> pd.DataFrame:
    """For each row: its neighbours' commonest class, that class's share of them, and their ids."""
    nearest = model.nearest_rows(rows)
    votes = model.labels_[nearest]
    predicted = majority(votes)
    answers = pd.DataFrame({"predicted": predicted, "vote_share": (votes == predicted[:, None]).mean(axis=1)})
    for rank, positions in enumerate(nearest.T, start=1):
        answers[f"nearest_{rank}"] = model.ids_[positions]
    return answers


def _regress(model: BaseEstimator, rows: pd.DataFrame | Array) -> pd.DataFrame:
    """For each row: the logistic regression's class, and that class's probability."""
    return pd.DataFrame(
        {"predicted": model.predict(rows), "probability": model.predict_proba(rows).max(axis=1)}
    )


def transform_table(model: BaseEstimator, file: FilePath, **reading: Any) -> pd.DataFrame:
    """The table's other columns, and its coordinates in the model's space."""
    last = steps_of(model)[-1]
    if isinstance(last, LogisticRegression):
        raise ValueError("A logistic regression has no coordinates to write. Use `seaml predict`.")
    if not (hasattr(model, "transform") or isinstance(last, PairVerifier)):
        raise ValueError(f"A {type(model).__name__} has no coordinates to write. Give --pairs.")
    table, frame = _read_for(_expected_by(model), file, request_from(reading))
    coordinates = pd.DataFrame(embed(model, frame), copy=False).add_prefix("z")
    return _join_columns(table.other_columns, coordinates, "z", table)


def decide_pairs(
    model: BaseEstimator, file: FilePath, pairs: FilePath, count_from: int | None = None, **reading: Any
) -> pd.DataFrame:
    """For each pair of the table's rows in the list ``pairs``, whether it is similar, and its score."""
    if not isinstance(steps_of(model)[-1], PairClassifier):
        raise ValueError("This model has no threshold for pairs. Make one with `seaml compare --pairs`.")
    request = request_from(reading)
    table, frame = _read_for(_expected_by(model), file, request)
    listed = read_pair_list(pairs, table, decided=False, count_from=count_from, encoding=request.encoding)
    verifier, rows = past_encoder(model, frame)
    scores = verifier.decision_function(listed.indices, X=rows)
    decisions = pd.DataFrame({"similar": np.where(scores > 0, 1, 0), "score": scores})
    return _join_columns(pd.DataFrame(listed.names, columns=["first", "second"]), decisions, "new_", table)


def command_to_apply(
    model: Path, file: str, pairs: str = "", count_from: int | None = None, **reading: Any
) -> str:
    """The command that applies a saved model to the files that it was compared on, from any folder."""
    request = request_from(reading)
    options = [
        ("--pairs", _absolute(pairs) if pairs else None),
        ("--count-from", count_from),
        ("--id-column", request.id_column),
        *[("--ignore", name) for name in request.ignore if pairs],  # or one of them could become the ids
        ("--missing", None if request.missing == "refuse" else "impute"),
        ("--decimal", request.decimal),
        ("--sheet", request.sheet),
        ("--encoding", request.encoding),
    ]
    words = ["seaml", "transform" if pairs else "predict", _absolute(model), _absolute(file)]
    words += [f"{flag}={value}" for flag, value in options if value is not None]
    if request.header is not None:
        words.append("--header" if request.header else "--no-header")
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _absolute(path: FilePath) -> str:
    return str(Path(path).expanduser().absolute())


def _expected_by(model: BaseEstimator) -> Inputs:
    """What the model takes: its features' number, names and categories, and whether gaps are allowed."""
    return model.expects if isinstance(model, NeighbourPipeline) else inputs_of(model)


def _read_for(inputs: Inputs, file: FilePath, request: Request) -> tuple[Table, pd.DataFrame]:
    """The table, and the model's features: by name if it knows their names, and otherwise in order.

    A gap is filled from the training rows or not at all, so that no new row affects another.
    """
    fills_gaps = request.missing in ("impute", "keep") or (request.missing == "refuse" and inputs.takes_gaps)
    request = replace(
        request,
        features=inputs.names or None,
        categories=list(inputs.categories),
        verbatim=[name for name, known in inputs.categories.items() if any(map(is_gap, known))],
        missing="keep" if fills_gaps else request.missing,
        new_rows=True,
    )
    table = read_table(file, request)
    if table.frame.shape[1] != inputs.n_features:
        raise ValueError(
            f"{file} has {table.frame.shape[1]} features, but the model takes {inputs.n_features} and "
            "does not know their names. Leave out the other columns, such as the label, with --ignore."
        )
    frame = table.frame.set_axis(inputs.names, axis="columns") if inputs.names else table.frame
    frame = fill_numbers(frame, inputs)
    for name, values in frame.select_dtypes("number").items():
        if values.isna().any():
            raise ValueError(
                f"{file}: column {name!r} has gaps, and the model holds no training values to fill them "
                "with. Fill them in, give --missing drop, or fit the model again after a SimpleImputer."
            )
    return table, frame


def _join_columns(given: pd.DataFrame, added: pd.DataFrame, prefix: str, table: Table) -> pd.DataFrame:
    """``given`` and ``added`` side by side, with the table's notes. ``prefix`` keeps headings distinct."""
    while added.columns.isin(given.columns).any():
        added = added.add_prefix(prefix)
    result = pd.concat([given, added], axis="columns")
    result.attrs["notes"] = table.notes
    return result
