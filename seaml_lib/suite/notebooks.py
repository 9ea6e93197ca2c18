"""Find the notebooks, and read their titles and parameters without running them."""

import ast
import difflib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).resolve().parents[1]
GROUPS = {
    "learn": "The course",
    "explore": "Explorers",
    "paper": "The SEAML paper",
    "studies": "Our studies",
    "trace_ratio": "The trace ratio",
}
REPORT = "report"


@dataclass(frozen=True)
class Notebook:
    """A notebook's file, its first heading, and the default of each parameter."""

    path: Path
    title: str
    defaults: dict[str, Any]

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def group(self) -> str:
        return self.path.parent.name

    @property
    def has_records(self) -> bool:
        """Whether `seaml verify` has anything to check in it."""
        return "run.check(" in self.path.read_text("utf-8")

    @property
    def reads_tables(self) -> bool:
        """Whether it uses what other notebooks wrote, and so must run after them."""
        return "run.read_table" in self.path.read_text("utf-8")

    def check_names(self, names: Iterable[str]) -> None:
        """Refuse a misspelt parameter, which papermill would only log."""
        for name in names:
            if name not in self.defaults:
                raise ValueError(f"{self.name} has no parameter {name!r}. {_advice(name, self.defaults)}")

    def accepted(self, settings: dict[str, Any]) -> dict[str, Any]:
        """Those of `settings` that this notebook takes."""
        return {name: value for name, value in settings.items() if name in self.defaults}


def shipped(folder: str) -> Path:
    """The path of the project's "notebooks" or "figures": inside an installed package, else beside it."""
    return PACKAGE / folder if (PACKAGE / folder).is_dir() else PACKAGE.parent / folder


def notebook_root() -> Path:
    return shipped("notebooks")


def list_notebooks() -> list[Notebook]:
    return [read_notebook(path) for path in notebook_paths().values()]


def find_notebook(name: str) -> Notebook:
    """A notebook of the suite by name, or any notebook by the path of its .ipynb file."""
    if name.endswith(".ipynb") and Path(name).is_file():
        return read_notebook(Path(name).resolve())
    paths = notebook_paths()
    if Path(name).stem not in paths:
        raise ValueError(f"There is no notebook {name!r}. {_advice(name, paths)}")
    return read_notebook(paths[Path(name).stem])


def read_notebook(path: Path) -> Notebook:
    """A notebook's title and defaults, read without running it. Raises ValueError if it is damaged."""
    try:
        cells = json.loads(path.read_bytes())["cells"]
        prose = "\n".join(_source(cell) for cell in cells if cell["cell_type"] == "markdown")
        tagged = [_source(cell) for cell in cells if "parameters" in cell["metadata"].get("tags", ())]
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path} is damaged, or is not a Jupyter notebook ({error}).") from None
    if len(tagged) > 1:
        raise ValueError(f"{path} has {len(tagged)} cells tagged 'parameters'. Merge them into one.")
    heading = re.search(r"^# (.*)", prose, re.MULTILINE)
    title = heading[1].strip() if heading else path.stem
    defaults = _read_defaults(tagged[0], path) if tagged else {}
    return Notebook(path, title, defaults)


def notebook_paths() -> dict[str, Path]:
    """The suite's notebooks by name, group by group, but with the report last."""
    paths = []
    for group in GROUPS:
        paths += sorted((notebook_root() / group).glob("*.ipynb"))
    paths.sort(key=lambda path: path.stem == REPORT)
    return {path.stem: path for path in paths}


def _read_defaults(source: str, path: Path) -> dict[str, Any]:
    """The value of each name in the source of a `parameters` cell, which may assign only literals.

    The parameters are set after this cell has run, so anything derived inside it would go stale.
    """
    try:
        return dict(map(_name_and_literal, ast.parse(source).body))
    except (SyntaxError, ValueError):
        raise ValueError(
            f"The 'parameters' cell of {path} may hold only lines of the form name = literal. "
            "Move the rest to the next cell."
        ) from None


def _name_and_literal(statement: ast.stmt) -> tuple[str, Any]:
    """The name and the value of a statement `name = literal`, or ValueError for any other."""
    match statement:
        case ast.Assign(targets=[ast.Name(name)], value=value):
            return name, ast.literal_eval(value)
        case ast.AnnAssign(target=ast.Name(name), value=ast.expr() as value):
            return name, ast.literal_eval(value)
    raise ValueError("not an assignment")


def _source(cell: dict[str, Any]) -> str:
    return "".join(cell["source"])


def _advice(wrong: str, known: Iterable[str]) -> str:
    """Sentences for the error on a `wrong` name: the closest of the `known` names, and all of them."""
    names = list(known)
    if not names:
        return "It has no cell tagged 'parameters'."
    choices = f"Choose from: {', '.join(names)}."
    close = difflib.get_close_matches(wrong, names, n=1)
    return f"Did you mean {close[0]!r}? {choices}" if close else choices
