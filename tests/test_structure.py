"""The rules that keep the library small, layered and quick to import."""

import ast
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SOURCES = sorted((ROOT / "seaml_lib").rglob("*.py"))
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
# Below these lie the single modules: linalg, bounds, pairs and the like.
LAYERS = ["solvers", "learners", "model_files", "table_reader", "datasets", "experiments", "records"]
LAYERS += ["playground", "plots", "publishing", "suite", "own_data", "cli", "__main__"]
FORBIDDEN = {"solvers": {"sklearn", "matplotlib", "pandas"}, "learners": {"matplotlib"}}
SHARED_WARNING = "sklearn.exceptions.ConvergenceWarning"  # so that one filter covers solvers and learners


def imports(path):
    package = ".".join(path.relative_to(ROOT).parent.parts)
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{origin}.{alias.name}" for alias in node.names)


def layer(path):
    return path.relative_to(ROOT / "seaml_lib").parts[0].removesuffix(".py")


def rank(name):
    return LAYERS.index(name) if name in LAYERS else -1


def names(requirements):
    return {re.split(r"[\[<>= ]", each)[0].lower().replace("_", "-") for each in requirements}


def test_imports_run_one_way():
    wrong = [
        f"{path.relative_to(ROOT)} imports {name}"
        for path in SOURCES
        for name in imports(path)
        if layer(path) != "__init__" and name != SHARED_WARNING
        if name.split(".")[0] in FORBIDDEN.get(layer(path), ())
        or (name.startswith("seaml_lib.") and rank(name.split(".")[1]) > rank(layer(path)))
    ]
    assert not wrong


def test_plots_import_no_experiment():
    drawing = [path for path in SOURCES if layer(path) == "plots"]
    assert drawing
    assert not [
        name for path in drawing for name in imports(path) if name.startswith("seaml_lib.experiments")
    ]


def test_only_the_public_api_of_scikit_learn_is_imported():
    assert not [name for path in SOURCES for name in imports(path) if re.match(r"sklearn.*\._", name)]


def test_importing_the_package_loads_nothing_heavy():
    script = "import sys, seaml_lib; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "seaml_lib" in loaded
    assert not loaded & {"cvxpy", "numba", "matplotlib", "papermill", "ipywidgets", "cv2"}
    assert not loaded & {"seaml_lib.table_reader", "seaml_lib.model_files", "seaml_lib.own_data"}


def test_every_package_imported_is_declared():
    extras = [each for extra in PROJECT["optional-dependencies"].values() for each in extra]
    declared = names(PROJECT["dependencies"] + extras)
    providers = packages_distributions()
    imported = {name.split(".")[0] for path in SOURCES for name in imports(path)}
    outside = imported - sys.stdlib_module_names - {"seaml_lib"}
    assert not [name for name in outside if not names(providers.get(name, [name])) & declared]


def test_every_dependency_is_pinned():
    assert names(PROJECT["dependencies"]) <= names((ROOT / "constraints.txt").read_text().splitlines())


def test_no_source_file_exceeds_400_lines():
    assert not [path.name for path in SOURCES if len(path.read_bytes().splitlines()) > 400]
