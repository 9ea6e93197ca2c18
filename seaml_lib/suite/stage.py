"""The folder through which a running notebook hands its files and its progress to the command line.

Outputs wait there until the notebook has succeeded, so a failure never mixes new results with old ones.
"""

import json
import os
from pathlib import Path
from typing import Any

from seaml_lib.files import write_text

VARIABLE = "SEAML_STAGE"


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

    def publish(self, out_dir: Path) -> None:
        for path in sorted(self.files.rglob("*")):  # a .gitignore sorts before the files that it hides
            if path.is_file():
                target = out_dir / path.relative_to(self.files)
                target.parent.mkdir(parents=True, exist_ok=True)
                path.replace(target)
