"""`seaml compare`, `seaml transform` and `seaml predict`."""

import pickle
import sys
import tempfile
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from seaml_lib import load_model
from seaml_lib.files import write_text

TABLES = ("scores", "references", "confusion", "gains", "embedding", "feature_shares", "pair_distances")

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
        The column by which the pairs name rows. Default: one that looks like an id, or else positions from 0.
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
        For text that is not UTF-8, UTF-16 or Windows-1252.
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
    group: Column = "",
    features: Columns | None = None,
    categories: Columns | None = None,
    methods: str | None = None,
    folds: int = 5,
    repeats: int = 0,
    seed: int = 0,
    out: Path | None = None,
    jobs: int = -1,
    reading: Reading = AUTO,
) -> None:
    """Find out whether a learned metric helps on your table, and write a report and the best model.

    Parameters
    ----------
    file
        A CSV, TSV or Excel table with one sample a row.
    label
        The column of classes: its heading, or its position from 0 (-1 is the last).
    pairs
        For verification: a table of two rows of FILE, and 1 if they are similar or 0 if not.
    group
        A column of subjects or batches, each of which stays on one side of a fold.
    features
        A column to use as a feature. Repeat it for more. Default: all the others.
    categories
        A column of categories, even if written as numbers. Repeat it for each. Default: those of text.
    methods
        The learners, as in SEAML,LMNN. Default: all.
    folds
        Folds of the cross-validation.
    repeats
        How often to repeat it. 0 is twice below 5,000 rows or pairs, and otherwise once.
    seed
        Seeds the folds and the learners.
    out
        Default: FILE's name with -comparison, in the current folder.
    jobs
        Cores to use; -1 is all of them. The numbers do not depend on it.
    """
    from seaml_lib.experiments.runner import count_workers
    from seaml_lib.own_data.problem import make_folds, read_problem
    from seaml_lib.own_data.scoring import choose_methods
    from seaml_lib.suite.batch import run_notebook
    from seaml_lib.suite.notebooks import find_notebook

    out = (out or Path(f"{file.stem}-comparison")).expanduser()
    if out.exists() and not out.is_dir():
        raise ValueError(f"{out} is a file. Give --out a folder.")
    for name in TABLES:
        _check_output(out / f"{name}.csv", [file, pairs])
    options: dict[str, Any] = {"label": label, "group": group, "features": features or []}
    options |= {"categories": categories or [], **asdict(reading)}
    # Faults in the input are found here, before a kernel has been started.
    problem = read_problem(str(file), pairs=str(pairs or ""), **options)
    chosen = choose_methods(problem, [name for name in (methods or "").split(",") if name.strip()])
    make_folds(problem, folds, repeats, seed)
    count_workers(jobs)
    _say(*problem.notes, "")
    options |= {"file": _absolute(file), "pairs": _absolute(pairs), "methods": chosen}
    options |= {"folds": folds, "repeats": repeats, "seed": seed, "jobs": jobs}
    # The notebook is handed what was read, in a folder that only this user can open.
    with tempfile.TemporaryDirectory(prefix="seaml-") as folder:
        Path(folder, "problem").write_bytes(pickle.dumps(problem))
        run_notebook(find_notebook("your_own_data"), options | {"already_read": f"{folder}/problem"}, out)
    verdict = (out / "verdict.txt").read_text(encoding="utf-8")
    _say(verdict, f"Report: {out / 'report.html'}", f"Model:  {out / 'model.npz'}")


def transform(
    model: Path, file: Path, /, *, pairs: Path | None = None, out: Path | None = None, reading: Reading = AUTO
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
    out
        Default: FILE's name with -transformed.csv, in the current folder.
    """
    from seaml_lib.own_data.apply import transform_table

    out = _check_output(out or Path(f"{file.stem}-transformed.csv"), [model, file, pairs])
    _write(transform_table(load_model(model), file, pairs=pairs, **asdict(reading)), out)


def predict(model: Path, file: Path, /, *, out: Path | None = None, reading: Reading = AUTO) -> None:
    """Classify new rows: copy the table, and add the class, the vote's share and the nearest training rows.

    Parameters
    ----------
    model
        The model.npz of `seaml compare --label`.
    file
        A table with the model's features.
    out
        Default: FILE's name with -predicted.csv, in the current folder.
    """
    from seaml_lib.own_data.apply import predict_table

    out = _check_output(out or Path(f"{file.stem}-predicted.csv"), [model, file])
    _write(predict_table(model, file, **asdict(reading)), out)


def _write(result: Any, out: Path) -> None:
    from seaml_lib.publishing.tables import to_csv

    write_text(out, to_csv(result))
    _say(*result.attrs["notes"], f"Wrote {len(result):,} rows to {out}")


def _absolute(path: Path | None) -> str:
    return str(path.expanduser().resolve()) if path else ""


def _check_output(out: Path, inputs: list[Path | None]) -> Path:
    out = out.expanduser()
    if out.suffix.lower() in (".xlsx", ".xls", ".ods", ".tsv", ".gz"):
        raise ValueError(f"The output is comma-separated text, not {out.suffix}. Give --out a .csv name.")
    for path in filter(None, inputs):
        if out.exists() and path.expanduser().exists() and out.samefile(path.expanduser()):
            raise ValueError(f"The output would replace the input {path}. Give another --out.")
    return out


def _say(*lines: str) -> None:
    """A class name must not stop the command on a terminal that cannot show it."""
    encoding = sys.stdout.encoding or "utf-8"
    print("\n".join(lines).encode(encoding, "backslashreplace").decode(encoding), flush=True)
