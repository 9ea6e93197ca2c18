"""What the explorers show is right, and so is what their notebooks tell the reader to look for."""

import re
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
    train, labels, test, truth = halves(*built_in("breast")[:2])
    learner = SEAML(C=1.0, d_max=20.0, tol=1e-6).fit_pairs(*some_pairs(train, labels), X=train)
    wanted = (
        KNeighborsClassifier(3).fit(learner.transform(train), labels).score(learner.transform(test), truth)
    )
    assert read(MetricExplorer(), data="breast")["adaptive accuracy, %"] == pytest.approx(100 * wanted)


def halve_or_double(D, similar):
    return D * np.where(similar, 0.5, 2)


def curves(explorer):
    """The distances, and f_s and f_d over them, as the bounds explorer has drawn them."""
    f_s, f_d = explorer._axes["rule"].lines[-2:]
    return f_s.get_xdata(), f_s.get_ydata(), f_d.get_ydata()


def test_a_users_rule_is_drawn_and_solved():
    explorer = BoundsExplorer(rules={"mine": halve_or_double})
    numbers = read(explorer, bounds="mine", d_max=1.5)  # where Eq. (4) is undefined
    assert (numbers["median f_s / D"], numbers["median f_d / D"]) == (0.5, 2)
    D, f_s, _ = curves(explorer)
    np.testing.assert_allclose(f_s, D / 2)

    split = halves(*built_in("wine")[:2])
    learner = SEAML(C=1e-3, bounds=halve_or_double, d_max=20, tol=1e-6)
    learner.fit_pairs(*some_pairs(*split[:2]), X=split.train)
    explorer = MetricExplorer(rules={"mine": halve_or_double})
    numbers = read(explorer, data="wine", bounds="mine", C=1e-3)
    assert numbers["mine accuracy, %"] == split.accuracy(learner.components_.T)
    assert spectrum(explorer)[0] == pytest.approx(np.sum(learner.components_[0] ** 2) / learner.scale_)


def test_the_bounds_explorers_tips_in_order():
    explorer = BoundsExplorer()
    assert read(explorer, d_max=1000)["median f_s / D"] == pytest.approx(0.999)

    assert read(explorer, d_max=3.17)["N_d"] > 1 > read(explorer, d_max=3.15)["N_d"]
    assert read(explorer, d_max=2.2)[BROKEN] == 0 < read(explorer, d_max=2.01)[BROKEN]
    assert read(explorer, d_max=2) == {}

    assert read(explorer, d_max=20)[BROKEN] == 0 < read(explorer, N_d=6)[BROKEN]

    D, _, lower = curves(explorer)
    explorer.set(N_d=50)
    np.testing.assert_array_equal(curves(explorer)[2] > lower, D > 1)

    explorer.set(d_max=3, N_s=3)
    assert curves(explorer)[1][0] < 0

    explorer.set(N_s=1, d_max=20, D_c=5)
    assert curves(explorer)[1].max() > 5
    assert explorer.numbers[BROKEN] > 0


def spectrum(explorer):
    return explorer._axes["spectrum"].lines[-1].get_ydata()


def test_the_metric_explorers_tips_in_order():
    explorer, largest = MetricExplorer(), []
    numbers = read(explorer, C=1e-4)
    assert (numbers["similar shrunk, %"], numbers["dissimilar expanded, %"]) == (100, 0)
    for C in (0.01, 100, 1):
        explorer.set(C=C)
        largest.append(spectrum(explorer)[0])
    assert largest[0] < largest[2] < largest[1]

    adaptive = spectrum(explorer)
    explorer.set(bounds="fixed")
    assert spectrum(explorer)[1] / spectrum(explorer)[0] < 0.1 * adaptive[1] / adaptive[0]

    for data in ("arcs", "rings"):
        numbers = read(explorer, data=data)
        assert numbers["adaptive accuracy, %"] > numbers["fixed accuracy, %"]

    assert read(explorer, pair_rule="near")["fixed accuracy, %"] > numbers["fixed accuracy, %"]

    assert read(explorer, data="wine", pair_rule="random", C=1e-3)["rank"] > read(explorer, C=100)["rank"]

    assert read(explorer, data="stripes", bounds="adaptive", C=1)["adaptive accuracy, %"] == 100
    assert int(re.search(r"violates (\d+)%", explorer.sentence)[1]) > 50


def test_the_verification_explorers_tips_in_order():
    explorer, rates = VerificationExplorer(), []
    fitted = explorer.numbers
    for b in (5, 15, fitted["b"]):
        explorer.set(delta=0, b=b)
        rates.append(explorer._axes["roc"].lines[-2].get_xydata()[0])
    assert (rates[0] < rates[2]).all() and (rates[2] < rates[1]).all()

    explorer.set(delta=5)
    before, after = explorer._axes["plane"].lines[-1].get_data()
    assert len(after) and (abs(after - b) <= 5).all() and ((after <= b) != (after <= before)).all()

    assert read(explorer, delta=0, b=8)["threshold alone, %"] > fitted["threshold alone, %"]

    explorer.calibrate()
    numbers = read(explorer, C=100)
    assert (numbers["b"], numbers["delta"]) == (fitted["b"], fitted["delta"])
    lowered = read(explorer, b=fitted["b"] - fitted["delta"], delta=0)
    assert numbers["with the delta rule, %"] == pytest.approx(lowered["threshold alone, %"], abs=1)

    explorer.set(delta=1)
    explorer.calibrate()
    assert explorer.numbers["delta"] == 0


@pytest.mark.parametrize(("C", "b", "delta"), [(1e-3, 1, 1), (0.01, 20, 10), (100, 30, 15)])
def test_flipped_pairs_are_drawn_where_they_are_and_within_the_axes(C, b, delta):
    explorer = VerificationExplorer()
    numbers = read(explorer, C=C, b=b, delta=delta)
    plane = explorer._axes["plane"]
    before, after = plane.lines[-1].get_data()
    assert len(before) == numbers["mended"] + numbers["spoiled"] > 0
    assert before.max() < plane.get_xlim()[1] and after.max() < plane.get_ylim()[1]


def test_a_new_d_or_ridge_stays_at_the_root_where_a_higher_ratio_is_no_better_classifier():
    explorer = TraceRatioExplorer()
    assert read(explorer, data="digits") == {}
    found = [read(explorer, d=9), *(read(explorer, ridge=ridge) for ridge in (0.1, 10))]
    assert [numbers["rho"] for numbers in found] == [numbers["optimum"] for numbers in found]
    assert found[0]["rho"] > found[1]["rho"] > found[2]["rho"]
    assert found[0]["accuracy, %"] < 60 < found[1]["accuracy, %"] < 90 < found[2]["accuracy, %"]


def test_the_classes_tighten_as_rho_grows():
    explorer = TraceRatioExplorer()
    found = [read(explorer, rho=rho) for rho in (0, 3, 6, 10)]
    # The tangent's slope is minus the within-class scatter of the projection.
    within = [numbers["f"] / (numbers["next rho"] - numbers["rho"]) for numbers in found]
    assert np.all(np.diff(within) < 0)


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
    train, labels, test, truth = halves(*built_in("breast")[:2])
    lda = LinearDiscriminantAnalysis().fit(train, labels)
    wanted = KNeighborsClassifier(3).fit(lda.transform(train), labels).score(lda.transform(test), truth)
    assert read(TraceRatioExplorer(), data="breast")["LDA's accuracy, %"] == pytest.approx(100 * wanted)
