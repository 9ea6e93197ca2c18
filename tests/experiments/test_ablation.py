import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from seaml_lib import AdaptiveBounds
from seaml_lib.experiments import ablation


def test_mean_bounds_keep_the_level_and_drop_the_adaptation():
    distances, similar = np.array([1.0, 3, 2, 10]), np.array([True, True, False, False])
    lower = AdaptiveBounds()(distances, similar)[2:].mean()
    np.testing.assert_allclose(ablation.mean_bounds(distances, similar), [1.8, 1.8, lower, lower])


@pytest.mark.parametrize("solver", ablation.STRENGTHS)
def test_percentile_bounds_may_share_one_fit_across_scales(solver):
    X, y = load_iris(return_X_y=True)
    shapes = []
    for d_max in (5.0, 5000.0):
        learner = ablation.learner_for(ablation.Condition(solver, d_max), "fixed at percentiles")
        images = learner.set_params(random_state=0).fit(X, y).transform(X[::10])
        shapes.append(images @ images.T / np.sum(images**2))
    np.testing.assert_allclose(*shapes, atol=2e-3)


def test_each_row_compares_adaptive_bounds_with_the_named_rule():
    conditions = [ablation.Condition("Frobenius", 5.0), ablation.Condition("Frobenius", 500.0)]
    accuracy = dict(zip(ablation.RULES.values(), (90, 89, 85), strict=True))
    scores = pd.DataFrame(
        [
            ("wine", name, 0, 70, 30, accuracy[learner.bounds])
            for name, learner in ablation.ablation_methods(conditions).items()
        ],
        columns=["dataset", "method", "run", "n_train", "n_test", "accuracy"],
    )
    table = ablation.compare_rules(scores, conditions)
    assert table["gain"].tolist() == [1, 5, 1, 5]
    assert table["against"].tolist() == 2 * ["fixed at the means", "fixed at percentiles"]
