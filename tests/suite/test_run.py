import subprocess

import matplotlib
import pandas as pd
import pytest
from matplotlib.figure import Figure

from seaml_lib.datasets import DataUnavailable
from seaml_lib.suite import Run

TABLE = pd.DataFrame({"method": ["SEAML", "ITML"], "mean": [97.25, None]})


@pytest.fixture(autouse=True)
def _restore_the_style():
    with matplotlib.rc_context():
        yield


def drawing():
    figure = Figure(figsize=(1, 1))
    figure.subplots().plot([0, 1])
    return figure


def test_without_out_dir_nothing_is_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = Run("paper")
    run.save_table("t", TABLE, "Caption.")
    run.save_figure("f", drawing(), TABLE, "Caption.")
    assert run.map(abs, [(-1,)]) == [1]
    assert run.read_table("t") is None
    assert not list(tmp_path.iterdir())


def test_the_csv_holds_the_numbers_and_the_renderings_the_display(tmp_path):
    run = Run("quick", str(tmp_path))
    run.save_table("t", TABLE, "Caption.", display=pd.DataFrame({"SEAML": ["97 ± 1"]}))
    pd.testing.assert_frame_equal(run.read_table("t"), TABLE)
    assert "97 ± 1" in (tmp_path / "t.md").read_text("utf-8")
    assert r"97 $\pm$" in (tmp_path / "t.tex").read_text("utf-8")


def test_figures_repeat_byte_for_byte(tmp_path, monkeypatch):
    for day in ("1", "2"):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", day + "000000")
        Run("quick", str(tmp_path / day)).save_figure("f", drawing(), TABLE, "Caption.")
    for name in ("f.png", "f.pdf", "f.csv"):
        assert (tmp_path / "1" / name).read_bytes() == (tmp_path / "2" / name).read_bytes()


def test_git_sees_neither_private_pictures_nor_the_cache(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    run = Run("paper", str(tmp_path))
    run.save_figure("faces", drawing(), TABLE, "Caption.", private=True)
    run.map(abs, [(-1,)])
    assert (tmp_path / "private/faces.png").is_file()
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=tmp_path) == b"?? faces.csv\n"


@pytest.mark.parametrize(
    ("profile", "cache", "stored"), [("quick", True, 0), ("paper", False, 0), ("paper", True, 1)]
)
def test_only_the_paper_profile_caches(tmp_path, profile, cache, stored):
    Run(profile, str(tmp_path)).map(abs, [(-1,)], cache=cache)
    assert len(list(tmp_path.glob(".cache/**/output.pkl"))) == stored


def test_quick_has_the_bundled_sets_and_explains_the_rest():
    run = Run()
    assert run.has("wine")
    assert not run.has("sonar")
    with pytest.raises(DataUnavailable, match="--data"):
        run.load("sonar")


def test_quick_sees_a_data_folder_only_when_given_one(data_dir, monkeypatch):
    monkeypatch.setenv("SEAML_DATA", str(data_dir))
    assert not Run().has("sonar")
    assert Run(data_dir=str(data_dir)).load("sonar").X.shape == (208, 60)


def test_bad_settings_are_refused(tmp_path):
    with pytest.raises(ValueError, match="profile"):
        Run("full")
    with pytest.raises(ValueError, match="Name an output"):
        Run("quick", str(tmp_path)).save_table("../t", TABLE, "Caption.")
