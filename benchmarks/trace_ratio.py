"""The trace-ratio solver against generalized eigenproblems, Newton around ARPACK, and published counts."""

from functools import partial

import numpy as np
import pandas as pd
import scipy.linalg
import scipy.sparse as sp
from scipy.sparse.linalg import aslinearoperator, eigsh
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.model_selection import StratifiedShuffleSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from benchmarks.timing import COLUMNS, cpu_seconds, peak_megabytes, timed
from seaml_lib import TraceRatio, solve_trace_ratio
from seaml_lib.datasets import is_available, load_dataset
from seaml_lib.experiments import published
from seaml_lib.experiments.trace_ratio_cost import (
    dense_problem,
    fold_covariances,
    low_rank_lda,
    matrix_free_lda,
)
from seaml_lib.scatter import class_scatter

EIGH = "eigh(A, B), top d"
# Each problem has 20 classes, so A has rank 19 unless it is full. Then come the targets, for each d.
DENSE = [
    ("m = 2000", {"size": 2000, "ridge": 0}, {10: "< 1", 40: "<= 1"}),
    ("m = 3000", {"size": 3000, "ridge": 0}, {10: "<= 0.4", 40: "<= 1"}),
    ("m = 3000, ridge 0.1", {"size": 3000, "ridge": 0.1}, {10: "<= 0.4", 24: "<= 1"}),
    ("m = 3000, ridge 0.1, steep spectrum", {"size": 3000, "ridge": 0.1, "decay": 2}, {10: "<= 0.4"}),
    ("m = 3000, ridge 0.1, A of full rank", {"size": 3000, "ridge": 0.1, "full_rank": True}, {10: "<= 0.6"}),
]


def row(case, against, ours, theirs, unit, target):
    return [case, against, ours, theirs, unit, ours / theirs, target]


def require(condition, message):
    if not condition:
        raise RuntimeError(message)


def in_turns(ours, theirs):
    """The lesser of two times for each side, taken in turns, and our result."""
    first, result = timed(ours)
    their_first = cpu_seconds(theirs)
    return min(first, cpu_seconds(ours)), min(their_first, cpu_seconds(theirs)), result


def dense_rows():
    for name, options, targets in DENSE:
        A, B = dense_problem(n_classes=20, seed=0, **options)
        for d, target in targets.items():
            eigh = partial(scipy.linalg.eigh, A, B, subset_by_index=(len(A) - d, len(A) - 1))
            ours, theirs, result = in_turns(partial(solve_trace_ratio, A, B, d), eigh)
            f = np.linalg.eigvalsh(A - result.rho * B)[-d:].sum()
            require(abs(f) < 1e-10 * np.vdot(result.W, A @ result.W), f"f(rho) is {f:.1e}, not zero.")
            yield row(f"dense {name}, d = {d}", EIGH, ours, theirs, "s", target)
            if name == "m = 3000" and d == 10:
                fair = cpu_seconds(partial(low_rank_lda, A, B, d))
                yield row(f"dense {name}, d = {d}", "low-rank LDA", ours, fair, "s", "")


def tridiagonal_rows():
    m, d = 8000, 4
    B = sp.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(m, m))
    smallest = 4 * np.sin(np.arange(1, d + 1) * np.pi / (2 * m + 2)) ** 2
    ours, result = timed(partial(solve_trace_ratio, sp.eye_array(m), B, d))
    is_exact = np.isclose(result.rho, d / smallest.sum(), rtol=1e-10)
    require(result.converged and is_exact, "The tridiagonal problem was not solved.")
    yield row("A = I, B tridiagonal, m = 8000, d = 4", "one second", ours, 1, "s", "< 1")


def fashion_rows():
    fashion = load_dataset("fashion-mnist")
    A, pooled = fold_covariances(fashion.X, fashion.y, fold=0)
    for s in (0.1, 0):
        name = f"Fashion-MNIST, s = {s}"
        B = (1 - s) * pooled + s * np.eye(len(A))
        result = solve_trace_ratio(aslinearoperator(A), aslinearoperator(B), 9, solver="lanczos")
        is_exact = result.converged and result.steps[-1].residual < published.FERRANDI_TOLERANCE
        require(is_exact, f"{name} stopped short of the published rule.")
        theirs = published.FERRANDI[name].subspace_products
        yield row(f"{name}, with the certificate", "published", result.n_products, theirs, "products", "< 1")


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
    W = np.linalg.svd(A.rows, full_matrices=False)[2][:d].T
    rho = np.vdot(W, A @ W) / np.vdot(W, B @ W)
    tol = 1e-2
    while True:
        W = eigsh(A - rho * B, d, which="LA", v0=W.sum(axis=1), tol=tol)[1]
        previous = rho
        rho = np.vdot(W, A @ W) / np.vdot(W, B @ W)
        change = (rho - previous) / rho
        if change < 1e-6 and tol <= 1e-6:
            return rho
        tol = float(np.clip(10 * change**2, 1e-6, 1e-2))


def newsgroups_rows():
    news = load_dataset("20newsgroups")
    A, B = class_scatter(TfidfTransformer().fit_transform(news.X), news.y)
    B = B.regularised(1.0)
    case = "20 Newsgroups 18846 x 26214, d = 15"
    ours, lda, result = in_turns(partial(solve_trace_ratio, A, B, 15), partial(matrix_free_lda, A, B, 15))
    arpack, rho = timed(partial(newton_arpack, A, B, 15))
    require(result.converged and abs(result.rho - rho) < 1e-9 * rho, "The two solvers disagree.")
    yield row(case, "Newton around warm ARPACK", ours, arpack, "s", "<= 0.5")
    yield row(case, "matrix-free LDA", ours, lda, "s", "<= 1")
    peak = peak_megabytes(
        "from sklearn.feature_extraction.text import TfidfTransformer\n"
        "from seaml_lib import TraceRatio; from seaml_lib.datasets import load_dataset\n"
        "news = load_dataset('20newsgroups')\n"
        "TraceRatio(15).fit(TfidfTransformer().fit_transform(news.X), news.y)"
    )
    yield row("20 Newsgroups, default TraceRatio, whole process", "500 MB", peak, 500, "MB", "< 1")


def digits_rows():
    digits = load_dataset("digits")
    splits = StratifiedShuffleSplit(10, test_size=0.3, random_state=0)

    def accuracy(model):
        classifier = make_pipeline(model, KNeighborsClassifier(3))
        return 100 * cross_val_score(classifier, digits.X, digits.y, cv=splits).mean()

    ours = accuracy(TraceRatio(9))
    theirs = accuracy(LinearDiscriminantAnalysis())
    yield row("raw digits, d = 9, 3-NN accuracy", "scikit-learn LDA", ours, theirs, "%", "within 1.5 points")


def run() -> pd.DataFrame:
    rows = [*dense_rows(), *tridiagonal_rows(), *digits_rows()]
    for name, measure in {
        "fashion-mnist": fashion_rows,
        "orl": orl_rows,
        "20newsgroups": newsgroups_rows,
    }.items():
        if is_available(name):
            rows += measure()
        else:
            print(f"Left out {name}, which is not on disk: see `seaml data`.")
    return pd.DataFrame(rows, columns=COLUMNS)
