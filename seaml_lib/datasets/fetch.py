"""Download one registered file. It appears in its place only once it is whole and has the right hash."""

import time
from pathlib import Path

import requests
import urllib3
from tqdm import tqdm
from unlzw3 import unlzw

from seaml_lib.datasets.sources import Source
from seaml_lib.files import atomic_write

TIMEOUT_SECONDS = 20
WAITS_BEFORE_ATTEMPTS = (0, 1, 2)  # in seconds
CHUNK_BYTES = 2**16


class DownloadFailed(Exception):
    """No address gave the file. The message says what happened at each."""


def fetch(source: Source, target: Path) -> None:
    """Try the source's addresses in turn, and write the first intact copy to `target`."""
    failures = []
    for url in source.urls:
        try:
            content = _get_with_retries(url, keep_packed=target.suffix in (".gz", ".tgz"))
            _store(content, url, source, target)
        except (OSError, urllib3.exceptions.HTTPError) as error:
            failures.append(f"The download from {url} failed ({_cause(error)}).")
        except ValueError:
            failures.append(f"What {url} sent does not have the expected hash, and was discarded.")
        else:
            return
    raise DownloadFailed(" ".join(failures))


def _store(content: bytes, url: str, source: Source, target: Path) -> None:
    """Write a download to `target`, unpacking a .Z file first. Raises ValueError if its hash is wrong."""
    if url.endswith(".Z"):
        content = unlzw(content)
    if not source.matches(content, downloaded=True):
        raise ValueError("The hash differs.")
    with atomic_write(target, "wb") as file:
        file.write(content)


def _get_with_retries(url: str, keep_packed: bool) -> bytes:
    """The body at `url`, tried a few times. If every attempt fails, the last error is raised."""
    for seconds in WAITS_BEFORE_ATTEMPTS:
        time.sleep(seconds)
        try:
            return _get(url, keep_packed)
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            last_error = error
    raise last_error


def _get(url: str, keep_packed: bool) -> bytes:
    """The body at `url`. `keep_packed` leaves a .gz file packed even if the server calls that an encoding."""
    headers = {"Accept-Encoding": "identity"}
    with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as response:
        response.raise_for_status()
        size = int(response.headers.get("Content-Length", 0))
        chunks = []
        with tqdm(total=size or None, unit="B", unit_scale=True) as progress:
            for chunk in response.raw.stream(CHUNK_BYTES, decode_content=not keep_packed):
                chunks.append(chunk)
                progress.update(len(chunk))
    return b"".join(chunks)


def _cause(error: Exception) -> str:
    """A few words on why a download failed, for the user's message."""
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"HTTP status {error.response.status_code}"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return type(error).__name__
