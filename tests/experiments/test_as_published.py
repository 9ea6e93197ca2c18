import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from seaml_lib import SEAITML
from seaml_lib.experiments.as_published import OriginalITML, OriginalLDML, load_pubfig_like
from seaml_lib.experiments.runner import run_tasks
from seaml_lib.experiments.tasks import Source
from seaml_lib.experiments.verification_methods import D_MAX

RNG = np.random.default_rng(0)
CLASSES = np.arange(60) % 3
X = RNG.normal(size=(60, 3)) + np.outer(CLASSES, [1.5, 0, 0])
PAIRS = np.array([(i, j) for i in range(60) for j in range(i) if (i + j) % 5 == 0])
SIMILAR = CLASSES[PAIRS[:, 0]] == CLASSES[PAIRS[:, 1]]


def test_run_to_convergence_the_original_loop_reaches_the_certified_optimum():
    loop = OriginalITML(adaptive=True, shuffle=True, tol=1e-9, max_projections=10**7, random_state=0)
    ours = SEAITML(d_max=D_MAX, tol=1e-10).fit_pairs(PAIRS, SIMILAR, X=X)
    G = loop.fit_pairs(PAIRS, SIMILAR, X=X).components_
    assert loop.converged_
    np.testing.assert_allclose(G.T @ G, ours.get_mahalanobis_matrix() / ours.scale_, rtol=1e-3, atol=1e-4)


def test_cut_short_it_depends_on_the_order_of_the_pairs():
    metrics = []
    for order in (np.argsort(SIMILAR), np.argsort(~SIMILAR)):
        model = OriginalITML(max_projections=1, random_state=0).fit_pairs(PAIRS[order], SIMILAR[order], X=X)
        assert not model.converged_
        metrics.append(np.sum(model.components_**2))
    assert metrics[1] > 3 * metrics[0]  # the pairs that come last have the last word


def test_the_original_ldml_is_logistic_regression_on_products_of_differences():
    differences = X[PAIRS[:, 0]] - X[PAIRS[:, 1]]
    products = np.einsum("ij,ik->ijk", differences, differences).reshape(len(PAIRS), -1)
    expected = LogisticRegression(C=1e12, tol=1e-10, max_iter=10_000).fit(products, SIMILAR)
    found = OriginalLDML().fit(PAIRS, SIMILAR, X=X).decision_function(PAIRS, X=X)
    assert found == pytest.approx(expected.decision_function(products), abs=5e-3)


def test_on_separable_pairs_the_original_ldml_does_not_claim_to_have_converged():
    assert OriginalLDML().fit(PAIRS, SIMILAR, X=X).converged_
    assert not OriginalLDML().fit(PAIRS, SIMILAR, X=X + np.outer(CLASSES, [50, 0, 0])).converged_


def test_the_imitation_of_pubfig_lists_similar_pairs_first_and_shares_no_person_between_folds(data_dir):
    fold = load_pubfig_like(Source(data_dir, False, run_tasks), "lfw-attribute-components", fold=2, draw=0)
    people = np.array([image.rpartition("_")[0] for image in fold.images])[fold.indices]
    assert np.array_equal(people[:, 0] == people[:, 1], fold.similar)
    assert fold.similar[fold.test].tolist() == [True] * 1000 + [False] * 1000
    assert len(set(people[fold.test].flat)) == 14 and len(set(people.flat)) == 140
    assert not set(people[fold.test].flat) & set(people[fold.train].flat)
