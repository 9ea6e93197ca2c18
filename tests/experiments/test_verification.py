import io
import tarfile
from dataclasses import replace

import matplotlib
import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.base import clone
from sklearn.datasets import load_digits
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import NeighborhoodComponentsAnalysis
from sklearn.pipeline import make_pipeline

from seaml_lib import ITML, KISSME, SEAML, PairSVM, Tuned
from seaml_lib.datasets.faces import PairBenchmark, load_benchmark
from seaml_lib.datasets.faces.benchmark import PairList
from seaml_lib.datasets.sources import FILES, Source
from seaml_lib.decisions import equal_error_accuracy
from seaml_lib.experiments import fold_scores, published, tasks, verification
from seaml_lib.experiments import verification_methods as methods
from seaml_lib.experiments import verification_tables as tables
from seaml_lib.experiments.example_pairs import judge_examples, judge_pair
from seaml_lib.experiments.folds import fit_fold, fuse, make_fold, recentred
from seaml_lib.experiments.runner import run_tasks
from seaml_lib.experiments.verification import Study
from seaml_lib.pairs import sample_pairs
from seaml_lib.suite import Run

SOURCE = tasks.Source(None, False, run_tasks)


def digit_pairs():
    """Four folds of 150 pairs of handwritten digits, in place of faces. No picture is in two folds."""
    X, y = load_digits(return_X_y=True)
    indices, similar = [], []
    for fold, rows in enumerate(np.array_split(np.arange(len(X)), 4)):
        drawn = sample_pairs(X[rows], y[rows], n_pairs=150, random_state=fold)
        indices.append(rows[drawn.indices])
        similar.append(drawn.similar)
    names = tuple(f"digit_{digit}_{row:04d}" for row, digit in enumerate(y))
    pairs = PairList(names, np.vstack(indices), np.concatenate(similar), np.repeat(np.arange(4), 150))
    return PairBenchmark("stand-in digit pixels", pairs, X, np.ones(len(X), dtype=bool), 12)


DIGITS = digit_pairs()
FOLD = make_fold(DIGITS, 1, SOURCE)


@pytest.fixture(autouse=True)
def _three_folds_and_the_usual_style(monkeypatch):
    monkeypatch.setattr(verification, "N_FOLDS", 3)
    with matplotlib.rc_context():
        yield


def load_digits_fold(source, name, fold, digits):
    return make_fold(DIGITS, fold - 1, source)


@pytest.fixture
def study(tmp_path):
    """Pairs of digits, under an option that no record has."""
    return Study(Run(data_dir=str(tmp_path)), "lfw-sift", load=load_digits_fold, digits=True)


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    """The authors' five files in their real formats, for 3 folds of 6 invented people with 3 images each."""
    folder, rng = tmp_path_factory.mktemp("data"), np.random.default_rng(1000)
    (folder / "lfw").mkdir()
    (folder / "pubfig").mkdir()
    people = [f"Person {number}" for number in range(18)]
    lfw, pubfig = ["3\t18"], ["# PubFig", "3"]
    for group in (people[:6], people[6:12], people[12:]):
        same = [(name, i, name, j) for name in group for i, j in ((1, 2), (1, 3), (2, 3))]
        different = [(name, i, group[k - i], i) for k, name in enumerate(group) for i in (1, 2, 3)]
        pubfig += ["18\t18", *("\t".join(map(str, pair)) for pair in same + different)]
        lfw_pairs = [(name, i, j) for name, i, _, j in same] + different
        lfw += ["\t".join(map(str, pair)).replace(" ", "_") for pair in lfw_pairs]
    (folder / "lfw/pairs.txt").write_text("\n".join(lfw))
    (folder / "pubfig/pubfig_full.txt").write_text("\n".join(pubfig))

    images = [(name, number) for name in people for number in (1, 2, 3)]
    traits = np.repeat(rng.normal(size=(18, 5)), 3, axis=0) + 0.1 * rng.normal(size=(54, 5))
    rows = [
        (*image, *scores) for image, scores in zip(images, traits @ rng.normal(0, 0.3, (5, 73)), strict=True)
    ]
    heading = ("#", "person", "imagenum", *(f"Attribute {number}" for number in range(73)))
    for file, kept in (("lfw/lfw_attributes.txt", rows[1:]), ("pubfig/pubfig_attributes.txt", rows)):
        (folder / file).write_text(
            "\n".join("\t".join(map(str, row)) for row in [("# Scores",), heading, *kept])
        )
    with tarfile.open(folder / "lfw/lfw_funneled_sfd.tar.bz2", "w:bz2") as archive:
        for (name, number), values in zip(
            images, 100 + traits @ rng.normal(0, 5, (5, 27 * 133)), strict=True
        ):
            lines = ["128", "27", *(" ".join(map(str, row)) for row in values.astype(int).reshape(27, 133))]
            content = "\n".join(lines).encode()
            member = tarfile.TarInfo(f"lfw_funneled/{name}/{name}_{number:04d}.jeval".replace(" ", "_"))
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    with pytest.MonkeyPatch.context() as patch:
        for file in ("lfw/pairs.txt", "pubfig/pubfig_full.txt"):
            patch.setitem(FILES, file, Source(None))
        yield folder


def test_tables_3_to_5_from_files_in_the_real_formats(originals):
    run = Run(data_dir=str(originals))
    sift, attributes = Study(run, "lfw-sift"), Study(run, "lfw-attributes")
    pubfig = Study(run, "pubfig-attributes", unrestricted=True)
    printed = {("SIFT", "SEAML"): published.TABLE3["SIFT"]["SEAML"]}
    scores = sift.test("SEAML", sift.choose("SEAML", [methods.untuned("SEAML")]))
    table = tables.with_published(tables.summarise(scores), printed)
    assert list(table.columns) == tables.COLUMNS
    assert table.loc[0, ["folds", "published"]].tolist() == [3, 83.2] and table.loc[0, "mean"] > 65

    fused = sift.test_fused("x", {each: each.choose("x", [None]) for each in (sift, attributes)})
    assert set(fused["features"]) == {"SIFT + Attributes"}
    # The image without attributes is in two similar and two dissimilar pairs of the first fold.
    assert fused["n_test"].tolist() == [32, 36, 36]
    curves = pubfig.test_fused("LMNN", {pubfig: pubfig.choose("LMNN", methods.candidates("LMNN")[3:4])})
    assert set(curves["method"]) == {"LMNN (unrestricted)"} and tables.pooled_accuracy(curves) > 65


def test_attribute_scores_are_damped_as_in_kissme(originals):
    score = float((originals / "pubfig/pubfig_attributes.txt").read_text().splitlines()[2].split("\t")[2])
    assert load_benchmark("pubfig-attributes", originals).X[0, 0] == pytest.approx(
        score * norm.pdf(score / 2)
    )


def test_a_published_number_stands_only_beside_a_result_on_its_own_features():
    ours = pd.DataFrame([{"features": "our SIFT", "method": "SEAML", "mean": 80.0, "std": 1.0, "folds": 10}])
    printed = {("SIFT", "SEAML"): published.TABLE3["SIFT"]["SEAML"]}
    table = tables.with_published(ours, printed)
    assert table["folds"].tolist() == [10, 0] and (table["mean"].isna() == table["published"].notna()).all()
    shown = tables.side_by_side(ours, printed).loc["SEAML"]
    assert list(shown.items()) == [("our SIFT", "80.0 ± 1.0"), ("published, SIFT", "83.2 ± 1.2")]


def test_a_study_without_data_or_a_record_gives_no_rows_and_names_its_file(capsys):
    run = Run()
    study = Study(run, "pubfig-attributes")
    assert study.test("KISSME", study.choose("KISSME", [KISSME(ridge=0.123), KISSME(ridge=0.456)])).empty
    run.check()
    assert "needs pubfig/pubfig_attributes.txt" in capsys.readouterr().out


@pytest.mark.parametrize(
    "wrap", [clone, lambda nca: make_pipeline(KISSME(), nca), lambda nca: Tuned(nca, {"n_components": [2]})]
)
def test_a_learner_that_needs_identities_is_refused_unless_asked_for(study, wrap):
    with pytest.raises(ValueError, match=r"NCA has no fit_pairs.*unrestricted"):
        study.test("NCA", study.choose("NCA", [wrap(NeighborhoodComponentsAnalysis())]))


@pytest.mark.parametrize("model", [ITML(), PairSVM()])
def test_the_test_fold_influences_nothing_that_is_fitted_or_chosen(model):
    X = DIGITS.X.copy()
    X[np.unique(FOLD.indices[FOLD.test])] *= 50
    pairs = replace(DIGITS.pairs, similar=FOLD.similar ^ FOLD.test)
    altered = make_fold(replace(DIGITS, X=X, pairs=pairs), 1, SOURCE)
    for validate in (True, False):
        folds = [each.for_validation() if validate else each for each in (FOLD, altered)]
        expected, found = (fit_fold(each, model, 8) for each in folds)
        np.testing.assert_allclose(found.scores[FOLD.train], expected.scores[FOLD.train])
        assert not (found.train & found.test).any()
        assert (found.accuracy == expected.accuracy) == validate


def test_each_fold_chooses_the_better_setting_even_beyond_the_middle_of_its_grid(study):
    poor, good = SEAML(C=1.0, n_components=1), SEAML(C=1.0)
    assert (
        study.choose("x", [poor, good]) == study.choose("x", [good], [poor]) == dict.fromkeys([1, 2, 3], good)
    )
    grid = [poor] * 5 + [SEAML(C=1.0, n_components=3), good, poor]
    assert set(study.choose("x", grid).values()) == {good}


def test_the_thinned_roc_curve_gives_the_area_and_equal_error_point_of_the_scores():
    outcome = fit_fold(FOLD, KISSME())
    row = pd.DataFrame([fold_scores.score_fusion([FOLD], [KISSME()])])
    exact = outcome.similar[outcome.test], outcome.scores[outcome.test]
    false, true = tables.pooled_scores(row)
    assert np.trapezoid(true, false) == pytest.approx(roc_auc_score(*exact), abs=2e-3)
    assert tables.pooled_accuracy(row) == pytest.approx(100 * equal_error_accuracy(*exact), abs=0.7)


def test_fusion_ignores_the_units_of_each_part():
    first, second = fit_fold(FOLD, None), fit_fold(FOLD, ITML())
    enlarged = replace(second, scores=1e6 * second.scores)
    np.testing.assert_allclose(fuse([first, enlarged]).scores, fuse([first, second]).scores)


def test_a_search_stops_our_itml_sooner_and_leaves_every_other_model_as_it_is():
    whitened = methods.candidates("whitened ITML")[3]
    assert methods.for_a_search(whitened)[-1].tol == 1e-3
    assert whitened[-1].tol == 1e-10
    assert methods.for_a_search(ITML(tol=1e-6)).tol == 1e-6
    assert methods.for_a_search(None) is None


def test_a_tested_itml_does_not_depend_on_the_order_of_its_projections():
    order = np.random.default_rng(0).permutation(len(FOLD.similar))
    masks = {name: getattr(FOLD, name)[order] for name in ("indices", "similar", "train", "test")}
    model = methods.candidates("SEA-ITML")[6]
    expected, found = fit_fold(FOLD, model), fit_fold(replace(FOLD, **masks), model)
    np.testing.assert_allclose(found.after, expected.after[order], rtol=1e-3)


def test_an_example_pair_is_judged_only_by_the_fold_that_tests_it(study):
    judged = judge_examples(study, "Euclidean", None, positions=[160, 3], fold_size=150)
    first, second = FOLD.indices[160]
    assert judged["fold"].tolist() == [2, 1]
    assert judged.loc[0, "first"] == FOLD.images[first]
    assert judged.loc[0, "after"] == round(np.sum((FOLD.points()[first] - FOLD.points()[second]) ** 2), 3)
    with pytest.raises(ValueError, match="is a training pair"):
        judge_pair(FOLD, None, position=3)


def test_the_winners_of_a_column_are_those_that_read_best():
    means = {"a": 80.04, "b": 79.96, "c": 70.0}
    ours = pd.DataFrame({"features": "x", "method": list(means), "mean": list(means.values()), "std": 1.0})
    bold = tables.winners(ours, {("SIFT", "c"): published.Score(90.0)})
    assert bold["x"].tolist() == [True, True, False]
    assert not bold["published, SIFT"].any()  # alone in its column


def test_a_caption_names_the_substitutes_and_the_methods_of_its_own_table():
    assert tables.note_on_substitutes(["SIFT + Attributes", "SIFT, PCA only", "PubFig attributes"]) == ""
    assert "features: our SIFT, our LBP." in tables.note_on_substitutes(["our SIFT", "our LBP + SIFT"])
    assert tables.note_on_methods(["Euclidean", "ITML", "Mine"]) == "Tuned within the training folds: ITML."
    note = tables.note_on_methods(["AutoMetric", "NCA (unrestricted)"])
    assert "beyond the paper: AutoMetric." in note
    assert "was given the identities" in note


def test_recentring_undoes_any_overall_size_of_the_metric():
    outcome = fit_fold(FOLD, ITML())
    resized = replace(outcome, before=7 * outcome.before)
    np.testing.assert_allclose(recentred(resized).scores, recentred(outcome).scores)


@pytest.mark.parametrize("settings", [{"gamma": [0.1, 2.0]}, [{"gamma": 0.1}, {"gamma": 2.0}]])
def test_a_tuned_learner_gives_a_grid_for_each_setting(settings):
    assert [model.gamma for (model,) in methods.grids_of(Tuned(ITML(), settings))] == [0.1, 2.0]


def test_percentile_bounds():
    bounds = methods.PercentileBounds(25)(np.arange(1.0, 6), np.array([1, 1, 0, 0, 1], dtype=bool))
    assert bounds.tolist() == [2, 2, 4, 4, 2]
