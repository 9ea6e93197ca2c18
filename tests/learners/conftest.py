"""Fixtures that run a test on every learner of the catalogue, so that a new one needs no edit here."""

import numpy as np
import pytest

from seaml_lib.learners.catalogue import METHODS

LEARNERS = [method.learner for method in METHODS.values()]


def factory(learner_class):
    def make(**parameters):
        learner = learner_class()
        quick = {"random_state": 0, "budget": 3}
        return learner.set_params(
            **{key: quick[key] for key in quick.keys() & learner.get_params()} | parameters
        )

    return make


@pytest.fixture(params=LEARNERS, ids=lambda each: each.__name__, scope="module")
def make_learner(request):
    """Makes a seeded learner, with its defaults (but a small search budget) unless parameters are given."""
    return factory(request.param)


@pytest.fixture(
    params=[each for each in LEARNERS if hasattr(each, "fit_pairs")],
    ids=lambda each: each.__name__,
    scope="module",
)
def make_pair_learner(request):
    return factory(request.param)


@pytest.fixture(
    params=[each for each in LEARNERS if hasattr(each, "get_mahalanobis_matrix")],
    ids=lambda each: each.__name__,
    scope="module",
)
def make_linear_learner(request):
    return factory(request.param)


@pytest.fixture
def blobs():
    """Three overlapping classes in four dimensions, two of which are noise."""
    rng = np.random.default_rng(0)
    y = np.arange(48) % 3
    return rng.normal(size=(48, 4)) * [1, 1, 2, 3] + np.array([[0, 0, 0, 0], [3, 0, 0, 0], [0, 3, 0, 0]])[
        y
    ], y


@pytest.fixture
def blob_pairs(blobs):
    """Points, index pairs and whether each is similar."""
    X, y = blobs
    indices = np.array([(i, j) for i in range(len(X)) for j in range(i) if (i + j) % 7 == 0])
    return X, indices, y[indices[:, 0]] == y[indices[:, 1]]
