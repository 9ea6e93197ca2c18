"""The benchmarks are not run here, but they must not be left behind when the library moves."""

import ast
from pathlib import Path

import pytest

FILES = sorted((Path(__file__).parents[1] / "benchmarks").glob("*.py"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_what_a_benchmark_imports_from_the_library_exists(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("seaml_lib"):
            imported = {}
            exec(ast.unparse(node), imported)
            assert {alias.asname or alias.name for alias in node.names} <= imported.keys()
