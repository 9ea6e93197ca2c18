import tracemalloc

import cvxpy as cp
import numpy as np
import pytest
from scipy.spatial.distance import cdist

from seaml_lib.learners.lmnn import target_neighbours
from seaml_lib.solvers.baselines import impostors, lmnn
from seaml_lib.solvers.baselines.lmnn import solve_lmnn


def solve(*problem, **options):
    return solve_lmnn(*problem, **{"push_weight": 0.5, "tol": 1e-3, "max_iter": 1000} | options)


def problem(n, separation=2.0):
    labels = np.arange(n) % 3
    labels[:3] = 3, 3, 4  # classes too small for three targets
    X = np.random.default_rng(0).normal(size=(n, 3)) * [1, 1, 2]
    X[:, 0] += separation * labels
    return X, labels, target_neighbours(X, labels, 3)


def objective(X, labels, targets, metric, weight=0.5):
    distances = cdist(X, X, "mahalanobis", VI=metric + 1e-14 * np.eye(3)) ** 2
    return sum(
        (1 - weight) * distances[i, j]
        + weight * np.maximum(1 + distances[i, j] - distances[i, labels != labels[i]], 0).sum()
        for i, row in enumerate(targets)
        for j in row[row >= 0]
    )


@pytest.mark.parametrize("weight", [0.1, 0.5, 0.9])
def test_matches_the_semidefinite_program_over_all_triplets(weight):
    X, labels, targets = problem(36)
    pairs = np.array([(i, j) for i, row in enumerate(targets) for j in row[row >= 0]])
    triplets = np.array([(i, j, other) for i, j in pairs for other in np.flatnonzero(labels != labels[i])])
    metric = cp.Variable((3, 3), PSD=True)

    def distances(rows):
        z = X[rows[:, 0]] - X[rows[:, 1]]
        return (z[:, :, None] * z[:, None, :]).reshape(-1, 9) @ cp.vec(metric, order="C")

    push = cp.sum(cp.pos(1 + distances(triplets[:, :2]) - distances(triplets[:, ::2])))
    optimum = cp.Problem(cp.Minimize((1 - weight) * cp.sum(distances(pairs)) + weight * push)).solve(
        "CLARABEL"
    )

    result = solve(X, labels, targets, push_weight=weight, tol=1e-7)
    assert result.converged
    assert objective(X, labels, targets, result.metric, weight) == pytest.approx(optimum, rel=1e-5)
    assert result.objective == pytest.approx(optimum, rel=1e-5)


@pytest.mark.parametrize("max_iter", [1, 12, 1000])
def test_the_objective_counts_impostors_beyond_the_working_set(max_iter, monkeypatch):
    monkeypatch.setattr(impostors, "_BLOCK_ENTRIES", 1)
    monkeypatch.setattr(lmnn, "_FIRST_QUOTA", 2)
    X, labels, targets = problem(300, separation=0.5)
    result = solve(X, labels, targets, max_iter=max_iter)
    assert result.converged == (max_iter == 1000)
    assert result.objective == pytest.approx(objective(X, labels, targets, result.metric), rel=1e-4)


def test_a_full_working_set_is_reported_as_not_converged(monkeypatch):
    monkeypatch.setattr(lmnn, "_MAX_WORKING_PAIRS", 600)
    assert not solve(*problem(300, separation=0.0)).converged


def test_memory_is_far_below_one_byte_for_each_pair_of_rows():
    solve(*problem(30))
    arguments = problem(8000, separation=6.0)
    tracemalloc.start()
    solve(*arguments, max_iter=10)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8000**2 / 3


def test_an_optimum_at_zero_is_returned_exactly():
    X, labels = np.arange(12.0)[:, None], np.arange(12) % 4
    result = solve(X, labels, target_neighbours(X, labels, 2))
    assert not result.metric.any()
    assert result.objective == pytest.approx(0.5 * 12 * 2 * 9)
