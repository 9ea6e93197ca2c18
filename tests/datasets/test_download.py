"""The download path, against a server on loopback."""

import gzip
import hashlib
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from seaml_lib.datasets import DataUnavailable, locate
from seaml_lib.datasets.sources import FILES, Source

CONTENT = b"1.5,2.5,a\n" * 20
SHA256 = hashlib.sha256(CONTENT).hexdigest()
NAME = "toy/toy.data"
PACKED = gzip.compress(CONTENT)


def compress(content):
    """The format of Unix compress, with a 9-bit code for each byte (valid below 255 bytes)."""
    bits = sum(byte << 9 * i for i, byte in enumerate(content))
    return b"\x1f\x9d\x90" + bits.to_bytes((9 * len(content) + 7) // 8, "little")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        bodies = {
            "/good": CONTENT,
            "/flaky": CONTENT,
            "/good.Z": compress(CONTENT),
            "/wrong": b"<html>",
            "/wrong.Z": b"<html>",
            "/encoded": PACKED,
            "/cut": CONTENT[:50],
        }
        if self.path == "/down" or (self.path == "/flaky" and len(self.server.requests) == 1):
            self.send_error(502)
            return
        if self.path not in bodies:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", len(CONTENT if self.path == "/cut" else bodies[self.path]))
        if self.path == "/encoded":
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        self.wfile.write(bodies[self.path])

    def log_message(self, *args):
        pass


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SEAML_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("SEAML_OFFLINE", raising=False)
    monkeypatch.setattr("seaml_lib.datasets.fetch.WAITS_BEFORE_ATTEMPTS", (0, 0, 0))
    return tmp_path / "cache" / "data"


@pytest.fixture
def serve(cache, monkeypatch):
    """Registers the toy file at the given paths of a server, and returns the list of requests."""
    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.requests = []
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

    def register(*paths, sha256=SHA256, git_id=None):
        urls = tuple(f"http://127.0.0.1:{server.server_port}{path}" for path in paths)
        monkeypatch.setitem(FILES, NAME, Source(sha256, urls, git_id=git_id))
        return server.requests

    yield register
    server.shutdown()
    server.server_close()


def put(folder, content):
    (folder / NAME).parent.mkdir(parents=True)
    (folder / NAME).write_bytes(content)
    return folder / NAME


@pytest.mark.parametrize("path", ["/good", "/good.Z", "/encoded"])
def test_a_file_is_downloaded_once(serve, cache, path):
    requests = serve(path)
    assert locate(NAME) == locate(NAME) == cache / NAME
    assert (cache / NAME).read_bytes() == CONTENT
    assert requests == [path]


@pytest.mark.parametrize(
    ("path", "cause"),
    [("/wrong", "hash"), ("/wrong.Z", "hash"), ("/cut", "failed"), ("/gone", "status 404")],
)
def test_a_bad_download_is_named_and_leaves_nothing(serve, cache, path, cause):
    serve(path)
    with pytest.raises(DataUnavailable, match=cause) as caught:
        locate(NAME)
    assert str(cache / NAME) in str(caught.value)
    assert not [file for file in cache.rglob("*") if file.is_file()]


def test_no_connection(cache, monkeypatch):
    with socket.socket() as closed:  # bound, so that nobody else has the port, but not listening
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setitem(FILES, NAME, Source(SHA256, (f"http://127.0.0.1:{closed.getsockname()[1]}/x",)))
        with pytest.raises(DataUnavailable, match=r"ConnectionError.*Put it at"):
            locate(NAME)


def test_a_passing_failure_is_retried_and_progress_is_shown(serve, capsys):
    requests = serve("/flaky")
    assert locate(NAME).read_bytes() == CONTENT
    assert requests == ["/flaky"] * 2
    assert "100%" in capsys.readouterr().err


def test_a_lasting_failure_gives_its_status_after_the_retries(serve):
    requests = serve("/down")
    with pytest.raises(DataUnavailable, match="HTTP status 502"):
        locate(NAME)
    assert requests == ["/down"] * 3


def test_a_download_folder_that_cannot_be_made_is_named(serve, cache):
    serve("/good")
    cache.parent.write_text("a file is in the way")
    with pytest.raises(DataUnavailable, match="Not a directory") as caught:
        locate(NAME)
    assert str(cache) in str(caught.value)


def test_a_git_id_checks_downloads_but_not_the_users_own_copy(serve, cache, tmp_path):
    git_id = subprocess.check_output(["git", "hash-object", "--stdin"], input=CONTENT).decode().strip()
    serve("/wrong", sha256=None, git_id=git_id)
    with pytest.raises(DataUnavailable, match="expected hash"):
        locate(NAME)
    serve("/good", sha256=None, git_id=git_id)
    assert locate(NAME).read_bytes() == CONTENT

    (cache / NAME).write_bytes(b"edited")
    with pytest.warns(UserWarning, match=git_id):
        assert locate(NAME).read_bytes() == CONTENT
    assert (cache / f"{NAME}.damaged").read_bytes() == b"edited"
    own = put(tmp_path / "mine", CONTENT.replace(b"\n", b"\r\n"))
    assert locate(NAME, tmp_path / "mine") == own


def test_offline_nothing_is_fetched(serve, monkeypatch):
    requests = serve("/good")
    monkeypatch.setenv("SEAML_OFFLINE", "1")
    with pytest.raises(DataUnavailable, match="is missing"):
        locate(NAME)
    assert requests == []
    monkeypatch.setenv("SEAML_OFFLINE", "0")
    assert locate(NAME).read_bytes() == CONTENT


def test_the_next_address_is_tried(serve):
    serve("/wrong", "/good")
    assert locate(NAME).read_bytes() == CONTENT


def test_a_cut_off_cache_entry_is_replaced(serve, cache):
    serve("/good")
    put(cache, CONTENT[:50])
    with pytest.raises(DataUnavailable, match="cut off"):
        locate(NAME, download=False)
    with pytest.warns(UserWarning, match="cut off"):
        assert locate(NAME).read_bytes() == CONTENT


def test_a_damaged_file_of_the_user_is_named_and_kept(serve, tmp_path):
    requests = serve("/good")
    path = put(tmp_path / "mine", b"edited")
    with pytest.raises(DataUnavailable, match="cut off or altered"):
        locate(NAME, tmp_path / "mine")
    assert (path.read_bytes(), requests) == (b"edited", [])


def test_the_argument_comes_before_the_environment_and_the_cache(serve, cache, tmp_path, monkeypatch):
    serve("/good")
    given, named, _ = (put(folder, CONTENT) for folder in (tmp_path / "a", tmp_path / "b", cache))
    monkeypatch.setenv("SEAML_DATA", str(tmp_path / "b"))
    assert (locate(NAME, tmp_path / "a"), locate(NAME)) == (given, named)


@pytest.mark.parametrize(("sha256", "download"), [(SHA256, False), (None, True)])
def test_nothing_is_fetched_when_forbidden_or_unverifiable(serve, sha256, download):
    requests = serve("/good", sha256=sha256)
    with pytest.raises(DataUnavailable, match="is missing"):
        locate(NAME, download=download)
    assert requests == []


def test_a_gzip_file_that_is_sent_as_an_encoding_stays_packed(serve, monkeypatch):
    serve("/encoded", sha256=hashlib.sha256(PACKED).hexdigest())
    monkeypatch.setitem(FILES, "toy/toy.gz", FILES[NAME])
    assert locate("toy/toy.gz").read_bytes() == PACKED


def test_a_download_has_the_permissions_of_any_new_file(serve, tmp_path):
    serve("/good")
    (tmp_path / "usual").touch()
    assert locate(NAME).stat().st_mode == (tmp_path / "usual").stat().st_mode
