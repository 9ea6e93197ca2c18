import io
import tarfile
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm

from seaml_lib import ITML, SEAML, PairSVM
from seaml_lib.datasets.faces import load_benchmark, stand_in_benchmark
from seaml_lib.datasets.sources import FILES, Source
from seaml_lib.experiments import published
from seaml_lib.experiments import verification_methods as methods
from seaml_lib.experiments import verification_tables as tables
from seaml_lib.experiments.verification import Study, fit_split

ORIGINALS = ["lfw-sift", "lfw-attributes", "pubfig-attributes"]


@pytest.fixture(scope="module")
def study():
    return Study(stand_in_benchmark())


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
    studies, missing = tables.load_studies(ORIGINALS, originals)
    assert not missing
    for each in studies.values():
        each.dimension = 5
    pubfig = studies.pop(tables.PUBFIG)
    single = tables.single_features(studies, tuned=False)
    fused = tables.fused_features(studies, [["SIFT", "Attributes"]], ["SEA-ITML", "SEAML"])
    on_pubfig = {
        (pubfig.label, name): methods.run_method(pubfig, name, tuned=False) for name in published.TABLE5
    }

    for table, cells in (
        (tables.table3(single), 11),
        (tables.table4(fused), 2),
        (tables.table5(on_pubfig), 8),
    ):
        compared = table.dropna()
        assert list(table.columns) == tables.COLUMNS
        assert len(compared) == cells and (compared["folds"] == 3).all() and (compared["mean"] > 65).all()
        assert tables.UNAVAILABLE not in set(tables.readable(table)["ours"])
    # The image without attributes is in two similar and two dissimilar pairs of the first fold.
    assert tables.by_fold(fused)["pairs"].tolist() == [32, 36, 36] * 2


def test_attribute_scores_are_damped_as_in_kissme(originals):
    score = float((originals / "pubfig/pubfig_attributes.txt").read_text().splitlines()[2].split("\t")[2])
    assert load_benchmark("pubfig-attributes", originals).X[0, 0] == pytest.approx(
        score * norm.pdf(score / 2)
    )


def test_without_the_files_no_other_number_stands_beside_a_published_one(tmp_path, study):
    studies, missing = tables.load_studies(ORIGINALS, tmp_path)
    assert not studies and "lfw_attributes.txt" in missing["Attributes"]
    results = {(study.label, "SEAML"): methods.run_method(study, "SEAML", tuned=False)}
    for table in (tables.table3(results), tables.table4(results), tables.table5(results)):
        assert (table["mean"].isna() == table["published"].notna()).all()
        shown = tables.readable(table).query("method == 'SEAML' and published != ''")
        assert set(shown["ours"]) == {"not run: data unavailable"}


@pytest.mark.parametrize("model", [ITML(), PairSVM()])
def test_the_test_fold_influences_nothing_that_is_fitted_or_chosen(study, model):
    benchmark, split = study.benchmark, study.splits[1]
    X = benchmark.X.copy()
    X[np.unique(split.indices[split.test])] *= 50
    pairs = replace(benchmark.pairs, similar=split.similar ^ split.test)
    altered = Study(replace(benchmark, X=X, pairs=pairs)).splits[1]
    for validate in (True, False):
        expected, found = (fit_split(each, model, 8, validate) for each in (split, altered))
        np.testing.assert_allclose(found.scores[split.train], expected.scores[split.train])
        assert not (found.train & found.test).any()
        assert (found.accuracy == expected.accuracy) == validate


def test_each_split_chooses_the_better_setting(study):
    poor, good = SEAML(C=1.0, n_components=1), SEAML(C=1.0)
    assert study.choose([poor, good]) == study.choose([good, poor]) == [good] * 4


def test_fusion_ignores_the_units_of_each_part(study):
    first, second = study.run([None]), study.run([ITML()])
    enlarged = [replace(outcome, scores=1e6 * outcome.scores) for outcome in second]
    np.testing.assert_allclose(methods.fuse(first, enlarged)[0].scores, methods.fuse(first, second)[0].scores)


@pytest.mark.filterwarnings("ignore:The learned metric is zero")
def test_the_metric_vanishes_just_above_the_vanishing_penalty(study):
    split = study.splits[0]
    penalty = methods.vanishing_penalty(split, 6, C=0.5)
    below, above = (
        fit_split(split, SEAML(C=0.5, d_max=methods.D_MAX, trace_penalty=factor * penalty), 6, False)
        for factor in (0.95, 1.05)
    )
    assert above.after.max() < 1e-3 * below.after.max()


def test_recentring_undoes_any_overall_size_of_the_metric(study):
    outcome = study.run([ITML()])[0]
    resized = replace(outcome, before=7 * outcome.before)
    np.testing.assert_allclose(methods.recentred(resized).scores, methods.recentred(outcome).scores)


def test_percentile_bounds():
    bounds = methods.PercentileBounds(25)(np.arange(1.0, 6), np.array([1, 1, 0, 0, 1], dtype=bool))
    assert bounds.tolist() == [2, 2, 4, 4, 2]
