"""Which files the commands may replace: those that they wrote from the same input, and nobody has changed.

A hidden file in the output's folder keeps the checksum and the input of each file that they wrote there.
"""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from seaml_lib.files import write_text

RECEIPTS = ".seaml-written.json"


@dataclass(frozen=True)
class Outputs:
    """The files ``names`` that a command is about to write in ``folder``, from ``inputs``.

    ``choices`` are whatever else makes it another job, such as the command and the label.
    """

    folder: Path
    names: list[str]
    inputs: list[Path]
    choices: list[str]

    def check(self, *, force: bool) -> None:
        """Refuse to replace an input, and without ``force`` any other file that is not the command's own."""
        if self.folder.exists() and not self.folder.is_dir():
            raise ValueError(f"{self.folder} is a file. Give --out a place in a folder.")
        receipts = self._read_receipts()
        for path in (self.folder / name for name in self.names):
            if not path.exists():
                continue
            if not path.is_file():
                raise ValueError(
                    f"{path} is a folder or a device, where a file is to go. Give another --out."
                )
            if any(source.exists() and path.samefile(source) for source in self.inputs):
                raise ValueError(f"The output would replace the input {path}. Give another --out.")
            objection = self._objection(path, receipts.get(path.name))
            if objection and not force:
                raise ValueError(f"{path} {objection}. Give another --out, or --force to replace it.")

    def record(self) -> None:
        """Store each written file's checksum and origin, so that a later run may replace it."""
        receipts = self._read_receipts()
        for name in self.names:
            receipts[name] = {"sha256": _checksum(self.folder / name), "origin": self._origin}
        write_text(self.folder / RECEIPTS, json.dumps(receipts, indent=1))

    @property
    def _origin(self) -> str:
        """A hash of the input paths and the choices, which names the job without showing the paths."""
        paths = [str(source.resolve()) for source in self.inputs]
        return hashlib.sha256(json.dumps([paths, self.choices]).encode()).hexdigest()

    def _objection(self, path: Path, receipt: dict[str, str] | None) -> str:
        """Why the file must not be replaced, or "" if it may be. ``receipt`` is what ``record`` stored."""
        if receipt is None:
            return "exists, and this command has no record of writing it"
        if receipt["sha256"] != _checksum(path):
            return "has been changed since it was written"
        if receipt["origin"] != self._origin:
            return "holds the results of another input"
        return ""

    def _read_receipts(self) -> dict[str, dict[str, str]]:
        """The checksum and origin of each file that the commands wrote in the folder, by its name."""
        try:
            return json.loads((self.folder / RECEIPTS).read_bytes())
        except (FileNotFoundError, ValueError):  # without a sound receipt, no file counts as the command's
            return {}


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
