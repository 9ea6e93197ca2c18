"""Turn text from the command line into a value of the same type as a parameter's default.

papermill's own parsing passes "false" as a true string, and leaves 1e-3 and lists as text.
"""

import ast
import contextlib
import math
from typing import Any

TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
EXPECTED = {bool: "true or false", int: "a whole number", float: "a finite number", dict: "a Python dict"}


def parse_value(name: str, text: str, default: Any) -> Any:
    """Lists may be written `1,2`, `[1, 2]` or `wine,iris`; their items take the type of the default's."""
    if isinstance(default, str):
        return text
    if isinstance(default, list | tuple):
        # One fraction among whole numbers, as in [0.1, 1, 10], makes it a list of numbers.
        example = next((item for item in default if isinstance(item, float)), default[0] if default else None)
        return [parse_value(name, item, example) for item in _items(text)]
    if default is None:
        return TRUTH[text.lower()] if text.lower() in ("true", "false") else _literal(text)
    with contextlib.suppress(KeyError, ValueError):
        if isinstance(default, bool):
            return TRUTH[text.strip().lower()]
        if isinstance(default, int):
            with contextlib.suppress(ValueError):
                return int(text)
            if float(text).is_integer():
                return int(float(text))
        if isinstance(default, float) and math.isfinite(float(text)):
            return float(text)
        if isinstance(default, dict) and isinstance(value := _literal(text), dict):
            return value
    expected = EXPECTED.get(type(default), "changed in the notebook itself")
    raise ValueError(f"The parameter {name} must be {expected}, not {text!r}.")


def _items(text: str) -> list[str]:
    value = _literal(text)
    if isinstance(value, list | tuple):
        return [str(item) for item in value]
    bare = text.strip().removeprefix("[").removesuffix("]")
    return [item.strip() for item in bare.split(",") if item.strip()]


def _literal(text: str) -> Any:
    try:
        return ast.literal_eval(text.strip())
    except (SyntaxError, ValueError):
        return text
