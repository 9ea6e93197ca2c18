"""A limit that the user assigns holds from then on."""

import ast
from pathlib import Path

import pytest
from sklearn.datasets import load_iris

from seaml_lib import TraceRatio, limits


def test_raising_the_limit_on_features_allows_more_landmarks(monkeypatch):
    learner, (X, y) = TraceRatio(kernel="rbf", n_landmarks=6_000, ridge=1), load_iris(return_X_y=True)
    with pytest.raises(ValueError, match=r"n_landmarks.*5,?000"):
        learner.fit(X, y)
    monkeypatch.setattr(limits, "MAX_METRIC_FEATURES", 8_000)
    assert learner.fit_transform(X, y).shape == (150, 2)


def read_on_import(node):
    """The names that are read outside functions' bodies, which includes their parameters' defaults."""
    if isinstance(node, ast.alias | ast.Attribute):
        yield node.name if isinstance(node, ast.alias) else node.attr
    for child in [node.args] if isinstance(node, ast.FunctionDef) else ast.iter_child_nodes(node):
        yield from read_on_import(child)


def test_no_limit_is_read_on_import():
    names = {name for name in vars(limits) if name.startswith("MAX_")}
    assert "MAX_TABLE_CELLS" in names & set(read_on_import(ast.parse("def f(n=limits.MAX_TABLE_CELLS): ...")))
    for path in Path(limits.__file__).parent.rglob("*.py"):
        assert not names & set(read_on_import(ast.parse(path.read_text("utf-8")))), path
