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
from nbformat import NotebookNode
from tqdm import tqdm

from seaml_lib.files import ignored_folder, write_text
from seaml_lib.plots import STYLE_VARIABLE
from seaml_lib.suite import manifest, stage
from seaml_lib.suite.failures import INJECTED, Fault, NotebookFailed, has_tag, hidden_fault
from seaml_lib.suite.kernel import Kernel
from seaml_lib.suite.notebooks import Notebook
from seaml_lib.suite.stage import Report, Request, Stage

START_SECONDS = 300
COLOURS = re.compile(r"\x1b\[[\d;]*m")
# joblib also warns when it replaces an idle or grown worker, although no task is lost.
WARNING = re.compile(r"\bUserWarning: (?!A worker stopped while)(.*)")
DOWNLOAD_BAR = re.compile(r"\r *(\d\d?%)\|[^\r]*$")


class Execution:
    """One run of one notebook. Another thread may ask for its `status` or `cancel` it."""

    def __init__(
        self, notebook: Notebook, parameters: dict[str, Any], out_dir: Path, request: Request | None = None
    ) -> None:
        notebook.check_names(parameters)
        self.notebook = notebook
        self.out_dir = out_dir.expanduser().resolve()
        self.parameters = parameters | notebook.accepted({"out_dir": str(self.out_dir)})
        self.request = request or Request()
        self.report = Report()
        self._cell_count = 0
        self._cell_numbers: dict[int, int] = {}  # of the cells begun, by index; the injected one has none
        self._cell_source = ""
        self._download = ""
        self._cancelled = False
        self._stage: Stage | None = None
        self._kernel: Kernel | None = None

    def run(self) -> NotebookNode:
        """Return the executed notebook, which is also kept in `out_dir/executed`, or raise NotebookFailed."""
        start = time.perf_counter()
        # Staged inside out_dir, so that publishing is a rename.
        with (
            stage.temporary_folder(ignored_folder(self.out_dir / ".cache"), "stage") as folder,
            stage.temporary_folder(Path(tempfile.gettempdir()), "seaml_kernel") as scratch,
            closing(ensure_event_loop()),  # papermill would leave this thread's loop and its sockets open
        ):
            self._stage = Stage.create(Path(folder), self.notebook.name, self.request)
            self._kernel = Kernel(Path(scratch), self._environment(self._stage))
            if self._cancelled:
                self._kernel.kill()
            executed = self._execute(self._kernel)
            self.report = self._stage.report()
            self._stage.publish(self.out_dir)
        wall_seconds = time.perf_counter() - start
        description = manifest.describe(
            self.notebook, self.parameters, self.report, wall_seconds, self._kernel.cpu_seconds
        )
        manifest.save(description, self.out_dir)
        write_text(self._kept(".ipynb"), nbformat.writes(executed))
        self._kept(".error.txt").unlink(missing_ok=True)
        return executed

    def status(self) -> str:
        """A few words on what the notebook is doing."""
        if self._download:
            return f"downloading {self._download}"
        return self._stage.progress() if self._stage else ""

    def share_done(self) -> float:
        """The share of the cells that have ended."""
        n_ended = max(len(self._cell_numbers) - 1, 0)  # the last one begun is still running
        return n_ended / max(self._cell_count, 1)

    def cancel(self) -> None:
        """End the notebook's kernel, now or as soon as it has started."""
        self._cancelled = True
        if self._kernel:
            self._kernel.kill()

    def _environment(self, own_stage: Stage) -> dict[str, str]:
        """The environment variables that tell the kernel its stage, its style and whether it is offline."""
        environment = {stage.VARIABLE: str(own_stage.folder), STYLE_VARIABLE: self.request.style}
        if self.request.offline:
            environment["SEAML_OFFLINE"] = "1"
        return environment

    def _execute(self, kernel: Kernel) -> NotebookNode:
        """The executed notebook. Any failure, even one that papermill misses, raises `NotebookFailed`."""
        try:
            executed = self._call_papermill(kernel)
        except papermill.PapermillExecutionError as error:
            number = self._cell_numbers.get(error.cell_index, 0)
            fault = Fault(number, error.source, error.ename, error.evalue, error.traceback)
            raise self._failure(fault) from None
        except Exception as error:  # a dead kernel, a time-out, an invalid cell: only this notebook fails
            cause = str(error)
            if isinstance(error, RuntimeError):
                cause += ". It may have run out of memory."
            fault = Fault(len(self._cell_numbers), self._cell_source, type(error).__name__, cause)
            raise self._failure(fault) from error
        hidden = hidden_fault(executed)
        if hidden:
            raise self._failure(hidden)
        executed.metadata.papermill.input_path = self.notebook.path.name
        return executed

    def _call_papermill(self, kernel: Kernel) -> NotebookNode:
        """Read the notebook, set its parameters, run it in this kernel, and return it with its outputs."""
        source = nbformat.read(self.notebook.path, as_version=4)
        self._cell_count = len(source.cells)
        _inject(self.parameters, source)
        # Nodes in and out: papermill treats braces in a path as a template, and saves in place.
        return papermill.execute_notebook(
            source,
            None,
            kernel_name="python3",
            language="python",
            progress_bar=False,
            kernel_manager_class=kernel.manager_class(),
            on_cell_start=self._enter_cell,
            stderr_file=SimpleNamespace(write=self._relay, flush=lambda: None),
            start_timeout=START_SECONDS,
        )

    def _enter_cell(self, cell: NotebookNode, cell_index: int) -> None:
        """Note the number and the source of the cell that papermill starts, for progress and errors."""
        if not has_tag(cell, INJECTED):
            self._cell_numbers[cell_index] = len(self._cell_numbers) + 1
            self._cell_source = cell.source

    def _relay(self, text: str) -> None:
        """Pass on from the kernel's stderr what its user must know now: warnings, and a download's bar."""
        for warning in WARNING.findall(text):
            tqdm.write(f"seaml: warning: {self.notebook.name}: {warning}", file=sys.stderr)
        bar = DOWNLOAD_BAR.search(text)
        self._download = bar[1] if bar else ""

    def _failure(self, fault: Fault) -> NotebookFailed:
        """The exception to raise for a fault. Its traceback is saved in a file that the message names."""
        message = fault.message(self.notebook.name)
        if fault.traceback and not self._cancelled:
            with suppress(OSError):  # on a full disk, the message above is the one that matters
                details = self._kept(".error.txt")
                write_text(details, COLOURS.sub("", "\n".join(fault.traceback)) + "\n")
                message += f"\nDetails: {details}"
        return NotebookFailed(message, fault.error_text)

    def _kept(self, suffix: str) -> Path:
        """The path of this notebook's file with this suffix in `out_dir/executed`."""
        return ignored_folder(self.out_dir / "executed") / (self.notebook.name + suffix)


def _inject(parameters: dict[str, Any], notebook: NotebookNode) -> None:
    """Set the parameters in a cell after their defaults. papermill's own would turn a tuple into text."""
    lines = [f"{name} = {value!r}" for name, value in parameters.items()]
    injected = nbformat.v4.new_code_cell("\n".join(lines), metadata={"tags": [INJECTED]})
    cells = []
    for cell in notebook.cells:
        if not has_tag(cell, INJECTED):  # an executed copy has the values of its last run
            cells.append(cell)
        if has_tag(cell, "parameters"):
            cells.append(injected)
    notebook.cells = cells
