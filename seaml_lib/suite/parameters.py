"""Turn text from the command line into a value of the same type as a parameter's default.

papermill's own parsing passes "false" as a true string, and leaves 1e-3 and lists as text.
"""

import ast
import math
from collections.abc import Callable, Sequence
from typing import Any

TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
BRACKETS = ("[]", "()")


def parse_value(name: str, text: str, default: Any) -> Any:
    """The value of a parameter, or ValueError if the text gives none of the default's type.

    Lists and tuples may be written `1,2`, `[1, 2]` or `wine,iris`.

    Examples
    --------
    >>> parse_value("sizes", "1e3,20", (5,)), parse_value("names", "1.50,b", ["a"])
    ((1000, 20), ['1.50', 'b'])
    """
    if isinstance(default, str):
        return text
    if default is None:
        return _any_value(text)
    if isinstance(default, list | tuple):
        return type(default)(_parse_item(name, item, default) for item in _items(text))
    if type(default) not in PARSERS:
        raise ValueError(f"The parameter {name} must be changed in the notebook itself.")
    read, expected = PARSERS[type(default)]
    try:
        return read(text.strip())
    except (KeyError, SyntaxError, ValueError):
        raise ValueError(f"The parameter {name} must be {expected}, not {text!r}.") from None


def _truth(text: str) -> bool:
    return TRUTH[text.lower()]


def _whole_number(text: str) -> int:
    """The integer that a text such as "12" or "1e3" gives, or ValueError."""
    if text.lstrip("+-").isdecimal():
        return int(text)  # not through a float, which would round a long seed
    if not float(text).is_integer():
        raise ValueError(text)
    return int(float(text))


def _finite_number(text: str) -> float:
    if not math.isfinite(float(text)):
        raise ValueError(text)
    return float(text)


def _dictionary(text: str) -> dict[Any, Any]:
    value = ast.literal_eval(text)
    if not isinstance(value, dict):
        raise ValueError(text)
    return value


PARSERS: dict[type, tuple[Callable[[str], Any], str]] = {
    bool: (_truth, "true or false"),
    int: (_whole_number, "a whole number"),
    float: (_finite_number, "a finite number"),
    dict: (_dictionary, "a Python dict"),
}


def _any_value(text: str) -> Any:
    """The value for a parameter whose default has no type: a truth value, a literal, or else the text."""
    if text.lower() in ("true", "false"):
        return _truth(text)
    try:
        return ast.literal_eval(text.strip())
    except (SyntaxError, ValueError):
        return text


def _parse_item(name: str, text: str, default: Sequence[Any]) -> Any:
    """An item of a list, which takes the type of the default's items."""
    if not default:
        value = _any_value(text)
        return value if str(value) == text else text  # 1.50 may be a name, which 1.5 would not give back
    if any(isinstance(item, float) for item in default):
        return parse_value(name, text, 0.0)  # [0.1, 1, 10] is a list of numbers
    return parse_value(name, text, default[0])


def _items(text: str) -> list[str]:
    """The items of a list, each as it was typed, but without its quotes."""
    text = text.strip()
    try:
        tree = ast.parse(text, mode="eval").body
    except (SyntaxError, ValueError):
        tree = None
    if isinstance(tree, ast.List | ast.Tuple):
        return [_as_typed(item, text) for item in tree.elts]
    first_and_last = text[:1] + text[-1:]
    if first_and_last in BRACKETS:
        text = text[1:-1]
    return [item.strip() for item in text.split(",") if item.strip()]


def _as_typed(item: ast.expr, text: str) -> str:
    """The part of `text` that one parsed item of a list came from, without a string's quotes."""
    if isinstance(item, ast.Constant) and isinstance(item.value, str):
        return item.value
    return ast.get_source_segment(text, item) or ""
