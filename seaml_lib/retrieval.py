"""How well Euclidean distance retrieves rows of a query's own class."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Bunch, gen_batches

from seaml_lib.checks import as_labelled, check_count, class_codes
from seaml_lib.linalg import Array
from seaml_lib.neighbours import exact_nearest

_BLOCK_ENTRIES = 2**20


def retrieval_scores(
    queries: ArrayLike,
    query_labels: ArrayLike,
    gallery: ArrayLike | None = None,
    gallery_labels: ArrayLike | None = None,
    *,
    k: int = 5,
) -> Bunch:
    """Score a search that ranks the gallery by Euclidean distance from each query.

    A gallery row is relevant to a query if it has the query's label. Queries with no relevant row are left
    out. Equal distances rank in the gallery's order. For cosine similarity, scale the rows to unit length.

    Parameters
    ----------
    queries : array-like of shape (n_queries, n_features)
        The rows to search for, as a learner's ``transform`` gives them.
    query_labels : array-like of shape (n_queries,)
        Their classes, of any type.
    gallery : array-like of shape (n_gallery, n_features), default=None
        The rows to search among. None searches for each query among all the other queries.
    gallery_labels : array-like of shape (n_gallery,), default=None
        The gallery's classes.
    k : int, default=5
        How many results count towards the hit rate ``recall_at_k``.

    Returns
    -------
    Bunch
        A dict whose keys are also attributes. Each value is a mean over the queries, from 0 to 1.

        precision_at_1 : float
            Whether the nearest row is relevant.
        recall_at_k : float
            Whether any of the ``k`` nearest rows is relevant. This is a hit rate, which is what papers on
            metric learning call recall. In information retrieval, recall is the share of all relevant rows
            that are found; the two agree only if a query has one relevant row.
        map_at_r : float
            For a query with R relevant rows: the precision at each of the first R ranks that holds a
            relevant row, summed and divided by R. It is 1 only if they all come before any other row.

    References
    ----------
    K. Musgrave, S. Belongie and S.-N. Lim, "A metric learning reality check", ECCV 2020.

    Examples
    --------
    >>> from seaml_lib import retrieval_scores
    >>> scores = retrieval_scores([[0.0]], ["a"], [[1.0], [2.0], [3.0]], ["a", "b", "a"])
    >>> scores.precision_at_1, scores.map_at_r
    (1.0, 0.5)
    """
    check_count(k, "k")
    queries, query_labels = as_labelled(queries, query_labels, "queries")
    if gallery is None and gallery_labels is None:
        classes = class_codes(query_labels)
        scores = score_queries(queries, classes, queries, classes, k=k, own_rows=np.arange(len(queries)))
    elif gallery is None or gallery_labels is None:
        raise ValueError("Give both gallery and gallery_labels, or neither.")
    else:
        gallery, gallery_labels = as_labelled(gallery, gallery_labels, "gallery")
        if queries.shape[1] != gallery.shape[1]:
            raise ValueError(
                f"The queries have {queries.shape[1]} features, but the gallery has {gallery.shape[1]}."
            )
        codes = class_codes(np.concatenate([query_labels, gallery_labels], dtype=object))
        wanted, classes = np.split(codes, [len(queries)])
        scores = score_queries(queries, wanted, gallery, classes, k=k)
    return Bunch(**{name: float(values.mean()) for name, values in scores._asdict().items()})


class QueryScores(NamedTuple):
    """The scores of ``retrieval_scores`` for each query that has a relevant row, before their means."""

    precision_at_1: Array
    recall_at_k: Array
    map_at_r: Array


def score_queries(
    queries: Array,
    wanted: Array,
    gallery: Array,
    classes: Array,
    *,
    k: int = 5,
    own_rows: Array | None = None,
) -> QueryScores:
    """The scores of ``retrieval_scores`` for each query, on arrays that are checked already.

    ``wanted`` holds the queries' classes and ``classes`` the gallery's, both as codes from 0. If the queries
    are rows of the gallery, ``own_rows`` says which, so that none finds itself.
    """
    class_sizes = np.bincount(classes, minlength=wanted.max() + 1)
    n_relevant = class_sizes[wanted] if own_rows is None else class_sizes[wanted] - 1
    answerable = np.flatnonzero(n_relevant)
    if not len(answerable):
        raise ValueError("No query has a row of its own class to find. Check that the labels match.")
    depth = max(k, n_relevant.max()) + 1  # one spare result, in case a query finds itself
    parts = []
    for block in gen_batches(len(answerable), max(16, _BLOCK_ENTRIES // depth)):
        rows = answerable[block]
        found = exact_nearest(queries[rows], gallery, depth)
        if own_rows is not None:
            found = _without_own_row(found, own_rows[rows])
        is_relevant = classes[found] == wanted[rows, None]
        parts.append(_score_results(is_relevant, n_relevant[rows], k))
    return QueryScores(*np.hstack(parts))


def _without_own_row(found: Array, own_rows: Array) -> Array:
    """Each query's results without the query's own row or, if that is not among them, without the last."""
    own_row_last = np.argsort(found == own_rows[:, None], kind="stable")
    return np.take_along_axis(found, own_row_last, axis=1)[:, :-1]


def _score_results(is_relevant: Array, n_relevant: Array, k: int) -> QueryScores:
    """Each query's scores, from whether each of its results, nearest first, is of the query's class."""
    ranks = 1 + np.arange(is_relevant.shape[1])
    precisions = is_relevant.cumsum(axis=1) / ranks
    is_early_hit = is_relevant & (ranks <= n_relevant[:, None])
    return QueryScores(
        precision_at_1=is_relevant[:, 0],
        recall_at_k=is_relevant[:, :k].max(axis=1),
        map_at_r=(precisions * is_early_hit).sum(axis=1) / n_relevant,
    )
