import warnings

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_iris, load_wine
from sklearn.exceptions import ConvergenceWarning

from seaml_lib import AdaptiveBounds, FixedBounds, solve_seaml
from seaml_lib.solvers.seaml.alternating import BoxQP, Iterate, algorithm_1
from seaml_lib.solvers.seaml.losses import LOSSES
from seaml_lib.solvers.seaml.problem import Problem

LOADERS = {"iris": load_iris, "wine": load_wine, "breast": load_breast_cancer}
LOSS_VALUES = {
    "hinge": lambda v: np.maximum(v, 0),
    "squared_hinge": lambda v: np.maximum(v, 0) ** 2,
    "logistic": lambda v: np.logaddexp(0, v),
}
# Data, standardised or not, pair modulus, C, the optimum from independent solvers, and the rank there.
REFERENCES = [
    ("iris", False, 23, 1, 2035.7233, 2),
    ("wine", True, 23, 0.01, 89.632994, 9),
    ("wine", True, 23, 1, 3562.4412, 5),
    ("wine", True, 23, 100, 327406.14, 5),
    ("breast", True, 81, 1, 171346.31, 5),
    ("wine", False, 23, 1, 3.3700799e8, 7),
]


def modular_pairs(name, standardised, modulus):
    X, y = LOADERS[name](return_X_y=True)
    X = X / X.std(axis=0) if standardised else X
    i, j = np.triu_indices(len(X), 1)
    i, j = i[(i + j) % modulus == 0], j[(i + j) % modulus == 0]
    return X[i] - X[j], y[i] == y[j]


def random_problem(seed, n=80, d=5):
    """Two directions spread the similar pairs more than the dissimilar ones, so M is singular."""
    rng = np.random.default_rng(seed)
    differences, similar = rng.normal(size=(n, d)), np.arange(n) % 2 == 0
    differences[similar] *= np.r_[1.6, 1.6, np.full(d - 2, 0.3)]
    differences[~similar, :2] *= 0.2
    return differences @ np.linalg.qr(rng.normal(size=(d, d)))[0], similar


def violations(differences, similar, metric):
    """Written from Eq. (4), with none of the library's code."""
    D = (differences**2).sum(axis=1)
    learned = np.einsum("ki,ij,kj->k", differences, metric, differences)
    n = 1 / np.log(D.max() / (D.max() - 2))
    lower = D + D.max() / np.where(similar, 1, D) ** (1 / n)
    return np.where(similar, learned - (D - D / D.max()), lower - learned)


def objective(differences, similar, metric, C, loss="hinge", trace_penalty=0, prior=0):
    total = LOSS_VALUES[loss](violations(differences, similar, metric)).sum()
    return np.sum((metric - prior) ** 2) / 2 + trace_penalty * np.trace(metric) + C * total


@pytest.mark.parametrize(
    ("solver", "reference"),
    [
        *[("auto", row) for row in REFERENCES],
        *[("alternating", row) for row in REFERENCES[:-1]],
        *[("sdp", row) for row in REFERENCES[:2]],
        *[pytest.param("sdp", row, marks=pytest.mark.slow) for row in REFERENCES[2:]],
    ],
    ids=str,
)
def test_reference_optima(solver, reference):
    *data, C, optimum, rank = reference
    differences, similar = modular_pairs(*data)
    result = solve_seaml(differences, similar, C, solver)
    assert result.converged
    assert result.gap <= 1e-6
    assert objective(differences, similar, result.metric, C) == pytest.approx(result.objective, rel=1e-9)
    assert result.objective == pytest.approx(optimum, rel=1.1e-6)
    assert result.dual_objective <= optimum * (1 + 3e-8)
    if data[1]:
        assert np.linalg.matrix_rank(result.metric, rtol=1e-4) == rank


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("C", [0.5, 3.0])
def test_solvers_agree_and_meet_the_optimality_conditions(seed, C):
    differences, similar = random_problem(seed)
    reference = solve_seaml(differences, similar, C, "sdp", 1e-8)
    for solver in ("auto", "alternating", "alternating_plain"):
        result = solve_seaml(differences, similar, C, solver, 1e-10, max_iter=100_000)
        M, b = result.metric, result.multipliers
        assert np.linalg.norm(M - reference.metric) <= 1e-3 * np.linalg.norm(M)
        Y = M - (differences.T * np.where(similar, -b, b)) @ differences
        assert np.linalg.eigvalsh(Y)[-1] > 0.1, "the PSD constraint is not active"
        assert np.linalg.eigvalsh(Y)[0] > -1e-3
        assert np.linalg.eigvalsh(M)[0] > -1e-12
        assert abs(np.vdot(M, Y)) < 1e-3 * np.vdot(M, M)
        v = violations(differences, similar, M)
        np.testing.assert_allclose(b[v > 0.01], C, rtol=1e-4)
        np.testing.assert_allclose(b[v < -0.01], 0, atol=1e-4 * C)


def test_algorithm_1_without_any_speed_up_reaches_the_optimum_from_the_papers_input():
    differences, similar = random_problem(0)
    n_pairs, d = differences.shape
    zero = np.zeros((d, d))
    signs = np.where(similar, -1.0, 1.0)
    targets = violations(differences, similar, zero)
    problem = Problem(differences, signs, targets, np.full(n_pairs, 0.5), LOSSES["hinge"], zero, zero, 0.0)
    start = Iterate(beta=np.zeros(n_pairs), S=zero, Y=np.eye(d))
    end = algorithm_1(BoxQP(problem, np.arange(n_pairs)), start, iterations=3000)
    np.testing.assert_allclose(end.M, solve_seaml(differences, similar, 0.5, "sdp", 1e-9).metric, atol=1e-3)


def test_a_problem_solved_on_paper():
    # D_max = 4 gives f_d = 4 + 4 / 4**ln 2, which M = diag(0, f_d / 4) meets exactly.
    result = solve_seaml([[2.0, 0.0], [0.0, 2.0]], [1, -1], tol=1e-10)
    np.testing.assert_allclose(result.metric, np.diag([0, 1 + 4 ** -np.log(2)]), atol=1e-5)


@pytest.mark.parametrize("loss", LOSS_VALUES)
@pytest.mark.parametrize(
    "options", [{}, {"trace_penalty": 20.0}, {"prior": np.diag([1.0, 2, 0, 1, 3])}], ids=list
)
def test_the_wider_model_agrees_with_cvxpy(loss, options):
    differences, similar = random_problem(7)
    reference = solve_seaml(differences, similar, 0.5, "sdp", loss=loss, **options)
    for solver in ("auto", "alternating") if loss == "hinge" else ("auto",):
        result = solve_seaml(differences, similar, 0.5, solver, 1e-8, loss=loss, **options)
        value = objective(differences, similar, result.metric, 0.5, loss, **options)
        assert result.objective == pytest.approx(value, rel=1e-9)
        assert result.objective == pytest.approx(reference.objective, rel=1e-6)
        assert result.dual_objective <= reference.objective * (1 + 1e-12)
        assert reference.dual_objective <= result.objective * (1 + 1e-12)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("solver", ["auto", "alternating", "sdp"])
@pytest.mark.parametrize(("C", "size"), [(1e-10, 1e7), (1e-6, 1e4), (1e-3, 1e9)])
def test_a_huge_prior_does_not_cancel_the_objective(C, size, solver):
    differences, similar = random_problem(0, n=40, d=4)
    root = np.random.default_rng(1).normal(size=(4, 4))
    prior = size * root @ root.T
    result = solve_seaml(differences, similar, C, solver, prior=prior)
    value = objective(differences, similar, result.metric, C, prior=prior)
    assert result.objective == pytest.approx(value, rel=1e-9)
    # So small a C hardly moves M from the prior.
    optimum = objective(differences, similar, prior, C, prior=prior)
    assert result.dual_objective <= optimum * (1 + 1e-9)
    assert result.converged == (value <= result.dual_objective * (1 + 1e-6))
    assert result.converged or solver == "sdp"


@pytest.mark.parametrize("solver", ["auto", "alternating", "sdp"])
def test_a_prior_that_meets_every_bound_is_the_optimum(solver):
    prior = np.array([[0.5, 0.1], [0.1, 3.0]])
    result = solve_seaml([[2.0, 0.0], [0.0, 2.0]], [True, False], solver=solver, prior=prior)
    assert result.converged
    np.testing.assert_allclose(result.metric, prior, rtol=1e-12)


def test_the_trace_penalty_lowers_the_rank_to_zero():
    differences, similar = modular_pairs("wine", True, 23)
    metrics = [solve_seaml(differences, similar, 0.01, trace_penalty=t).metric for t in (0, 2, 1e3)]
    ranks = [np.linalg.matrix_rank(metric, tol=1e-4) for metric in metrics]
    assert ranks[0] > ranks[1] > ranks[2] == 0


@pytest.mark.parametrize("loss", LOSS_VALUES)
def test_auto_certifies_awkward_problems(loss):
    """Few pairs, one feature, dependent columns, and wild scales of the data and of C."""
    for seed in range(40):
        rng = np.random.default_rng(seed)
        n, d = rng.choice([2, 6, 40, 300]), rng.choice([1, 3, 9])
        differences = rng.normal(size=(n, d)) * 10 ** rng.uniform(-2, 2, d) * rng.lognormal(size=(n, 1))
        differences = np.column_stack([differences, differences.sum(axis=1), np.zeros(n)])[:, : d + seed % 3]
        differences *= np.sqrt(rng.choice([4, 100, 1e6]) / (differences**2).sum(axis=1).max())
        similar, C = np.arange(n) % 2 == 0, 10.0 ** rng.integers(-4, 5)
        result = solve_seaml(differences, similar, C, loss=loss)
        assert result.converged, seed
        assert objective(differences, similar, result.metric, C, loss) == pytest.approx(
            result.objective, rel=1e-4
        )


def test_many_pairs_go_through_blocks_and_working_sets():
    differences, similar = random_problem(0, n=20_000, d=8)
    auto, alternating = (
        solve_seaml(differences, similar, 1e-3, solver) for solver in ("auto", "alternating")
    )
    assert objective(differences, similar, auto.metric, 1e-3) == pytest.approx(
        alternating.objective, rel=1e-6
    )


def test_a_weight_of_two_is_a_repeated_pair():
    differences, similar = random_problem(1)
    weights = np.r_[np.full(20, 2.0), np.ones(60)]
    weighted = solve_seaml(differences, similar, sample_weight=weights)
    repeated = solve_seaml(np.vstack([differences, differences[:20]]), np.r_[similar, similar[:20]])
    assert weighted.objective == pytest.approx(repeated.objective, rel=1e-6)


def test_another_rule_changes_the_bounds():
    result = solve_seaml([[1.0, 0.0], [0.0, 1.0]], [1, 0], 100, bounds=FixedBounds(upper=0.5, lower=3))
    np.testing.assert_allclose(result.metric, np.diag([0, 3]), atol=5e-3)


@pytest.mark.parametrize("solver", ["auto", "alternating"])
def test_a_warm_start_gives_the_same_optimum_and_is_left_untouched(solver):
    differences, similar = modular_pairs("wine", True, 23)
    first = solve_seaml(differences, similar, 0.5, solver)
    kept = first.metric.copy(), first.multipliers.copy()
    warm = solve_seaml(differences, similar, 1.0, solver, warm_start=first)
    assert warm.objective == pytest.approx(3562.4412, rel=1.1e-6)
    assert warm.history[0].gap < solve_seaml(differences, similar, 1.0, solver).history[0].gap / 2
    np.testing.assert_array_equal(first.metric, kept[0])
    np.testing.assert_array_equal(first.multipliers, kept[1])


@pytest.mark.parametrize("solver", ["auto", "alternating", "alternating_plain", "sdp"])
def test_a_run_that_stops_short_says_so(solver):
    differences, similar = random_problem(2)
    with pytest.warns(ConvergenceWarning, match="stopped after 3 iterations") as caught:
        result = solve_seaml(differences, similar, solver=solver, max_iter=3)
    assert caught[-1].filename == __file__
    assert not result.converged
    assert result.dual_objective <= solve_seaml(differences, similar).objective <= result.objective
    assert objective(differences, similar, result.metric, 1.0) == pytest.approx(result.objective)
    assert result.history[-1].gap == result.gap > 1e-6


def test_momentum_saves_iterations():
    differences, similar = modular_pairs("wine", True, 23)
    plain, fast = (solve_seaml(differences, similar, solver=s) for s in ("alternating_plain", "alternating"))
    assert 5 * fast.n_iter < plain.n_iter


def test_label_spellings_integers_and_read_only_arrays_give_one_result():
    differences, similar = random_problem(3)
    differences = np.round(20 * np.abs(differences))
    differences[0] = 0  # a similar pair of identical points
    differences.flags.writeable = False
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        warnings.simplefilter("error", RuntimeWarning)
        expected = solve_seaml(differences, similar).metric
    for labels in (similar.astype(int), 2.0 * similar - 1):
        np.testing.assert_array_equal(solve_seaml(differences.astype(np.uint8), labels).metric, expected)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"differences": [[2.0, 0], [0, 0]]}, "identical points"),
        ({"differences": [[2.0, 0], [np.nan, 1]]}, "NaN at row 1, column 0"),
        ({"differences": [[1.0, 0], [0, 1]]}, "above 2"),
        ({"differences": [[1e200, 0], [0, 1]]}, "Rescale"),
        ({"differences": np.empty((0, 2)), "similar": []}, "no pairs"),
        ({"differences": [1.0, 2.0]}, "shape"),
        ({"differences": np.ones((2, 6000))}, "PCA"),
        ({"differences": np.ones((2, 100)), "solver": "sdp"}, "solver='auto'"),
        ({"similar": [1, 2]}, "0/1 or -1/\\+1"),
        ({"similar": [True, True]}, "All pairs are similar"),
        ({"C": 0}, "C must be greater than 0"),
        ({"tol": np.nan}, "tol"),
        ({"max_iter": 0}, "max_iter"),
        ({"solver": "svm"}, "solver must be one of"),
        ({"solver": "alternating", "loss": "logistic"}, "hinge"),
        ({"bounds": AdaptiveBounds}, "rule such as"),
        ({"prior": [[1, 2], [0, 1]]}, "symmetric"),
        ({"trace_penalty": -1}, "trace_penalty"),
        ({"sample_weight": [1, 0]}, "zero for pair 1"),
        ({"warm_start": np.eye(2)}, "warm_start"),
    ],
)
def test_bad_input_is_refused_by_cause(change, message):
    with pytest.raises(ValueError, match=message):
        solve_seaml(**{"differences": [[2.0, 0], [0, 2]], "similar": [True, False], **change})


@pytest.mark.parametrize("seed", [1, 6, 30])
def test_rough_warm_starts_at_a_large_C_do_not_cycle(seed):
    """Both kinds of pair look nearly alike here, so that many lie close to their bounds."""
    rng = np.random.default_rng(seed)
    d = rng.integers(20, 60)
    similar = np.arange(rng.integers(10, 55) * d) % 2 == 0
    differences = rng.normal(size=(len(similar), d)) * np.arange(1, d + 1) ** -rng.uniform(0.2, 0.6)
    differences[similar] *= rng.uniform(0.7, 1, size=d)
    differences *= np.sqrt(70 / np.median((differences**2).sum(axis=1)))
    result = None
    for C in np.geomspace(0.01, 100, 8):
        result = solve_seaml(differences, similar, C, tol=1e-2, max_iter=300, warm_start=result)
        assert result.converged
