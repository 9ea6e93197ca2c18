import gc
import io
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


@pytest.mark.slow
def test_readers_run_last_and_separate_runs_add_up_in_one_gallery(write, tmp_path):
    write("report", START, saves("verdict", "run.read_table('t').value + 1"))
    write("table", START, "run.map(dict, [{'seed': seed} for seed in (0, 1, 2, 7)])", saves("t", "[41]"))
    assert main(["reproduce", "--jobs", "2", "--data", str(tmp_path)]) == 0
    write("later", "pass")
    assert main(["reproduce", "later"]) == 0
    out = tmp_path / "figures/quick"
    assert (out / "report/verdict.csv").read_text() == "value\n42\n"
    page = (out / "index.html").read_text()
    for expected in ("Title of table", ">42<", "A &lt;b&gt;caption", "numpy "):
        assert expected in page
    later, _, table = manifest.load_all(out)
    assert later["title"] == "Title of later"
    assert table["cpu_seconds"] > 0 and table["seeds"] == [0, 1, 2, 7]
    assert table["outputs"][0]["files"] == ["table/t.csv", "table/t.md", "table/t.tex"]
    assert not any(str(tmp_path).encode() in content for content in visible(out).values())


@pytest.mark.slow
def test_a_failure_names_its_cell_keeps_earlier_outputs_and_lets_the_others_run(write, tmp_path, capsys):
    out = tmp_path / "out"
    (out / "broken").mkdir(parents=True)
    (out / "broken/t.csv").write_text("earlier")
    write("broken", START, saves("t", "[1]"), "1 / 0")
    write("sound", "pass")
    assert main(["reproduce", "--out", "out", "--jobs", "1"]) == 1
    message = capsys.readouterr().err
    assert "Notebook broken failed in cell 5:\n    1 / 0\nZeroDivisionError" in message
    assert "Traceback" not in message
    assert {path.name for path in visible(out)} == {"t.csv", "index.html", "sound.json"}
    assert (out / "broken/t.csv").read_text() == "earlier"


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("import sys; sys.exit(0)", "SystemExit"),
        ("import ipywidgets; _ = ipywidgets.interact(lambda x: 1 / 0, x=3)", "ZeroDivisionError"),
        ("import os; os._exit(0)", "DeadKernelError"),
    ],
)
@pytest.mark.slow
def test_failures_that_papermill_hides_are_failures(write, capsys, source, error):
    write("sly", source, "pass")
    assert main(["run", "sly"]) == 1
    assert f"failed in cell 3:\n    {source}\n{error}" in capsys.readouterr().err


@pytest.mark.slow
def test_typed_values_and_awkward_paths_arrive_without_an_activated_environment(write, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    (tmp_path / "pathlib.py").write_text("raise RuntimeError")
    (tmp_path / "colorsys.py").write_text("raise RuntimeError")
    text, out = "-a \"b\" 'c' \\n é 😀 {x} $HOME", tmp_path / 'l\'été "50%" {out}'
    write(
        "typed",
        "import colorsys, pathlib",
        "assert pathlib.Path(sets[1].partition(':')[0]).read_text() == 'kind'",
        "pathlib.Path(out_dir, 'seen').write_text(ascii([flag, C, sizes, text, name]))",
        parameters='out_dir = ""\nflag = True\nC = 1.0\nsizes = (1,)\ntext = ""\nname = ""\nsets = []',
    )
    values = ["-p", "flag", "false", "-p", "C", "1e-3", "-p", "sizes", "-2,3", "-p", "text", text]
    values += ["-p", "name", "1.50", "-p", "sets", "wine,mine.csv:kind"]
    (tmp_path / "mine.csv").write_text("kind")
    assert main(["run", "typed", *values, "--out", str(out)]) == 0
    assert (out / "seen").read_text() == ascii([False, 0.001, (-2, 3), text, "1.50"])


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
        ("reproduce table --style nowhere", "no style sheet"),
        ("run table --style cut.ipynb", "Line 1 of cut.ipynb is no setting"),
        ("verify table --results nowhere", "has no records"),
        ("verify table --sample 0", "--sample"),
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
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
@pytest.mark.slow
def test_a_signal_ends_the_kernel_and_loses_no_finished_result(write, tmp_path, wait_for, name):
    stall = "import os, pathlib, time\npathlib.Path('pid').write_text(str(os.getpid()))\ntime.sleep(600)"
    compute = (
        "from seaml_lib.experiments.tasks import Task\nrun.recorded('r', lambda x: {'y': x}, [Task({}, x=1)])"
    )
    paths = [write("first", "pass"), write("slow", START, compute, saves("t", "[1]"), stall)]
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
    assert process.returncode == 130
    assert "Traceback" not in message
    assert {path.name for path in visible(tmp_path / "out")} == {
        "index.html",
        "first.json",
        "r.csv",
        "r.json",
    }


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.slow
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


@pytest.mark.slow
def test_warnings_missing_data_and_a_full_disk_are_named_on_the_terminal(write, tmp_path, capsys):
    (tmp_path / "data/sonar").mkdir(parents=True)
    (tmp_path / "data/sonar/sonar.all-data").write_text("0.02,0.03")
    harmless = "A worker stopped while some jobs were given to the executor."  # joblib replaces idle ones
    warn = f"import warnings\nwarnings.warn({harmless!r})\nwarnings.warn('Few pairs.')"
    fill = "import os\ndef full(file): raise OSError(28, 'No space left on device')\nos.fsync = full"
    write("needs", START, warn, "assert not run.has('sonar')")
    write("table", START, fill, saves("t", "[1]"))
    assert main(["reproduce", "--data", "data", "--jobs", "1"]) == 1
    message = capsys.readouterr().err
    assert re.findall("seaml: warning: needs: (.*)", message) == ["Few pairs."]
    assert "sonar.all-data is cut off" in message
    assert re.search(r"No space left on device: '.*t\.csv'", message)


@pytest.mark.slow
def test_a_style_sheet_reaches_the_figures(write, tmp_path):
    (tmp_path / "journal.mplstyle").write_text("font.family: serif\nfont.size: 8\nfigure.figsize: 3.3, 2.5\n")
    draw = "import matplotlib.pyplot as plt\nfigure, ax = plt.subplots(figsize=(7, 3))"
    write("plot", START, draw, "run.save_figure('fig1', figure, pd.DataFrame({'x': [1]}), 'Caption.')")
    assert main(["run", "plot", "--style", "journal.mplstyle", "--out", "out"]) == 0
    pdf = (tmp_path / "out/fig1.pdf").read_bytes()
    assert b"/MediaBox [ 0 0 237.6 " in pdf and b"DejaVuSerif" in pdf and b"DejaVuSans" not in pdf


@pytest.mark.slow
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


@pytest.mark.slow
def test_a_run_closes_its_event_loop(write, recwarn):
    write("table", "pass")
    assert main(["reproduce", "--out", "out"]) == 0
    gc.collect()
    assert not [each for each in recwarn if "unclosed event loop" in str(each.message)]


@pytest.mark.slow
def test_a_scheduler_runs_the_tasks_on_its_workers(write, tmp_path, cluster):
    address, workers = cluster(1)  # joblib would take one thread to mean this process
    write("spread", START, "import os", saves("t", "run.map(os.getpid, [()] * 8)"))
    assert main(["reproduce", "--scheduler", address, "--out", "out"]) == 0
    _, *pids = (tmp_path / "out/spread/t.csv").read_text().split()
    assert len(pids) == 8
    assert set(map(int, pids)) <= set(workers)
    assert address not in (tmp_path / "out/index.html").read_text()


@pytest.mark.slow
def test_a_scheduler_that_does_not_answer_is_named(write, monkeypatch, capsys):
    pytest.importorskip("distributed", reason="needs the cluster extra")
    monkeypatch.setattr(runner, "CONNECT_SECONDS", 0.3)
    write("table")
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        assert main(["reproduce", "--scheduler", address]) == 1
    assert f"No dask scheduler answers at '{address}'" in capsys.readouterr().err


def test_list_shows_parameters_and_data_says_where_files_go(write, tmp_path, capsys):
    write("table")
    assert main(["list"]) == main(["data", "--data", str(tmp_path)]) == 0
    output = capsys.readouterr().out
    for expected in ("table: Title of table", "profile='quick'", "bundled", str(tmp_path / "sonar")):
        assert expected in output


@pytest.mark.parametrize("command", ["list", "data", "--help", "reproduce --help"])
@pytest.mark.parametrize("encoding", ["cp1251", "ascii"])
def test_a_terminal_that_lacks_a_letter_loses_no_output(write, monkeypatch, command, encoding):
    write("café")

    def lines_printed(encoding):
        stream = io.TextIOWrapper(io.BytesIO(), encoding, write_through=True)
        monkeypatch.setattr(sys, "stdout", stream)
        status = main(command.split())
        return status, stream.buffer.getvalue().count(b"\n")

    assert lines_printed(encoding) == lines_printed("utf-8")
