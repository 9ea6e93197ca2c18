from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_digits

from seaml_lib.experiments.recognition import recognition_split
from seaml_lib.experiments.trace_ratio_cost import covariances, dense_problem, low_rank_lda, matrix_free_lda
from seaml_lib.scatter import class_scatter
from seaml_lib.solvers.trace_ratio import ratio_trace


def test_every_method_recognises_digits_and_none_recognises_noise():
    X, y = load_digits(return_X_y=True)
    rows = pd.DataFrame(recognition_split(X, y, 6, [9, 12, 500], seed=1000))
    assert rows.groupby("dimension").size().to_dict() == {9: 5, 12: 4}
    assert rows.accuracy.min() > 70
    shuffled = np.random.default_rng(0).permutation(y)
    assert pd.DataFrame(recognition_split(X, shuffled, 6, [9], seed=1000)).accuracy.max() < 14


def test_matrix_free_lda_solves_the_generalized_eigenproblem():
    A, B = class_scatter(sparse.random_array((120, 200), density=0.1, random_state=0), np.arange(120) % 5)
    B = B.regularised(1.0)
    values, W = matrix_free_lda(A, B, 3)
    assert values == pytest.approx(ratio_trace(A, B, 3).eigenvalues, rel=1e-10)
    np.testing.assert_allclose(W.T @ (B @ W), np.eye(3), atol=1e-4)


def test_low_rank_lda_solves_it_up_to_the_rank_of_a():
    A, B = dense_problem(60, 5, seed=0, ridge=0.1)
    values, W = low_rank_lda(A, B, 7)
    assert values == pytest.approx(ratio_trace(A, B, 4).eigenvalues, rel=1e-10)
    np.testing.assert_allclose(A @ W, B @ W * values, atol=1e-9)
    assert np.linalg.matrix_rank(dense_problem(60, 5, seed=0, ridge=0.1, full_rank=True)[0]) == 60


def test_the_pooled_covariance_is_the_mean_of_equal_classes():
    pixels = np.random.default_rng(0).uniform(0, 255, (40, 3))
    between, pooled = covariances(pixels, np.arange(40) % 2)
    even, odd = pixels[::2] / 255, pixels[1::2] / 255
    np.testing.assert_allclose(pooled, (np.cov(even.T) + np.cov(odd.T)) / 2)
    np.testing.assert_allclose(
        between, np.cov([even.mean(axis=0), odd.mean(axis=0)], rowvar=False, bias=True)
    )


def test_the_manual_quotes_the_outcomes():
    root = Path(__file__).parents[2]
    outcomes = pd.read_csv(root / "figures/trace_ratio_recognition/trace_ratio_outcomes.csv")
    wins, level, losses = outcomes[["win", "level", "loss"]].sum()
    page = (root / "docs/trace-ratio.md").read_text("utf-8")
    assert f"wins {wins} and loses {losses} of {wins + level + losses} settings" in page


def test_an_earlier_choice_of_ridges_can_be_repeated():
    digits = load_digits()
    chosen = recognition_split(digits.data, digits.target, 6, [2], seed=0)
    ridges = [score.ridge for score in chosen]
    assert recognition_split(digits.data, digits.target, 6, [2], seed=0, ridges=ridges)[1:] == chosen[1:]
    other = recognition_split(digits.data, digits.target, 6, [2], seed=0, ridges=[1e3] * len(chosen))
    assert {score.ridge for score in other[1:]} == {1e3}
    assert [score.accuracy for score in other] != [score.accuracy for score in chosen]
