"""A notebook's failure, and the search for those that papermill takes for success."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from nbformat import NotebookNode

INJECTED = "injected-parameters"
SHOWN_LINES = 12
WIDGET_STATE = "application/vnd.jupyter.widget-state+json"


class NotebookFailed(ValueError):
    """Names the notebook and the failing cell. `error_text` is the message of what that cell raised."""

    def __init__(self, message: str, error_text: str = "") -> None:
        super().__init__(message)
        self.error_text = error_text


class Fault(NamedTuple):
    """An error in a cell. Cells count from 1, as their author sees them; 0 is outside all of them."""

    cell_number: int
    source: str
    error_name: str
    error_text: str
    traceback: Sequence[str] = ()

    def message(self, notebook: str) -> str:
        """The text for the user: the notebook and the cell, the cell's first lines, and the error."""
        place = f"in cell {self.cell_number}" if self.cell_number else "outside its cells"
        lines = self.source.splitlines()
        if len(lines) > SHOWN_LINES:
            lines = [*lines[:SHOWN_LINES], "..."]
        quoted = [f"    {line}" for line in lines]
        return "\n".join(
            [f"Notebook {notebook} failed {place}:", *quoted, f"{self.error_name}: {self.error_text}"]
        )


def has_tag(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", ())


def hidden_fault(executed: NotebookNode) -> Fault | None:
    """The first error in a notebook that papermill took for a success, or None.

    papermill misses sys.exit(0), and an exception in a widget's callback.
    """
    widgets = executed.metadata.get("widgets", {}).get(WIDGET_STATE, {}).get("state", {})
    own_cells = [cell for cell in executed.cells if not has_tag(cell, INJECTED)]
    for number, cell in enumerate(own_cells, start=1):
        for error in _errors_in(cell, widgets, seen=set()):
            return Fault(number, cell.source, error["ename"], error["evalue"], error["traceback"])
    for error in _errors_in(widgets, widgets, seen=set()):  # a widget that no cell shows
        return Fault(0, "", error["ename"], error["evalue"], error["traceback"])
    return None


def _errors_in(content: Any, widgets: dict[str, Any], seen: set[str]) -> Iterator[dict[str, Any]]:
    """The error outputs at any depth of some JSON, and of the widgets that it names."""
    if isinstance(content, str):
        widget = content.removeprefix("IPY_MODEL_")
        if widget in widgets and widget not in seen:
            seen.add(widget)
            yield from _errors_in(widgets[widget], widgets, seen)
    elif isinstance(content, dict) and content.get("output_type") == "error":
        yield content
    elif isinstance(content, dict):
        yield from _errors_in(list(content.values()), widgets, seen)
    elif isinstance(content, list | tuple):
        for item in content:
            yield from _errors_in(item, widgets, seen)
