"""`seaml compare`, `seaml transform` and `seaml predict`."""

import atexit
import gc
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from seaml_lib.files import atomic_write
from seaml_lib.own_data.outputs import Outputs

if TYPE_CHECKING:
    import pandas as pd

_BLOCK_CELLS = 200_000  # a result is turned into text this much at a time

# A position may be negative, as in --label -1.
Column = Annotated[str, Parameter(allow_leading_hyphen=True, show_default=False)]
Columns = Annotated[list[str], Parameter(allow_leading_hyphen=True)]


@Parameter(name="*", group="Reading the table", show_default=False)
@dataclass(kw_only=True)
class Reading:
    """
    Parameters
    ----------
    ignore
        A column to leave out. Repeat it for more.
    id_column
        The column that names the rows. Default: one that looks like an id or counts the rows.
    missing
        For empty cells, NA and ?: stop (the default), drop their rows, or put in the column's median or
        commonest category.
    decimal
        The decimal mark, . or , where the file leaves it in doubt.
    sheet
        The sheet, where several hold a table.
    header
        Whether the table has a header, where the guess is wrong.
    encoding
        For text that is not UTF-8 or UTF-16. Excel's plain CSV is usually cp1252.
    """

    ignore: Columns = field(default_factory=list)
    id_column: Column = ""
    missing: Literal["refuse", "drop", "impute"] = "refuse"
    decimal: str = ""
    sheet: str = ""
    header: Annotated[bool | None, Parameter(negative="--no-header")] = None
    encoding: str = ""


AUTO = Reading()


def compare(
    file: Path,
    /,
    *,
    label: Column = "",
    pairs: Path | None = None,
    count_from: int | None = None,
    group: Column = "",
    features: Columns | None = None,
    categories: Columns | None = None,
    verbatim: Columns | None = None,
    methods: Annotated[str, Parameter(show_default=False)] = "",
    folds: int = 5,
    repeats: int = 0,
    seed: int = 0,
    out: Path | None = None,
    force: bool = False,
    jobs: int = -1,
    reading: Reading = AUTO,
) -> None:
    """Find out what to use on your table: a learned metric, Euclidean distance, a regression or nothing.

    Parameters
    ----------
    file
        A CSV, TSV or Excel table with one sample a row.
    label
        The column of classes: its heading, or its position from 0 (-1 is the last).
    pairs
        For verification: a table of two rows of FILE, and 1 if they are similar or 0 if not.
    count_from
        If the pairs name rows by position: the number of the first row, 0 or 1.
    group
        A column of subjects or batches, each of which stays on one side of a fold.
    features
        A column to use as a feature. Repeat it for more. Default: all the others.
    categories
        A column of categories, even if written as numbers. Repeat it for each. Default: those of text.
    verbatim
        A column of classes or categories in which NA is a value and letter case matters. Repeat it for more.
    methods
        The learners, as in SEAML,LMNN, or all. Default: SEAML, and AutoMetric where it shows promise.
    folds
        Folds of the cross-validation.
    repeats
        How often to repeat it. 0 is twice below 5,000 rows or pairs, and otherwise once.
    seed
        Seeds the folds and the learners.
    out
        Default: FILE's name with -comparison, in the current folder.
    force
        Replace files that this command did not write from the same table.
    jobs
        Cores to use; -1 is all of them. The numbers do not depend on it.
    """
    from seaml_lib.own_data.apply import command_to_apply
    from seaml_lib.own_data.comparison import compare_methods
    from seaml_lib.own_data.problem import make_folds, read_problem
    from seaml_lib.own_data.report import file_names, write_report

    folder = (out or Path(f"{file.stem}-comparison")).expanduser()
    names = file_names(has_pairs=pairs is not None)
    outputs = Outputs(folder, names, _given(file, pairs), ["compare", label, reading.sheet])
    outputs.check(force=force)

    source = asdict(reading)  # what `predict` or `transform` would need too, to read these files
    source.update(file=str(file), pairs=str(pairs or ""), count_from=count_from)
    problem = read_problem(
        label=label, group=group, features=features, categories=categories, verbatim=verbatim, **source
    )
    splits = make_folds(problem, folds, repeats, seed)
    learners = [name for name in methods.split(",") if name.strip()]
    comparison = compare_methods(problem, splits, learners, seed=seed, jobs=jobs, progress=True)

    summary = write_report(comparison, folder, file.name, partial(command_to_apply, **source))
    outputs.record()
    print(summary, f"Report: {folder / 'report.html'}", sep="\n")
    atexit.register(gc.freeze)  # Python's last sweep of its objects would add a tenth to the time


def transform(
    model: Path,
    file: Path,
    /,
    *,
    pairs: Path | None = None,
    count_from: int | None = None,
    out: Path | None = None,
    force: bool = False,
    reading: Reading = AUTO,
) -> None:
    """Apply a saved model to a table, and write a CSV in which Euclidean distance is the learned distance.

    Parameters
    ----------
    model
        A file from `seaml compare` or `save_model`.
    file
        A table with the model's features. Its other columns are copied to the output.
    pairs
        With a model for verification: decide these pairs of FILE's rows, and write the decisions instead.
    count_from
        If the pairs name rows by position: the number of the first row, 0 or 1.
    out
        Default: FILE's name with -transformed.csv, in the current folder.
    force
        Replace a file that this command did not write from the same model and table.
    """
    from seaml_lib import load_model
    from seaml_lib.own_data.apply import decide_pairs, transform_table

    path = _csv_path(out or Path(f"{file.stem}-transformed.csv"))
    outputs = Outputs(path.parent, [path.name], _given(model, file, pairs), ["transform", reading.sheet])
    outputs.check(force=force)
    if pairs:
        result = decide_pairs(load_model(model), file, pairs, count_from, **asdict(reading))
    else:
        result = transform_table(load_model(model), file, **asdict(reading))
    _write(result, path, outputs)


def predict(
    model: Path, file: Path, /, *, out: Path | None = None, force: bool = False, reading: Reading = AUTO
) -> None:
    """Classify new rows: copy the table, and add the class, the vote's share and the nearest training rows.

    Parameters
    ----------
    model
        The model.npz or logistic.npz of `seaml compare --label`.
    file
        A table with the model's features.
    out
        Default: FILE's name with -predicted.csv, in the current folder.
    force
        Replace a file that this command did not write from the same model and table.
    """
    from seaml_lib.own_data.apply import predict_table

    path = _csv_path(out or Path(f"{file.stem}-predicted.csv"))
    outputs = Outputs(path.parent, [path.name], _given(model, file), ["predict", reading.sheet])
    outputs.check(force=force)
    _write(predict_table(model, file, **asdict(reading)), path, outputs)


def _given(*paths: Path | None) -> list[Path]:
    """The paths that are not None, with ~ expanded."""
    return [path.expanduser() for path in paths if path]


def _csv_path(out: Path) -> Path:
    """The output's path with ~ expanded, or ValueError if its suffix promises another format."""
    if out.suffix.lower() in (".xlsx", ".xls", ".ods", ".tsv", ".gz"):
        raise ValueError(f"The output is comma-separated text, not {out.suffix}. Give --out a .csv name.")
    return out.expanduser()


def _write(result: "pd.DataFrame", path: Path, outputs: Outputs) -> None:
    """Write the result as CSV, note the file as this command's own in `outputs`, and tell the user."""
    from seaml_lib.publishing.tables import to_csv

    block_rows = _BLOCK_CELLS // result.shape[1] + 1
    with atomic_write(path) as file:
        for start in range(0, len(result), block_rows):
            header, newline, body = to_csv(result.iloc[start : start + block_rows]).partition("\n")
            file.write(header + newline + body if start == 0 else body)
    outputs.record()
    print(*result.attrs["notes"], f"Wrote {len(result):,} rows to {path}", sep="\n")
