"""Output folders: where files go, and that those of earlier versions still open."""

import json
import os
import shutil
from pathlib import Path

import pytest

from seaml_lib.suite import layout, manifest
from seaml_lib.suite.gallery import write_gallery
from seaml_lib.suite.notebooks import notebook_paths, shipped

HERE = Path(__file__).parent


@pytest.mark.parametrize(
    ("file", "notebook", "expected"),
    [
        ("fig4.pdf", "fig4", "fig4.pdf"),
        ("table2.tex", "my_copy", "table2.tex"),
        ("findings.csv", "report", "findings.csv"),
        ("findings.md", "report", "report/findings.md"),
        ("table2_runs.csv", "table2", "table2/table2_runs.csv"),
        ("scores.csv", "records", "records_results/scores.csv"),
    ],
)
def test_only_the_papers_results_are_at_the_top(file, notebook, expected):
    assert layout.place(file, notebook) == expected


def test_the_projects_own_results_follow_the_layout():
    others = {"index.html", "quick", "custom", ".cache", *layout.RESERVED_FOLDERS, *notebook_paths()}
    names = {path.name for path in shipped("figures").iterdir()} - others
    assert "table2.csv" in names
    assert not [name for name in names if not layout.AT_THE_TOP.fullmatch(name)]


def test_the_newest_table_is_found_in_either_layout_but_not_in_another_output_folder(tmp_path):
    def write(file, time):
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).touch()
        os.utime(tmp_path / file, (time, time))
        return layout.find("ablation.csv", tmp_path)

    assert write("records/ablation.csv", 9) is None
    assert write("quick/ablation.csv", 9) is None
    assert write("ablation.csv", 1) == tmp_path / "ablation.csv"
    assert write("ablation/ablation.csv", 2) == tmp_path / "ablation/ablation.csv"
    write("manifests/my_copy.json", 3)
    assert write("my_copy/ablation.csv", 3) == tmp_path / "my_copy/ablation.csv"


@pytest.mark.parametrize("commit", ["70adf03", "9035ff8"])
def test_manifests_of_earlier_versions_open_whole(tmp_path, commit):
    """These files are never regenerated."""
    out = shutil.copytree(HERE / f"manifests_{commit}", tmp_path / "out")
    stored = json.loads((out / "manifests/table1.json").read_bytes())
    (opened,) = manifest.load_all(out)
    assert stored.items() <= opened.items()
    page = write_gallery(out).read_text("utf-8")
    assert 'href="table1.csv"' in page and ">wine<" in page.lower()


def test_a_damaged_manifest_is_named_and_hides_no_other(tmp_path):
    out = shutil.copytree(HERE / "manifests_9035ff8", tmp_path / "out")
    (out / "manifests/cut.json").write_text('{"format": 1, "na')
    with pytest.warns(UserWarning, match="cut.json is damaged"):
        assert len(manifest.load_all(out)) == 1
