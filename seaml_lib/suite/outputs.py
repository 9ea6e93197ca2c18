"""Write a notebook's tables and figures, and find those that other notebooks wrote."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from seaml_lib.files import atomic_write, ignored_folder, write_text
from seaml_lib.publishing import tables
from seaml_lib.publishing.cells import as_text
from seaml_lib.suite import layout
from seaml_lib.suite.notebooks import shipped
from seaml_lib.suite.stage import Stage, reporting

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Without a date or a version, the same figure gives the same bytes.
NO_METADATA = {"png": {"Software": None}, "pdf": {"CreationDate": None, "Creator": None, "Producer": None}}


class Outputs:
    """The result files of one run. Without an `out_dir`, nothing is written.

    Under a command they go to its `Stage`, a temporary folder where they wait for the notebook to succeed.
    """

    def __init__(self, out_dir: Path | None, stage: Stage | None) -> None:
        self._out_dir = out_dir
        self._stage = stage
        self._folder = stage.files if stage and out_dir else out_dir
        self._notebook = stage.notebook_name() if stage else ""  # only a command knows it

    def save_table(
        self, name: str, frame: pd.DataFrame, caption: str, display: pd.DataFrame, bold: pd.DataFrame | None
    ) -> None:
        """Write `frame` as CSV, and `display` as Markdown and LaTeX; see `Run.save_table`."""
        shown = as_text(display)
        # Rendered even without a folder, so that a notebook fails on a bad table wherever it runs.
        texts = {
            self._place(name, ".csv"): tables.to_csv(frame),
            self._place(name, ".md"): tables.to_markdown(shown, caption, bold=bold),
            self._place(name, ".tex"): tables.to_latex(shown, caption, label=name, bold=bold),
        }
        if self._folder is None:
            return
        for file, text in texts.items():
            write_text(self._folder / file, text)
        cells = [list(shown.columns), *shown.to_numpy().tolist()]
        self._report(name=name, kind="table", caption=caption, files=list(texts), cells=cells)

    def save_figure(
        self, name: str, figure: "Figure", numbers: pd.DataFrame, caption: str, private: bool
    ) -> None:
        """Write the figure as PNG and PDF, and its `numbers` as CSV; see `Run.save_figure`."""
        from seaml_lib.plots.user_style import fit_to_sheet  # not above: the command line draws nothing

        numbers_file = self._place(name, ".csv")
        numbers_text = tables.to_csv(numbers)
        if self._folder is None:
            return
        if private:
            ignored_folder(self._folder / "private")
        fit_to_sheet(figure, name)
        pictures = []
        for kind, metadata in NO_METADATA.items():
            picture = f"private/{name}.{kind}" if private else self._place(name, f".{kind}")
            with atomic_write(self._folder / picture, "wb") as file:
                figure.savefig(file, format=kind, metadata=metadata)
            pictures.append(picture)
        write_text(self._folder / numbers_file, numbers_text)
        self._report(
            name=name, kind="figure", caption=caption, files=[*pictures, numbers_file], private=private
        )

    def read_table(self, name: str) -> pd.DataFrame | None:
        """NAME.csv from this run, else from `out_dir`, else as the project ships it, else None."""
        own_file = self._place(name, ".csv")
        if self._stage and (self._stage.files / own_file).is_file():
            return tables.read_csv(self._stage.files / own_file)
        for folder in (self._out_dir, shipped("figures")):
            path = layout.find(f"{name}.csv", folder) if folder else None
            if path:
                return tables.read_csv(path)
        return None

    def path_for(self, file_name: str) -> Path | None:
        """The path at which to write a file, with its folder made. None if nothing is to be written."""
        file = self._place(file_name)
        if self._folder is None:
            return None
        path = self._folder / file
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def _place(self, name: str, suffix: str = "") -> str:
        """A file's path, relative to the output folder."""
        file_name = check_name(name) + suffix
        return layout.place(file_name, self._notebook) if self._notebook else file_name

    def _report(self, **output: Any) -> None:
        """Add the description of a table or figure to the run's report, from which the gallery is made."""
        with reporting(self._stage) as report:
            report.outputs[f"{output['kind']} {output['name']}"] = output


def check_name(name: str) -> str:
    """The name of an output, or ValueError if it is not a plain file name."""
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise ValueError(f"Name an output with letters, digits, '_', '-' and '.', not {name!r}.")
    return name
