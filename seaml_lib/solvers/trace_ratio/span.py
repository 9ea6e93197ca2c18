"""With fewer samples than features, the problem is solved exactly in the span of the data."""

import numpy as np

from seaml_lib.linalg import Array
from seaml_lib.scatter import Scatter, row_products, row_squares, span_basis
from seaml_lib.solvers.trace_ratio.problem import Matrix, Problem


def span_size(problem: Problem) -> int:
    """The most dimensions left once the problem is cut to the data's span; all, if it cannot be cut."""
    A, B = problem.A.source, problem.B.source
    if problem.C or not (isinstance(A, Scatter) and isinstance(B, Scatter)):
        return problem.size
    n_rows = A.rows.shape[0] if A.rows is B.rows else A.rows.shape[0] + B.rows.shape[0]
    return min(problem.size, n_rows + problem.d)


class Span:
    """The ``problem`` in the span of the data plus d directions outside it, and the way back.

    Outside the span both matrices are multiples of I, so any d directions there stand for all. Leaving them
    out would lose the optimum whenever their eigenvalue, -rho times the ridge, is among the top d.
    """

    def __init__(self, whole: Problem) -> None:
        """Find an orthonormal basis of the rows of both scatter matrices, and write A and B in it."""
        A, B = whole.A.source, whole.B.source
        self._parts = [A.rows] if A.rows is B.rows else [A.rows, B.rows]
        # Each part is brought to rows of about unit length, so that neither is lost in the other's rounding.
        longest = [np.sqrt(row_squares(part).max()) or 1.0 for part in self._parts]
        lengths = np.repeat(longest, [part.shape[0] for part in self._parts])[:, None]
        gram = np.block([[row_products(left, right) for right in self._parts] for left in self._parts])
        coordinates, to_basis = span_basis(gram / lengths / lengths.T)
        self._rank = coordinates.shape[1]
        self._maps = np.split(to_basis / lengths, [A.rows.shape[0]])[: len(self._parts)]
        n_outside = min(whole.d, whole.size - self._rank)
        coordinates = np.pad(coordinates * lengths, ((0, 0), (0, n_outside)))
        small_a = _restricted(whole.A, coordinates[: A.rows.shape[0]])
        small_b = _restricted(whole.B, coordinates[-B.rows.shape[0] :])
        self.problem = Problem(small_a, small_b, whole.d)

    def lift(self, W: Array) -> Array:
        """The columns of the small problem's ``W``, as vectors of the whole space."""
        inside, outside = W[: self._rank], W[self._rank :]
        lifted = self._from_coordinates(inside)
        if np.abs(outside).max() > 1e-12:
            random_outside = np.random.default_rng(0).standard_normal((len(lifted), len(outside)))
            for _ in range(2):  # the second pass removes what rounding left inside the span
                random_outside -= self._from_coordinates(self._to_coordinates(random_outside))
            lifted += np.linalg.qr(random_outside)[0] @ outside
        return lifted

    def _from_coordinates(self, block: Array) -> Array:
        """The vectors of the whole space that have these columns as coordinates in the span."""
        return np.sum([part.T @ (T @ block) for part, T in zip(self._parts, self._maps, strict=True)], axis=0)

    def _to_coordinates(self, block: Array) -> Array:
        """The coordinates in the span of these columns of the whole space."""
        return np.sum([T.T @ (part @ block) for part, T in zip(self._parts, self._maps, strict=True)], axis=0)


def _restricted(matrix: Matrix, coordinates: Array) -> Matrix:
    """The scatter ``matrix`` as a small dense one, formed from its rows' ``coordinates`` in the span."""
    scatter = Scatter(coordinates, weights=matrix.source.weights, ridge=matrix.source.ridge)
    return Matrix(scatter.toarray() / matrix.scale, matrix.name, scale=1.0)
