"""Find a registered file: in the data folder, then in the user's cache, then upstream."""

import hashlib
import os
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import joblib
from unlzw3 import unlzw

from seaml_lib.datasets.sources import FILES, Source

DataDir = str | os.PathLike[str] | None
TIMEOUT_SECONDS = 20
RETRIES = 2


class DataUnavailable(ValueError):
    """A data file is missing or damaged. The message says which file to put where.

    Examples
    --------
    >>> from seaml_lib.datasets import DataUnavailable, load_dataset
    >>> try:
    ...     data = load_dataset("sonar", download=False)
    ... except DataUnavailable:
    ...     data = load_dataset("wine")
    """


def is_offline() -> bool:
    """Whether ``SEAML_OFFLINE`` forbids downloads: it does unless it is unset, empty or 0."""
    return os.environ.get("SEAML_OFFLINE", "") not in ("", "0")


def download_dir() -> Path:
    """The folder for downloads: ``data`` under ``SEAML_CACHE``, or under the user's cache folder."""
    import pooch

    return Path(os.environ.get("SEAML_CACHE") or pooch.os_cache("seaml")).expanduser() / "data"


def cached(function: Callable[..., Any], *ignore: str) -> Callable[..., Any]:
    """``function`` with its results kept beside the downloads, by all its arguments but ``ignore``."""
    return joblib.Memory(download_dir().with_name("features"), verbose=0).cache(function, ignore=list(ignore))


def search_dirs(data_dir: DataDir = None) -> list[Path]:
    """The folders searched, in order: ``data_dir`` (or else ``SEAML_DATA``), then the downloads."""
    given = data_dir or os.environ.get("SEAML_DATA")
    return [Path(given).expanduser(), download_dir()] if given else [download_dir()]


def find(relative_path: str, data_dir: DataDir = None) -> Path | None:
    """The first copy of a file on disk, without checking its hash."""
    copies = (folder / relative_path for folder in search_dirs(data_dir))
    return next((path for path in copies if path.is_file()), None)


def is_intact(path: Path, source: Source) -> bool:
    """Whether a file has the registered hash or, if it is a download, the registered git id."""
    if source.git_id and path.is_relative_to(download_dir()):
        content = path.read_bytes()
        return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest() == source.git_id
    with path.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
    return source.sha256 is None or digest in (source.sha256, source.repacked)


def how_to_get(relative_path: str, data_dir: DataDir = None) -> str:
    """Tell a person where to get a file and where to put it."""
    source = FILES[relative_path]
    origin = f"Get it from {source.urls[0]} ." if source.urls else ""
    place = f"Put it at {search_dirs(data_dir)[0] / relative_path}"
    return " ".join(filter(None, [origin, source.advice, place]))


def locate(relative_path: str, data_dir: DataDir = None, download: bool = True) -> Path:
    """Return the path of a registered file, checked against its hash.

    A damaged download is replaced. A damaged file in the user's own folder is named and left alone.

    Parameters
    ----------
    relative_path : str
        The file's place in a data folder, as ``seaml data`` lists it.
    data_dir : path, default=None
        The folder to search before the downloads. None means the one that ``SEAML_DATA`` names.
    download : bool, default=True
        Whether a missing file may be downloaded. With ``SEAML_OFFLINE=1`` it never is.

    Returns
    -------
    pathlib.Path
        An intact copy.

    Raises
    ------
    DataUnavailable
        If no intact copy can be had.

    Examples
    --------
    >>> from seaml_lib.datasets import locate
    >>> locate("lfw/pairs.txt").name  # doctest: +SKIP
    'pairs.txt'
    """
    if relative_path not in FILES:
        raise ValueError(f"{relative_path!r} is not a registered data file. Known: {', '.join(FILES)}.")
    source, target = FILES[relative_path], download_dir() / relative_path
    can_download = download and source.downloadable and not is_offline()
    path = find(relative_path, data_dir)
    if path is not None:
        if is_intact(path, source):
            return path
        damage = f"{path} is cut off or altered: its hash is not {source.sha256 or source.git_id}."
        if not (can_download and path == target):
            raise DataUnavailable(f"{damage} {how_to_get(relative_path, data_dir)}")
        kept = path.replace(f"{path}.damaged")  # it may have been put there by hand
        warnings.warn(f"{damage} Downloading it again; the old one is now {kept.name}.", stacklevel=2)
    failures = []
    for url in source.urls if can_download else ():
        try:
            return _fetch(url, source, target)
        except OSError as error:  # the errors of requests are among these
            failures.append(f"The download from {url} failed ({_cause(error)}).")
        except ValueError:
            failures.append(f"What {url} sent does not have the expected hash, and was discarded.")
    raise DataUnavailable(
        " ".join([f"{relative_path} is missing.", *failures, how_to_get(relative_path, data_dir)])
    )


def _cause(error: OSError) -> str:
    if (response := getattr(error, "response", None)) is not None:
        return f"HTTP status {response.status_code}"
    return error.strerror or type(error).__name__


def _fetch(url: str, source: Source, target: Path) -> Path:
    """Download under a temporary name; pooch retries, and moves the file into place only if it is intact."""
    import pooch

    def transfer(url: str, output_file: str, owner: Any) -> None:
        pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS, progressbar=True)(url, output_file, owner)
        partial = Path(output_file)
        if url.endswith(".Z"):
            partial.write_bytes(unlzw(partial.read_bytes()))
        if not is_intact(partial, source):  # not left to pooch, which knows no git ids
            raise ValueError("The hash differs.")

    store = pooch.create(target.parent, "", urls={target.name: url}, retry_if_failed=RETRIES)
    store.registry[target.name] = None
    store.fetch(target.name, downloader=transfer)
    return target
