"""Read zip and tar archives in memory. Nothing is extracted, so no member's name can reach the disk."""

import os
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

MAX_UNPACKED_BYTES = 4 * 2**30
MAX_MEMBER_BYTES = 2**28


def iter_archive(path: str | os.PathLike[str], *, suffix: str = "") -> Iterator[tuple[str, bytes]]:
    """Yield the name and content of each regular file whose name ends in ``suffix``, in stored order.

    Links and devices are skipped. An archive that is damaged, or unpacks to more than the limits,
    raises ``ValueError``; sizes are checked before a member is read.
    """
    path = Path(path)
    try:
        yield from (_iter_zip if zipfile.is_zipfile(path) else _iter_tar)(path, suffix)
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError) as error:
        raise ValueError(f"{path} is cut off, or is not a zip or tar archive. Get a fresh copy.") from error


def _iter_zip(path: Path, suffix: str) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(path) as archive:
        sizes = [member.file_size for member in archive.infolist()]
        _check_sizes(path, max(sizes, default=0), sum(sizes))
        for member in archive.infolist():
            if not member.is_dir() and member.filename.endswith(suffix):
                yield member.filename, archive.read(member)


def _iter_tar(path: Path, suffix: str) -> Iterator[tuple[str, bytes]]:
    total = 0
    with tarfile.open(path) as archive:
        for member in archive:
            total += member.size
            _check_sizes(path, member.size, total)
            if member.isfile() and member.name.endswith(suffix) and (stream := archive.extractfile(member)):
                yield member.name, stream.read()


def _check_sizes(path: Path, largest: int, total: int) -> None:
    if largest > MAX_MEMBER_BYTES or total > MAX_UNPACKED_BYTES:
        raise ValueError(
            f"{path} unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes in all or "
            f"{MAX_MEMBER_BYTES:,} a file. No data set is that large: check that it is the right file."
        )
