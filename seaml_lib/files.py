"""Writing files so that a reader, or a run that is killed, never meets half of one."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any


@contextmanager
def atomic_write(path: str | os.PathLike[str], mode: str = "w") -> Iterator[IO[Any]]:
    """Open a file that replaces `path` in one step when the block ends without an error.

    `mode` is "w" (UTF-8, line ends as written) or "wb". Missing folders are made.
    """
    if mode not in ("w", "wb"):
        raise ValueError(f"mode must be 'w' or 'wb', not {mode!r}.")
    target = Path(os.path.realpath(path))  # write through a link instead of replacing it
    if target.exists() and not target.is_file():
        raise ValueError(f"Cannot write {path}: it is a folder or a device. Give the name of a file.")
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with open(partial, mode) if "b" in mode else open(partial, "w", encoding="utf-8", newline="") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Replace `path` with `text` in one step."""
    with atomic_write(path) as file:
        file.write(text)


def ignored_folder(path: Path) -> Path:
    """Make a folder whose contents git ignores, whichever repository it lies in."""
    if not (path / ".gitignore").exists():
        write_text(path / ".gitignore", "*\n")
    return path
