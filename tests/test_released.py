"""Every import and every call that worked in the release still works. `released.txt` lists them."""

import ast
import inspect
from functools import reduce
from pathlib import Path

import pytest

LINES = Path(__file__).with_name("released.txt").read_text("utf-8").splitlines()


def check(line):
    """Raise if the name is gone, or if a call that fitted the released signature no longer fits."""
    module, _, rest = line.partition(":")
    path, bracket, parameters = rest.partition("(")
    name, *attributes = path.split(".")
    found = __import__(module, fromlist=[name])  # as `from module import name` does
    found = reduce(getattr, [name, *attributes], found)
    if bracket:
        check_signature(ast.parse(f"def f({parameters}: pass").body[0].args, inspect.signature(found))


def check_signature(released, signature):
    positional = [each.arg for each in released.posonlyargs + released.args]
    keywords = {each.arg: each.arg for each in released.kwonlyargs}
    # Each value is its parameter's name, so that a change of order shows.
    bound = signature.bind(*positional, **keywords).arguments
    assert all(name == value for name, value in bound.items() if isinstance(value, str))
    by_position = len(released.posonlyargs)
    signature.bind(*positional[:by_position], **dict.fromkeys(positional[by_position:]), **keywords)
    required = [name for name, default in zip(keywords, released.kw_defaults, strict=True) if default is None]
    signature.bind(*positional[: len(positional) - len(released.defaults)], **dict.fromkeys(required))


@pytest.mark.parametrize(
    "line", [line for line in LINES if line[0] != "#"], ids=lambda line: line.split("(")[0]
)
def test_a_released_name_takes_the_released_arguments(line):
    check(line)


@pytest.mark.parametrize(
    "line",
    [
        "seaml_lib.datasets:gone",
        "seaml_lib.datasets:load_dataset(name, renamed=...)",
        "seaml_lib.datasets:load_dataset(name, download=..., data_dir=...)",
        "seaml_lib.datasets:load_dataset(name=...)",
        "seaml_lib.datasets:load_dataset(name, *, gone=...)",
    ],
)
def test_a_broken_promise_is_noticed(line):
    with pytest.raises((AssertionError, AttributeError, TypeError)):
        check(line)
