"""The LDML estimator."""

from dataclasses import dataclass

from seaml_lib.learners.base import PairLearner
from seaml_lib.linalg import Array
from seaml_lib.solvers.baselines.ldml import solve_ldml
from seaml_lib.solvers.baselines.result import BaselineResult


@dataclass(kw_only=True, eq=False, repr=False)
class LDML(PairLearner):
    """Logistic discriminant metric learning, with a ridge.

    A pair at learned squared distance D is similar with probability ``sigmoid(bias_ - D)``. The fit minimises
    ``||M||^2 / 2`` plus C times the negative log-likelihood, over PSD M, on pairs scaled to a largest squared
    distance of 10. The authors' model is the limit of large C, which has no optimum on separable pairs.
    Choose it when you want a probability for each pair.

    Parameters
    ----------
    C : float, default=1.0
        The weight of the likelihood.
    tol : float, default=1e-4
        The relative duality gap at which to stop.
    max_iter : int, default=2000
        The most L-BFGS steps.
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
    bias_ : float
        The learned squared distance at which a pair is similar with probability one half.
    gap_ : float
        The relative duality gap that was reached.
    converged_ : bool
        Whether the solver reached its tolerance.
    n_iter_ : int
        The solver's iterations.

    References
    ----------
    M. Guillaumin, J. Verbeek and C. Schmid, "Is that you? Metric learning approaches for face
    identification", ICCV 2009.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from seaml_lib import LDML
    >>> X, y = load_iris(return_X_y=True)
    >>> learner = LDML(random_state=0).fit(X, y)
    >>> learner.transform(X).shape, learner.converged_
    ((150, 4), True)
    """

    C: float = 1.0
    tol: float = 1e-4
    max_iter: int = 2000

    d_max = 10.0
    _positive = ("C", "tol")
    _counts = ("max_iter",)

    def _solve(self, differences: Array, similar: Array, weights: Array) -> BaselineResult:
        costs = self.C * weights
        result = solve_ldml(differences, similar, costs, tol=self.tol, max_iter=self.max_iter)
        self.bias_ = result.bias
        return result
