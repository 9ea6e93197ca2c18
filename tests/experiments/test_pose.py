import numpy as np
import pytest

from seaml_lib import ITML
from seaml_lib.datasets.toys import arcs
from seaml_lib.experiments.pose import manifold_reach, map_held_out


def test_reach_by_hand():
    # 0 and 1 accept both of their own, 9 accepts 4, and 3 and 4 are nearest to each other.
    points = np.array([[0.0], [1], [3], [4], [9]])
    assert manifold_reach(points, np.array([0, 0, 0, 1, 1])) == pytest.approx(100 * 5 / 8)


def test_new_people_are_held_out_whole():
    people = np.arange(40) // 5
    _, tested = map_held_out(np.ones((40, 2)), people, None, new_people=True, seed=1000)
    assert np.unique(tested, return_counts=True)[1].tolist() == [5] * 4


def test_learning_widens_the_reach_on_curves():
    before, after = (manifold_reach(*map_held_out(*arcs(), model, False, 1000)) for model in (None, ITML()))
    assert after > before + 10
