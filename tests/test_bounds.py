import numpy as np
import pytest

from seaml_lib import AdaptiveBounds, FixedBounds


def test_equation_3_by_hand():
    rule = AdaptiveBounds(D_c=4, N_s=2, N_d=3)
    np.testing.assert_allclose(rule([9.0, 8.0], [True, False]), [9 - 3 / 4, 8 + 4 / 2])


def test_equation_4_is_equation_3_with_the_papers_constants():
    distances, similar = np.array([1.0, 10, 3, 7]), np.array([True, True, False, False])
    general = AdaptiveBounds(D_c=10, N_s=1, N_d=1 / np.log(10 / 8))
    np.testing.assert_allclose(AdaptiveBounds()(distances, similar), general(distances, similar))


@pytest.mark.parametrize("d_max", [3.2, 10, 1e3, 1e6])
def test_d_max_separates_the_two_kinds_of_bound(d_max):
    distances = np.geomspace(1e-6, d_max, 500)
    upper, lower = (AdaptiveBounds()(distances, np.full(500, kind)) for kind in (True, False))
    assert ((upper > 0) & (upper < distances)).all()
    assert (lower > d_max).all()


def test_fixed_bounds_default_to_percentiles_of_squared_distances():
    distances, similar = np.arange(102.0), np.arange(102) < 50
    assert set(FixedBounds()(distances, similar)) == {6.0, 96.0}
    assert set(FixedBounds(upper=1)(distances, similar)) == {1.0, 96.0}


@pytest.mark.parametrize("options", [{"D_c": 0.5}, {"N_s": 0.9}, {"N_d": 0}, {"D_c": "4"}])
def test_constants_out_of_range_are_refused(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        AdaptiveBounds(**options)


def test_equation_4_is_undefined_up_to_two():
    with pytest.raises(ValueError, match="above 2"):
        AdaptiveBounds()([1.0, 2.0], [True, False])
