"""Run notebooks side by side behind a progress bar, and stop them all on an interrupt."""

import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from nbformat import NotebookNode
from tqdm import tqdm

from seaml_lib.suite.execute import Execution
from seaml_lib.suite.failures import NotebookFailed
from seaml_lib.suite.gallery import duration
from seaml_lib.suite.notebooks import REPORT

REDRAW_SECONDS = 0.5
LOG_SECONDS = 60  # between progress lines when they go to a file, not a terminal

Outcome = NotebookNode | NotebookFailed


def run_batch(
    executions: Sequence[Execution], *, at_once: int = 1, on_success: Callable[[], object] = lambda: None
) -> list[Outcome]:
    """Each execution's notebook or failure. Those that read others' tables run last, one at a time."""
    writers = [each for each in executions if not each.notebook.reads_tables]
    readers = [each for each in executions if each.notebook.reads_tables]
    readers.sort(key=lambda each: each.notebook.name == REPORT)  # it reads the other readers' tables too
    display = _Display(len(executions))
    outcomes: dict[Execution, Outcome] = {}
    with display.bar:
        for group in [writers, *([reader] for reader in readers)]:
            outcomes |= _run_side_by_side(group, at_once, display, on_success)
    return [outcomes[execution] for execution in executions]


def _run_side_by_side(
    executions: Sequence[Execution], at_once: int, display: "_Display", on_success: Callable[[], object]
) -> dict[Execution, Outcome]:
    """Each execution's notebook or failure, running `at_once` at a time. An interrupt cancels all."""
    waiting = list(executions)
    running: dict[Future[Outcome], Execution] = {}
    outcomes = {}
    # Threads even for one notebook: papermill swallows a KeyboardInterrupt that reaches it.
    with ThreadPoolExecutor(at_once) as pool:
        try:
            while waiting or running:
                while waiting and len(running) < at_once:
                    execution = waiting.pop(0)
                    display.start(execution)
                    running[pool.submit(_outcome_of, execution)] = execution
                for future in wait(running, REDRAW_SECONDS, FIRST_COMPLETED).done:
                    execution = running.pop(future)
                    outcomes[execution] = future.result()
                    failed = isinstance(outcomes[execution], NotebookFailed)
                    if not failed:
                        on_success()
                    display.finish(execution, failed)
                display.redraw()
        except BaseException:
            for execution in executions:
                execution.cancel()
            raise
    return outcomes


def _outcome_of(execution: Execution) -> Outcome:
    """The executed notebook, or its failure as a value, so that the other notebooks go on."""
    try:
        return execution.run()
    except NotebookFailed as failure:
        return failure


class _Display:
    """A progress bar on a terminal, and a line now and then anywhere else."""

    def __init__(self, total: int) -> None:
        layout = "{percentage:3.0f}%|{bar:20}| {elapsed} {desc}"
        self.bar = tqdm(total=total, bar_format=layout, dynamic_ncols=True, leave=False, disable=None)
        self._total = total
        self._n_finished = 0
        self._started: dict[Execution, float] = {}  # those that are running, and since when
        self._last_line = time.monotonic()

    def start(self, execution: Execution) -> None:
        self._started[execution] = time.monotonic()

    def finish(self, execution: Execution, failed: bool) -> None:
        """Count a notebook as ended, and print how it went and how long it took."""
        self._n_finished += 1
        took = duration(time.monotonic() - self._started.pop(execution))
        word = "FAILED" if failed else "done"
        self._say(f"{word:7} {execution.notebook.name} ({took})")

    def redraw(self) -> None:
        """Show what the running notebooks are doing: on the bar, or without one in an occasional line."""
        text = "; ".join(f"{each.notebook.name} {each.status()}".strip() for each in self._started)
        if not self.bar.disable:
            self.bar.n = self._n_finished + sum(each.share_done() for each in self._started)
            self.bar.set_description_str(text)
        elif self._started and time.monotonic() - self._last_line > LOG_SECONDS:
            self._say(f"running {text} ({self._n_finished}/{self._total} notebooks finished)")

    def _say(self, line: str) -> None:
        """Print a line without breaking the bar."""
        self._last_line = time.monotonic()
        tqdm.write(line, file=sys.stderr)
