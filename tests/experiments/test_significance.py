import numpy as np
import pytest
from scipy import stats

from seaml_lib.experiments.significance import corrected_t_test, holm, signed_rank_test


def test_without_overlap_it_is_the_plain_t_test():
    differences = np.random.default_rng(0).normal(0.3, size=20)
    assert corrected_t_test(differences, 0)[1] == pytest.approx(stats.ttest_1samp(differences, 0).pvalue)


def test_the_correction_by_hand():
    # Variance 2 and (1/2 + 3/2) * 2 = 4, so t = 1 on one degree of freedom, whose two tails hold a half.
    assert corrected_t_test([1, 3], 1.5) == pytest.approx((2, 0.5))


@pytest.mark.parametrize("n_splits", [2, 10])
def test_the_same_gain_on_every_split_gets_the_sign_test(n_splits):
    gains = [0.1 + 0.2] + [0.3] * (n_splits - 1)
    assert corrected_t_test(gains, 0.3) == pytest.approx((0, stats.binomtest(n_splits, n_splits).pvalue))


def test_one_split_or_no_difference_leaves_nothing_to_test():
    assert np.isnan(corrected_t_test([0.1 + 0.2 - 0.3, 0], 0.3)).all()
    assert np.isnan(corrected_t_test([1], 0.3)).all()


def test_holm_by_hand():
    np.testing.assert_allclose(holm([0.04, np.nan, 0.01, 0.03]), [0.06, np.nan, 0.03, 0.06])


def test_signed_ranks():
    assert signed_rank_test([1, 2, 3, 4, 5, 0]) == pytest.approx(2 / 2**5)
    assert signed_rank_test([0, 1e-15]) == 1
