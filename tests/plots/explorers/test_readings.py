"""What the explorers show is right, and so is what their notebooks tell the reader to look for."""

from functools import partial

import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import KNeighborsClassifier

from seaml_lib import SEAML, AdaptiveBounds
from seaml_lib.decisions import two_step_scores
from seaml_lib.plots.explorers import (
    BoundsExplorer,
    MetricExplorer,
    TraceRatioExplorer,
    VerificationExplorer,
    metric,
)
from seaml_lib.plots.explorers.bounds import largest_safe_D_c
from seaml_lib.plots.explorers.canvas import Canvas
from seaml_lib.plots.explorers.data import built_in, halves, some_pairs
from seaml_lib.plots.explorers.verification import draw_decision_regions

BROKEN = "pairs where the promise fails"


@pytest.fixture(autouse=True)
def _no_pixels(monkeypatch):
    monkeypatch.setattr(Canvas, "png", lambda self: b"")


def read(explorer, **settings):
    explorer.set(**settings)
    return explorer.numbers


def test_the_halves_share_no_row_and_every_class():
    split = halves(np.arange(9)[:, None], np.array([0, 1, 0, 1, 0, 1, 2, 2, 0]))
    assert sorted([*split.train[:, 0], *split.test[:, 0]]) == list(range(9))
    assert set(split.train_labels) == set(split.test_labels) == {0, 1, 2}


@pytest.mark.parametrize("N_d", [0.5, 1, 7, 300])
def test_the_border_of_the_guarantee_agrees_with_a_search_over_distances(N_d):
    distances = np.geomspace(1e-2, 1e4, 20_001)
    for factor, holds in ((0.99, True), (1.01, False)):
        D_c = factor * largest_safe_D_c(N_d)
        lowest = AdaptiveBounds(D_c=D_c, N_d=N_d)(distances, np.zeros(len(distances), dtype=bool)).min()
        assert (lowest > D_c) == holds


def test_the_constants_follow_eq_4_until_they_are_moved():
    explorer = BoundsExplorer()
    numbers = read(explorer, d_max=100)
    assert numbers["N_d"] == explorer.controls["N_d"].value == pytest.approx(1 / np.log(100 / 98))
    assert (numbers["median f_s / D"], numbers[BROKEN]) == (pytest.approx(0.99), 0)
    assert read(explorer, N_d=2)[BROKEN] > 0
    assert read(explorer, d_max=1)["N_d"] == 2
    assert read(explorer, auto_N_d=True) == {}
    assert read(explorer, D_c=10, d_max=1000)["D_c"] == 10
    assert read(explorer, auto_D_c=True)[BROKEN] == 0


def test_the_accuracy_is_that_of_the_estimator_on_held_out_points():
    train, labels, test, truth = halves(*built_in(["breast"])["breast"])
    learner = SEAML(C=1.0, d_max=20.0, tol=1e-6).fit_pairs(*some_pairs(train, labels), X=train)
    wanted = (
        KNeighborsClassifier(3).fit(learner.transform(train), labels).score(learner.transform(test), truth)
    )
    assert read(MetricExplorer(), data="breast")["adaptive accuracy, %"] == pytest.approx(100 * wanted)


def test_the_metric_explorers_suggestions():
    explorer = MetricExplorer()
    assert explorer.numbers["adaptive accuracy, %"] > explorer.numbers["Euclidean accuracy, %"] + 10
    assert read(explorer, C=1e-4)["dissimilar expanded, %"] == 0
    for data in ("arcs", "rings"):
        numbers = read(explorer, data=data, C=1)
        assert numbers["adaptive accuracy, %"] > numbers["fixed accuracy, %"]
    assert read(explorer, pair_rule="near")["fixed accuracy, %"] > numbers["fixed accuracy, %"]
    assert read(explorer, data="wine", pair_rule="random")["rank"] < 13


def test_a_solver_that_stops_short_gives_a_sentence(monkeypatch):
    monkeypatch.setattr(metric, "SEAML", partial(SEAML, max_iter=1))
    assert "stopped short" in MetricExplorer().sentence


@pytest.mark.parametrize(("b", "delta"), [(5, 0), (5, 2), (1, 3), (9, 4), (14, 1)])
def test_the_painted_region_is_where_the_rule_accepts(b, delta):
    ax = Figure().add_subplot(xlim=(0, 10), ylim=(0, 20))
    draw_decision_regions(ax, b, delta)
    points = np.random.default_rng(0).uniform(0, [10, 20], size=(2000, 2))
    painted = ax.collections[0].get_paths()[0].contains_points(points)
    assert np.array_equal(painted, two_step_scores(*points.T, b, delta) > 0)


def test_flips_account_for_the_change_in_accuracy_and_the_button_restores_b_and_delta():
    explorer = VerificationExplorer()
    fitted = explorer.numbers
    assert fitted["mended"] + fitted["spoiled"] > 0
    gain = fitted["with the delta rule, %"] - fitted["threshold alone, %"]
    assert gain == pytest.approx((fitted["mended"] - fitted["spoiled"]) / 4)
    numbers = read(explorer, b=3, delta=0)
    assert numbers["mended"] == numbers["spoiled"] == 0
    explorer.calibrate()
    assert explorer.numbers == fitted


@pytest.mark.parametrize("start", [0, 10])
def test_newton_rises_to_the_optimum_from_either_side(start):
    explorer = TraceRatioExplorer()
    explorer.set(rho=start)
    path = []
    for _ in range(7):
        explorer.step()
        path.append(explorer.numbers["rho"])
    assert np.all(np.diff(path) > -1e-12)
    assert path[-1] == pytest.approx(explorer.numbers["optimum"], rel=1e-10)
    assert "This is the root" in explorer.sentence


def test_the_trace_ratio_equals_lda_for_one_direction_and_beats_it_for_two():
    explorer = TraceRatioExplorer()
    assert explorer.numbers["optimum"] > 1.01 * explorer.numbers["LDA's ratio"]
    numbers = read(explorer, d=1)
    assert numbers["optimum"] == pytest.approx(numbers["LDA's ratio"])


def test_lda_is_scikit_learns():
    train, labels, test, truth = halves(*built_in(["breast"])["breast"])
    lda = LinearDiscriminantAnalysis().fit(train, labels)
    wanted = KNeighborsClassifier(3).fit(lda.transform(train), labels).score(lda.transform(test), truth)
    assert read(TraceRatioExplorer(), data="breast")["LDA's accuracy, %"] == pytest.approx(100 * wanted)
