import gc
import json
import os
import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import nbformat
import papermill
import psutil
import pytest
from nbclient.exceptions import CellTimeoutError
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from seaml_lib.cli import main
from seaml_lib.experiments import runner
from seaml_lib.suite import manifest, notebooks
from seaml_lib.suite.execute import Execution
from seaml_lib.suite.gallery import write_gallery

PARAMETERS = 'profile = "quick"\nout_dir = ""\ndata_dir = ""\njobs = 1\nscheduler = ""\n'
START = """import pandas as pd
from seaml_lib.suite import Run
run = Run(profile, out_dir, data_dir, jobs, scheduler)"""


def saves(name, values):
    return f"run.save_table({name!r}, pd.DataFrame({{'value': {values}}}), 'A <b>caption</b>.')"


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write notebooks into a suite of their own, and work in a temporary folder."""
    folder = tmp_path / "notebooks" / "paper"
    folder.mkdir(parents=True)
    monkeypatch.setattr(notebooks, "notebook_root", lambda: folder.parent)
    monkeypatch.chdir(tmp_path)

    def write(name, *sources, parameters=PARAMETERS, tags=("parameters",)):
        cells = [
            new_markdown_cell(f"# Title of {name}"),
            new_code_cell(parameters, metadata={"tags": list(tags)}),
        ]
        nbformat.write(
            new_notebook(cells=cells + list(map(new_code_cell, sources))), folder / f"{name}.ipynb"
        )
        return folder / f"{name}.ipynb"

    return write


def visible(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {path: path.read_bytes() for path in files if not {".cache", "executed"} & set(path.parts)}


@pytest.mark.parametrize("reader", ["extensions", "report"])
def test_readers_run_last_and_separate_runs_add_up_in_one_gallery(write, tmp_path, reader):
    write(reader, START, saves("verdict", "run.read_table('t').value + 1"))
    write("table", START, "run.map(dict, [{'seed': seed} for seed in (0, 1, 2, 7)])", saves("t", "[41]"))
    assert main(["reproduce", "--jobs", "2", "--data", str(tmp_path)]) == 0
    write("later", "pass")
    assert main(["reproduce", "later"]) == 0
    out = tmp_path / "figures/quick"
    assert (out / "verdict.csv").read_text() == "value\n42\n"
    page = (out / "index.html").read_text()
    for expected in ("Title of later", ">42<", "Seeds: 0 to 2, 7", "A &lt;b&gt;caption", "numpy "):
        assert expected in page
    assert json.loads((out / "manifests/table.json").read_text())["cpu_seconds"] > 0
    assert not any(str(tmp_path).encode() in content for content in visible(out).values())


def test_the_gallery_opens_with_the_papers_results_and_links_to_their_notebooks(tmp_path, write):
    for name in ("ablation", "report", "table2"):
        write(name)
    out = tmp_path / "figures"
    for name in ("ablation", "elsewhere", "report", "table2"):
        table = {"name": name, "kind": "table", "caption": "", "files": [], "cells": [["a"], ["1"]]}
        record = {
            "format": manifest.FORMAT,
            "name": name,
            "group": "paper",
            "title": name,
            "outputs": [table],
        }
        record |= dict.fromkeys(["wall_seconds", "cpu_seconds", "reused_cpu_seconds"], 1)
        manifest.save(record | {"parameters": {}, "versions": {}, "seeds": []}, out)
    page = write_gallery(out).read_text()
    assert re.findall('<h2 id="(.*?)"', page) == ["table2", "report", "ablation", "elsewhere", "times"]
    assert page.index("CPU time") > page.rindex("</figure>")
    assert 'href="../notebooks/paper/table2.ipynb"' in page
    assert 'href="executed/elsewhere.ipynb"' in page


def test_a_failure_names_its_cell_keeps_earlier_outputs_and_lets_the_others_run(write, tmp_path, capsys):
    out = tmp_path / "out"
    out.mkdir()
    (out / "t.csv").write_text("earlier")
    write("broken", START, saves("t", "[1]"), "1 / 0")
    write("sound", "pass")
    assert main(["reproduce", "--out", "out", "--jobs", "1"]) == 1
    message = capsys.readouterr().err
    assert "Notebook broken failed in cell 5:\n    1 / 0\nZeroDivisionError" in message
    assert "Traceback" not in message
    assert {path.name for path in visible(out)} == {"t.csv", "index.html", "sound.json"}
    assert (out / "t.csv").read_text() == "earlier"


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("import sys; sys.exit(0)", "SystemExit"),
        ("import ipywidgets; _ = ipywidgets.interact(lambda x: 1 / 0, x=3)", "ZeroDivisionError"),
        ("import os; os._exit(0)", "DeadKernelError"),
    ],
)
def test_failures_that_papermill_hides_are_failures(write, capsys, source, error):
    write("sly", source, "pass")
    assert main(["run", "sly"]) == 1
    assert f"failed in cell 3:\n    {source}\n{error}" in capsys.readouterr().err


def test_typed_values_and_awkward_paths_arrive_without_an_activated_environment(write, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    (tmp_path / "pathlib.py").write_text("raise RuntimeError")
    (tmp_path / "colorsys.py").write_text("raise RuntimeError")
    text, out = "-a \"b\" 'c' \\n é 😀 {x} $HOME", tmp_path / 'l\'été "50%" {out}'
    write(
        "typed",
        "import colorsys, pathlib",
        "pathlib.Path(out_dir, 'seen').write_text(ascii([flag, C, sizes, text]))",
        parameters='out_dir = ""\nflag = True\nC = 1.0\nsizes = [1]\ntext = ""',
    )
    values = ["-p", "flag", "false", "-p", "C", "1e-3", "-p", "sizes", "-2,3", "-p", "text", text]
    assert main(["run", "typed", *values, "--out", str(out)]) == 0
    assert (out / "seen").read_text() == ascii([False, 0.001, [-2, 3], text])


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("reproduce tabel", "Did you mean 'table'?"),
        ("run table -p job 2", "Did you mean 'jobs'?"),
        ("run table -p jobs two", "must be a whole number"),
        ("run untagged -p jobs 2", "no cell tagged 'parameters'"),
        ("run derived", "name = literal"),
        ("run cut.ipynb", "damaged"),
        ("reproduce table --jobs 0", "jobs must be"),
        ("reproduce table --data nowhere", "not a folder"),
        ("reproduce table --out cut.ipynb", "is a file"),
    ],
)
def test_bad_input_gives_one_message_and_writes_nothing(write, tmp_path, capsys, arguments, expected):
    (tmp_path / "cut.ipynb").write_bytes(write("table").read_bytes()[:50])
    write("untagged", tags=())
    write("derived", parameters="a = 1\nb = a + 1")
    assert main(arguments.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert expected in line
    assert not (tmp_path / "figures").exists()


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_signal_ends_the_kernel_and_loses_no_finished_result(write, tmp_path, wait_for, name):
    stall = "import os, pathlib, time\npathlib.Path('pid').write_text(str(os.getpid()))\ntime.sleep(600)"
    paths = [write("first", "pass"), write("slow", START, saves("t", "run.map(abs, [(-1,)])"), stall)]
    command = [sys.executable, "-m", "seaml_lib", "reproduce", *paths, "--profile", "paper", "--out", "out"]
    # A shell's background job ignores SIGINT, and passes that on.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed) as process:
        try:
            pid = tmp_path / "pid"
            kernel = psutil.Process(int(wait_for(lambda: pid.exists() and pid.read_text())))
            process.send_signal(getattr(signal, name))
            message = process.communicate(timeout=180)[1]
        finally:
            process.kill()
    wait_for(lambda: not kernel.is_running() or kernel.status() == psutil.STATUS_ZOMBIE)
    assert process.returncode == (-9 if name == "SIGKILL" else 130)
    assert "Traceback" not in message
    assert {path.name for path in visible(tmp_path / "out")} == {"index.html", "first.json"}
    assert len([path for path in tmp_path.glob("out/.cache/[!.]*") if path.is_file()]) == 1


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_after_sigkill_the_workers_end_and_the_next_run_clears_up(write, tmp_path, wait_for):
    stall = "def stall():\n    pathlib.Path(f'{os.getpid()}.pid').touch()\n    time.sleep(600)"
    path = write("slow", START, "import os, pathlib, time", stall, "run.map(stall, [(), ()])")
    command = [sys.executable, "-m", "seaml_lib", "reproduce", path, "--jobs", "2", "--out", "out"]
    with subprocess.Popen(command) as process:
        try:
            wait_for(lambda: len(list(tmp_path.glob("*.pid"))) == 2)
            family = psutil.Process(process.pid).children(recursive=True)
        finally:
            process.kill()
    wait_for(lambda: all(map(has_ended, family)))  # sooner than the tasks, or an idle worker, would end

    (left,) = tmp_path.glob("out/.cache/stage-*")
    in_use = tmp_path / f"out/.cache/stage-{os.getppid()}-abc"
    in_use.mkdir()
    write("next", "pass")
    assert main(["reproduce", "next", "--out", "out"]) == 0
    assert in_use.exists() and not left.exists()


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("error", [CellTimeoutError("A cell timed out"), KeyError("an invalid cell")])
def test_an_error_in_papermill_itself_fails_one_notebook(write, tmp_path, monkeypatch, capsys, error):
    def execute(source, *arguments, **options):
        if "first" in source.cells[0].source:
            raise error
        source.metadata.papermill = nbformat.from_dict({})
        return source

    monkeypatch.setattr(papermill, "execute_notebook", execute)
    write("first"), write("second")
    assert main(["reproduce", "--out", "out", "--jobs", "1"]) == 1
    assert f"{type(error).__name__}: {error}" in capsys.readouterr().err
    assert [path.stem for path in tmp_path.glob("out/manifests/*")] == ["second"]


def test_a_damaged_cache_entry_and_a_full_disk_are_named_on_the_terminal(write, tmp_path, capsys):
    damage = "(entry,) = run.out_dir.glob('.cache/' + '?' * 40)\nentry.write_text('cut')"
    fill = "import os\ndef full(file): raise OSError(28, 'No space left on device')\nos.fsync = full"
    compute = "run.map(abs, [(-1,)])"
    write("table", START, compute, damage, compute, fill, saves("t", "[1]"))
    assert main(["reproduce", "--profile", "paper", "--out", "out", "--jobs", "1"]) == 1
    message, (entry,) = capsys.readouterr().err, tmp_path.glob("out/.cache/" + "?" * 40)
    assert f"seaml: warning: table: The cache entry {entry} is damaged" in message
    assert re.search(r"No space left on device: '.*t\.csv'", message)


def test_a_worker_that_joblib_replaces_is_no_warning(write, capsys):
    replaced = "A worker stopped while some jobs were given to the executor."
    write("table", START, f"import warnings\nwarnings.warn({replaced!r})\nwarnings.warn('Few pairs.')")
    assert main(["reproduce", "--out", "out", "--jobs", "1"]) == 0
    assert re.findall("seaml: warning: (.*)", capsys.readouterr().err) == ["table: Few pairs."]


def test_a_download_in_the_kernel_shows_in_the_status(write, tmp_path, wait_for):
    bar = "import pathlib, time, tqdm\nbar = tqdm.tqdm(total=10, initial=4)"
    path = write("fetch", bar, "while not pathlib.Path('seen').exists(): time.sleep(0.05)")
    execution = Execution(notebooks.read_notebook(path), {}, tmp_path / "out")
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(execution.run)
        try:
            wait_for(lambda: execution.status() == "downloading 40%" or running.done())
            assert not running.done()
        finally:
            (tmp_path / "seen").touch()


def test_a_run_closes_its_event_loop(write, recwarn):
    write("table", START)
    assert main(["reproduce", "--out", "out"]) == 0
    gc.collect()
    assert not [each for each in recwarn if "unclosed event loop" in str(each.message)]


def test_a_scheduler_runs_the_tasks_on_its_workers(write, tmp_path, cluster):
    address, workers = cluster(1)  # joblib would take one thread to mean this process
    write("spread", START, "import os", saves("t", "run.map(os.getpid, [()] * 8)"))
    assert main(["reproduce", "--scheduler", address, "--out", "out"]) == 0
    _, *pids = (tmp_path / "out/t.csv").read_text().split()
    assert len(pids) == 8
    assert set(map(int, pids)) <= set(workers)
    assert address not in (tmp_path / "out/index.html").read_text()


def test_a_scheduler_that_does_not_answer_is_named(write, monkeypatch, capsys):
    pytest.importorskip("distributed", reason="needs the cluster extra")
    monkeypatch.setattr(runner, "CONNECT_SECONDS", 0.3)
    write("table")
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        assert main(["reproduce", "--scheduler", address]) == 1
    assert f"No dask scheduler answers at '{address}'" in capsys.readouterr().err


def test_a_damaged_data_file_is_named(write, tmp_path, capsys):
    (tmp_path / "data/sonar").mkdir(parents=True)
    (tmp_path / "data/sonar/sonar.all-data").write_text("0.02,0.03")
    write("needs", START, "assert not run.has('sonar')")
    assert main(["reproduce", "--data", "data"]) == 0
    assert "sonar.all-data is cut off" in capsys.readouterr().err


def test_list_shows_parameters_and_data_says_where_files_go(write, tmp_path, capsys):
    write("table")
    assert main(["list"]) == main(["data", "--data", str(tmp_path)]) == 0
    output = capsys.readouterr().out
    for expected in ("table: Title of table", "profile='quick'", "bundled", str(tmp_path / "sonar")):
        assert expected in output
