"""The folder through which a running notebook hands its files and its progress to the command line.

Outputs wait there until the notebook has succeeded, so a failure never mixes new results with old ones.
"""

import json
import os
import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from seaml_lib.files import replace, write_text

VARIABLE = "SEAML_STAGE"


def temporary_folder(parent: Path, prefix: str) -> TemporaryDirectory[str]:
    """A folder named after this process. Those that killed processes left behind are removed first."""
    for folder in parent.glob(f"{prefix}-*-*"):
        if (pid := folder.name.split("-")[-2]).isdecimal() and not psutil.pid_exists(int(pid)):
            shutil.rmtree(folder, ignore_errors=True)
    return TemporaryDirectory(prefix=f"{prefix}-{os.getpid()}-", dir=parent)


class Stage:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.files = folder / "files"

    @classmethod
    def inherited(cls) -> "Stage | None":
        """The stage of the command that started this kernel, if one did."""
        return cls(Path(os.environ[VARIABLE])) if VARIABLE in os.environ else None

    def read(self, name: str) -> dict[str, Any]:
        try:
            return json.loads((self.folder / f"{name}.json").read_text(encoding="utf-8"))
        except FileNotFoundError:
            return {}

    def update(self, name: str, entries: dict[str, Any]) -> None:
        write_text(self.folder / f"{name}.json", json.dumps(self.read(name) | entries))

    def report_progress(self, **entries: Any) -> None:
        with suppress(OSError):  # no report is worth the run
            self.update("progress", entries)

    def publish(self, out_dir: Path) -> None:
        for path in sorted(self.files.rglob("*")):  # a .gitignore sorts before the files that it hides
            if path.is_file():
                target = out_dir / path.relative_to(self.files)
                target.parent.mkdir(parents=True, exist_ok=True)
                replace(path, target)
