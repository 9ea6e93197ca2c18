import subprocess
import sys
from pathlib import Path

import pytest

from seaml_lib import files
from seaml_lib.files import atomic_write, write_text
from seaml_lib.suite.stage import Stage


def test_text_is_utf8_with_line_ends_as_written(tmp_path):
    write_text(tmp_path / "new" / "a.txt", "é\n")
    assert (tmp_path / "new" / "a.txt").read_bytes() == "é\n".encode()


def test_an_error_keeps_the_old_file_and_leaves_nothing_else(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("old")
    with pytest.raises(RuntimeError), atomic_write(path) as file:
        file.write("half")
        raise RuntimeError
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_process_that_dies_while_writing_keeps_the_old_file(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("old")
    script = (
        "import os, sys\nfrom seaml_lib.files import atomic_write\n"
        "with atomic_write(sys.argv[1]) as file:\n    file.write('half'); file.flush(); os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == 9
    assert path.read_text() == "old"


def test_a_link_is_written_through(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "real")
    write_text(tmp_path / "link", "new")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_text() == "new"


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(ValueError, match="folder"):
        write_text(tmp_path, "text")


@pytest.fixture
def deny(monkeypatch):
    """Deny so many renames, as Windows does while a file is being read."""
    monkeypatch.setattr(files, "RETRY_SECONDS", (0, 0, 0))
    rename, denials = Path.replace, []

    def replace(source, target):
        if denials:
            raise denials.pop()
        return rename(source, target)

    monkeypatch.setattr(Path, "replace", replace)
    return lambda count: denials.extend([PermissionError(13, "Access is denied")] * count)


def test_results_are_written_and_published_despite_denied_renames(tmp_path, deny):
    stage = Stage(tmp_path / "stage")
    deny(3)
    write_text(stage.files / "t.csv", "new")
    deny(3)
    stage.publish(tmp_path / "out")
    assert (tmp_path / "out/t.csv").read_text() == "new"


def test_a_lasting_denial_stops_a_result(tmp_path, deny):
    deny(8)
    with pytest.raises(PermissionError):
        write_text(tmp_path / "t.csv", "new")
    assert not list(tmp_path.iterdir())
