"""The folder through which a command and the notebook that it runs talk to each other.

The command leaves a `Request` there. The notebook's `Run` leaves its `Report`, its progress and its files.
The files wait until the notebook has succeeded, so a failure never mixes new results with old ones.
"""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import psutil

from seaml_lib.files import replace, write_text

VARIABLE = "SEAML_STAGE"


@dataclass(frozen=True)
class Request:
    """What a command asks of a notebook, beyond its parameters."""

    only_new: bool = False
    sample: int = 0  # `seaml verify` asks for this many tasks, drawn with `seed`
    seed: int = 0
    offline: bool = False
    style: str = ""  # the path of the user's style sheet


@dataclass
class Report:
    """What a notebook has done so far, for its manifest and for the terminal."""

    seeds: list[int] = field(default_factory=list)
    missing_data: dict[str, str] = field(default_factory=dict)  # why each set did not load
    tasks: dict[str, int] = field(default_factory=dict)  # how many were computed, read and rechecked
    record_changes: list[str] = field(default_factory=list)
    outputs: dict[str, dict[str, Any]] = field(default_factory=dict)  # each table's and figure's description


class Stage:
    """A temporary folder shared by a command and its notebook. Results wait in `files` until success."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.files = folder / "files"

    @classmethod
    def create(cls, folder: Path, notebook_name: str, request: Request) -> Self:
        """A new stage in `folder`, holding the notebook's name, the request and an empty report."""
        write_text(folder / "notebook.txt", notebook_name)
        write_text(folder / "request.json", json.dumps(asdict(request)))
        write_text(folder / "report.json", json.dumps(asdict(Report())))
        return cls(folder)

    @classmethod
    def inherited(cls) -> Self | None:
        """The stage of the command that started this kernel, if one did."""
        if VARIABLE not in os.environ:
            return None
        return cls(Path(os.environ[VARIABLE]))

    def notebook_name(self) -> str:
        return (self.folder / "notebook.txt").read_text(encoding="utf-8")

    def request(self) -> Request:
        return Request(**json.loads((self.folder / "request.json").read_bytes()))

    def report(self) -> Report:
        return Report(**json.loads((self.folder / "report.json").read_bytes()))

    def save_report(self, report: Report) -> None:
        write_text(self.folder / "report.json", json.dumps(asdict(report)))

    def progress(self) -> str:
        """The text that the notebook last gave to `show_progress`, or ""."""
        try:
            return (self.folder / "progress.txt").read_text(encoding="utf-8")
        except OSError:  # there is none yet, or Windows denies reading a file that is being written
            return ""

    def show_progress(self, text: str) -> None:
        """Leave a few words on the notebook's progress for the command to display."""
        with suppress(OSError):  # no progress line is worth the run
            (self.folder / "progress.txt").write_text(text, encoding="utf-8")

    def publish(self, out_dir: Path) -> None:
        """Move the notebook's files into the output folder."""
        for path in sorted(self.files.rglob("*")):  # a .gitignore sorts before the files that it hides
            if path.is_file():
                target = out_dir / path.relative_to(self.files)
                target.parent.mkdir(parents=True, exist_ok=True)
                replace(path, target)


@contextmanager
def reporting(stage: Stage | None) -> Iterator[Report]:
    """Yield the stage's report, and save it after the block. Without a stage, changes are dropped."""
    if stage is None:
        yield Report()
        return
    report = stage.report()
    yield report
    stage.save_report(report)


def temporary_folder(parent: Path, prefix: str) -> TemporaryDirectory[str]:
    """A folder named after this process. Those that killed processes left behind are removed first."""
    for folder in parent.glob(f"{prefix}-*-*"):
        owner = folder.name.split("-")[-2]
        if owner.isdecimal() and not psutil.pid_exists(int(owner)):
            shutil.rmtree(folder, ignore_errors=True)
    return TemporaryDirectory(prefix=f"{prefix}-{os.getpid()}-", dir=parent)
