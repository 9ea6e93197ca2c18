"""The KISSME estimator."""

from dataclasses import dataclass

from seaml_lib.checks import check_number, is_auto
from seaml_lib.learners.base import PairLearner
from seaml_lib.linalg import Array
from seaml_lib.solvers.baselines.kissme import solve_kissme
from seaml_lib.solvers.baselines.result import BaselineResult


@dataclass(kw_only=True, eq=False, repr=False)
class KISSME(PairLearner):
    """The closed-form metric M = [inv(S) - inv(D)]_+, from a likelihood-ratio test on pairs.

    S and D are the second moments of the similar and the dissimilar pairs' differences. Choose it for speed,
    when there are many times more pairs of each kind than features.

    Parameters
    ----------
    ridge : float or "auto", default="auto"
        Added to the diagonals of S and D, as a fraction of each feature's mean squared difference. "auto"
        is 0.001, or 1 where there are over 20 features and fewer than 20 pairs of a kind for each.
    n_components : int, default=None
        Keep only this many directions: those in which the classes lie furthest apart under the metric.
    pair_rule : {"random", "near", "mixed"}, default="random"
        How ``fit`` draws pairs from class labels; see ``sample_pairs``.
    n_pairs : int, default=None
        How many pairs ``fit`` draws. The default depends on the rule and the rows.
    standardize : "auto" or bool, default="auto"
        Whether to divide each column by its standard deviation before learning. The division is folded into
        the metric. "auto" does so if the columns' ranges differ a hundredfold.
    random_state : int, Generator or None, default=None
        Seeds the drawing of pairs.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        The linear map, in the data's own units: ``transform(X)`` is ``X @ components_.T``.
    column_scales_ : ndarray of shape (n_features,) or None
        What the columns were divided by; None if they kept their units.
    scale_ : float
        A pair has shrunk if its learned squared distance is below ``scale_`` times the Euclidean one, taken
        after that division.
    ridge_ : float
        The ridge that was used.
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

    ridge: float | str = "auto"

    def _check_parameters(self) -> None:
        super()._check_parameters()
        if not is_auto(self.ridge):
            check_number(self.ridge, "ridge, unless it is 'auto',", above=0)

    def _solve(self, differences: Array, similar: Array, weights: Array) -> BaselineResult:
        self.ridge_ = _ridge_for(differences, similar) if is_auto(self.ridge) else float(self.ridge)
        return solve_kissme(differences, similar, weights, ridge=self.ridge_)


def _ridge_for(differences: Array, similar: Array) -> float:
    """The ridge that "auto" means: 1 if pairs are few for the features, to damp the noise, or else 0.001."""
    n_features = differences.shape[1]
    n_rarer_pairs = min(similar.sum(), (~similar).sum())
    pairs_are_few = n_features > 20 and n_rarer_pairs < 20 * n_features
    return 1.0 if pairs_are_few else 1e-3
