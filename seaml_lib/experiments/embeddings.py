"""One learner's retrieval scores on Banking77's sentence embeddings."""

import time
import warnings
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.preprocessing import normalize

from seaml_lib.datasets.banking import load_banking77
from seaml_lib.experiments.tasks import Data, Row, Source, tolerates
from seaml_lib.learners.verifier import PairVerifier
from seaml_lib.pairs import sample_pairs
from seaml_lib.retrieval import retrieval_scores


def _load(source: Source, name: str) -> Any:
    return load_banking77(source.data_dir, source.download)


BANKING77 = Data(_load, "banking77")


@tolerates(precision_at_1=1.5, map_at_r=3.0, seconds=np.inf)
def score_retrieval(
    data: Any, learner: Any, seed: int, cosine: bool, rows: int, pairs: int = 0, unseen: int = 0
) -> Row:
    """Learn from ``rows`` questions of each class, and search among them for each official test question.

    The search is by the ``cosine`` of the outputs, or by their Euclidean distance. With ``pairs``, the
    learner gets that many random pairs of those rows in place of their classes. With ``unseen``, that many
    classes are kept from the learner, and only they are scored.
    """
    (X, y), (queries, wanted) = data
    rng = np.random.default_rng(seed)
    classes = rng.permutation(np.unique(y))
    drawn = np.concatenate([rng.permutation(np.flatnonzero(y == name))[:rows] for name in classes])
    train, scored = drawn[np.isin(y[drawn], classes[unseen:])], classes[: unseen or None]
    gallery, asked = drawn[np.isin(y[drawn], scored)], np.isin(wanted, scored)
    transform, start = np.asarray, time.thread_time()
    if learner is not None:
        seeds = {name: seed for name in learner.get_params() if name.endswith("random_state")}
        model = clone(learner).set_params(**seeds)
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # few rows, on purpose
            if pairs:
                given = sample_pairs(X[train], y[train], rule="random", n_pairs=pairs, random_state=seed)
                transform = PairVerifier(model).fit(*given, X=X[train]).learner_.transform
            else:
                transform = model.fit(X[train], y[train]).transform
    seconds = round(time.thread_time() - start, 1)
    mapped = [normalize(each) if cosine else each for each in map(transform, (queries[asked], X[gallery]))]
    scores = retrieval_scores(mapped[0], wanted[asked], mapped[1], y[gallery])
    return {name: 100 * scores[name] for name in ("precision_at_1", "map_at_r")} | {"seconds": seconds}
