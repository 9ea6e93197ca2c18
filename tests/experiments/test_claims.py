import numpy as np
import pandas as pd
import pytest
from scipy import stats

from seaml_lib.experiments.claims import FAILS, HOLDS, INCONCLUSIVE, UNTESTED, Effect
from seaml_lib.suite.notebooks import shipped


@pytest.mark.parametrize("shift", [-0.6, -0.3, 0.3, 0.6])
def test_each_verdict_is_a_one_sided_t_test(shift):
    differences = np.linspace(-1, 1, 12) + shift
    above, below = (
        stats.ttest_1samp(differences, 0, alternative=side).pvalue for side in ("greater", "less")
    )
    expected = HOLDS if above < 0.05 else FAILS if below < 0.05 else INCONCLUSIVE
    assert (
        Effect.over_sets(differences).verdict()
        == expected
        == {-0.6: FAILS, 0.6: HOLDS}.get(shift, INCONCLUSIVE)
    )


def test_folds_get_a_wider_interval_than_independent_sets():
    differences = np.linspace(0, 1, 10)
    folds, sets = Effect.over_folds(differences), Effect.over_sets(differences)
    assert (folds.high - folds.low) / (sets.high - sets.low) == pytest.approx(np.sqrt(1 + 10 / 9))


def test_no_difference_contradicts_only_a_claim_of_some_size():
    nothing = Effect.over_folds(np.zeros(10))
    assert (nothing.verdict(), nothing.verdict(1), Effect().verdict()) == (INCONCLUSIVE, FAILS, UNTESTED)


def test_the_findings_have_their_columns_and_an_interval_round_each_estimate():
    findings = pd.read_csv(shipped("figures") / "findings.csv")
    assert list(findings) == ["claim", "verdict", "estimate", "low", "high", "evidence"]
    assert set(findings["verdict"]) <= {HOLDS, FAILS, INCONCLUSIVE, UNTESTED}
    tested = findings[findings["verdict"] != UNTESTED]
    assert tested["estimate"].between(tested["low"], tested["high"]).all()
