import pytest

from seaml_lib import AutoMetric
from seaml_lib.datasets import load_dataset
from seaml_lib.experiments.extensions import INGREDIENTS, score_ingredients
from seaml_lib.experiments.splits import protocol_for, score_split


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
def test_the_shared_search_scores_autometric_as_a_plain_fit_does(seed):
    protocol = protocol_for(load_dataset("iris"))
    scores = score_ingredients(protocol, seed, budget=8)
    assert scores["AutoMetric"] == score_split(protocol, AutoMetric(budget=8), seed)["accuracy"]
    assert {f"{name} only" for name in INGREDIENTS} < set(scores)
