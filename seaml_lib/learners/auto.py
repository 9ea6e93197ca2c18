"""The self-tuning estimator. ``recipes.py`` lists its candidates, and ``race.py`` chooses among them."""

from dataclasses import dataclass

import numpy as np
from sklearn import config_context
from sklearn.preprocessing import normalize
from sklearn.utils import gen_batches

from seaml_lib.checks import check_number, is_auto
from seaml_lib.learners.base import FitsPairs
from seaml_lib.learners.embeddings import choose_weight, looks_like_embeddings, with_original
from seaml_lib.learners.fitter import Blend
from seaml_lib.learners.matches import complete_matches
from seaml_lib.learners.race import Race
from seaml_lib.learners.recipes import Recipe, recipes_for
from seaml_lib.learners.supervision import PairedRows, Supervision, separating_axes
from seaml_lib.learners.units import Standardize, check_standardize
from seaml_lib.learners.validation import RandomState, make_generator
from seaml_lib.linalg import Array
from seaml_lib.solvers.threads import threads_for

# Kernel features take far more memory than the output, so only this many rows have them at a time.
_BLOCK_ROWS = 2_000


@dataclass(kw_only=True, eq=False, repr=False)
class AutoMetric(FitsPairs):
    """A metric for nearest neighbours, retrieval and verification, with nothing to set.

    This is the learner to try first, on tables and on embeddings, with class labels, with pairs, or with
    matches alone. It clips gross outliers, and scores a few candidates by cross-validation on at most 1,500
    rows or 15,000 pairs, dropping poor ones after each fold. They come in three families: linear maps
    (Euclidean distance, LDA, and SEAML with or without whitening and unit length), SEAML on kernel features,
    and LDA on kernel features. The best of each family that is left is fitted on all the data, and their
    squared distances are added. For embeddings the original distance is added too, so that classes that it
    was never taught can still be found.

    The maps' outputs stand side by side, so ``transform`` usually returns more columns than it is given. The
    map is not linear, and there is no Mahalanobis matrix. Use ``SEAML`` or ``RCA`` if you need one.

    Parameters
    ----------
    n_components : int, default=None
        Keep at most this many directions of the output: those in which the classes lie furthest apart or,
        beside the original distance, those in which the rows vary most.
    standardize : "auto" or bool, default="auto"
        Whether to compress the columns' tails and scale them alike. "auto" does so if that scores as well as
        their own units.
    original_weight : float or "auto", default="auto"
        The spread of the original cosine distance, as a multiple of the learned one's. A positive number
        declares the rows to be embeddings, and 0 a table. "auto" takes them for embeddings if they have about
        unit length and at least 16 columns, or have at least 96 correlated columns and cosine ranks them
        well. It then chooses the weight on held-out classes, or takes 1.6 with fewer than 15 classes.
    budget : int, default=22
        The most candidates to try. The default tries them all: 11 for class labels, and 13 for pairs.
    verbose : bool, default=False
        Print each candidate's mean score as the folds go by.
    random_state : int, Generator or None, default=None
        Seeds the folds, the pairs and the kernels' landmarks.

    Attributes
    ----------
    scores_ : dict
        Each candidate's mean score over the folds that it took part in, by name: a 3-NN score for class
        labels, and the area under the ROC curve for pairs. Empty if the data was too small to split.
    chosen_ : list of str
        The names of the candidates in use, the best first, and then "original distance" if that is kept.
    members_ : list of Pipeline
        Their fitted maps, which take the rows less ``mean_``.
    weights_ : ndarray of shape (n_members,)
        The factor on each map. The learned maps' factors make their spreads within the classes equal.
    embeddings_ : bool
        Whether the rows were taken for embeddings. If so, every row is first scaled to unit length.
    original_weight_ : float
        The weight of the original distance; 0 if it is not kept.
    mean_ : ndarray of shape (n_features,)
        The centre of the training rows: each column's median, which an outlier cannot move.
    projection_ : ndarray of shape (n_components, n_member_outputs) or None
        The directions that ``n_components`` keeps.
    converged_ : bool
        Whether every member's solver reached its tolerance.

    References
    ----------
    O. Maron and A. W. Moore, "The racing algorithm: model selection for lazy learners", Artificial
    Intelligence Review 11, 1997.

    Examples
    --------
    >>> from sklearn.datasets import make_circles
    >>> from seaml_lib import AutoMetric, retrieval_scores
    >>> X, y = make_circles(200, noise=0.1, factor=0.3, random_state=0)
    >>> learner = AutoMetric(random_state=0).fit(X[:100], y[:100])
    >>> round(retrieval_scores(X[100:], y[100:]).map_at_r, 1)
    0.6
    >>> retrieval_scores(learner.transform(X[100:]), y[100:]).map_at_r > 0.9
    True
    """

    n_components: int | None = None
    standardize: Standardize = "auto"
    original_weight: float | str = "auto"
    budget: int = 22
    verbose: bool = False
    random_state: RandomState = None

    _counts = ("budget",)
    _needs_dissimilar = False

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_standardize(self.standardize)
        if not is_auto(self.original_weight):
            check_number(self.original_weight, "original_weight, unless it is 'auto',", at_least=0)

    def _prepare(self, data: Supervision) -> Supervision:
        """Pairs get one row for each point, so that a point in many pairs counts once."""
        return data.distinct() if isinstance(data, PairedRows) else data

    def _fit(self, data: Supervision) -> None:
        """Cross-validate the candidate maps, fit the winners on all the data, and keep them side by side."""
        rng = make_generator(self.random_state)
        if isinstance(data, PairedRows) and data.pairs.similar.all():
            data = complete_matches(data, rng)
        with threads_for(data.X.shape[1]), config_context(transform_output="default"):
            self.embeddings_ = self._takes_for_embeddings(data)
            X = normalize(data.X) if self.embeddings_ else data.X
            self.mean_ = np.median(X, axis=0)
            centred = data.with_rows(X - self.mean_)

            race = Race(centred, rng, standardize=self.standardize, verbose=self.verbose)
            standings = race.run(recipes_for(centred, self.budget))
            blend = race.refit(standings.winners)

            self.original_weight_ = self._original_weight(centred, race, standings.winners, rng)
            if self.original_weight_ > 0:
                race.say(f"Keeping the original distance, with weight {self.original_weight_:g}")
                blend = with_original(blend, centred, self.original_weight_)
        self.scores_ = {recipe.name: score for recipe, score in standings.scores.items()}
        self._keep(blend)
        self.projection_: Array | None = None
        if self.n_components is not None:
            self.projection_ = self._leading_axes(data, self.n_components)

    def _takes_for_embeddings(self, data: Supervision) -> bool:
        """Whether to treat the rows as embeddings: as ``original_weight`` says, or else as they look."""
        if is_auto(self.original_weight):
            return looks_like_embeddings(data)
        return float(self.original_weight) > 0

    def _original_weight(
        self, data: Supervision, race: Race, winners: list[Recipe], rng: np.random.Generator
    ) -> float:
        """The weight of the rows' own cosine distance beside the learned one; 0 for a table."""
        if not self.embeddings_:
            return 0.0
        if is_auto(self.original_weight):
            return choose_weight(data, race, winners, rng)
        return float(self.original_weight)

    def _keep(self, blend: Blend) -> None:
        """Store the fitted maps and their factors as plain attributes, which a model file can hold."""
        self.chosen_ = blend.names
        self.members_ = blend.members
        self.weights_ = np.array(blend.weights)
        steps = [step for member in blend.members for step in member]
        self.converged_ = all(getattr(step, "converged_", True) for step in steps)

    def _leading_axes(self, data: Supervision, count: int) -> Array:
        """The directions of the output that ``n_components`` keeps."""
        between, within = data.with_rows(self._map(data.X)).scatter()
        if self.original_weight_ > 0:
            # What separates new classes lies in the scatter within the known ones too.
            return separating_axes(between.toarray() + within.toarray(), within.toarray(), count)
        return separating_axes(between.toarray(), within.toarray(), count)

    def _map(self, X: Array) -> Array:
        """The mapped rows, computed in blocks to limit the memory that kernel features take."""
        if len(X) <= _BLOCK_ROWS:
            return self._map_block(X)
        mapped = np.empty((len(X), self._n_features_out))
        for block in gen_batches(len(X), _BLOCK_ROWS):
            mapped[block] = self._map_block(X[block])
        return mapped

    def _map_block(self, X: Array) -> Array:
        """The fitted maps' outputs side by side, projected if ``n_components`` is set."""
        if self.embeddings_:
            X = normalize(X)
        blend = Blend(self.chosen_, self.members_, list(self.weights_))
        mapped = blend.transform(X - self.mean_)
        return mapped if self.projection_ is None else mapped @ self.projection_.T

    @property
    def _n_features_out(self) -> int:
        return self._map_block(self.mean_[None]).shape[1]
