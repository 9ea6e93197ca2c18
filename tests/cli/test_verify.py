"""The commands on the project's own notebooks and records."""

import os
import platform
import shutil
import subprocess
import sys

import nbformat
import pandas as pd
import pytest

from seaml_lib.cli import main
from seaml_lib.suite.notebooks import find_notebook, shipped

FIGURES = shipped("figures")
NCA = "sklearn.neighbors:NeighborhoodComponentsAnalysis"


def copy_records(folder, name, change):
    (folder / "records").mkdir()
    shutil.copy(FIGURES / f"records/{name}.json", folder / "records")
    change(pd.read_csv(FIGURES / f"records/{name}.csv")).to_csv(folder / f"records/{name}.csv", index=False)


def test_an_altered_record_fails_by_name(tmp_path, capsys):
    copy_records(
        tmp_path, "defaults", lambda t: t.assign(accuracy=t["accuracy"] - 9 * (t["method"] == "SEAML"))
    )
    assert main(["verify", "defaults", "--sample", "12", "--results", str(tmp_path)]) == 1
    message = capsys.readouterr().err
    assert (
        "records/defaults.csv" in message and "method SEAML, run" in message and "method NCA" not in message
    )


def test_an_altered_solver_fails_by_name(tmp_path, monkeypatch, capsys):
    """Every kernel imports sitecustomize, which here makes SEAML's solver return its metric upside down."""
    (tmp_path / "sitecustomize.py").write_text(
        "import numpy as np, seaml_lib.linalg as linalg, seaml_lib, sys\n"
        "true = linalg.components_from_metric\n"
        "for module in [m for name, m in sys.modules.items() if name.startswith('seaml_lib.learners')]:\n"
        "    module.components_from_metric = lambda metric, *more: true(metric, *more)[-1:] + 1e-3\n"
    )
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")]))
    assert main(["verify", "defaults", "--sample", "12", "--jobs", "1"]) == 1
    message = capsys.readouterr().err
    assert "method SEAML, run" in message and "method Euclidean" not in message


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names an x86 processor")
def test_another_processors_rounding_passes(monkeypatch, capsys):
    monkeypatch.setenv("OPENBLAS_CORETYPE", "Nehalem")  # no fused multiply-add, and other block sizes
    assert main(["verify", "table2", "--sample", "30", "--seed", "1", "--jobs", "1"]) == 0
    assert "table2: 30 tasks agree." in capsys.readouterr().out


def test_nothing_to_check_is_a_failure(capsys):
    assert main(["verify", "table5"]) == 1
    assert "Nothing could be checked" in capsys.readouterr().err


def test_the_paper_profile_without_data_changes_no_number_and_names_what_it_lacked(tmp_path, capsys):
    (tmp_path / "data").mkdir()
    out = tmp_path / "figures"
    shutil.copytree(FIGURES / "records", out / "records")
    arguments = ["--profile", "paper", "--offline", "--data", str(tmp_path / "data"), "--out", str(out)]
    assert main(["reproduce", "table3", *arguments]) == 0
    for path in out.rglob("*.csv"):
        assert path.read_bytes() == (FIGURES / path.relative_to(out)).read_bytes(), path.name
    message = capsys.readouterr().err
    assert all(name in message for name in ("lfw-our-sift", "lfw-attributes", "lfw-attribute-components"))


def test_a_new_method_is_all_that_is_computed_and_gets_its_column_and_tests(tmp_path, capsys):
    parameters = ["-p", "datasets", "wine,iris", "-p", "runs", "5", "-p", "extra_methods", f"NCA={NCA}"]
    assert main(["run", "table2", *parameters, "--out", str(tmp_path)]) == 0
    assert "Computed 10 tasks and read 60 from the records." in capsys.readouterr().out
    table, tests = (pd.read_csv(tmp_path / f"{name}.csv") for name in ("table2", "table2_tests"))
    assert len(table) == 14 and set(table["runs"]) == {5}
    assert len(tests[tests["method"] == "NCA"]) == 12


def test_plain_papermill_takes_lists_as_text(tmp_path):
    values = {"datasets": "wine,sonar", "runs": 2, "k": 5, "methods": "Euclidean", "extra_methods": NCA}
    parameters = [str(each) for item in values.items() for each in ("-p", *item)]
    command = [sys.executable, "-m", "papermill", find_notebook("table2").path, "out.ipynb", *parameters]
    subprocess.run([*command, "-p", "out_dir", "."], cwd=tmp_path, check=True, capture_output=True)
    table = pd.read_csv(tmp_path / "table2.csv")
    assert table["runs"].tolist() == [2, 2, 0, 0] and table["published"].isna().all()
    last = nbformat.read(tmp_path / "out.ipynb", 4).cells[-1]
    assert "sonar needs sonar/sonar.all-data" in last.outputs[0].text


def test_verify_leaves_out_the_notebook_whose_methods_no_record_holds():
    assert find_notebook("table2").has_records and not find_notebook("add_your_method").has_records
