"""What lets the paper profile go on after a kill, without ever reusing the work of other code or data."""

import functools
import re
import sys
import uuid
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import joblib

from seaml_lib.experiments.runner import Arguments, call
from seaml_lib.experiments.settings import FOREIGN, NAMELESS, describe
from seaml_lib.experiments.tasks import Data, Row, Task, TaskFunction
from seaml_lib.files import ignored_folder
from seaml_lib.records.cells import to_cell
from seaml_lib.records.computing import Computer
from seaml_lib.records.record import checksum

NUMERICAL_PACKAGES = ("numpy", "scipy", "scikit-learn")  # known by their versions, not by their source
NUMERICAL_MODULES = ("numpy", "scipy", "sklearn")
MODULE_NAME = re.compile(rf"([\w.]+){FOREIGN}")
TICK_LENGTH = 20


class Checklist:
    """Ticks off the rows of a record that today's code has computed from today's data.

    A record alone cannot say so, since a row that agrees with its new result stays as it was. The list holds
    only hashes, in `.cache/NAME.done`. Without it the paper profile computes everything again.
    """

    def __init__(self, out_dir: Path, name: str, function: TaskFunction, computer: Computer) -> None:
        self._path = ignored_folder(out_dir / ".cache") / f"{name}.done"
        self._ticks = set(self._path.read_bytes().split()) if self._path.exists() else set()
        self._function = function.func if isinstance(function, functools.partial) else function
        self._computer = computer
        self._code_hashes: dict[frozenset[str], str] = {}
        self._data_hashes: dict[tuple[object, str], str] = {}

    def has(self, task: Task, result: Row) -> bool:
        """Whether this result was ticked off with today's code and data."""
        if not self._ticks or not self._computer.has_data_for(task):
            return False
        return self._tick(task, result) in self._ticks

    def add(self, task: Task, result: Row) -> None:
        """Tick off a task's result as computed with today's code and data."""
        with self._path.open("ab") as file:
            file.write(self._tick(task, result) + b"\n")

    def _tick(self, task: Task, result: Row) -> bytes:
        """A line of the checklist: one hash of the code, the data, the task's settings and its result."""
        modules = frozenset([self._function.__module__, *MODULE_NAME.findall(task.settings)])
        if modules not in self._code_hashes:
            self._code_hashes[modules] = code_hash(modules)
        data_hashes = [self._data_hash(data) for data in task.data]
        cells = {name: to_cell(value) for name, value in result.items() if to_cell(value)}
        return checksum([self._code_hashes[modules], data_hashes, task.settings, cells], TICK_LENGTH).encode()

    def _data_hash(self, data: Data) -> str:
        """A hash of the loaded data, computed once."""
        key = (data.load, repr(data))
        if key not in self._data_hashes:
            self._data_hashes[key] = joblib.hash(self._computer.load(data))
        return self._data_hashes[key]


def with_memory(
    function: Callable[..., Any], calls: Sequence[Arguments], out_dir: Path
) -> tuple[Callable[..., Any], Sequence[Arguments]]:
    """A function and calls that give the same results as these, but cache them in `out_dir/.cache`.

    This serves slow steps whose results are no rows of a record. The keys include the code, because
    joblib would miss a change in a function that this one calls.
    """
    in_words = describe([function, calls])
    if NAMELESS in in_words:
        return function, calls
    code = code_hash(frozenset(MODULE_NAME.findall(in_words)))
    memory = joblib.Memory(ignored_folder(out_dir / ".cache"), verbose=0)
    keyed = [(joblib.hash([code, function, arguments]), function, arguments) for arguments in calls]
    return memory.cache(_call_with_key, ignore=["function", "arguments"]), keyed


def code_hash(modules: frozenset[str]) -> str:
    """A hash of the source of seaml_lib and of these modules' packages, and of the libraries' versions."""
    packages = {"seaml_lib"} | {module.partition(".")[0] for module in modules if module in sys.modules}
    packages -= {*sys.stdlib_module_names, *NUMERICAL_MODULES}
    versions = [version(package) for package in NUMERICAL_PACKAGES]
    return joblib.hash([versions, [_source_of(package) for package in sorted(packages)]])


def _source_of(package: str) -> list[bytes]:
    """The source code of an imported package or module, or the cells that a notebook has run so far."""
    names = vars(sys.modules[package])
    if "__path__" in names:
        files = [file for folder in names["__path__"] for file in sorted(Path(folder).rglob("*.py"))]
        return [file.read_bytes() for file in files]
    if Path(names.get("__file__") or "").is_file():
        return [Path(names["__file__"]).read_bytes()]
    if "In" in names:  # IPython's list of the cells that it has run
        return [cell.encode() for cell in names["In"]]
    return [uuid.uuid4().bytes]  # a change in code without a source would go unnoticed, so it never matches


def _call_with_key(key: str, function: Callable[..., Any], arguments: Arguments) -> Any:
    """Call the function. `key` is there only for joblib, which caches the result under it."""
    return call(function, arguments)
