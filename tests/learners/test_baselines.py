"""What is particular to ITML, SEA-ITML, LMNN and DML-eig."""

import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import scale

from seaml_lib import ITML, LMNN, SEAITML, AdaptiveBounds, DMLEig, FixedBounds
from seaml_lib.learners.lmnn import target_neighbours

X, y = scale(load_wine().data), load_wine().target
LEARNERS = [ITML, SEAITML, LMNN, DMLEig]


def metric(learner):
    return learner.fit(X, y).get_mahalanobis_matrix()


def test_itml_and_sea_itml_differ_only_in_the_bound_rule():
    adaptive, fixed = metric(SEAITML(d_max=None, random_state=0)), metric(ITML(random_state=0))
    np.testing.assert_allclose(metric(ITML(bounds=AdaptiveBounds(), random_state=0)), adaptive)
    np.testing.assert_allclose(metric(SEAITML(bounds=FixedBounds(), d_max=None, random_state=0)), fixed)
    assert not np.allclose(adaptive, fixed, atol=0.01)


@pytest.mark.parametrize("learner", LEARNERS)
def test_the_iteration_limit_warns(learner):
    with pytest.warns(ConvergenceWarning):
        assert not learner(max_iter=1).fit(X, y).converged_


@pytest.mark.parametrize(
    ("learner", "name", "value"),
    [
        (ITML, "gamma", 0),
        (ITML, "bounds", (1, 2)),
        (SEAITML, "d_max", -1),
        (LMNN, "push_weight", 1),
        (LMNN, "n_neighbors", 0),
        (DMLEig, "smoothing", 0),
        (DMLEig, "ridge", 0),
    ],
)
def test_a_parameter_out_of_range_is_named(learner, name, value):
    with pytest.raises(ValueError, match=name):
        learner(**{name: value}).fit(X, y)


def test_target_neighbours_pass_over_copies_and_pad_small_classes():
    points = np.array([[0.0], [0], [1], [3], [9], [20], [20]])
    targets = target_neighbours(points, np.array([0, 0, 0, 0, 1, 2, 2]), 2)
    assert targets.tolist() == [[2, 3], [2, 3], [0, 1], [2, 0], [-1, -1], [6, -1], [5, -1]]


@pytest.mark.parametrize("unit", [1e-6, 0.3, 1e6 / 7])
def test_pairs_that_lie_on_a_bound_do_not_make_itml_depend_on_the_unit(unit):
    whole = np.round(X[:, :4])
    expected = ITML(random_state=0).fit(whole, y).get_mahalanobis_matrix()
    np.testing.assert_allclose(
        ITML(random_state=0).fit(whole * unit, y).get_mahalanobis_matrix(), expected, atol=1e-9
    )
