import numpy as np
import pytest

from seaml_lib.datasets import toys


@pytest.mark.parametrize(("make", "n_classes"), [(toys.stripes, 3), (toys.arcs, 2), (toys.rings, 2)])
def test_a_toy_set_is_balanced_and_follows_its_seed(make, n_classes):
    X, y = make(n_per_class=7, random_state=1)
    assert X.shape == (7 * n_classes, 2)
    assert np.bincount(y).tolist() == [7] * n_classes
    assert np.array_equal(X, make(n_per_class=7, random_state=1)[0])
    assert not np.array_equal(X, make(n_per_class=7, random_state=2)[0])
