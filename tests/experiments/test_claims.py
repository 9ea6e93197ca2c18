import numpy as np
import pytest
from scipy import stats

from seaml_lib.experiments.claims import (
    FAILS,
    HOLDS,
    INCONCLUSIVE,
    UNTESTED,
    Effect,
    covering,
    greatest,
    least,
)


@pytest.mark.parametrize(
    ("shift", "verdict"), [(-2.4, FAILS), (-1.2, INCONCLUSIVE), (1.2, INCONCLUSIVE), (2.4, HOLDS)]
)
def test_each_verdict_is_a_one_sided_t_test(shift, verdict):
    differences = np.linspace(-4, 4, 12) + shift
    above = stats.ttest_1samp(differences, 0, alternative="greater").pvalue
    below = stats.ttest_1samp(differences, 0, alternative="less").pvalue
    assert (above < 0.05, below < 0.05) == (verdict == HOLDS, verdict == FAILS)
    assert Effect.over_sets(differences).verdict() == verdict


def test_folds_get_a_wider_interval_than_independent_sets():
    differences = np.linspace(0, 1, 10)
    folds, sets = Effect.over_folds(differences), Effect.over_sets(differences)
    assert (folds.high - folds.low) / (sets.high - sets.low) == pytest.approx(np.sqrt(1 + 10 / 9))


def test_no_difference_contradicts_only_a_claim_of_some_size():
    nothing = Effect.over_folds(np.zeros(10))
    assert (nothing.verdict(), nothing.verdict(1), Effect().verdict()) == (
        "no gain above 0.0",
        FAILS,
        UNTESTED,
    )


def test_a_narrow_interval_round_zero_is_a_finding():
    assert Effect(0.0, -0.3, 0.32).verdict() == "no gain above 0.4"
    assert Effect(-0.8, -1.9, 0.3).verdict() == Effect(0.8, -0.3, 1.9).verdict() == INCONCLUSIVE


def test_a_verdict_must_hold_under_every_condition():
    gain, loss = Effect(2.0, 1.5, 2.5), Effect(-2.0, -2.5, -1.5)
    assert covering([gain, gain]).verdict() == HOLDS
    assert covering([loss, loss]).verdict() == FAILS
    assert covering([gain, gain, loss]).verdict() == INCONCLUSIVE


@pytest.mark.slow
def test_many_comparisons_do_not_produce_a_verdict_by_chance():
    rng = np.random.default_rng(0)
    trials = [[Effect.over_sets(row) for row in rng.normal(size=(8, 10))] for _ in range(400)]
    assert np.mean([any(each.high < 0 for each in effects) for effects in trials]) > 0.2
    assert np.mean([least(effects, 10).verdict() == FAILS for effects in trials]) < 0.08
    assert np.mean([greatest(effects, 10).verdict() == HOLDS for effects in trials]) < 0.08
