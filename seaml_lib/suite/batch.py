"""Run notebooks side by side behind a progress bar, and stop them all on an interrupt."""

import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from tqdm import tqdm

from seaml_lib.suite.execute import Execution, NotebookFailed
from seaml_lib.suite.gallery import duration
from seaml_lib.suite.notebooks import READERS, Notebook

REDRAW_SECONDS = 0.5
LOG_SECONDS = 60  # between progress lines when they go to a file, not a terminal

Outcome = NotebookNode | NotebookFailed


def run_notebook(notebook: Notebook, parameters: dict[str, Any], out_dir: Path) -> NotebookNode:
    """Run one notebook and return it executed, or raise NotebookFailed."""
    (outcome,) = run_batch([Execution(notebook, parameters, out_dir)])
    if isinstance(outcome, NotebookFailed):
        raise outcome
    return outcome


def run_batch(
    executions: Sequence[Execution], *, at_once: int = 1, on_success: Callable[[], object] = lambda: None
) -> list[Outcome]:
    """Run all, those that read tables after the others. One notebook's failure does not stop the rest."""
    waiting = sorted(executions, key=lambda execution: execution.notebook.name in READERS)
    running: dict[Future[NotebookNode], Execution] = {}
    outcomes: dict[Execution, Outcome] = {}
    display = _Display(len(executions))
    # Threads even for one notebook: papermill swallows a KeyboardInterrupt that reaches it.
    with ThreadPoolExecutor(at_once) as pool, display.bar:
        try:
            while waiting or running:
                while waiting and len(running) < (1 if waiting[0].notebook.name in READERS else at_once):
                    running[pool.submit(waiting[0].run)] = waiting[0]
                    display.started[waiting.pop(0)] = time.monotonic()
                for future in wait(running, REDRAW_SECONDS, FIRST_COMPLETED).done:
                    execution = running.pop(future)
                    try:
                        outcomes[execution] = future.result()
                    except NotebookFailed as failure:
                        outcomes[execution] = failure
                    else:
                        on_success()
                    display.finish(execution, failed=isinstance(outcomes[execution], NotebookFailed))
                display.redraw(len(outcomes), list(running.values()))
        except BaseException:
            for execution in executions:
                execution.cancel()
            raise
    return [outcomes[execution] for execution in executions]


class _Display:
    def __init__(self, total: int) -> None:
        layout = "{percentage:3.0f}%|{bar:20}| {elapsed} {desc}"
        self.bar = tqdm(total=total, bar_format=layout, dynamic_ncols=True, leave=False, disable=None)
        self.total = total
        self.started: dict[Execution, float] = {}
        self.logged = time.monotonic()

    def redraw(self, finished: int, running: list[Execution]) -> None:
        text = "; ".join(f"{execution.notebook.name} {execution.status()}".strip() for execution in running)
        if not self.bar.disable:
            parts = sum(max(each.cell_number - 1, 0) / max(each.cell_count, 1) for each in running)
            self.bar.n = finished + parts
            self.bar.set_description_str(text)
        elif running and time.monotonic() - self.logged > LOG_SECONDS:
            self._say(f"running {text} ({finished}/{self.total} notebooks finished)")

    def finish(self, execution: Execution, *, failed: bool) -> None:
        took = duration(time.monotonic() - self.started[execution])
        self._say(f"{'FAILED' if failed else 'done':7} {execution.notebook.name} ({took})")

    def _say(self, line: str) -> None:
        self.logged = time.monotonic()
        tqdm.write(line, file=sys.stderr)
