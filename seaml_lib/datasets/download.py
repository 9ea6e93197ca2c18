"""Find a registered file: in the data folder, then in the user's cache, then upstream."""

import os
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import joblib
import platformdirs

from seaml_lib.datasets.sources import FILES, Source

DataDir = str | os.PathLike[str] | None
Result = TypeVar("Result")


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
    cache = os.environ.get("SEAML_CACHE") or platformdirs.user_cache_dir("seaml")
    return Path(cache).expanduser() / "data"


def cached(function: Callable[..., Result], *ignore: str) -> Callable[..., Result]:
    """``function`` with a cache on disk, whose key is every argument that is not named in ``ignore``."""
    memory = joblib.Memory(download_dir().with_name("features"), verbose=0)
    return memory.cache(function, ignore=list(ignore))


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
    return source.matches(path.read_bytes(), downloaded=path.is_relative_to(download_dir()))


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
    source = FILES[relative_path]
    target = download_dir() / relative_path
    can_download = download and source.downloadable and not is_offline()
    advice = how_to_get(relative_path, data_dir)

    path = find(relative_path, data_dir)
    if path is not None:
        if is_intact(path, source):
            return path
        damage = f"{path} is cut off or altered: its hash is not {source.sha256 or source.git_id}."
        if not (can_download and path == target):
            raise DataUnavailable(f"{damage} {advice}")
        kept = path.replace(f"{path}.damaged")  # it may have been put there by hand
        warnings.warn(f"{damage} Downloading it again; the old one is now {kept.name}.", stacklevel=2)
    if not can_download:
        raise DataUnavailable(f"{relative_path} is missing. {advice}")

    from seaml_lib.datasets.fetch import DownloadFailed, fetch  # loads requests

    try:
        fetch(source, target)
    except DownloadFailed as failure:
        raise DataUnavailable(f"{relative_path} is missing. {failure} {advice}") from None
    return target
