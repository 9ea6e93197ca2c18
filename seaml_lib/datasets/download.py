"""Find a registered file: in the data folder, then in the user's cache, then upstream."""

import hashlib
import os
import warnings
from pathlib import Path
from typing import Any

from seaml_lib.datasets.sources import FILES, Source

DataDir = str | os.PathLike[str] | None
TIMEOUT_SECONDS = 20


class DataUnavailable(ValueError):
    """A data file is missing or damaged. The message says which file to put where."""


def download_dir() -> Path:
    """The folder for downloads: ``data`` under ``SEAML_CACHE``, or under the user's cache folder."""
    import pooch

    return Path(os.environ.get("SEAML_CACHE") or pooch.os_cache("seaml")).expanduser() / "data"


def search_dirs(data_dir: DataDir = None) -> list[Path]:
    """The folders searched, in order: ``data_dir`` (or else ``SEAML_DATA``), then the downloads."""
    given = data_dir or os.environ.get("SEAML_DATA")
    return [Path(given).expanduser(), download_dir()] if given else [download_dir()]


def find(relative_path: str, data_dir: DataDir = None) -> Path | None:
    """The first copy of a file on disk, without checking its hash."""
    copies = (folder / relative_path for folder in search_dirs(data_dir))
    return next((path for path in copies if path.is_file()), None)


def is_intact(path: Path, source: Source) -> bool:
    """Whether a file has the registered hash. A file with no registered hash passes."""
    if source.sha256 is None:
        return True
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest() == source.sha256


def how_to_get(relative_path: str, data_dir: DataDir = None) -> str:
    """Tell a person where to get a file and where to put it."""
    source = FILES[relative_path]
    origin = f"Get it from {source.urls[0]} ." if source.urls else ""
    place = f"Put it at {search_dirs(data_dir)[0] / relative_path}"
    return " ".join(filter(None, [origin, source.advice, place]))


def locate(relative_path: str, data_dir: DataDir = None, download: bool = True) -> Path:
    """Return the path of a registered file, checked against its hash.

    A damaged download is replaced. A damaged file in the user's own folder is named and left alone.

    Raises
    ------
    DataUnavailable
        If no intact copy can be had.
    """
    if relative_path not in FILES:
        raise ValueError(f"{relative_path!r} is not a registered data file. Known: {', '.join(FILES)}.")
    source = FILES[relative_path]
    can_download = download and bool(source.urls) and source.sha256 is not None
    path = find(relative_path, data_dir)
    if path is not None:
        if is_intact(path, source):
            return path
        damage = f"{path} is cut off or altered: its SHA-256 is not {source.sha256}."
        if not (can_download and path == download_dir() / relative_path):
            raise DataUnavailable(f"{damage} {how_to_get(relative_path, data_dir)}")
        warnings.warn(f"{damage} Downloading it again.", stacklevel=2)
    failures = []
    for url in source.urls if can_download else ():
        try:
            return _fetch(url, source, download_dir() / relative_path)
        except OSError as error:  # the errors of requests are among these
            failures.append(f"The download from {url} failed ({type(error).__name__}).")
        except ValueError:
            failures.append(f"What {url} sent does not have the expected SHA-256, and was discarded.")
    raise DataUnavailable(
        " ".join([f"{relative_path} is missing.", *failures, how_to_get(relative_path, data_dir)])
    )


def _fetch(url: str, source: Source, target: Path) -> Path:
    """Download under a temporary name; pooch moves the file into place only if the hash matches."""
    import pooch

    def transfer(url: str, output_file: str, owner: Any) -> None:
        pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)(url, output_file, owner)
        if url.endswith(".Z"):
            from unlzw3 import unlzw

            Path(output_file).write_bytes(unlzw(Path(output_file).read_bytes()))

    target.parent.mkdir(parents=True, exist_ok=True)
    pooch.retrieve(url, f"sha256:{source.sha256}", fname=target.name, path=target.parent, downloader=transfer)
    return target
