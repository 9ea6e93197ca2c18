import numpy as np
import pytest
from scipy.spatial.distance import cdist

from seaml_lib import retrieval, retrieval_scores


def by_definition(queries, wanted, gallery, classes, k, leave_out):
    rows = []
    for at, (distances, label) in enumerate(zip(cdist(queries, gallery), wanted, strict=True)):
        hits = [classes[row] == label for row in np.argsort(distances) if not (leave_out and row == at)]
        if R := sum(hits):
            precisions = [np.mean(hits[: rank + 1]) for rank in range(R) if hits[rank]]
            rows.append([hits[0], any(hits[:k]), sum(precisions) / R])
    return dict(zip(["precision_at_1", "recall_at_k", "map_at_r"], np.mean(rows, axis=0), strict=True))


@pytest.mark.parametrize("seed", range(3))
def test_the_scores_follow_their_definitions_in_blocks_too(seed, monkeypatch):
    monkeypatch.setattr(retrieval, "_BLOCK_ENTRIES", 1)
    rng = np.random.default_rng(seed)
    y = np.append(9, rng.integers(4, size=89))  # a class of one has nothing to find
    X = rng.normal(size=(90, 3)) + y[:, None] / 2
    parts = X[:40], y[:40], X[40:], y[40:]
    assert dict(retrieval_scores(*parts, k=3)) == pytest.approx(by_definition(*parts, 3, False))
    expected = pytest.approx(by_definition(X, y, X, y, 5, True))
    assert dict(retrieval_scores(X, y.astype(str))) == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.eye(2), [0, 1]), "own class"),
        ((np.eye(2), [0, 1], np.eye(3), [0, 1, 1]), "features"),
        ((np.eye(2), [0, 1, 1]), "one label a row"),
        (([[0.0], [np.nan]], [0, 0]), "NaN"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        retrieval_scores(*arguments)
