"""The trace-ratio solver against a generalized eigenproblem, scikit-learn's LDA, and Newton around ARPACK."""

from functools import partial

import numpy as np
import pandas as pd
import scipy.linalg
from scipy.sparse.linalg import eigsh
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.model_selection import StratifiedShuffleSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from benchmarks.timing import COLUMNS, cpu_seconds, peak_megabytes, timed
from seaml_lib import TraceRatio, solve_trace_ratio
from seaml_lib.datasets import is_available, load_dataset
from seaml_lib.experiments.trace_ratio_cost import dense_problem
from seaml_lib.scatter import class_scatter


def row(case, against, ours, theirs, unit, target):
    return [case, against, ours, theirs, unit, ours / theirs, target]


def require(condition, message):
    if not condition:
        raise RuntimeError(message)


def dense_rows():
    for size in (2_000, 3_000):
        A, B = dense_problem(size, 20, seed=0)
        for d in (10, 40):
            ours, result = timed(partial(solve_trace_ratio, A, B, d))
            theirs = cpu_seconds(partial(scipy.linalg.eigh, A, B, subset_by_index=(size - d, size - 1)))
            f = np.linalg.eigvalsh(A - result.rho * B)[-d:].sum()
            require(abs(f) < 1e-10 * np.vdot(result.W, A @ result.W), f"f(rho) is {f:.1e}, not zero.")
            yield row(
                f"dense m = {size}, 20 classes, d = {d}", "eigh(A, B), top d", ours, theirs, "s", "<= 2"
            )


def orl_rows():
    orl = load_dataset("orl")
    theirs = cpu_seconds(partial(LinearDiscriminantAnalysis().fit, orl.X, orl.y), budget=2)
    for case, ridge in (("ridge 1", 1.0), ("ridge searched", "auto")):
        ours, model = timed(partial(TraceRatio(39, ridge=ridge).fit, orl.X, orl.y), budget=2)
        require(model.converged_ and model.residual_ < 1e-9, "ORL was not solved exactly.")
        yield row(f"ORL 400 x 10304, d = 39, {case}", "scikit-learn LDA (SVD)", ours, theirs, "s", "<= 2")
    peak = peak_megabytes(
        "from seaml_lib import TraceRatio; from seaml_lib.datasets import load_dataset\n"
        "orl = load_dataset('orl'); TraceRatio(39).fit(orl.X, orl.y)"
    )
    yield row("ORL, whole process", "one m x m matrix", peak, 8 * orl.X.shape[1] ** 2 / 1e6, "MB", "< 1")


def newton_arpack(A, B, d):
    """The slides' algorithm on ARPACK, with a good start, warm starts and a tolerance that tightens."""
    W, tol = np.linalg.svd(A.rows, full_matrices=False)[2][:d].T, 1e-2
    rho = np.vdot(W, A @ W) / np.vdot(W, B @ W)
    while True:
        W = eigsh(A - rho * B, d, which="LA", v0=W.sum(axis=1), tol=tol)[1]
        rho, previous = np.vdot(W, A @ W) / np.vdot(W, B @ W), rho
        change = (rho - previous) / rho
        if change < 1e-6 and tol <= 1e-6:
            return rho
        tol = float(np.clip(10 * change**2, 1e-6, 1e-2))


def newsgroups_rows():
    news = load_dataset("20newsgroups")
    A, B = class_scatter(TfidfTransformer().fit_transform(news.X), news.y)
    B = B.regularised(1.0)
    ours, result = timed(partial(solve_trace_ratio, A, B, 15))
    theirs, rho = timed(partial(newton_arpack, A, B, 15))
    require(result.converged and abs(result.rho - rho) < 1e-9 * rho, "The two solvers disagree.")
    yield row("20 Newsgroups 18846 x 26214, d = 15", "Newton around warm ARPACK", ours, theirs, "s", "<= 0.5")
    peak = peak_megabytes(
        "from sklearn.feature_extraction.text import TfidfTransformer\n"
        "from seaml_lib import TraceRatio; from seaml_lib.datasets import load_dataset\n"
        "news = load_dataset('20newsgroups')\n"
        "TraceRatio(15).fit(TfidfTransformer().fit_transform(news.X), news.y)"
    )
    yield row("20 Newsgroups, default TraceRatio, whole process", "500 MB", peak, 500, "MB", "< 1")


def digits_rows():
    digits, splits = load_dataset("digits"), StratifiedShuffleSplit(10, test_size=0.3, random_state=0)
    ours, theirs = (
        100
        * cross_val_score(make_pipeline(model, KNeighborsClassifier(3)), digits.X, digits.y, cv=splits).mean()
        for model in (TraceRatio(9), LinearDiscriminantAnalysis())
    )
    yield row("raw digits, d = 9, 3-NN accuracy", "scikit-learn LDA", ours, theirs, "%", "within 1.5 points")


def run() -> pd.DataFrame:
    rows = [*dense_rows(), *digits_rows()]
    for name, measure in (("orl", orl_rows), ("20newsgroups", newsgroups_rows)):
        if is_available(name):
            rows += measure()
        else:
            print(f"Left out {name}, which is not on disk: see `seaml data`.")
    return pd.DataFrame(rows, columns=COLUMNS)
