import numpy as np
import pytest
from scipy.special import expit
from sklearn.datasets import load_wine
from sklearn.exceptions import ConvergenceWarning

from seaml_lib import LDML, sample_pairs

X, y = load_wine(return_X_y=True)
PAIRS = sample_pairs(X, y, n_pairs=400, random_state=1000)


@pytest.mark.parametrize("C", [1e-3, 1, 1e3])
@pytest.mark.filterwarnings("ignore:The features seem to have unlike units")
def test_probabilities_hold_in_the_datas_own_units(C):
    model = LDML(C=C).fit_pairs(PAIRS.indices, PAIRS.similar, X=X)
    probabilities = expit(model.bias_ - model.squared_distances(PAIRS.indices, X=X))
    assert model.converged_
    assert probabilities.mean() == pytest.approx(PAIRS.similar.mean())  # optimality in the bias


@pytest.mark.filterwarnings("ignore:The features seem to have unlike units")
def test_the_iteration_limit_is_reported():
    with pytest.warns(ConvergenceWarning):
        model = LDML(max_iter=1, random_state=0).fit(X, y)
    assert not model.converged_ and np.isfinite(model.components_).all()


@pytest.mark.parametrize("name", ["C", "tol", "max_iter"])
def test_parameters_out_of_range_are_refused(name):
    with pytest.raises(ValueError, match=name):
        LDML(**{name: 0}).fit(X, y)
