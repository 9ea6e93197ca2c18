"""Learning from matches alone, such as queries and the documents that answer them."""

import numpy as np

from seaml_lib.checks import NothingToSeparate
from seaml_lib.learners.supervision import LabelledRows, PairedRows, Supervision
from seaml_lib.pairs import Pairs


def complete_matches(matches: PairedRows, rng: np.random.Generator) -> Supervision:
    """Training data that also says what does not belong together, from similar pairs alone.

    ``matches`` has one row for each point. Rows that matches join, such as a document and its queries, form a
    class. That will not do where matches chain most rows into one class, or differ in weight. Then random
    pairs stand in for non-matches.
    """
    groups = matches.groups()
    sizes = np.bincount(groups)
    if sizes.max() == 1:
        raise NothingToSeparate("Every match joins a point with itself, so there is nothing to learn from.")
    are_chained = sizes.max() > len(groups) / 2
    if are_chained or np.ptp(matches.weights) > 0:
        return _with_random_non_matches(matches, rng)
    return LabelledRows(matches.X, groups)


def _with_random_non_matches(matches: PairedRows, rng: np.random.Generator) -> PairedRows:
    """The matches, followed by about twice as many other random pairs, which count as dissimilar."""
    n_rows = len(matches.X)
    n_draws = max(2 * matches.n_examples, 100)
    drawn = rng.integers(n_rows, size=(n_draws, 2))
    drawn = np.unique(np.sort(drawn, axis=1), axis=0)
    listed = np.sort(matches.pairs.indices, axis=1)
    place_values = [n_rows, 1]  # turn each pair into one number
    is_listed = np.isin(drawn @ place_values, listed @ place_values)
    non_matches = drawn[~is_listed & (drawn[:, 0] != drawn[:, 1])]
    if not len(non_matches):
        raise NothingToSeparate("Every point matches every other, so there is nothing to tell apart.")
    indices = np.vstack([matches.pairs.indices, non_matches])
    similar = np.arange(len(indices)) < matches.n_examples
    weights = np.concatenate([matches.weights, np.full(len(non_matches), matches.weights.mean())])
    return PairedRows(matches.X, Pairs(indices, similar), weights)
