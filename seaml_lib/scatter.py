"""Scatter matrices from classes, neighbour graphs and pairs, kept in factored form."""

from functools import cached_property

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike, DTypeLike
from scipy.sparse.linalg import LinearOperator

from seaml_lib.checks import (
    as_finite_floats,
    as_labels,
    as_similar,
    as_weights,
    check_count,
    check_finite,
    check_number,
    class_codes,
)
from seaml_lib.linalg import Array, Matrix, squared_norms

_BLOCK_ENTRIES = 2**21


class Scatter(LinearOperator):
    """The m x m matrix X'LX + ridge I, which is never formed unless ``toarray`` is called.

    ``solve_trace_ratio`` reads the factors to choose its route.

    Parameters
    ----------
    rows : array or sparse matrix of shape (n, m)
        X.
    weights : sparse matrix or LinearOperator of shape (n, n), default=None
        L, positive semidefinite: a graph Laplacian, say. None means the identity.
    ridge : float, default=0.0
        Added to the diagonal.

    Examples
    --------
    >>> Scatter([[1.0, 2.0]], ridge=0.5).toarray().tolist()
    [[1.5, 2.0], [2.0, 4.5]]
    """

    def __init__(
        self, rows: Matrix, *, weights: sp.sparray | LinearOperator | None = None, ridge: float = 0.0
    ) -> None:
        self.rows = _as_rows(rows)
        n, m = self.rows.shape
        if weights is not None and weights.shape != (n, n):
            raise ValueError(f"weights must have shape {(n, n)}, one row a sample; got {weights.shape}.")
        self.weights = weights
        self.ridge = check_number(ridge, "ridge", at_least=0)
        super().__init__(np.float64, (m, m))

    def _weigh(self, values: Array) -> Array:
        """L times ``values``, where L is ``weights``."""
        return values if self.weights is None else self.weights @ values

    @cached_property
    def _single_precision_rows(self) -> tuple[Matrix, Matrix]:
        """X and X' in single precision. SciPy multiplies fastest by a sparse matrix stored by columns."""
        X = self.rows.astype(np.float32)
        by_columns = X.tocsc() if sp.issparse(X) else X
        return by_columns, X.T

    def _matmat(self, block: Array) -> Array:
        return self.multiply(block)

    def multiply(self, block: Array, *, dtype: DTypeLike = np.float64) -> Array:
        """This matrix times ``block``, which is faster if ``block`` and ``dtype`` are both float32."""
        X, transposed = self._single_precision_rows if dtype == np.float32 else (self.rows, self.rows.T)
        image = X @ block
        product = transposed @ self._weigh(image).astype(image.dtype, copy=False)
        if self.ridge:
            product += self.ridge * block
        return product

    def _adjoint(self) -> "Scatter":
        return self  # the matrix is symmetric

    @property
    def has_diagonal(self) -> bool:
        """Whether ``diagonal`` can be had without forming a dense matrix."""
        if not sp.issparse(self.rows) or isinstance(self.weights, _ClassCentring):
            return True
        return not isinstance(self.weights, LinearOperator)  # any other operator needs dense rows

    def diagonal(self) -> Array:
        """The diagonal: the scatter of each feature, plus the ridge."""
        X, L = self.rows, self.weights
        if not sp.issparse(X):
            return np.einsum("ij,ij->j", X, self._weigh(X)) + self.ridge
        if isinstance(L, _ClassCentring):
            # The scatter within the classes is the sum of squares, less the class means' part of it.
            total = _column_sums(X.multiply(X)) - _column_sums((L.members @ X).power(2))
        else:
            weighted = X if L is None else sp.csr_array(L) @ X
            total = _column_sums(X.multiply(weighted))
        return np.maximum(total, 0.0) + self.ridge

    def toarray(self) -> Array:
        """The dense m x m matrix."""
        n, m = self.rows.shape
        if sp.issparse(self.rows):
            columns = self.rows.tocsc()
            # A few columns at a time, so that X is never dense as a whole.
            step = max(1, min(m // 2, _BLOCK_ENTRIES // n))
            parts = (columns[:, start : start + step].toarray() for start in range(0, m, step))
            matrix = np.hstack([self.rows.T @ self._weigh(part) for part in parts])
        else:
            matrix = self.rows.T @ self._weigh(self.rows)
        matrix = (matrix + matrix.T) / 2
        matrix[np.diag_indices(m)] += self.ridge
        return matrix

    def regularised(self, ridge: float) -> "Scatter":
        """This matrix plus ``ridge`` times its mean eigenvalue times I."""
        added = check_number(ridge, "ridge", at_least=0) * self.diagonal().mean()
        return Scatter(self.rows, weights=self.weights, ridge=self.ridge + added)


class _ClassCentring(LinearOperator):
    """Subtracts from each row the mean of its class."""

    def __init__(self, members: sp.csr_array) -> None:
        self.members = members  # the class indicators, as rows of unit length
        super().__init__(np.float64, (members.shape[1],) * 2)

    def _matmat(self, block: Array) -> Array:
        """``block`` less the mean of each row's class, in single precision if ``block`` is."""
        members = self.members.astype(np.result_type(block, np.float32), copy=False)
        return block - members.T @ (members @ block)


def _as_rows(X: Matrix) -> Matrix:
    """X as a finite float64 matrix that is not empty: CSR if it is sparse, and otherwise an array."""
    if sp.issparse(X):
        if not isinstance(X, sp.csr_array) or X.dtype != np.float64:
            X = sp.csr_array(X, dtype=np.float64)
        check_finite(X.data, "The stored part of X")
    else:
        X = as_finite_floats(X, "X")
    if X.ndim != 2 or 0 in X.shape:
        raise ValueError(f"X must have shape (n_samples, n_features) and not be empty; got {X.shape}.")
    return X


def _column_sums(X: Matrix) -> Array:
    return np.asarray(X.sum(axis=0)).ravel()


def _class_codes(y: ArrayLike, n_rows: int) -> Array:
    """The labels as codes 0, 1, ..., after checking that there is one for each row."""
    if np.shape(y) != (n_rows,):
        raise ValueError(f"y needs one label for each of the {n_rows} rows of X; got shape {np.shape(y)}.")
    return class_codes(as_labels(y))


def without_offset(X: Matrix) -> Matrix:
    """X less its column means, since an offset costs digits. Sparse columns with zeros stay as they are."""
    X = _as_rows(X)
    if not sp.issparse(X):
        shifted = X - X[0]  # first, so that a constant column becomes exactly zero
        shifted -= shifted.mean(axis=0)
        return shifted
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    is_full_column = np.bincount(X.indices, minlength=X.shape[1]) == X.shape[0]
    if not is_full_column.any():
        return X
    offset = is_full_column * _column_sums(X) / X.shape[0]
    return sp.csr_array((X.data - offset[X.indices], X.indices, X.indptr), shape=X.shape)


def row_products(left: Matrix, right: Matrix) -> Array:
    """The dense matrix of inner products between the rows of two dense or sparse matrices."""
    products = left @ right.T
    return products.toarray() if sp.issparse(products) else products


def row_squares(X: Matrix) -> Array:
    """The squared length of each row of a dense or sparse matrix."""
    return _column_sums(X.multiply(X).T) if sp.issparse(X) else squared_norms(X)


def span_basis(gram: Array) -> tuple[Array, Array]:
    """The coordinates of X's rows in an orthonormal basis Q of their span, and the matrix T with Q = X'T.

    ``gram`` is XX', so X itself is not needed.
    """
    values, vectors = np.linalg.eigh(gram)
    keep = values > len(gram) * np.finfo(float).eps * values[-1]
    lengths = np.sqrt(values[keep])
    return vectors[:, keep] * lengths, vectors[:, keep] / lengths


def class_scatter(X: Matrix, y: ArrayLike) -> tuple[Scatter, Scatter]:
    """Build LDA's scatter between the class means, and within the classes.

    Both are sums, not means. Choose them when each class is one cluster. The first's rank is below the number
    of classes, which limits the useful dimensions; ``graph_scatter`` has no such limit.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
        The rows. Sparse ones stay sparse.
    y : array-like of shape (n_samples,)
        Class labels.

    Returns
    -------
    between, within : Scatter
        A and B for ``solve_trace_ratio``, as operators. ``toarray()`` gives the matrices.

    Examples
    --------
    >>> from seaml_lib.scatter import class_scatter
    >>> between, within = class_scatter([[0.0], [2.0], [10.0], [12.0]], ["a", "a", "b", "b"])
    >>> between.toarray().round(6).tolist(), within.toarray().round(6).tolist()
    ([[100.0]], [[4.0]])
    """
    X = without_offset(X)
    classes = _class_codes(y, X.shape[0])
    root_sizes = np.sqrt(np.bincount(classes))
    # One row of unit length for each class, which is non-zero at the class's members.
    members = sp.csr_array((1 / root_sizes[classes], (classes, np.arange(len(classes)))))
    sums = members @ X
    weighted_means = sums.toarray() if sp.issparse(sums) else sums
    overall_mean = _column_sums(X) / len(classes)
    between = weighted_means - np.outer(root_sizes, overall_mean)
    centring = _ClassCentring(members)
    within = Scatter(X, weights=centring) if sp.issparse(X) else Scatter(centring @ X)
    return Scatter(between), within


def pair_scatter(
    X: Matrix, pairs: ArrayLike, similar: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> tuple[Scatter, Scatter]:
    """Build the sums of (x_i - x_j)(x_i - x_j)' over the dissimilar and over the similar pairs.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
        The rows. Sparse ones stay sparse.
    pairs : array-like of shape (n_pairs, 2)
        Row indices into ``X``.
    similar : array-like of shape (n_pairs,)
        True, or 1, for a same-class pair; False, 0 or -1 otherwise.
    sample_weight : array-like of shape (n_pairs,), default=None
        How much each pair counts.

    Returns
    -------
    between, within : Scatter
        A and B for ``solve_trace_ratio``, as operators. ``toarray()`` gives the matrices.

    Examples
    --------
    >>> between, within = pair_scatter([[0.0], [1.0], [5.0]], [[0, 1], [0, 2]], [True, False])
    >>> between.toarray().round(6).tolist(), within.toarray().round(6).tolist()
    ([[25.0]], [[1.0]])
    """
    X = without_offset(X)
    pairs = np.asarray(pairs)
    n = X.shape[0]
    if pairs.ndim != 2 or pairs.shape[1] != 2 or pairs.dtype.kind not in "iu":
        raise ValueError(f"pairs must be row indices of shape (n_pairs, 2); got {pairs.dtype} {pairs.shape}.")
    is_similar = as_similar(similar, len(pairs))
    weight = as_weights(sample_weight, len(pairs))
    if pairs.min() < 0 or pairs.max() >= n:
        raise ValueError(f"pairs names rows {pairs.min()} to {pairs.max()}, but X has rows 0 to {n - 1}.")

    def laplacian(chosen: Array) -> sp.csr_array:
        """The Laplacian L of the graph whose edges are the chosen pairs, so that X'LX is their scatter."""
        edges = sp.csr_array((weight[chosen], tuple(pairs[chosen].T)), shape=(n, n))
        edges = edges + edges.T
        return sp.csr_array(sp.diags_array(_column_sums(edges)) - edges)

    return Scatter(X, weights=laplacian(~is_similar)), Scatter(X, weights=laplacian(is_similar))


def graph_scatter(X: Matrix, y: ArrayLike, *, n_neighbors: int = 5) -> tuple[Scatter, Scatter]:
    """Build the scatter of each point's pairs with its nearest neighbours in other classes, and in its own.

    This is the graph embedding of the slides. Choose it for classes of several clusters, or for more useful
    dimensions than there are classes.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
        The rows. Sparse ones stay sparse.
    y : array-like of shape (n_samples,)
        Class labels.
    n_neighbors : int, default=5
        How many neighbours of each kind. Two points that choose each other count once.

    Returns
    -------
    between, within : Scatter
        A and B for ``solve_trace_ratio``, as operators. ``toarray()`` gives the matrices.

    Examples
    --------
    >>> between, within = graph_scatter([[0.0], [1.0], [5.0], [6.0]], [0, 0, 1, 1], n_neighbors=1)
    >>> between.toarray().round(6).tolist(), within.toarray().round(6).tolist()
    ([[66.0]], [[2.0]])
    """
    X = without_offset(X)
    n = X.shape[0]
    classes = _class_codes(y, n)
    k = min(check_count(n_neighbors, "n_neighbors"), n)
    squares = row_squares(X)
    # Distances are rounded, so that ties break the same way in any units.
    unit = 2.0**-30 * (np.median(squares) or squares.max() or 1.0)
    step = max(1, _BLOCK_ENTRIES // n)
    edges = []
    for start in range(0, n, step):
        rows = np.arange(start, min(start + step, n))
        distances = np.round((squares[rows, None] + squares - 2 * row_products(X[rows], X)) / unit)
        distances[rows - start, rows] = np.inf
        same = classes[rows, None] == classes
        edges += _nearest_pairs(rows, np.where(same, distances, np.inf), k)
        edges += _nearest_pairs(rows, np.where(same, np.inf, distances), k)
    pairs = np.unique(np.sort(np.vstack(edges), axis=1), axis=0)
    return pair_scatter(X, pairs, classes[pairs[:, 0]] == classes[pairs[:, 1]])


def _nearest_pairs(rows: Array, distances: Array, k: int) -> list[Array]:
    """Up to ``k`` index pairs for each of ``rows``, with its nearest points. Overwrites ``distances``."""
    each = np.arange(len(rows))
    pairs = []
    for _ in range(k):
        nearest = distances.argmin(axis=1)
        exists = np.isfinite(distances[each, nearest])
        pairs.append(np.column_stack([rows, nearest])[exists])
        distances[each, nearest] = np.inf
    return pairs
