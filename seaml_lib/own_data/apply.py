"""A saved model applied to a user's table."""

import os
from typing import Any

import pandas as pd

from seaml_lib import PairVerifier, load_model
from seaml_lib.learners.verifier import PairClassifier, steps_of
from seaml_lib.neighbours import majority
from seaml_lib.own_data.problem import read_table
from seaml_lib.own_data.scoring import embed, past_encoder
from seaml_lib.table_reader import Table
from seaml_lib.table_reader.pair_list import read_pair_list


def predict_table(model: Any, file: str | os.PathLike[str], **reading: Any) -> pd.DataFrame:
    """Classify the rows of a table's file, as ``seaml predict`` does.

    For rows that are in a DataFrame already, ``load_model(path).predict(frame)`` gives the classes.

    Parameters
    ----------
    model : path or NeighbourPipeline
        The ``model.npz`` of ``seaml compare --label``, or a model that is loaded.
    file : path
        A table that has the model's features. They are found by name.
    **reading : dict
        Options of ``load_table``, such as ``sheet`` or ``missing``.

    Returns
    -------
    DataFrame
        The table's columns as text, then ``predicted``, ``vote_share`` (the share of the three neighbours
        that are of that class), and the ids of the training rows ``nearest_1`` to ``nearest_3``.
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
    model = load_model(model) if isinstance(model, str | os.PathLike) else model
    if not hasattr(model, "rows_"):
        raise ValueError(
            "This model holds no training rows to vote. Make one with `seaml compare --label`, or decide "
            "pairs with `seaml transform --pairs`."
        )
    table, frame = _read_for(model, file, **reading)
    nearest = model.nearest_rows(frame if hasattr(model, "feature_names_in_") else frame.to_numpy())
    predicted = majority(votes := model.labels_[nearest])
    result = {"predicted": predicted, "vote_share": (votes == predicted[:, None]).mean(axis=1)}
    result |= {f"nearest_{rank}": model.ids_[rows] for rank, rows in enumerate(nearest.T, start=1)}
    return _beside(table.cells, pd.DataFrame(result), "new_", table)


def transform_table(model: Any, file: Any, *, pairs: Any = None, **reading: Any) -> pd.DataFrame:
    """The table's other columns and its new coordinates, or a decision for each of ``pairs``."""
    last = steps_of(model)[-1]
    if pairs and not isinstance(last, PairClassifier):
        raise ValueError("This model has no threshold for pairs. Make one with `seaml compare --pairs`.")
    if not pairs and not (hasattr(model, "transform") or isinstance(last, PairVerifier)):
        raise ValueError(f"A {type(model).__name__} has no coordinates to write. Give --pairs.")
    table, frame = _read_for(model, file, **reading)
    if not pairs:
        return _beside(table.other_columns, pd.DataFrame(embed(model, frame)).add_prefix("z"), "z", table)
    (indices, _), (verifier, rows) = read_pair_list(pairs, table, decided=False), past_encoder(model, frame)
    scores = verifier.decision_function(indices, X=rows)
    decisions = pd.DataFrame({"similar": (scores > 0).astype(int), "score": scores})
    return _beside(pd.DataFrame(table.ids[indices], columns=["first", "second"]), decisions, "new_", table)


def _beside(given: pd.DataFrame, added: pd.DataFrame, prefix: str, table: Table) -> pd.DataFrame:
    """Both sets of columns, with ``prefix`` before the added ones if a heading is taken."""
    while added.columns.isin(given.columns).any():
        added = added.add_prefix(prefix)
    result = pd.concat([given, added], axis="columns")
    result.attrs["notes"] = table.notes
    return result


def _read_for(model: Any, file: Any, missing: str = "refuse", **reading: Any) -> tuple[Table, pd.DataFrame]:
    """The table, and the model's features: found by name if it knows their names, and otherwise in order."""
    entry = steps_of(model)[0]
    first = next(iter(steps_of(getattr(entry, "learner_", entry))), None)
    usual = getattr(first, "statistics_", getattr(first, "mean_", None))  # the training medians or means
    categories = list(getattr(entry, "categories_", []))
    imputes = categories or hasattr(entry, "statistics_")
    if (imputes and missing == "refuse") or (missing == "impute" and (imputes or usual is not None)):
        missing = "keep"
    names = list(getattr(entry, "feature_names_in_", []))
    table = read_table(file, missing=missing, features=names, categories=tuple(categories), **reading)
    if table.frame.shape[1] != entry.n_features_in_:
        raise ValueError(
            f"{file} has {table.frame.shape[1]} features, but the model takes {entry.n_features_in_} and "
            "does not know their names. Leave out the other columns, such as the label, with --ignore."
        )
    frame = table.frame.set_axis(names or table.frame.columns, axis="columns")
    return table, frame if usual is None else frame.fillna(dict(zip(frame, usual, strict=True)))
