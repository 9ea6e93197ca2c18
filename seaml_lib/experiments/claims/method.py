"""Section 3's statements about the bounds and the algorithm, checked by computing them."""

from collections.abc import Iterator

import numpy as np

from seaml_lib.bounds import AdaptiveBounds
from seaml_lib.experiments.claims.verdicts import Claim, Finding
from seaml_lib.solvers.seaml import solve_seaml


def claims() -> Iterator[Claim]:
    yield Claim(
        "Section 3.1",
        "Eq. (4) puts every upper bound below D_c and every lower bound above it",
        "",
        "true on a grid of distances for D_max from 2.5 to 10,000",
        _separation(),
    )
    yield Claim(
        "Section 3.1",
        "The larger N_d, the faster f_d expands",
        "",
        "f_d grows with N_d both below and above D = 1",
        _expansion(),
    )
    yield Claim(
        "Section 3.2",
        "Algorithm 1 converges to the global optimum",
        "",
        "the plain iteration closes the duality gap to 1e-6",
        _convergence(),
    )


def _separation() -> Finding:
    exceptions = 0
    for d_max in (2.5, 4.0, 20.0, 1e4):
        distances = d_max * np.geomspace(1e-4, 1, 500)
        exceptions += int(np.sum(AdaptiveBounds()(distances, np.full(500, True)) >= d_max))
        exceptions += int(np.sum(AdaptiveBounds()(distances, np.full(500, False)) <= d_max))
    return Finding(f"{exceptions} exceptions, with the natural logarithm", exceptions == 0, "the formula")


def _expansion() -> Finding:
    distances = np.array([0.25, 4.0])
    slow, fast = (AdaptiveBounds(D_c=10, N_d=N_d)(distances, np.full(2, False)) for N_d in (1, 2))
    changes = [f"f_d({D:g}) from {a:g} to {b:g}" for D, a, b in zip(distances, slow, fast, strict=True)]
    ours = f"with D_c = 10, raising N_d from 1 to 2 takes {' and '.join(changes)}"
    return Finding(ours, bool((fast > slow).all()), "the formula")


def _convergence() -> Finding:
    similar = np.arange(60) % 2 == 0
    differences = np.random.default_rng(0).normal(size=(60, 3)) * np.where(similar[:, None], [0.3, 1, 3], 1)
    result = solve_seaml(differences, similar, solver="alternating_plain", tol=1e-6)
    ours = "gap closed" if result.converged else f"stopped at a gap of {result.gap:.0e}"
    return Finding(ours, result.converged, "one random problem")
