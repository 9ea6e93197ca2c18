import numpy as np
import pytest
from sklearn.datasets import load_iris

from seaml_lib import SEAITML, SEAML, AdaptiveBounds, FixedBounds
from seaml_lib.experiments import ablation


def test_mean_bounds_keep_the_level_and_drop_the_adaptation():
    distances, similar = np.array([1.0, 3, 2, 10]), np.array([True, True, False, False])
    lower = AdaptiveBounds()(distances, similar)[2:].mean()
    np.testing.assert_allclose(ablation.mean_bounds(distances, similar), [1.8, 1.8, lower, lower])


def test_shuffled_bounds_keep_each_kinds_values_and_lose_their_order():
    distances = np.linspace(1, 50, 200)
    similar = np.arange(200) % 2 == 0
    adaptive = AdaptiveBounds()(distances, similar)
    shuffled = ablation.shuffled_bounds(distances, similar)
    for kind in (similar, ~similar):
        np.testing.assert_array_equal(np.sort(shuffled[kind]), np.sort(adaptive[kind]))
        assert abs(np.corrcoef(shuffled[kind], distances[kind])[0, 1]) < 0.3


def test_a_half_rule_adapts_one_kind_of_bound_alone():
    distances = np.array([1.0, 3, 2, 10])
    similar = np.array([True, True, False, False])
    lower = AdaptiveBounds()(distances, similar)[2:]
    upper_alone = ablation.adaptive_upper_bounds(distances, similar)
    np.testing.assert_allclose(upper_alone, [0.9, 2.7, lower.mean(), lower.mean()])
    np.testing.assert_allclose(ablation.adaptive_lower_bounds(distances, similar), [1.8, 1.8, *lower])


@pytest.mark.parametrize("learner", [SEAML(tol=1e-3), SEAITML(tol=1e-3)], ids=repr)
def test_percentile_bounds_may_share_one_fit_across_scales(learner):
    X, y = load_iris(return_X_y=True)
    shapes = []
    for d_max in (5.0, 5000.0):
        images = learner.set_params(bounds=FixedBounds(), d_max=d_max, random_state=0).fit_transform(X, y)[
            ::10
        ]
        shapes.append(images @ images.T / np.sum(images**2))
    np.testing.assert_allclose(*shapes, atol=2e-3)
