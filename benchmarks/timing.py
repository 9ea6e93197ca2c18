"""How every benchmark measures: CPU time on one thread, and peak memory in a fresh process."""

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from threadpoolctl import threadpool_limits

Result = TypeVar("Result")
COLUMNS = ["case", "against", "ours", "theirs", "unit", "ratio", "target"]


def timed(function: Callable[[], Result], *, budget: float = 0.5) -> tuple[float, Result]:
    """The least CPU time of up to five calls, repeated while they total under ``budget``, and the result."""
    times: list[float] = []
    with threadpool_limits(1):
        while not times or (len(times) < 5 and sum(times) < budget):
            start = time.process_time()
            result = function()
            times.append(time.process_time() - start)
    return min(times), result


def cpu_seconds(function: Callable[[], object], *, budget: float = 0.5) -> float:
    """The time that ``timed`` gives."""
    return timed(function, budget=budget)[0]


def peak_megabytes(code: str, *, python: str = sys.executable) -> float:
    """The peak resident memory of a fresh interpreter that runs ``code``, imports and input included."""
    # VmHWM, unlike getrusage, does not inherit the parent's peak. It needs Linux.
    report = "\nprint(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    root = Path(__file__).parent.parent
    done = subprocess.run([python, "-c", code + report], capture_output=True, text=True, check=True, cwd=root)
    return int(done.stdout.split()[-1]) * 1024 / 1e6
