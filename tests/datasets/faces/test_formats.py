import io
import tarfile

import numpy as np
import pytest

from seaml_lib.datasets.faces import formats

LFW = "2\t1\nAnn_A\t1\t4\nAnn_A\t1\tBo_B\t2\nCy_C\t3\t12\nCy_C\t3\tDi_D\t1\n"
PUBFIG = (
    "# PubFig\n2\n1\t1\nAnn A\t1\tAnn A\t4\nAnn A\t1\tBo B\t2\n1\t1\nCy C\t3\tCy C\t12\nCy C\t3\tDi D\t1\n"
)
ATTRIBUTES = "# A comment\n#\tperson\timagenum\tMale\tBlack Hair\nAnn A\t1\t-1.5\t2e-1\n"


@pytest.fixture
def write(tmp_path):
    def write(text):
        (tmp_path / "file.txt").write_bytes(text.encode())
        return tmp_path / "file.txt"

    return write


@pytest.mark.parametrize("text", [LFW, PUBFIG, "\ufeff" + PUBFIG.replace("\n", "\r\n")])
def test_both_pair_formats_give_the_same_pairs(write, text):
    pairs = formats.read_pair_list(write(text))
    assert np.array(pairs.images)[pairs.indices].tolist() == [
        ["Ann_A_0001", "Ann_A_0004"],
        ["Ann_A_0001", "Bo_B_0002"],
        ["Cy_C_0003", "Cy_C_0012"],
        ["Cy_C_0003", "Di_D_0001"],
    ]
    assert pairs.similar.tolist() == [True, False, True, False]
    assert pairs.folds.tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no pairs"),
        (LFW[: LFW.rindex("Cy")], "cut off"),
        (LFW.replace("12", "x"), "line 4"),
        ("<html>", "line 1"),
    ],
)
def test_a_damaged_pair_list_is_named(write, text, message):
    with pytest.raises(ValueError, match=message):
        formats.read_pair_list(write(text))


def test_attributes_have_one_heading_more_than_fields(write):
    scores = formats.read_attributes(write(ATTRIBUTES))
    assert {name: row.tolist() for name, row in scores.items()} == {"Ann_A_0001": [-1.5, 0.2]}


@pytest.mark.parametrize("row", ["Bo B\t2\t0.5", "Bo B\t2\tnan\t1", "Bo B\t2\tx\t1", "Bo"])
def test_a_damaged_attribute_row_is_named(write, row):
    with pytest.raises(ValueError, match="line 4"):
        formats.read_attributes(write(ATTRIBUTES + row))


@pytest.mark.parametrize("suffix", [".jeval", ".jpg.pts.jeval", ".jpg.pts.sift16.jeval", "_v2.0016.jeval"])
def test_sift_descriptors_are_read_without_their_keypoints(tmp_path, suffix):
    rows = np.arange(27 * 133).reshape(27, 133)
    text = "128\n27\n" + "\n".join(" ".join(map(str, row)) for row in rows)
    with tarfile.open(tmp_path / "sift.tar.bz2", "w:bz2") as archive:
        for name, content in (("Ann_A_0001", text), ("Ann_A_0002", text[:-9])):
            member = tarfile.TarInfo(f"lfw_funneled/Ann_A/{name}{suffix}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content.encode()))

    found = formats.read_sift_archive(tmp_path / "sift.tar.bz2", ["Ann_A_0001"])
    np.testing.assert_array_equal(found["Ann_A_0001"], rows[:, 5:].ravel())
    with pytest.raises(ValueError, match="Ann_A_0002"):
        formats.read_sift_archive(tmp_path / "sift.tar.bz2", ["Ann_A_0002"])


def test_a_feature_file_that_lacks_many_images_is_refused(tmp_path):
    with pytest.raises(ValueError, match="only 1 of the 2"):
        formats.stack_rows({"a": np.ones(2)}, ["a", "b"], tmp_path)


def test_the_real_pair_lists(data_dir):
    lfw = formats.read_pair_list(data_dir / "lfw/pairs.txt")
    pubfig = formats.read_pair_list(data_dir / "pubfig/pubfig_full.txt")
    assert (len(lfw.images), len(pubfig.images)) == (7701, 22106)
    for pairs, per_kind in ((lfw, 300), (pubfig, 1000)):
        assert np.bincount(2 * pairs.folds + pairs.similar).tolist() == [per_kind] * 20
