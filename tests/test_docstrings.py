"""The docstrings' examples run, and every public name documents exactly the parameters that it has."""

import doctest
import inspect
import runpy
from importlib import import_module
from pathlib import Path

import pytest

from seaml_lib.playground import SETTINGS, Playground

docscrape = pytest.importorskip("numpydoc.docscrape", reason="needs the site extra")

ROOT = Path(__file__).resolve().parents[1]
reference = runpy.run_path(str(ROOT / "tools/reference.py"))
PUBLIC = reference["public_names"]()
WITH_EXAMPLES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(ROOT.glob("seaml_lib/**/*.py"))
    if ">>> " in path.read_text("utf-8")
]


def documented(item, section="Parameters"):
    entries = docscrape.NumpyDocString(inspect.getdoc(item) or "")[section]
    return {name.strip("\\* ") for entry in entries for name in entry.name.split(",")}


def parameters(item):
    return set(inspect.signature(item).parameters) - {"self"}


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_the_examples_print_what_they_show(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    assert doctest.testmod(import_module(module), optionflags=flags, verbose=False).failed == 0


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_has_an_example_and_documents_its_parameters(name):
    item = PUBLIC[name]
    assert ">>> " in (item.__doc__ or ""), "it has no example"
    if not inspect.isclass(item) or documented(item) or hasattr(item, "fit"):
        assert documented(item) == parameters(item)
    elif not issubclass(item, Exception):  # a result, whose fields are its attributes
        assert documented(item, "Attributes") >= parameters(item)


@pytest.mark.parametrize("name", [name for name, item in PUBLIC.items() if inspect.isclass(item)])
def test_a_method_that_lists_parameters_lists_its_own(name):
    for member in reference["own_members"](PUBLIC[name]):
        if inspect.isroutine(method := getattr(PUBLIC[name], member)) and documented(method):
            # The playground lists the names that its **settings takes.
            expected = set(SETTINGS) if method is Playground.set else parameters(method)
            assert documented(method) == expected, member
