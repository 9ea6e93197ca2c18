"""Two changes of basis that make a problem cheap: for a low-rank A, and for fewer samples than features."""

from collections.abc import Callable

import numpy as np
import scipy.linalg
import scipy.sparse as sp

from seaml_lib.linalg import Array
from seaml_lib.scatter import Scatter, row_products, row_squares, span_basis
from seaml_lib.solvers.trace_ratio.problem import EPS, Problem, check_spectrum, magnitude

Lift = Callable[[Array], Array]


def low_rank_factors(A: Array) -> tuple[Array, Array] | None:
    """U and s with A = U diag(s) U' to rounding, or None if the rank is above about an eighth of the size."""
    size, rng, width = len(A), np.random.default_rng(0), 32
    samples = np.empty((size, 0))
    while True:
        samples = np.hstack([samples, A @ rng.standard_normal((size, width - samples.shape[1]))])
        basis, triangle = np.linalg.qr(samples)
        # The last few samples are random probes of what the earlier ones leave of A.
        if np.linalg.norm(triangle[-8:, -8:]) <= 64 * EPS * np.linalg.norm(triangle):
            values, vectors = np.linalg.eigh(basis.T @ A @ basis)
            keep = np.abs(values) >= 16 * EPS * np.abs(values).max()
            return basis @ vectors[:, keep], values[keep]
        if width > size // 8:
            return None
        width *= 2


def diagonalise(U: Array, s: Array, B: Array, d: int) -> tuple[Problem, Array, Lift]:
    """The problem in B's eigenbasis, where A - rho B is diagonal plus low rank; a start; and the way back.

    B's eigenvectors are never formed: the reflectors that make it tridiagonal are applied to a few columns.
    """
    lapack, size = scipy.linalg.lapack, len(B)
    packed, diagonal, beside, tau, _ = lapack.dsytrd(B.T, lower=True, lwork=64 * size)
    reflectors = np.asfortranarray(packed[1:, :-1])
    values, vectors = scipy.linalg.eigh_tridiagonal(diagonal, beside)
    check_spectrum(values, values[-1], size, d)

    def reflect(block: Array, transpose: str) -> Array:
        tail = lapack.dormqr("L", transpose, reflectors, tau, block[1:], 64 * (block.shape[1] + 65))[0]
        return np.vstack([block[:1], tail])

    rotated = vectors.T @ reflect(U, "T")
    A = Scatter(rotated.T, weights=sp.diags_array(s))
    # The optimum mixes LDA's directions with those in which B is smallest.
    count = min(d, len(s))
    strongest = rotated[:, np.argsort(-s)[:count]] / np.maximum(values, values[d - 1])[:, None]
    start = np.hstack([strongest, np.eye(size, 2 * d - count)])
    return Problem.derived(A, sp.diags_array(values).tocsr(), d), start, lambda W: reflect(vectors @ W, "N")


def misses_an_eigenvalue(diagonal: Problem, W: Array, rho: float) -> bool:
    """Whether A - rho B, as ``diagonalise`` gives it, has a top eigenvalue that W lacks.

    For U S U' - E with E diagonal and S = +-I, Sylvester's law of inertia counts the positive eigenvalues:
    those of -E, plus those of the small matrix U'E^-1 U - S, less those of -S.
    """
    A, spectrum = diagonal.A.source, diagonal.B.source.diagonal()
    s, found = A.weights.diagonal(), np.linalg.eigvalsh(W.T @ (A @ W - rho * spectrum[:, None] * W))
    level = found[0] + 1e-11 * (np.abs(s).max() + magnitude(rho) * spectrum[-1])
    E, factor = rho * spectrum + level, np.sqrt(np.abs(s))[:, None] * A.rows
    small = np.linalg.eigvalsh((factor / E) @ factor.T - np.diag(np.where(s < 0, -1.0, 1.0)))
    return bool((E < 0).sum() + (small > 0).sum() - (s < 0).sum() > (found > level).sum())


def span_size(problem: Problem) -> int:
    """The most dimensions that ``restrict_to_span`` needs; the full size if it does not apply."""
    A, B = problem.A.source, problem.B.source
    if problem.C or not (isinstance(A, Scatter) and isinstance(B, Scatter)):
        return problem.size
    rows = A.rows.shape[0] + (0 if A.rows is B.rows else B.rows.shape[0])
    return min(problem.size, rows + problem.d)


def restrict_to_span(problem: Problem) -> tuple[Problem, Lift]:
    """The problem in the span of the data plus d directions outside it, and the way back.

    Outside the span both matrices are multiples of I, so any d directions there stand for all. Leaving them
    out would lose the optimum whenever their eigenvalue, -rho times the ridge, is among the top d.
    """
    A, B, d = problem.A.source, problem.B.source, problem.d
    parts = [A.rows] if A.rows is B.rows else [A.rows, B.rows]
    lengths = [np.sqrt(row_squares(part).max()) or 1.0 for part in parts]
    scaled = list(zip(parts, lengths, strict=True))
    gram = np.block([[row_products(p, q) / (a * b) for q, b in scaled] for p, a in scaled])
    coordinates, to_basis = span_basis(gram)
    rank, first = coordinates.shape[1], A.rows.shape[0]
    outside = min(d, problem.size - rank)
    coordinates = np.pad(coordinates, ((0, 0), (0, outside)))
    pieces = np.split(coordinates, [first])[: len(parts)]
    maps = [piece / length for piece, length in zip(np.split(to_basis, [first]), lengths, strict=False)]
    factors = list(zip(parts, maps, strict=True))  # the basis of the span is the sum of part.T @ T
    small_a = Scatter(pieces[0] * lengths[0], weights=A.weights, ridge=A.ridge).toarray() / problem.A.scale
    small_b = Scatter(pieces[-1] * lengths[-1], weights=B.weights, ridge=B.ridge).toarray() / problem.B.scale

    def from_span(W: Array) -> Array:
        return np.sum([part.T @ (T @ W) for part, T in factors], axis=0)

    def lift(W: Array) -> Array:
        lifted = from_span(W[:rank])
        if np.abs(W[rank:]).max() > 1e-12:
            free = np.random.default_rng(0).standard_normal((problem.size, outside))
            for _ in range(2):
                free -= from_span(np.sum([T.T @ (p @ free) for p, T in factors], axis=0))
            lifted += np.linalg.qr(free)[0] @ W[rank:]
        return lifted

    return Problem.derived(small_a, small_b, d), lift
