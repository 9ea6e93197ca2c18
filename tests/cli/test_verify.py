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
from seaml_lib.experiments.tasks import Task
from seaml_lib.records.record import Record
from seaml_lib.suite.notebooks import find_notebook, shipped

FIGURES = shipped("figures")
NCA = "sklearn.neighbors:NeighborhoodComponentsAnalysis"


@pytest.mark.parametrize("command", ["verify table1 --results", "reproduce table1 --out", "run fig3 --out"])
def test_one_edited_number_in_any_record_fails(tmp_path, capsys, command):
    record = Record(tmp_path, "table2")
    record.add(lambda seed: {}, Task({"dataset": "wine"}, seed=0), {"accuracy": 98.11}, origin={})
    record.path.write_text(record.path.read_text().replace("98.11", "58.11"))
    assert main([*command.split(), str(tmp_path)]) == 1
    (message,) = capsys.readouterr().err.splitlines()
    assert "table2.csv" in message and "line 2 (dataset wine)" in message


def test_each_verify_draws_with_a_new_seed_and_prints_it(monkeypatch, capsys):
    seeds = []

    def run_batch(executions, at_once):
        seeds.append(executions[0].request.seed)
        return [None]

    monkeypatch.setattr("seaml_lib.suite.batch.run_batch", run_batch)
    for options in ([], [], [], ["--seed", "0"]):
        main(["verify", "table1", *options])
        assert f"--seed {seeds[-1]}." in capsys.readouterr().out
    assert len(set(seeds[:3])) > 1 and seeds[3] == 0


@pytest.mark.slow
def test_a_record_that_lacks_a_task_fails(tmp_path, capsys):
    cells = [
        "from seaml_lib.suite import Run\nfrom seaml_lib.experiments.tasks import Task",
        "def double(x): return {'y': 2 * x}",
        "run = Run()\nrun.recorded('table1', double, [Task({'method': 'double'}, x=1)])\nrun.check()",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    nbformat.write(notebook, tmp_path / "mine.ipynb")
    assert main(["verify", str(tmp_path / "mine.ipynb")]) == 1
    assert "records/table1.csv has no row for method double" in capsys.readouterr().err


@pytest.mark.slow
def test_an_altered_solver_fails_by_name(tmp_path, monkeypatch, capsys):
    """Every kernel imports sitecustomize, which here makes the learners return their metric upside down."""
    (tmp_path / "sitecustomize.py").write_text(
        "import seaml_lib.linalg as linalg, sys\n"
        "true = linalg.components_from_metric\n"
        "for module in [m for name, m in sys.modules.items() if name.startswith('seaml_lib.learners')]:\n"
        "    module.components_from_metric = lambda metric, *more: true(metric, *more)[-1:] + 1e-3\n"
    )
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")]))
    assert main(["verify", "defaults", "--sample", "12", "--seed", "0", "--jobs", "1"]) == 1
    message = capsys.readouterr().err
    assert "method SEAML, run" in message and "method Euclidean" not in message


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names an x86 processor")
@pytest.mark.slow
def test_another_processors_rounding_passes(monkeypatch, capsys):
    monkeypatch.setenv("OPENBLAS_CORETYPE", "Nehalem")  # no fused multiply-add, and other block sizes
    assert main(["verify", "table2", "--sample", "12", "--seed", "1", "--jobs", "1"]) == 0
    assert "table2: 12 tasks agree." in capsys.readouterr().out


@pytest.mark.slow
def test_nothing_to_check_is_a_failure(capsys):
    assert main(["verify", "table5"]) == 1
    printed = capsys.readouterr()
    assert "table5: nothing was rechecked" in printed.out and "agree" not in printed.out
    assert "Nothing could be checked" in printed.err


@pytest.mark.slow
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


@pytest.mark.slow
def test_a_new_method_is_all_that_is_computed_and_gets_its_column_and_tests(tmp_path, capsys):
    parameters = ["-p", "datasets", "wine,iris", "-p", "runs", "5", "-p", "extra_methods", f"NCA={NCA}"]
    assert main(["run", "table2", *parameters, "--out", str(tmp_path)]) == 0
    assert "Computed 10 tasks and read 60 from the records." in capsys.readouterr().out
    table, tests = (pd.read_csv(tmp_path / name) for name in ("table2.csv", "table2/table2_tests.csv"))
    assert len(table) == 14 and set(table["runs"]) == {5}
    assert len(tests[tests["method"] == "NCA"]) == 12


@pytest.mark.slow
def test_plain_papermill_takes_lists_as_text(tmp_path):
    values = {"datasets": "wine,sonar", "runs": 2, "k": 5, "methods": "Euclidean", "extra_methods": NCA}
    parameters = [str(each) for item in values.items() for each in ("-p", *item)]
    command = [sys.executable, "-m", "papermill", find_notebook("table2").path, "out.ipynb", *parameters]
    subprocess.run([*command, "-p", "out_dir", "."], cwd=tmp_path, check=True, capture_output=True)
    table = pd.read_csv(tmp_path / "table2.csv")
    assert table["runs"].tolist() == [2, 2, 0, 0] and table["published"].isna().all()
    cells = nbformat.read(tmp_path / "out.ipynb", 4).cells
    (check,) = [cell for cell in cells if cell.source == "run.check()"]
    assert "sonar needs sonar/sonar.all-data" in check.outputs[0].text


def test_verify_leaves_out_the_notebook_whose_methods_no_record_holds():
    assert find_notebook("table2").has_records and not find_notebook("add_your_method").has_records
