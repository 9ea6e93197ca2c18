"""The KISSME estimator."""

import warnings
from dataclasses import dataclass

from seaml_lib.checks import DataWarning
from seaml_lib.learners.base import PairLearner
from seaml_lib.linalg import Array
from seaml_lib.solvers.baselines.kissme import solve_kissme
from seaml_lib.solvers.baselines.result import BaselineResult


@dataclass(kw_only=True, eq=False, repr=False)
class KISSME(PairLearner):
    """The closed-form metric M = [inv(S) - inv(D)]_+, from a likelihood-ratio test on pairs.

    S and D are the second moments of the similar and the dissimilar pairs' differences. Choose it for speed,
    when there are many times more pairs of each kind than features. The features' units do not matter.
    With over 20 features, fewer than 20 pairs of a kind for each, and a ridge below 0.1, it warns.

    Parameters
    ----------
    ridge : float, default=1e-3
        Added to the diagonals of S and D, as a fraction of each feature's mean squared difference.
    n_components : int, default=None
        Keep only this many directions: those in which the classes lie furthest apart under the metric.
    pair_rule : {"random", "near", "mixed"}, default="random"
        How ``fit`` draws pairs from class labels; see ``sample_pairs``.
    n_pairs : int, default=None
        How many pairs ``fit`` draws. The default depends on the rule and the rows.
    random_state : int, Generator or None, default=None
        Seeds the drawing of pairs.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        The linear map, in the data's own units: ``transform(X)`` is ``X @ components_.T``.
    scale_ : float
        A pair has shrunk if its learned squared distance is below ``scale_`` times the Euclidean one.
    gap_ : float
        The relative duality gap that was reached.
    converged_ : bool
        Whether the solver reached its tolerance.
    n_iter_ : int
        The solver's iterations.

    References
    ----------
    M. Köstinger, M. Hirzer, P. Wohlhart, P. M. Roth and H. Bischof, "Large scale metric learning from
    equivalence constraints", CVPR 2012.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from seaml_lib import KISSME
    >>> X, y = load_iris(return_X_y=True)
    >>> learner = KISSME(random_state=0).fit(X, y)
    >>> learner.transform(X).shape, learner.converged_
    ((150, 4), True)
    """

    ridge: float = 1e-3

    _positive = ("ridge",)
    _minds_units = False

    def _solve(self, differences: Array, similar: Array, weights: Array) -> BaselineResult:
        count, n_features = min(similar.sum(), (~similar).sum()), differences.shape[1]
        # Sampling noise in inv(S) - inv(D) grows with features per pair, and a ridge near 1 damps it.
        if n_features > 20 and count < 20 * n_features and self.ridge < 0.1:
            warnings.warn(
                f"{count} pairs of a kind are few for {n_features} features, so KISSME may do worse than "
                "Euclidean distance. Raise ridge towards 1, reduce the features with PCA, or use RCA.",
                DataWarning,
                stacklevel=5,
            )
        return solve_kissme(differences, similar, weights, ridge=self.ridge)
