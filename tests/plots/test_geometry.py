import numpy as np
import pytest
from matplotlib.figure import Figure

from seaml_lib.plots.geometry import draw_ball, draw_classes, draw_pair_distances


@pytest.fixture
def ax():
    return Figure().add_subplot()


def test_a_ball_joins_points_at_one_distance_and_leaves_the_limits_alone(ax):
    metric, centre = np.array([[4.0, 1.0], [1.0, 0.5]]), np.array([5.0, -2.0])
    ax.plot([0, 1], [0, 1])
    draw_ball(ax, metric, 3.0, centre=centre)
    z = ax.lines[-1].get_xydata() - centre
    np.testing.assert_allclose(np.einsum("ij,jk,ik->i", z, metric, z), 9.0)
    assert ax.get_xlim()[1] < 1.1


def test_a_singular_metric_gives_a_long_band_and_zero_gives_nothing(ax):
    draw_ball(ax, np.zeros((2, 2)), 1.0)
    assert not ax.lines
    draw_ball(ax, np.diag([4.0, 0.0]), 1.0)
    np.testing.assert_allclose(np.abs(ax.lines[0].get_xydata()).max(axis=0), [0.5, 50])


def test_classes_differ_in_colour_or_marker_beyond_ten(ax):
    draw_classes(ax, np.zeros((40, 2)), np.arange(40))
    assert len({(line.get_color(), line.get_marker()) for line in ax.lines}) == 40


def test_every_pair_is_drawn_once_and_those_off_the_scale_on_the_edge(ax):
    ax.set(xlim=(0, 10), ylim=(0, 10))
    before, after = np.array([1.0, 2, 3, 40]), np.array([5.0, 60, 7, 8])
    draw_pair_distances(ax, before, after, before < 2.5, hollow=np.array([False, True, False, True]))
    drawn = [(line.get_marker(), line.get_mfc() == "none", *line.get_xydata()[0]) for line in ax.lines[1:]]
    assert drawn == [("o", False, 1, 5), ("o", True, 2, 10), ("^", False, 3, 7), ("^", True, 10, 8)]
