"""KISSME (Köstinger et al., 2012): a likelihood-ratio test between two Gaussians of pair differences."""

import numpy as np

from seaml_lib.linalg import Array, project_psd
from seaml_lib.solvers.baselines.result import BaselineResult


def solve_kissme(differences: Array, similar: Array, weights: Array, *, ridge: float) -> BaselineResult:
    """The PSD matrix nearest to inv(S) - inv(D), the second moments of similar and dissimilar differences.

    Both moments get ``ridge`` times each feature's mean squared difference on their diagonal.
    """
    spread = np.sqrt(np.average(differences**2, axis=0, weights=weights))
    spread[spread == 0] = spread.max()

    def precision(kind: Array) -> Array:
        """The inverse second moment of the pairs that the mask ``kind`` selects."""
        # Inverting at unit spread keeps features of very different sizes accurate.
        shares = weights[kind] / weights[kind].sum()
        rows = differences[kind] / spread * np.sqrt(shares)[:, None]
        values, vectors = np.linalg.eigh(rows.T @ rows)
        return (vectors / (np.maximum(values, 0) + ridge)) @ vectors.T

    metric = (precision(similar) - precision(~similar)) / np.outer(spread, spread)
    return BaselineResult(project_psd(metric))
