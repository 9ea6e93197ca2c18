"""The explorers' median redraw on their default data: from a control's new value to the finished PNG."""

import time
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.timing import COLUMNS
from seaml_lib.plots.explorers import BoundsExplorer, MetricExplorer, TraceRatioExplorer, VerificationExplorer
from seaml_lib.plots.explorers.base import Explorer

BUDGET_MS = 200.0


def sweeps() -> Iterator[tuple[Explorer, str, Iterable[float]]]:
    """No value repeats, so a redraw that needs a solve cannot find one in a cache."""
    bounds = BoundsExplorer()
    yield bounds, "d_max", np.geomspace(3, 1000, 11)
    yield bounds, "N_d", np.geomspace(0.1, 1000, 11)
    metric = MetricExplorer()
    yield metric, "C", np.geomspace(1e-4, 1e3, 11)
    yield metric, "d_max", np.geomspace(3, 1000, 11)
    verification = VerificationExplorer()
    yield verification, "delta", np.linspace(0.05, 1, 11) * verification.controls["delta"].max
    yield verification, "C", np.geomspace(1e-3, 100, 10)
    trace_ratio = TraceRatioExplorer()
    yield trace_ratio, "rho", np.linspace(0.05, 1, 11) * trace_ratio.controls["rho"].max
    yield trace_ratio, "d", range(3, 13)


def run() -> pd.DataFrame:
    rows = []
    with threadpool_limits(1):
        for explorer, name, values in sweeps():
            times = []
            for value in values:
                start = time.process_time()
                explorer.controls[name].value = value
                times.append(1000 * (time.process_time() - start))
                assert explorer.numbers, explorer.sentence  # a refusal draws nothing, and would flatter
            median = float(np.median(times))
            case = f"{type(explorer).__name__}, moving {name}"
            rows.append([case, "the budget", median, BUDGET_MS, "ms", BUDGET_MS / median, 1.0])
    return pd.DataFrame(rows, columns=COLUMNS)
