import json
import os
import subprocess
import sys
import time
from pathlib import Path

import matplotlib
import pytest
from hypothesis import settings

matplotlib.use("Agg")  # not through MPLBACKEND, which the kernels of nbval would inherit

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

_DATA = Path(os.environ["SEAML_DATA"]).resolve() if os.environ.get("SEAML_DATA") else None


@pytest.fixture(scope="session")
def data_dir():
    """The folder of full data sets. Tests that take it are skipped where there is none."""
    if _DATA is None or not _DATA.is_dir():
        pytest.skip("needs the data sets: set SEAML_DATA to their folder")
    return _DATA


@pytest.fixture(scope="session", autouse=True)
def _away_from_the_users_files(tmp_path_factory):
    """A test sees data only through `data_dir`, never the user's cache, and downloads nothing."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("SEAML_DATA", raising=False)
        patch.setenv("SEAML_OFFLINE", "1")
        patch.setenv("SEAML_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def wait_for():
    """Poll until a condition gives something true, and return that. The deadline only stops a hang."""

    def wait(condition):
        deadline = time.monotonic() + 180
        while not (value := condition()):
            assert time.monotonic() < deadline, "gave up waiting"
            time.sleep(0.05)
        return value

    return wait


@pytest.fixture
def cluster(tmp_path, wait_for):
    """Start a dask scheduler and one-thread workers on loopback; return its address and workers by pid."""
    distributed = pytest.importorskip("distributed", reason="needs the cluster extra")
    home = tmp_path / "cluster"  # empty: the workers have no data
    home.mkdir()
    processes = []

    def dask(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", "scheduler.json"]
        processes.append(subprocess.Popen(command, cwd=home, stderr=subprocess.DEVNULL))
        return processes[-1]

    def start(n_workers=2):
        dask("scheduler", "--port", "0")
        note = home / "scheduler.json"
        wait_for(lambda: note.exists() and note.read_text().strip().endswith("}"))
        address = json.loads(note.read_text())["address"]
        workers = [start.add_worker() for _ in range(n_workers)]
        with distributed.Client(address) as client:
            client.wait_for_workers(n_workers, timeout=180)
        return address, {worker.pid: worker for worker in workers}

    start.add_worker = lambda: dask("worker", "--nthreads", "1", "--no-nanny", "--local-directory", ".")
    yield start
    for process in processes:
        process.kill()
        process.wait()
