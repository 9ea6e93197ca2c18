"""Read zip and tar archives in memory. Nothing is extracted, so no member's name can reach the disk."""

import os
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from seaml_lib.limits import check_archive_size


def iter_archive(path: str | os.PathLike[str], *, suffix: str = "") -> Iterator[tuple[str, bytes]]:
    """Yield the name and content of each regular file whose name ends in ``suffix``, in stored order.

    Links and devices are skipped. An archive that is damaged, or unpacks to more than the limits,
    raises ``ValueError``; sizes are checked before a member is read.
    """
    path = Path(path)
    iter_members = _iter_zip if zipfile.is_zipfile(path) else _iter_tar
    try:
        yield from iter_members(path, suffix)
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError) as error:
        raise ValueError(f"{path} is cut off, or is not a zip or tar archive. Get a fresh copy.") from error


def _iter_zip(path: Path, suffix: str) -> Iterator[tuple[str, bytes]]:
    """Yield the name and content of each file that ends in ``suffix``, once all sizes are checked."""
    with zipfile.ZipFile(path) as archive:
        sizes = [member.file_size for member in archive.infolist()]
        check_archive_size(path, max(sizes, default=0), sum(sizes))
        for member in archive.infolist():
            if not member.is_dir() and member.filename.endswith(suffix):
                yield member.filename, archive.read(member)


def _iter_tar(path: Path, suffix: str) -> Iterator[tuple[str, bytes]]:
    """Yield the name and content of each file that ends in ``suffix``, checking sizes on the way."""
    total = 0
    with tarfile.open(path) as archive:
        for member in archive:
            total += member.size
            check_archive_size(path, member.size, total)
            if not (member.isfile() and member.name.endswith(suffix)):
                continue
            stream = archive.extractfile(member)
            if stream is not None:
                yield member.name, stream.read()
