import io
import tarfile
import zipfile

import pytest

from seaml_lib import limits
from seaml_lib.datasets import DataUnavailable, archives, load_dataset

MEMBERS = {"a/1.txt": b"one" * 100, "../outside.txt": b"two" * 100, "b.bin": bytes(range(256))}


@pytest.fixture(params=["zip", "tar"])
def archive(request, tmp_path):
    path = tmp_path / "inner" / "archive"
    path.parent.mkdir()
    if request.param == "zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as packed:
            for name, content in MEMBERS.items():
                packed.writestr(name, content)
        return path
    with tarfile.open(path, "w:gz") as packed:
        link = tarfile.TarInfo("link.txt")
        link.type, link.linkname = tarfile.SYMTYPE, "a/1.txt"
        packed.addfile(link)
        for name, content in MEMBERS.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            packed.addfile(member, io.BytesIO(content))
    return path


def test_members_are_read_and_nothing_is_written(archive, tmp_path, monkeypatch):
    monkeypatch.chdir(archive.parent)
    assert dict(archives.iter_archive(archive)) == MEMBERS
    assert len(dict(archives.iter_archive(archive, suffix=".txt"))) == 2
    assert sorted(tmp_path.rglob("*")) == [archive.parent, archive]


@pytest.mark.parametrize(("limit", "size"), [("MAX_ARCHIVE_BYTES", 700), ("MAX_ARCHIVE_MEMBER_BYTES", 299)])
def test_the_unpacked_size_is_limited(archive, monkeypatch, limit, size):
    monkeypatch.setattr(limits, limit, size)
    with pytest.raises(ValueError, match="limit"):
        list(archives.iter_archive(archive))


def test_a_cut_off_archive_is_named(archive):
    archive.write_bytes(archive.read_bytes()[:-150])
    with pytest.raises(ValueError, match="archive is cut off"):
        list(archives.iter_archive(archive))


def test_other_images_are_not_taken_for_orl(tmp_path):
    (tmp_path / "orl").mkdir()
    with zipfile.ZipFile(tmp_path / "orl" / "ORL.zip", "w") as packed:
        packed.writestr("s1/1.pgm", b"P5\n2 2\n255\nabcd")
    with pytest.raises(DataUnavailable, match="400 ORL images"):
        load_dataset("orl", tmp_path, download=False)
