"""Run one notebook with papermill, and publish its outputs only if all of it succeeded."""

import re
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import nbformat
import papermill
from jupyter_core.utils import ensure_event_loop
from tqdm import tqdm

from seaml_lib.files import ignored_folder, write_text
from seaml_lib.suite import manifest, stage
from seaml_lib.suite.kernel import Kernel
from seaml_lib.suite.notebooks import Notebook

SHOWN_LINES = 12
COLOURS = re.compile(r"\x1b\[[\d;]*m")
WIDGET_STATE = "application/vnd.jupyter.widget-state+json"


class NotebookFailed(ValueError):
    """Names the notebook and the failing cell. `error_text` is the message of what that cell raised."""

    def __init__(self, message: str, error_text: str = "") -> None:
        super().__init__(message)
        self.error_text = error_text


class Execution:
    """One run of one notebook. Another thread may ask for its `status` or `cancel` it."""

    def __init__(self, notebook: Notebook, parameters: dict[str, Any], out_dir: Path, **request: Any) -> None:
        notebook.check_names(parameters)
        self.notebook = notebook
        self.out_dir = out_dir.expanduser().resolve()
        self.parameters = parameters | notebook.accepted({"out_dir": str(self.out_dir)})
        self.request = request  # what the command asks of `Run`, beyond the notebook's parameters
        self.reports: dict[str, dict[str, Any]] = {"missing": {}, "tasks": {}, "replaced": {}}
        self.cell_number = 0
        self.cell_count = 0
        self._source = self._download = ""
        self._cancelled = False
        self._stage: stage.Stage | None = None
        self._kernel: Kernel | None = None

    def run(self) -> nbformat.NotebookNode:
        """Return the executed notebook, which is also kept in `out_dir/executed`, or raise NotebookFailed."""
        start = time.perf_counter()
        # Staged inside out_dir, so that publishing is a rename.
        with (
            stage.temporary_folder(ignored_folder(self.out_dir / ".cache"), "stage") as folder,
            stage.temporary_folder(Path(tempfile.gettempdir()), "seaml_kernel") as scratch,
            closing(ensure_event_loop()),  # papermill would leave this thread's loop and its sockets open
        ):
            self._stage = stage.Stage(Path(folder))
            self._stage.update("request", self.request)
            offline = {"SEAML_OFFLINE": "1"} if self.request.get("offline") else {}
            self._kernel = Kernel(Path(scratch), {stage.VARIABLE: folder} | offline)
            if self._cancelled:
                self._kernel.kill()
            executed = self._execute(self._kernel)
            self.reports = {name: self._stage.read(name) for name in self.reports}
            seconds = time.perf_counter() - start, self._kernel.cpu_seconds
            record = manifest.describe(self.notebook, self.parameters, self._stage, *seconds)
            self._stage.publish(self.out_dir)
        manifest.save(record, self.out_dir)
        write_text(self._kept(".ipynb"), nbformat.writes(executed))
        self._kept(".error.txt").unlink(missing_ok=True)
        return executed

    def status(self) -> str:
        with suppress(OSError):  # Windows denies reading a file while it is being replaced
            return self._download or (self._stage.read("progress").get("text", "") if self._stage else "")
        return ""

    def cancel(self) -> None:
        self._cancelled = True
        if self._kernel:
            self._kernel.kill()

    def _execute(self, kernel: Kernel) -> nbformat.NotebookNode:
        try:
            source = nbformat.read(self.notebook.path, as_version=4)
            self.cell_count = len(source.cells)
            # Nodes in and out: papermill treats braces in a path as a template, and saves in place.
            executed = papermill.execute_notebook(
                source,
                None,
                self.parameters,
                kernel_name="python3",
                language="python",
                progress_bar=False,
                kernel_manager_class=kernel.manager_class(),
                on_cell_start=self._enter_cell,
                stderr_file=SimpleNamespace(write=self._relay, flush=lambda: None),
                start_timeout=300,
            )
        except papermill.PapermillExecutionError as error:
            injected = any(_tagged(cell, "parameters") for cell in source.cells[: error.cell_index])
            number = error.cell_index + 1 - (injected and bool(self.parameters))
            raise self._failure(number, error.source, error.ename, error.evalue, error.traceback) from None
        except Exception as error:  # a dead kernel, a time-out, an invalid cell: only this notebook fails
            cause = f"{error}. It may have run out of memory." if isinstance(error, RuntimeError) else error
            raise self._failure(
                self.cell_number, self._source, type(error).__name__, str(cause), []
            ) from None
        executed.metadata.papermill.input_path = self.notebook.path.name
        self._raise_hidden_errors(executed)
        return executed

    def _relay(self, text: str) -> None:
        """Pass on from the kernel's stderr what its user must know now: warnings, and a download's bar."""
        # joblib also warns when it replaces an idle or grown worker, although no task is lost.
        for warning in re.findall(r"\bUserWarning: (?!A worker stopped while)(.*)", text):
            tqdm.write(f"seaml: warning: {self.notebook.name}: {warning}", file=sys.stderr)
        bar = re.search(r"\r *(\d\d?%)\|[^\r]*$", text)
        self._download = f"downloading {bar[1]}" if bar else ""

    def _enter_cell(self, cell: nbformat.NotebookNode, cell_index: int) -> None:
        if not _tagged(cell, "injected-parameters"):
            self.cell_number += 1
            self._source = cell.source

    def _raise_hidden_errors(self, executed: nbformat.NotebookNode) -> None:
        """papermill reports success after sys.exit(0), and after an exception in a widget's callback."""
        widgets = executed.metadata.get("widgets", {}).get(WIDGET_STATE, {}).get("state", {})
        cells = [cell for cell in executed.cells if not _tagged(cell, "injected-parameters")]
        places = [(number, cell.source, cell) for number, cell in enumerate(cells, 1)]
        for number, source, content in [*places, (0, "", list(widgets.values()))]:
            if error := _first_error(content, widgets, set()):
                raise self._failure(number, source, error["ename"], error["evalue"], error["traceback"])

    def _failure(
        self, number: int, source: str, name: str, text: str, traceback: list[str]
    ) -> NotebookFailed:
        lines = source.splitlines()
        shown = [f"    {line}" for line in lines[:SHOWN_LINES]] + ["    ..."] * (len(lines) > SHOWN_LINES)
        place = f"in cell {number}" if number else "outside its cells"
        message = [f"Notebook {self.notebook.name} failed {place}:", *shown, f"{name}: {text}"]
        if traceback and not self._cancelled:
            with suppress(OSError):  # on a full disk, the message above is the one that matters
                write_text(self._kept(".error.txt"), COLOURS.sub("", "\n".join([*traceback, ""])))
                message.append(f"Details: {self._kept('.error.txt')}")
        return NotebookFailed("\n".join(message), text)

    def _kept(self, suffix: str) -> Path:
        return ignored_folder(self.out_dir / "executed") / (self.notebook.name + suffix)


def _tagged(cell: nbformat.NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", ())


def _first_error(content: Any, widgets: dict[str, Any], seen: set[str]) -> dict[str, Any] | None:
    """Search a cell for an error output, following the widgets that it shows and their children."""
    if isinstance(content, str):
        widget = content.removeprefix("IPY_MODEL_")
        if widget not in widgets or widget in seen:
            return None
        seen.add(widget)
        content = widgets[widget]
    if isinstance(content, dict):
        if content.get("output_type") == "error":
            return content
        content = list(content.values())
    parts = content if isinstance(content, list | tuple) else ()
    return next(filter(None, (_first_error(part, widgets, seen) for part in parts)), None)
