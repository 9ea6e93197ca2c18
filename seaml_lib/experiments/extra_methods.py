"""A notebook's parameters as users type them: lists of names, and their own methods as ``module:object``."""

import inspect
import os
import pkgutil
import sys
from collections.abc import Collection, Mapping
from typing import Any

from seaml_lib.checks import check_choice
from seaml_lib.learners.seaml import SEAML


def as_list(value: Any, choices: Collection[str] | None = None, name: str = "Each name") -> list[Any]:
    """A parameter as a list without repeats. Plain papermill leaves ``-p datasets wine,iris`` as one text."""
    items = value if isinstance(value, list | tuple) else str(value).strip("[]").split(",")
    items = [item.strip("'\" ") if isinstance(item, str) else item for item in items]
    items = list(dict.fromkeys(item for item in items if item != ""))
    return items if choices is None else [check_choice(item, name, choices) for item in items]


def load_methods(extra_methods: Any, taken: Collection[str] = ()) -> dict[str, Any]:
    """Import a user's learners, by label.

    Parameters
    ----------
    extra_methods : list of str, str or mapping
        Each is ``module:object`` or ``Label=module:object``; the module may lie in the working folder. The
        object is an estimator, or a class or function that gives one. A bound rule stands for
        ``SEAML(bounds=rule)``. A mapping from labels to such objects needs no import.
    taken : collection of str, default=()
        Labels that are already in use.

    Returns
    -------
    dict
        An unfitted estimator for each label.

    Examples
    --------
    >>> load_methods("NCA=sklearn.neighbors:NeighborhoodComponentsAnalysis")
    {'NCA': NeighborhoodComponentsAnalysis()}
    """
    is_loaded = isinstance(extra_methods, Mapping)
    named = extra_methods.items() if is_loaded else map(_load, as_list(extra_methods))
    methods: dict[str, Any] = {}
    for label, found in named:
        if label in taken or label in methods:
            raise ValueError(f"There is already a method {label!r}. Name yours as Label=module:object.")
        made = found() if _takes(found, 0) else found
        methods[label] = SEAML(bounds=made) if _takes(made, 2) and not hasattr(made, "fit") else made
        if inspect.isclass(made) or not hasattr(methods[label], "get_params"):
            raise ValueError(
                f"{label} must give an estimator or a bound rule without arguments, not {made!r}."
            )
    return methods


def _load(text: str) -> tuple[str, Any]:
    label, _, path = (part.strip() for part in text.rpartition("="))
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())  # last, so that a stray numpy.py there hides nothing
    try:
        return label or path.split(":")[1], pkgutil.resolve_name(path)
    except (ImportError, AttributeError, IndexError, ValueError) as error:
        raise ValueError(f"Cannot load {text!r} as module:object or Label=module:object ({error}).") from None


def _takes(function: Any, count: int) -> bool:
    try:
        inspect.signature(function).bind(*range(count))
    except (TypeError, ValueError):
        return False
    return True
