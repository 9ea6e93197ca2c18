"""Every sentence of the tour, checked against the model. A sentence without a check fails the last test."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

from seaml_lib import AdaptiveBounds, FixedBounds, solve_seaml
from seaml_lib.neighbours import knn_accuracy
from seaml_lib.playground import Playground, bundle

FIGURES = Path(__file__).resolve().parents[2] / "figures"
SIZE = {"width": 400, "height": 400}
LOOK = """state => {
  const scene = boundsScene(state);
  const { after, bounds, multipliers } = scene.solution;
  const pairs = scene.pairs.map((pair, k) => {
    const standing = standingOf(scene, k);
    return { ...pair, after: after[k], bound: bounds[k], pull: multipliers[k], standing };
  });
  return { pairs, points: scene.points, heldOut: scene.heldOut, result: scene.result };
}"""
CHECKED = []


def says(*sentences):
    """Mark a test as the check of these sentences."""
    CHECKED.extend(sentences)
    return lambda test: test


class Scene:
    """A step of the tour, after the reader has made some changes."""

    def __init__(self, js, step, **changes):
        self.js = js
        self.state = Playground(tour=step, **changes).state
        seen = js(LOOK, self.state)
        self.pairs = pd.DataFrame(seen["pairs"])
        self.similar = self.pairs[self.pairs["similar"]]
        self.dissimilar = self.pairs[~self.pairs["similar"]]
        self.z = np.array(self.pairs["z"].tolist())
        self.points = np.array(seen["points"])
        self.held_out = np.array(seen["heldOut"])
        self.M = np.array(seen["result"]["metric"])
        self.accuracy = seen["result"]["accuracy"]

    def ask(self, expression):
        return np.array(
            self.js(f"(state, size, scene = boundsScene(state)) => {expression}", self.state, SIZE)
        )

    def pixels(self):
        return self.ask("scene.points.map(cameraOf(scene, state.morph, size).place)")

    def flatness(self):
        """The width of the picture after learning over its length, were the points a disc."""
        low, high = np.linalg.eigvalsh(self.M)
        return np.sqrt(max(low, 0) / high)

    def weighted_trace_difference(self, weights):
        signed = np.where(self.pairs["similar"], -1, 1) * weights
        values, vectors = np.linalg.eigh(self.z.T * signed @ self.z)
        return vectors * values.clip(0) @ vectors.T


@pytest.fixture
def scene(js):
    return lambda step, **changes: Scene(js, step, **changes)


@pytest.fixture
def samples(solved):
    """The accuracies of a step on twenty samples, so that no statement rests on one."""

    def accuracies(step, **changes):
        state = Playground(tour=step, **changes).state
        return pd.DataFrame([solved(state | {"seed": seed})["accuracy"] for seed in range(20)])

    return accuracies


@says(
    "Each shape is a class.",
    "Each small point is given the class that its three nearest large points vote for, and accuracy is the "
    "share that come out right.",
    "What is nearest depends on how you measure.",
    "On these stripes, a learned distance scores higher than the ordinary one.",
)
def test_a_learned_distance_beats_the_ordinary_one(js, scene, samples):
    assert len(set(js("() => CLASSES.map(each => JSON.stringify(each.polygon))"))) == 6
    stripes = scene("distance")
    train, test = stripes.points, stripes.held_out
    for name, root in (("euclidean", np.eye(2)), ("rule", np.linalg.cholesky(stripes.M))):
        expected = knn_accuracy(train[:, :2] @ root, train[:, 2], test[:, :2] @ root, test[:, 2])
        assert stripes.accuracy[name] == pytest.approx(100 * expected, abs=0.6)  # three-way ties differ
    accuracies = samples("distance")
    assert (accuracies["rule"] > accuracies["euclidean"]).all()


@says(
    "The ellipse becomes a circle, and the stripes move apart.",
    "The distance is learned again at every move.",
    "A learned distance is ordinary distance in a stretched picture.",
)
def test_the_morph_shows_the_learned_distance(scene):
    before = scene("distance")
    after = scene("distance", morph=1)
    radii = np.linalg.norm(after.ask("ellipseOf(scene).map(cameraOf(scene, 1, size).place)") - 200, axis=1)
    assert radii == pytest.approx(radii[0])
    zooms = pdist(after.pixels()) / pdist(after.points[:, :2], "mahalanobis", VI=after.M)
    assert zooms == pytest.approx(zooms[0])

    def gap(view):
        pixels = view.pixels()
        return np.linalg.norm(pixels[0::3, None] - pixels[1::3], axis=2).min()

    assert gap(after) > 2 * gap(before)
    moved = before.points.copy()
    moved[0, :2] = moved[2, :2] + 0.01
    assert not np.allclose(scene("distance", points=moved).M, before.M, rtol=1e-3)


@says(
    "Each mark under Pairs stands for two large points.",
    "The further apart they are after learning, the higher it is.",
    "Pairs within a class are called similar, and are asked to end below the blue line.",
    "The others are dissimilar, and are asked to end above the orange one.",
    "These bounds are fixed: the same for every pair.",
    "Here they stretch the ellipse into a band, so only steps across the stripes count.",
    "The triangles rise after it, though many stay below.",
    "Bounds are wishes, and the learned distance is a compromise between them.",
)
def test_pairs_follow_their_bounds_part_of_the_way(scene):
    start = scene("bounds")
    first, second = start.points[start.pairs["i"]], start.points[start.pairs["j"]]
    assert ((first[:, 2] == second[:, 2]) == start.pairs["similar"]).all()
    assert start.pairs["after"].tolist() == pytest.approx((start.z @ start.M * start.z).sum(axis=1))
    assert (
        np.diff(start.ask("[0, 5, 50, 300].map(D => pairPixel(pairScales(size, 50), 9, D)[1])")) < 0
    ).all()
    assert start.similar["bound"].nunique() == start.dissimilar["bound"].nunique() == 1
    library = solve_seaml(start.z, start.pairs["similar"], 3, bounds=FixedBounds(), tol=1e-10)
    np.testing.assert_allclose(start.M, library.metric, rtol=1e-4)

    views = [start, scene("bounds", lower=80), scene("bounds", lower=200)]
    assert (np.diff([view.dissimilar["after"].median() for view in views]) > 5).all()
    assert not scene("distance").ask("isFlat(scene)")
    along = np.array([np.cos(0.5), np.sin(0.5)])
    for view in views:
        assert view.ask("isFlat(scene)")
        band = np.linalg.eigh(view.M)[1][:, 0]
        assert abs(band @ along) > np.cos(np.radians(3))
        for kind in (view.similar, view.dissimilar):
            assert 0.2 < (kind["standing"] == "violated").mean() < 0.95


@says(
    "The SEAML paper gives each pair a bound of its own.",
    "Its formula, Eq. (4), starts from D, the pair\u2019s squared distance before learning, which grows from "
    "left to right.",
    "D_max is the largest D.",
    "It also sets N_d, a constant that shapes the orange curve.",
    "Every dissimilar pair is asked to end beyond D_max.",
    "A similar pair need only lose 1 / D_max of its D.",
    "Adaptive bounds hardly ask a similar pair to shrink, however far apart its points are.",
)
@pytest.mark.parametrize("d_max", [2.5, 50, 1000])
def test_the_formula_on_the_page_is_eq_4(scene, d_max):
    view = scene("adaptive", d_max=d_max)
    D = (view.z**2).sum(axis=1)
    assert D.max() == pytest.approx(d_max)
    assert (np.diff(view.ask("[0, 1, 2].map(pairScales(size, state.d_max).x)")) > 0).all()
    assert view.pairs["bound"].tolist() == pytest.approx(AdaptiveBounds()(D, view.pairs["similar"]))
    assert (view.dissimilar["bound"] > d_max).all()
    assert (1 - view.similar["bound"] / view.similar["before"]).tolist() == pytest.approx([1 / d_max] * 200)

    N_d = view.ask("scene.rule.constants.N_d")
    assert N_d == pytest.approx(1 / np.log(d_max / (d_max - 2)))
    other = scene("adaptive", d_max=d_max, N_d=2 * float(N_d))
    assert other.similar["bound"].equals(view.similar["bound"])
    assert not np.allclose(other.dissimilar["bound"], view.dissimilar["bound"])

    written = view.ask("adaptiveFormulas(scene.rule.constants)").item()
    for kind, pairs in (("similar", view.similar), ("dissimilar", view.dissimilar)):
        formula = written[kind].translate({0x2212: "-", ord("^"): "**", ord("{"): "(", ord("}"): ")"})
        assert eval(formula, {"D": pairs["before"]}).tolist() == pytest.approx(
            pairs["bound"].tolist(), rel=0.02
        )


@says(
    "The learned distance is a table of four numbers, M.",
    "A hollow mark violates its bound, and pulls on M with one strength, the cost C, however far it misses.",
    "A pair with room to spare does not pull at all.",
    "More circles meet their bound, fill, and stop pulling.",
    "Leaving out the pairs with room to spare does not change M.",
    "Choosing bounds is choosing which pairs count.",
)
def test_only_violated_pairs_pull_and_all_alike(scene):
    filled = []
    for upper in (None, 2, 5, 20, 100):
        view = scene("which-pairs", upper=upper)
        pulls = view.pairs.groupby("standing")["pull"]
        assert pulls.get_group("violated").to_numpy() == pytest.approx(view.state["C"], abs=1e-3)
        assert pulls.get_group("idle").to_numpy() == pytest.approx(0, abs=1e-3)
        np.testing.assert_allclose(view.ask("metricWithoutIdlePairs(scene, state.C)"), view.M, rtol=1e-5)
        filled.append((view.similar["standing"] == "idle").sum())

        # Other bounds that leave each pair on its side give the same metric.
        room = view.pairs["bound"] - view.pairs["after"]
        moved = view.pairs["bound"] + 0.5 * room
        other = solve_seaml(view.z, view.pairs["similar"], 3, bounds=lambda *_, given=moved: given, tol=1e-10)
        np.testing.assert_allclose(other.metric, view.M, rtol=1e-4)
    assert (np.diff(filled) > 0).all()


@says(
    "These classes are long and bent, like roofs.",
    "Fixed bounds ask even the two ends of a roof to be close.",
    "That flattens everything to a line, mixes the classes, and scores below ordinary distance.",
    "Either change brings back the three roofs, and the accuracy.",
    "Adaptive bounds help where a fixed bound asks for the impossible.",
    "A gentler fixed bound, or a smaller cost C, helps too.",
)
def test_fixed_bounds_collapse_on_the_roofs(scene, samples):
    fixed = scene("collapse")
    assert fixed.state["data"] == "roofs"
    longest = fixed.similar.loc[fixed.similar["before"].idxmax()]
    assert longest["bound"] < 0.02 * longest["before"]
    assert fixed.flatness() < 0.01
    assert fixed.accuracy["rule"] < fixed.accuracy["euclidean"] - 20
    collapsed = samples("collapse").mean()
    assert collapsed["rule"] < collapsed["euclidean"] - 20
    for changes in ({"bounds": "adaptive"}, {"upper": 17}, {"upper": 22}, {"upper": 28}, {"C": 0.01}):
        mended = scene("collapse", **changes)
        assert mended.flatness() > 0.05
        assert mended.accuracy["rule"] > mended.accuracy["euclidean"]
        assert samples("collapse", **changes)["rule"].mean() > collapsed["rule"] + 20


@says(
    "These classes are straight shelves that almost touch.",
    "A point\u2019s place along its shelf is only noise, and fixed bounds flatten it away.",
    "Adaptive bounds let similar pairs stay apart, so they keep some of that noise.",
    "Among the grey bars, Fixed is nearly always ahead of Adaptive.",
    "Adaptive bounds lose where a whole direction should be thrown away.",
)
def test_adaptive_bounds_lose_on_the_shelves(scene, samples):
    adaptive = scene("lose")
    fixed = scene("lose", bounds="fixed")
    assert adaptive.state["data"] == "shelves"
    along = np.array([np.cos(0.35), np.sin(0.35)])
    assert abs(np.corrcoef(adaptive.held_out[:, :2] @ along, adaptive.held_out[:, 2])[0, 1]) < 0.15
    assert along @ fixed.M @ along < 0.001 * np.trace(fixed.M)
    assert along @ adaptive.M @ along > 10 * along @ fixed.M @ along
    accuracies = samples("lose")
    assert (accuracies["fixed"] > accuracies["adaptive"]).mean() >= 0.9


@says(
    "This step uses only near pairs, so it has fewer marks.",
    "Here the blue bound is zero and the cost C is small, so every pair violates its bound.",
    "Then M has a formula: how the dissimilar pairs spread, S_D, minus how the similar ones do, S_S.",
    "Dragging leaves M unchanged.",
    "The two tables agree until C makes a triangle fill.",
    "This is an older method, the trace difference.",
    "SEAML\u2019s bounds only add a weight for each pair.",
)
def test_with_every_bound_violated_the_metric_is_the_trace_difference(scene):
    start = scene("trace-difference")
    assert start.state["pair_rule"] == "near"
    assert len(start.pairs) < len(scene("lose").pairs)
    assert (start.similar["bound"] == 0).all()
    assert (start.pairs["standing"] == "violated").all()
    np.testing.assert_allclose(start.M, start.weighted_trace_difference(start.state["C"]), rtol=1e-6)
    np.testing.assert_allclose(scene("trace-difference", lower=300).M, start.M, rtol=1e-6)

    agreements = []
    for C in (0.002, 0.003, 0.005, 0.01, 0.1, 3):
        view = scene("trace-difference", C=C)
        agree = np.allclose(view.M, view.ask("traceDifference(scene.pairs, state.C)"), rtol=1e-5)
        assert agree == (view.dissimilar["standing"] == "violated").all()
        np.testing.assert_allclose(
            view.M, view.weighted_trace_difference(view.pairs["pull"].to_numpy()), rtol=1e-3
        )
        agreements.append(agree)
    assert set(agreements) == {True, False}


@says(
    "They help when a class cannot be drawn into one spot, and the cost C is large.",
    "They lose when a direction is only noise, or when C is very small.",
    "These sets were made to show that.",
    "Either way Adaptive falls below ordinary distance, so C and the pairs can matter as much as the rule.",
    "Adaptive bounds guard against forcing a spread-out class into one spot.",
)
def test_when_adaptive_bounds_help(scene, samples):
    def lead(**changes):
        means = samples("verdict", **changes).mean()
        return means["adaptive"] - means["fixed"]

    for data in ("roofs", "rings"):
        assert min(lead(data=data), lead(data=data, C=100)) > 10
    assert lead(data="shelves") < -2
    for data in ("roofs", "stripes", "shelves"):
        assert lead(data=data, C=0.001) < -2
    for changes in ({"C": 0.001}, {"pair_rule": "near"}):
        means = samples("verdict", **changes).mean()
        assert means["adaptive"] < means["euclidean"] - 10
        on_screen = scene("verdict", **changes).accuracy
        assert on_screen["adaptive"] < on_screen["euclidean"] - 10


@says(
    "On the paper\u2019s twelve real sets, the two rules are level once C is well chosen, and adaptive "
    "bounds gain less than a point of accuracy when C is left large."
)
def test_the_tour_agrees_with_the_study():
    contrasts = pd.read_csv(FIGURES / "what_bounds_do" / "bounds_contrasts.csv")
    gains = contrasts[
        (contrasts["comparison"] == "adaptive over fixed") & (contrasts["data"] == "twelve sets")
    ]
    tuned = gains[gains["C"] == "tuned"]
    large = gains[gains["C"] == "large"]
    assert len(tuned) == len(large) == 2  # with random and with near pairs
    assert (tuned["low"] < 0).all() and (tuned["high"] > 0).all()
    assert (tuned["estimate"].abs() < 0.5).all()
    assert (large["low"] > 0).all() and (large["estimate"] < 1).all()


def test_every_marked_term_has_an_explanation(js):
    words = js("() => JSON.stringify([TOUR, TERMS, PRESET_WORDS, THINGS_TO_TRY])")
    words += (bundle.FOLDER / "model" / "bounds_scene.js").read_text("utf-8").partition("/**")[0]
    used = {mark.split("|")[-1] for mark in re.findall(r'\[([^]["{]+)\]', words)}
    assert len(used) > 30 and used <= set(js("() => Object.keys(TERMS)"))


def test_no_sentence_of_the_tour_is_without_a_check(js):
    sentences = []
    for step in js("() => TOUR").values():
        marked = " ".join([*step["text"], step["watch"], step["point"]])
        plain = re.sub(r"\[([^]|]+)[^]]*\]", r"\1", marked)
        sentences += re.split(r"(?<=\.) (?=[A-Z])", plain)
    assert sorted(sentences) == sorted(CHECKED)
