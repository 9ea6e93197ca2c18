"""DML-eig as an estimator."""

from dataclasses import dataclass

from seaml_lib.learners.base import PairLearner
from seaml_lib.linalg import Array
from seaml_lib.solvers.baselines.dml_eig import solve_dml_eig
from seaml_lib.solvers.baselines.result import BaselineResult


@dataclass(kw_only=True, eq=False, repr=False)
class DMLEig(PairLearner):
    """Distance metric learning with eigenvalue optimisation.

    Maximises a soft minimum of the dissimilar pairs' squared distances while the similar pairs' mean
    squared distance is held fixed. The metric tends to have a low rank, which suits data whose classes
    differ in a few directions.

    Parameters
    ----------
    smoothing : float, default=0.3
        The soft minimum's temperature, relative to a typical dissimilar distance. Towards 0 only the closest
        pairs count; as it grows, all count alike and the metric falls to rank 1.
    ridge : float, default=0.3
        Added to the similar pairs' scatter, relative to its mean eigenvalue.
    tol : float, default=1e-3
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
    gap_ : float
        The relative duality gap that was reached.
    converged_ : bool
        Whether the solver reached its tolerance.
    n_iter_ : int
        The solver's iterations.

    References
    ----------
    Y. Ying and P. Li, "Distance metric learning with eigenvalue optimization", Journal of Machine Learning
    Research 13, 2012.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from seaml_lib import DMLEig
    >>> X, y = load_iris(return_X_y=True)
    >>> learner = DMLEig(random_state=0).fit(X, y)
    >>> learner.transform(X).shape, learner.converged_
    ((150, 4), True)
    """

    smoothing: float = 0.3
    ridge: float = 0.3
    tol: float = 1e-3
    max_iter: int = 2000

    _positive = ("smoothing", "ridge", "tol")
    _counts = ("max_iter",)

    def _solve(self, differences: Array, similar: Array, weights: Array) -> BaselineResult:
        return solve_dml_eig(
            differences,
            similar,
            weights,
            smoothing=self.smoothing,
            ridge=self.ridge,
            tol=self.tol,
            max_iter=self.max_iter,
        )
