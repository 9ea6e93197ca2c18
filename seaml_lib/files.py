"""Writing files so that a reader, or a run that is killed, never meets half of one."""

import os
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

RETRY_SECONDS = (0.02, 0.1, 0.5, 1.0)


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
    encoding, newline = ("utf-8", "") if mode == "w" else (None, None)
    try:
        with open(partial, mode, encoding=encoding, newline=newline) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        replace(partial, target)
    except OSError as error:
        if error.errno and not error.filename:  # a full disk does not say which file it refused
            error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)


def replace(source: Path, target: Path) -> Path:
    """Rename ``source`` to ``target``, retrying: Windows refuses while another program has either open."""
    for seconds in RETRY_SECONDS:
        with suppress(PermissionError):
            return source.replace(target)
        time.sleep(seconds)
    return source.replace(target)


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Replace `path` with `text` in one step."""
    with atomic_write(path) as file:
        file.write(text)


def ignored_folder(path: Path) -> Path:
    """Make a folder whose contents git ignores, whichever repository it lies in."""
    if not (path / ".gitignore").exists():
        write_text(path / ".gitignore", "*\n")
    return path
