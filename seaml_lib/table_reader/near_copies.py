"""Rows that are nearly equal, as repeated measurements of one subject are.

If such rows stood on both sides of a fold, a method would score by recognising the subject, not the class.
"""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler

from seaml_lib.linalg import Array
from seaml_lib.table_reader.leaks import MIN_SUBJECTS

_MAX_CLUMP_ROWS = 20  # more rows than these are a cluster, into which new rows will fall too
_JUMP = 2  # the nearest row outside a clump is this many times as far as any inside it
_ROWS_AT_FIRST_LOOK = 200
_MIN_ROWS = 40  # fewer rows than these clump by chance, and so do the rows of a single feature


def join_near_copies(frame: pd.DataFrame, labels: Array, originals: Array) -> Array:
    """A number for each row, shared by the rows that are equal or nearly so.

    ``originals`` is such a numbering for exact copies. A clump is a few rows that are far closer to each
    other than to any other row.
    """
    _, first_rows, original_of_row = np.unique(originals, return_index=True, return_inverse=True)
    numbers = frame.iloc[first_rows].select_dtypes("number")
    if numbers.shape[1] < 2 or len(numbers) < _MIN_ROWS:
        return originals
    points = StandardScaler().fit_transform(numbers.fillna(numbers.median()).to_numpy())
    clumps = _find_clumps(points)[original_of_row]
    if len(np.unique(clumps)) < MIN_SUBJECTS:
        return originals

    # A clump that is most of its class is that class, and training must see some of it.
    rows = pd.DataFrame({"clump": clumps, "label": labels})
    clump_sizes = rows.groupby(["clump", "label"]).transform("size")
    class_sizes = rows.groupby("label").transform("size")
    is_its_class = clump_sizes > class_sizes / 2
    if is_its_class.all() or len(np.unique(clumps)) == len(points):
        return originals
    return np.where(is_its_class, originals, originals.max() + 1 + clumps)


def _find_clumps(points: Array) -> Array:
    """A number for each point, shared within a clump: a few points far closer together than to the rest."""
    n_points = len(points)
    search = NearestNeighbors(n_neighbors=min(_MAX_CLUMP_ROWS + 1, n_points)).fit(points)
    sample = points[:: n_points // _ROWS_AT_FIRST_LOOK + 1]
    sample_distances, _ = search.kneighbors(sample)
    share_in_clumps = np.mean(_count_mates(sample_distances) > 0)
    if share_in_clumps < 0.5:  # then the clumps are chance, and each point stays alone
        return np.arange(n_points)

    distances, neighbours = search.kneighbors(points)
    is_linked = np.arange(neighbours.shape[1]) <= _count_mates(distances)[:, None]
    starts, _ = np.nonzero(is_linked)
    links = coo_array((np.ones(len(starts)), (starts, neighbours[is_linked])), shape=(n_points, n_points))
    _, clumps = connected_components(links, directed=False)
    return clumps


def _count_mates(distances: Array) -> Array:
    """For each point, how many neighbours come before the last jump in its sorted ``distances``, or 0."""
    to_others = distances[:, 1:]  # the first is to the point itself
    is_before_jump = to_others[:, 1:] > _JUMP * to_others[:, :-1]
    ranks = np.arange(1, to_others.shape[1])
    return (is_before_jump * ranks).max(axis=1)
