import cvxpy as cp
import numpy as np
import pytest
from sklearn.datasets import load_iris

from seaml_lib import PairSVM, sample_pairs

X, y = load_iris(return_X_y=True)
DRAWN = sample_pairs(X, y, n_pairs=120, random_state=1000)
PAIRS, SIMILAR = X[DRAWN.indices], DRAWN.similar


@pytest.mark.parametrize("C", [0.01, 1])
def test_agrees_with_cvxpy(C):
    centred = PAIRS - PAIRS.mean(axis=(0, 1))
    a, b = (centred / np.sqrt(np.mean(centred**2))).transpose(1, 0, 2)
    features = np.c_[np.abs(a - b), a * b, np.ones(len(a))]
    w = cp.Variable(9)
    slack = cp.pos(1 - cp.multiply(np.where(SIMILAR, 1, -1), features @ w))
    cp.Problem(cp.Minimize(cp.sum_squares(w) / 2 + C * cp.sum_squares(slack))).solve(solver="CLARABEL")
    scores = PairSVM(C=C).fit(PAIRS, SIMILAR).decision_function(PAIRS)
    np.testing.assert_allclose(scores, features @ w.value, atol=0.02)


def test_units_and_the_order_within_a_pair_do_not_matter():
    expected = PairSVM().fit(PAIRS, SIMILAR).decision_function(PAIRS)
    moved = X * 1e3 + 1e6
    model = PairSVM().fit(DRAWN.indices, SIMILAR, X=moved)
    np.testing.assert_allclose(model.decision_function(DRAWN.indices[:, ::-1], X=moved), expected, atol=1e-4)
