"""How well Euclidean distance retrieves rows of a query's own class."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Bunch, gen_batches

from seaml_lib.checks import as_labelled, check_count, class_codes
from seaml_lib.linalg import squared_norms
from seaml_lib.neighbours import snap_to_grid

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
        How many results count towards ``recall_at_k``.

    Returns
    -------
    Bunch
        A dict whose keys are also attributes. Each value is a mean over the queries, from 0 to 1.

        precision_at_1 : float
            Whether the nearest row is relevant.
        recall_at_k : float
            Whether any of the ``k`` nearest rows is relevant.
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
    asked, labels = as_labelled(queries, query_labels, "queries")
    among_queries = gallery is None and gallery_labels is None
    known, known_labels = (
        (asked, labels) if among_queries else as_labelled(gallery, gallery_labels, "gallery")
    )
    if asked.shape[1] != known.shape[1]:
        raise ValueError(f"The queries have {asked.shape[1]} features, but the gallery has {known.shape[1]}.")
    codes = class_codes(np.concatenate([labels, known_labels], dtype=object))
    wanted, classes = np.split(codes, [len(asked)])
    asked, known = np.split(snap_to_grid(np.vstack([asked, known])), [len(asked)])
    counts = np.bincount(classes, minlength=codes.max() + 1)[wanted] - among_queries
    rows, ranks, scores = np.flatnonzero(counts), 1 + np.arange(len(known) - among_queries), []
    if not len(rows):
        raise ValueError("No query has a row of its own class to find. Check that the labels match.")
    for block in (rows[part] for part in gen_batches(len(rows), max(16, _BLOCK_ENTRIES // len(known)))):
        distances, R = squared_norms(known) - 2 * asked[block] @ known.T, counts[block, None]
        if among_queries:
            distances[np.arange(len(block)), block] = np.inf
        hits = classes[np.argsort(distances, kind="stable")[:, : len(ranks)]] == wanted[block, None]
        precisions = (hits & (ranks <= R)) * hits.cumsum(axis=1) / ranks / R
        scores.append([hits[:, 0], hits[:, :k].any(axis=1), precisions.sum(axis=1)])
    first, recall, average = np.hstack(scores).mean(axis=1).tolist()
    return Bunch(precision_at_1=first, recall_at_k=recall, map_at_r=average)
