"""``AutoMetric`` on embeddings: it keeps what it was not taught, and learns from matches alone."""

import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_digits, load_wine, make_classification
from sklearn.preprocessing import normalize, scale

from seaml_lib import AutoMetric, load_model, retrieval_scores, sample_pairs, save_model
from seaml_lib.datasets import DataUnavailable, load_banking77
from seaml_lib.learners.embeddings import SAFE_WEIGHT, Gain, Rehearsal, looks_like_embeddings
from seaml_lib.learners.supervision import LabelledRows

DIGITS, LABELS = load_digits(return_X_y=True)
UNIT_DIGITS = normalize(DIGITS)


def topics(n_classes, rows, *, n_features=32, nuisance=0.0):
    """Unit vectors round random centres. ``nuisance`` is noise in three directions that all classes share."""
    rng = np.random.default_rng(0)
    y = np.arange(n_classes * rows) % n_classes
    X = rng.normal(size=(n_classes, n_features))[y] + 0.9 * rng.normal(size=(len(y), n_features))
    X += nuisance * rng.normal(size=(len(y), 3)) @ rng.normal(size=(3, n_features))
    return normalize(X), y


def quick(**parameters):
    return AutoMetric(budget=3, random_state=0, **parameters)


def test_unseen_digits_are_found_as_well_as_by_cosine():
    taught, unseen = LABELS < 5, LABELS >= 5
    model = AutoMetric(random_state=0).fit(UNIT_DIGITS[taught], LABELS[taught])
    cosine = retrieval_scores(UNIT_DIGITS[unseen], LABELS[unseen])
    ours = retrieval_scores(model.transform(UNIT_DIGITS[unseen]), LABELS[unseen])
    assert ours.precision_at_1 > cosine.precision_at_1 - 0.02
    assert (model.original_weight_, model.chosen_[-1]) == (SAFE_WEIGHT, "original distance")


def test_without_the_original_distance_unseen_digits_are_lost():
    taught, unseen = np.flatnonzero(LABELS < 5)[:200], LABELS >= 5
    model = quick(original_weight=0).fit(UNIT_DIGITS[taught], LABELS[taught])
    assert retrieval_scores(model.transform(UNIT_DIGITS[unseen]), LABELS[unseen]).precision_at_1 < 0.95
    assert not model.embeddings_ and "original distance" not in model.chosen_


def stretched(X, low, high):
    return X * np.random.default_rng(0).uniform(low, high, size=(len(X), 1))


WIDE, WIDE_LABELS = topics(20, 20, n_features=128)
KINDS_OF_DATA = {
    "half precision": (UNIT_DIGITS.astype(np.float16).astype(float), LABELS, True),
    "about unit length": (stretched(UNIT_DIGITS, 0.85, 1.15), LABELS, True),
    "another length": (8 * UNIT_DIGITS, LABELS, True),
    "a table far from the origin": (DIGITS + 1e4, LABELS, False),
    "some rows of zeros": (UNIT_DIGITS * (np.arange(len(LABELS)) % 50 > 0)[:, None], LABELS, True),
    "an encoder's raw output": (stretched(WIDE, 3, 12), WIDE_LABELS, True),
    "bytes": (np.round(300 * WIDE), WIDE_LABELS, True),
    "pixel counts": (DIGITS, LABELS, False),
    "a standardised table": (scale(load_wine().data), load_wine().target, False),
    "points on a circle": (normalize(DIGITS[:, 20:22] + 1), LABELS, False),
    "a wide table of mostly noise": (*make_classification(400, 120, n_informative=8, random_state=0), False),
    "wide rows with unrelated labels": (stretched(WIDE, 3, 12), np.arange(400) // 100, False),
}


@pytest.mark.parametrize("kind", KINDS_OF_DATA)
def test_embeddings_are_told_from_tables(kind):
    X, y, expected = KINDS_OF_DATA[kind]
    assert looks_like_embeddings(LabelledRows(X, y)) == expected


def test_the_lengths_of_embeddings_do_not_matter_even_after_saving(tmp_path):
    X, y = topics(6, 15)
    model = quick(original_weight=2).fit(stretched(X, 3, 12), y)
    save_model(model, tmp_path / "model.npz")
    np.testing.assert_allclose(
        load_model(tmp_path / "model.npz").transform(X), model.transform(7 * X), atol=1e-6
    )
    assert model.original_weight_ == 2


def test_held_out_classes_lower_the_weight_only_where_learning_carries_over():
    assert quick().fit(*topics(30, 10, nuisance=1.5)).original_weight_ < SAFE_WEIGHT
    assert quick().fit(*topics(30, 10)).original_weight_ >= SAFE_WEIGHT


def test_the_weight_rises_until_held_out_classes_no_longer_clearly_lose(monkeypatch):
    def gains(rehearsal, weight):
        return [Gain(mean=0.0, error=0.01), Gain(mean=-0.1 if weight < 3 else -0.01, error=0.01)]

    monkeypatch.setattr(Rehearsal, "gains_over_cosine", gains)
    assert quick().fit(*topics(15, 4)).original_weight_ == 3


def test_fewer_components_still_serve_unseen_classes():
    taught, unseen = np.flatnonzero(LABELS < 5)[:200], LABELS >= 5
    model = quick(n_components=32).fit(UNIT_DIGITS[taught], LABELS[taught])
    assert retrieval_scores(model.transform(UNIT_DIGITS[unseen]), LABELS[unseen]).precision_at_1 > 0.97


def test_labelled_pairs_keep_the_original_distance_too():
    X, y = topics(6, 15)
    model = quick().fit_pairs(*sample_pairs(X, y, n_pairs=400, random_state=0), X=X)
    assert model.original_weight_ == SAFE_WEIGHT


@pytest.mark.parametrize("form", ["indices", "points", "weights", "chained"])
def test_matches_alone_teach_which_document_answers_a_query(form):
    X, y = topics(24, 12, nuisance=1.5)
    # The first 24 rows are the documents. The last queries are kept for the test.
    matches = np.column_stack([np.arange(24, 200), y[24:200]])
    if form == "chained":
        matches = np.vstack([matches, np.column_stack([np.arange(23), np.arange(1, 24)])])
    similar = np.ones(len(matches), dtype=bool)
    weights = 1.0 + matches[:, 0] % 2 if form == "weights" else None
    model = quick()
    if form == "points":
        model.fit_pairs(X[matches], similar)
    else:
        model.fit_pairs(matches, similar, X=X, sample_weight=weights)
    cosine, ours = (retrieval_scores(Z[200:], y[200:], Z[:24], y[:24]) for Z in (X, model.transform(X)))
    assert ours.precision_at_1 > cosine.precision_at_1 + 0.15


@pytest.mark.parametrize(("matches", "message"), [([[0, 0], [1, 1]], "itself"), ([[0, 1]], "every other")])
def test_matches_that_tell_nothing_apart_are_refused(matches, message):
    with pytest.raises(ValueError, match=message):
        AutoMetric().fit_pairs(matches, np.ones(len(matches)), X=np.eye(3))


def guide(language):
    page = (Path(__file__).parents[2] / "docs/embeddings.md").read_text("utf-8")
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


@pytest.mark.slow
def test_the_guide_prints_what_it_shows_and_its_linear_recipe_helps(capsys):
    names = {}
    exec("\n".join(guide("python")), names)
    printed, shown = (
        np.array(re.findall(r"\d\.\d+", text), dtype=float).reshape(3, 4)
        for text in (capsys.readouterr().out, "".join(guide("text")))
    )
    np.testing.assert_allclose(printed, shown, atol=0.011)
    cosine, _, linear = printed
    assert (linear >= cosine).all() and linear[1] > cosine[1]
    np.testing.assert_allclose(names["embed"](DIGITS), names["embed"](UNIT_DIGITS), atol=1e-12)


@pytest.mark.slow
def test_on_banking77_unseen_intents_lose_nothing_and_seen_ones_gain(data_dir, monkeypatch):
    monkeypatch.delenv("SEAML_CACHE")  # embedding the questions again would take minutes
    try:
        (X, y), (queries, wanted) = load_banking77(data_dir, download=False)
    except DataUnavailable as reason:
        pytest.skip(str(reason))
    intents = np.unique(y)
    index = np.concatenate([np.flatnonzero(y == intent)[:30] for intent in intents])
    is_seen = np.isin(y[index], intents[::2])
    model = AutoMetric(random_state=0).fit(X[index[is_seen]], y[index[is_seen]])

    def gains(asked, rows):
        cosine = retrieval_scores(queries[asked], wanted[asked], X[rows], y[rows])
        ours = retrieval_scores(
            model.transform(queries[asked]), wanted[asked], model.transform(X[rows]), y[rows]
        )
        return ours.precision_at_1 - cosine.precision_at_1, ours.map_at_r - cosine.map_at_r

    asks_seen = np.isin(wanted, intents[::2])
    assert gains(asks_seen, index[is_seen])[1] > 0.15
    for rows in (index[~is_seen], index):
        precision, map_at_r = gains(~asks_seen, rows)
        assert map_at_r > 0
        assert precision > -0.01  # about one standard error, on 1,520 questions
