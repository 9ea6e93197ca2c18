"""How ``AutoMetric`` keeps what an embedding already knows.

A learned map drops the directions that do not tell its classes apart, and with them whatever tells other
classes apart. So for embeddings the original distance joins the blend as one more member. Its weight is the
ratio of its spread to that of the learned members.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import normalize

from seaml_lib.checks import NothingToSeparate
from seaml_lib.learners.fitter import ROUGH, Blend, Fitter
from seaml_lib.learners.race import Race, quick_score
from seaml_lib.learners.recipes import Recipe, UnitLength, Whitening
from seaml_lib.learners.selection import SEARCH_PAIRS, SEARCH_ROWS, quiet_fits, sample_rows
from seaml_lib.learners.supervision import LabelledRows, PairedRows, Supervision
from seaml_lib.linalg import Array
from seaml_lib.retrieval import score_queries

# The weight unless held-out classes clearly call for another. On sentence embeddings, a smaller one ranks new
# classes worse than cosine does, and a larger one only gives up what was learned.
SAFE_WEIGHT = 1.6
_LIGHTER_WEIGHTS = (0.0, 0.5, 1.0)
_HEAVIER_WEIGHTS = (2.0, 3.0)
# Fewer columns are a table, even if its rows happen to have unit length. Encoders give 96 or more.
_FEWEST_UNIT_COLUMNS = 16
_FEWEST_RAW_COLUMNS = 96
# A third of the classes is held out, and the mean of fewer than five says little.
_FEWEST_CLASSES = 15
_CORRELATION_COLUMNS = 200  # enough to estimate a typical correlation
# Whitening as light as this drops no direction, and helps new classes as well as known ones.
_LIGHT_WHITENING = Whitening(ridge=10)


def looks_like_embeddings(data: Supervision) -> bool:
    """Whether the rows were scaled to one length, or else behave as an encoder's raw output does."""
    n_features = data.X.shape[1]
    if n_features >= _FEWEST_UNIT_COLUMNS and _have_one_length(data.X):
        return True
    return n_features >= _FEWEST_RAW_COLUMNS and _columns_are_correlated(data.X) and _cosine_keeps_up(data)


def _have_one_length(X: Array) -> bool:
    """Whether nine rows in ten have roughly length 1, or almost exactly some other length."""
    lengths = np.linalg.norm(X, axis=1)
    low, high = np.quantile(lengths, [0.05, 0.95])
    if low > 0.8 and high < 1.25:
        return True
    # The rows of a table that lies far from the origin have one length too, but they all point one way.
    if high < 1.02 * low:
        variance_of_directions = normalize(X).var(axis=0).sum()
        return bool(variance_of_directions > 0.05)
    return False


def _columns_are_correlated(X: Array) -> bool:
    """Whether typical columns correlate beyond chance, as an encoder's do and a wide table's seldom do."""
    sample = X[:: len(X) // SEARCH_ROWS + 1, :_CORRELATION_COLUMNS]
    columns = normalize(sample - sample.mean(axis=0), axis=0)
    typical_correlation = np.median(np.abs(columns.T @ columns))
    # Between unrelated columns it is 0.67 over the root of the rows.
    return bool(typical_correlation > 1 / np.sqrt(len(sample)))


def _cosine_keeps_up(data: Supervision) -> bool:
    """Whether cosine is well above chance and gets most of the way to a quick learner's score."""
    # A fixed seed, so that the same rows are always taken for the same kind of data.
    split = next(data.folds(np.random.default_rng(0)), None)
    if split is None:
        return False
    train, held = split
    centre = np.median(train.X, axis=0)
    centred_train = train.with_rows(train.X - centre)
    centred_held = held.with_rows(held.X - centre)
    fitter = Fitter(centred_train, centred_held, standardize=True, seed=0, effort=ROUGH)
    chance = data.chance_score
    learners_lead = quick_score([fitter]) - chance
    cosines_lead = train.score(held, normalize) - chance
    return cosines_lead >= max(0.2 * (1 - chance), 0.75 * learners_lead)


def with_original(learned: Blend, data: Supervision, weight: float) -> Blend:
    """``learned`` with one more map, for the cosine distance, whose spread is ``weight`` times its own."""
    original = _fit_original(data)
    factor = _factor_for_equal_spread(learned, original, data.X)
    return learned.including("original distance", original, weight * factor)


def _fit_original(data: Supervision) -> Pipeline:
    """The map that keeps the rows' cosine distance: light whitening, centring, and unit length."""
    with quiet_fits():
        whitening = _LIGHT_WHITENING.fit(data, seed=0, effort=ROUGH)
    unit_length = UnitLength().fit(data.with_rows(whitening.transform(data.X)), seed=0, effort=ROUGH)
    return make_pipeline(whitening, unit_length)


def _factor_for_equal_spread(learned: Blend, original: Pipeline, X: Array) -> float:
    """The factor that gives the output of ``original`` on X the total variance of that of ``learned``."""
    sample = X[:: len(X) // SEARCH_ROWS + 1]
    learned_variance = learned.transform(sample).var(axis=0).sum() or 1.0
    original_variance = original.transform(sample).var(axis=0).sum() or 1.0
    return float(np.sqrt(learned_variance / original_variance))


def choose_weight(
    data: Supervision, race: Race, winners: Sequence[Recipe], rng: np.random.Generator
) -> float:
    """The smallest weight of the original distance with which new classes are found as well as by cosine.

    ``winners`` are fitted again without some classes, which play the new ones. The rows had unit length
    before they were centred, so Euclidean distance ranks them as cosine does.
    """
    rehearsal = _rehearse(data, race, winners, rng)
    if rehearsal is None:
        return SAFE_WEIGHT
    for weight in _LIGHTER_WEIGHTS:
        if all(gain.is_clearly_positive for gain in rehearsal.gains_over_cosine(weight)):
            return weight
    for weight in (SAFE_WEIGHT, *_HEAVIER_WEIGHTS):
        if not any(gain.is_clearly_negative for gain in rehearsal.gains_over_cosine(weight)):
            return weight
    return _HEAVIER_WEIGHTS[-1]


class Gain(NamedTuple):
    """The mean gain in one score over the held-out classes, and its standard error."""

    mean: float
    error: float

    @property
    def is_clearly_positive(self) -> bool:
        return self.mean > 2 * self.error

    @property
    def is_clearly_negative(self) -> bool:
        # Any one of four gains can raise the weight, and a rehearsal has fewer classes to learn from than the
        # real fit. So a loss needs stronger evidence than a gain, of which all four are needed.
        return self.mean < -3 * self.error


class Rehearsal:
    """A search for rows of classes that the maps were not taught, in an index that also has taught ones."""

    def __init__(self, index: LabelledRows, n_new: int, learned: Array, original: Array) -> None:
        """Keep the rows' two mapped forms, ``learned`` and ``original``, which have equal spread.

        The first ``n_new`` rows of ``index`` are of the classes that were not taught.
        """
        self._classes = index.classes
        self._n_new = n_new
        self._learned = learned
        self._original = original
        self._by_cosine = self._class_scores(index.X)

    def gains_over_cosine(self, weight: float) -> list[Gain]:
        """The four gains over cosine when the original distance has this weight.

        They are in precision at 1 and in MAP@R, among the new rows alone and in the whole index.
        """
        rows = np.hstack([self._learned, weight * self._original])
        gains = []
        for ours, cosine in zip(self._class_scores(rows), self._by_cosine, strict=True):
            differences = ours - cosine
            gains.append(Gain(differences.mean(), differences.std() / np.sqrt(len(differences))))
        return gains

    def _class_scores(self, rows: Array) -> list[Array]:
        """Each new class's mean precision at 1 and MAP@R: among the new rows, and then among all rows."""
        new = np.arange(self._n_new)
        wanted = self._classes[new]
        _, class_of_query = np.unique(wanted, return_inverse=True)
        means = []
        for n_searched in (self._n_new, len(rows)):
            gallery = rows[:n_searched]
            scores = score_queries(rows[new], wanted, gallery, self._classes[:n_searched], k=1, own_rows=new)
            for values in (scores.precision_at_1, scores.map_at_r):
                means.append(np.bincount(class_of_query, values) / np.bincount(class_of_query))
        return means


def _rehearse(
    data: Supervision, race: Race, winners: Sequence[Recipe], rng: np.random.Generator
) -> Rehearsal | None:
    """A trial of ``winners`` fitted without a third of the classes; None if the data is too small."""
    groups = data.groups()
    classes = np.unique(groups[_has_company(groups)])
    if len(classes) < _FEWEST_CLASSES:
        return None
    is_new = np.isin(groups, rng.choice(classes, len(classes) // 3, replace=False))
    taught = _taught_part(data, is_new, rng)
    try:
        original = _fit_original(taught)
    except NothingToSeparate:
        return None
    learned = Fitter(taught, None, standardize=race.standardize, seed=race.seed, effort=ROUGH).blend(winners)
    factor = _factor_for_equal_spread(learned, original, taught.X)

    new_rows = _sample_among(is_new, groups, rng, SEARCH_ROWS)
    new_rows = new_rows[_has_company(groups[new_rows])]
    if len(np.unique(groups[new_rows])) < _FEWEST_CLASSES // 3:
        return None  # a few large classes have crowded the others out of the sample
    old_rows = _sample_among(~is_new, groups, rng, SEARCH_ROWS)
    index = LabelledRows(data.X, groups).take(np.concatenate([new_rows, old_rows]))
    return Rehearsal(index, len(new_rows), learned.transform(index.X), factor * original.transform(index.X))


def _taught_part(data: Supervision, is_new: Array, rng: np.random.Generator) -> Supervision:
    """The rows or pairs in which no new class appears, at most as many as an inner search uses."""
    if isinstance(data, PairedRows):
        known_pairs = np.flatnonzero(~is_new[data.pairs.indices].any(axis=1))
        return data.take(rng.permutation(known_pairs)[:SEARCH_PAIRS])
    return data.take(_sample_among(~is_new, data.classes, rng, SEARCH_ROWS))


def _sample_among(is_allowed: Array, groups: Array, rng: np.random.Generator, count: int) -> Array:
    """The indices of at most ``count`` random rows, among those for which ``is_allowed`` is true."""
    rows = np.flatnonzero(is_allowed)
    return rows[sample_rows(groups[rows], rng, count)]


def _has_company(groups: Array) -> Array:
    """Whether each row shares its group with another."""
    return np.bincount(groups)[groups] > 1
