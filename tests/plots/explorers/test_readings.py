"""What the explorers show is right, and so is what their tips say."""

import re
from functools import partial

import numpy as np
import pytest
from ipywidgets import FloatLogSlider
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


def halves_of(name):
    points = built_in(name)
    return halves(points.X, points.y)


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
    train, labels, test, truth = halves_of("breast")
    learner = SEAML(C=1.0, d_max=20.0, tol=1e-6, standardize=False).fit_pairs(
        *some_pairs(train, labels), X=train
    )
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

    split = halves_of("wine")
    learner = SEAML(C=1e-3, bounds=halve_or_double, d_max=20, tol=1e-6, standardize=False)
    learner.fit_pairs(*some_pairs(*split[:2]), X=split.train)
    explorer = MetricExplorer(rules={"mine": halve_or_double})
    numbers = read(explorer, data="wine", bounds="mine", C=1e-3)
    assert numbers["mine accuracy, %"] == split.accuracy(learner.components_.T)
    assert spectrum(explorer)[0] == pytest.approx(np.sum(learner.components_[0] ** 2) / learner.scale_)


def spectrum(explorer):
    return explorer._axes["spectrum"].lines[-1].get_ydata()


@pytest.mark.parametrize(("C", "b", "delta"), [(1e-3, 1, 1), (0.01, 20, 10), (100, 30, 15)])
def test_flipped_pairs_are_drawn_where_they_are_and_within_the_axes(C, b, delta):
    explorer = VerificationExplorer()
    numbers = read(explorer, C=C, b=b, delta=delta)
    plane = explorer._axes["plane"]
    before, after = plane.lines[-1].get_data()
    assert len(before) == numbers["mended"] + numbers["spoiled"] > 0
    assert before.max() < plane.get_xlim()[1] and after.max() < plane.get_ylim()[1]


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


def test_lda_is_scikit_learns():
    train, labels, test, truth = halves_of("breast")
    lda = LinearDiscriminantAnalysis().fit(train, labels)
    wanted = KNeighborsClassifier(3).fit(lda.transform(train), labels).score(lda.transform(test), truth)
    assert read(TraceRatioExplorer(), data="breast")["LDA's accuracy, %"] == pytest.approx(100 * wanted)


def along(explorer, name, start, stop):
    """Move a slider to three places, which must span a stretch of its track that a hand can find."""
    control = explorer.controls[name]
    scale = np.log10 if isinstance(control, FloatLogSlider) else float
    assert abs(scale(stop) - scale(start)) >= 0.08 * (control.max - control.min)
    for value in (start, (start + stop) / 2, stop):
        yield read(explorer, **{name: value})


def next_tip(explorer, opening):
    explorer._tip_bar.widget.children[-1].click()
    assert opening in explorer._tip_bar.widget.children[0].value
    return explorer.numbers


def test_the_bounds_explorers_tips():
    explorer = BoundsExplorer()
    assert all(numbers["median f_s / D"] < 0.8 for numbers in along(explorer, "d_max", 2.4, 4.5))

    assert next_tip(explorer, "stands at 2.01")[BROKEN] > 20
    assert not any(numbers[BROKEN] for numbers in along(explorer, "d_max", 2.2, 1000))

    next_tip(explorer, "2 or less")
    assert not any(along(explorer, "d_max", 1, 2))

    assert next_tip(explorer, "Lower N_d")[BROKEN] == 0
    assert all(numbers[BROKEN] for numbers in along(explorer, "N_d", 1, 6))

    next_tip(explorer, "Raise N_d from 1")
    D, _, at_first = curves(explorer)
    for _ in along(explorer, "N_d", 2, 1000):
        at_half, at_end = np.interp([0.5, 3], D, curves(explorer)[2] - at_first)
        assert at_half < -1 and at_end > 0.5

    next_tip(explorer, "Raise N_s")
    for numbers in along(explorer, "N_s", 3, 10):
        assert curves(explorer)[1].min() < 0 < numbers[BROKEN]

    next_tip(explorer, "Lower D_c")
    for numbers in along(explorer, "D_c", 3, 10):
        assert curves(explorer)[1].max() > numbers["D_c"] and numbers[BROKEN]

    assert next_tip(explorer, "Tip 1 of") == pytest.approx(BoundsExplorer().numbers)


def test_the_metric_explorers_tips():
    explorer = MetricExplorer()
    for numbers in along(explorer, "C", 1e-4, 5e-4):
        assert (numbers["similar shrunk, %"], numbers["dissimilar expanded, %"]) == (100, 0)
    largest = [spectrum(explorer)[0] for _ in along(explorer, "C", 0.01, 2)]
    assert largest == sorted(largest)

    next_tip(explorer, "Switch the rule to fixed")
    adaptive = spectrum(explorer)
    explorer.set(bounds="fixed")
    assert spectrum(explorer)[1] / spectrum(explorer)[0] < 0.1 * adaptive[1] / adaptive[0]

    numbers = next_tip(explorer, "these rings")
    assert numbers["adaptive accuracy, %"] > numbers["fixed accuracy, %"] + 5

    next_tip(explorer, "near pairs")
    assert read(explorer, pair_rule="near")["fixed accuracy, %"] > numbers["fixed accuracy, %"] + 5

    assert next_tip(explorer, "watch the eigenvalues")["rank"] == 13
    assert all(numbers["rank"] < 10 for numbers in along(explorer, "C", 1, 100))

    assert next_tip(explorer, "hollow marks")["adaptive accuracy, %"] == 100
    assert int(re.search(r"violates (\d+)%", explorer.sentence)[1]) > 50


def test_the_verification_explorers_tips():
    explorer = VerificationExplorer()
    fitted = explorer.numbers
    dots = [explorer._axes["roc"].lines[-2].get_xydata()[0] for _ in along(explorer, "b", 5, 15)]
    assert np.all(np.diff(dots, axis=0) > 0)

    assert next_tip(explorer, "Widen")["mended"] == 0
    for numbers in along(explorer, "delta", 2, 8):
        before, after = explorer._axes["plane"].lines[-1].get_data()
        assert len(after) > 10 and np.all(abs(after - numbers["b"]) <= numbers["delta"])
        assert np.all((after <= numbers["b"]) != (after <= before))

    assert next_tip(explorer, "lower b to about 7") == fitted
    explorer.set(delta=0)
    assert all(
        each["threshold alone, %"] > fitted["threshold alone, %"] for each in along(explorer, "b", 6.2, 8)
    )

    next_tip(explorer, "Raise C to 100")
    numbers = read(explorer, C=100)
    assert (numbers["b"], numbers["delta"]) == (fitted["b"], fitted["delta"])
    lowered = read(explorer, b=fitted["b"] - fitted["delta"], delta=0)
    assert numbers["with the delta rule, %"] == pytest.approx(lowered["threshold alone, %"], abs=1)

    assert next_tip(explorer, "Press the button")["delta"] > 0
    explorer.calibrate()
    assert explorer.numbers["delta"] == 0


def height_over_width(ax):
    width, height = np.ptp(np.vstack([line.get_xydata() for line in ax.lines]), axis=0)
    return height / width


def test_the_trace_ratio_explorers_tips():
    explorer = TraceRatioExplorer()  # the first tip has a test of its own, above
    numbers = next_tip(explorer, "beyond the root")
    assert numbers["next rho"] < 0.95 * numbers["optimum"] < 0.8 * numbers["rho"]

    next_tip(explorer, "flatten to a line")
    assert height_over_width(explorer._axes["ours"]) > 0.7
    # Short of the root, near 8. Beyond it the leading eigenvalues tie, and rounding picks the directions.
    assert all(height_over_width(explorer._axes["ours"]) < 0.2 for _ in along(explorer, "rho", 6, 7.5))

    numbers = next_tip(explorer, "Set d to 1")
    assert numbers["optimum"] > 1.1 * numbers["LDA's ratio"]
    numbers = read(explorer, d=1)
    assert numbers["optimum"] == pytest.approx(numbers["LDA's ratio"])

    assert next_tip(explorer, "Lower the ridge to 0")
    assert read(explorer, ridge=0) == {}

    found = [next_tip(explorer, "Raise the ridge"), read(explorer, ridge=0.1), read(explorer, ridge=10)]
    assert [numbers["rho"] for numbers in found] == [numbers["optimum"] for numbers in found]
    assert found[0]["rho"] > found[1]["rho"] > found[2]["rho"]
    assert found[0]["accuracy, %"] < 60 < found[1]["accuracy, %"] < 90 < found[2]["accuracy, %"]
