"""A notebook's parameters as users type them: lists of names, and their own methods as ``module:object``."""

import inspect
import os
import pkgutil
import sys
from collections.abc import Callable, Collection, Mapping, Sequence

from sklearn.base import BaseEstimator

from seaml_lib.checks import check_choice
from seaml_lib.learners.auto import AutoMetric
from seaml_lib.learners.seaml import SEAML
from seaml_lib.learners.tuned import Tuned
from seaml_lib.learners.verifier import steps_of

Listed = str | int | Sequence[str | int]


def as_list(value: Listed, choices: Collection[str] | None = None, name: str = "Each name") -> list[str]:
    """A parameter as a list of texts without repeats. Plain papermill leaves ``wine,iris`` as one text."""
    items = value if isinstance(value, list | tuple) else str(value).strip("[]").split(",")
    texts = [str(item).strip("'\" ") for item in items]
    distinct = [text for text in dict.fromkeys(texts) if text]
    if choices is not None:
        for text in distinct:
            check_choice(text, name, choices)
    return distinct


def load_methods(
    extra_methods: Listed | Mapping[str, object], taken: Collection[str] = ()
) -> dict[str, BaseEstimator]:
    """Import a user's learners, by label.

    Parameters
    ----------
    extra_methods : list of str, str or mapping
        Each is ``module:object`` or ``Label=module:object``; the module may lie in the working folder. The
        object is an estimator, or a class or function that gives one. A bound rule takes the
        place of Eq. (4) in Table 2's SEAML. A mapping from labels to such objects needs no import.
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
    if isinstance(extra_methods, Mapping):
        named = list(extra_methods.items())
    else:
        named = [_import(text) for text in as_list(extra_methods)]
    methods: dict[str, BaseEstimator] = {}
    for label, found in named:
        if label in taken or label in methods:
            raise ValueError(f"There is already a method {label!r}. Name yours as Label=module:object.")
        methods[label] = _as_learner(label, found)
    return methods


def note_on_added(methods: Mapping[str, BaseEstimator]) -> str:
    """For a caption: which of a user's methods searched for their settings, and which were not tuned."""
    searching = [label for label, learner in methods.items() if _searches(learner)]
    others = [label for label in methods if label not in searching]
    sentences = []
    if searching:
        sentences.append(f"Added, with an inner search over its own settings: {', '.join(searching)}.")
    if others:
        sentences.append(f"Added, and run as given with no tuning by us: {', '.join(others)}.")
    return " ".join(sentences)


def _searches(learner: BaseEstimator) -> bool:
    """Whether a learner, or a pipeline's last step, chooses its own settings when it is fitted."""
    last = steps_of(learner)[-1]
    return isinstance(last, Tuned | AutoMetric) or (isinstance(last, SEAML) and last.C == "auto")


def _import(text: str) -> tuple[str, object]:
    """The label and the object of ``Label=module:object``. The label defaults to the name of the object."""
    label, _, path = text.rpartition("=")
    module, _, attribute = path.strip().partition(":")
    if not module or not attribute:
        raise ValueError(f"Cannot load {text!r} as module:object or Label=module:object.")
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())  # last, so that a stray numpy.py there hides nothing
    try:
        found = pkgutil.resolve_name(f"{module}:{attribute}")
    except (ImportError, AttributeError, ValueError) as error:
        raise ValueError(f"Cannot load {text!r} as module:object or Label=module:object ({error}).") from None
    return label.strip() or attribute, found


def _as_learner(label: str, found: object) -> BaseEstimator:
    """The estimator that a user's object is or gives. A bound rule gives SEAML with those bounds."""
    made = found() if callable(found) and _takes(found, n_arguments=0) else found
    if not inspect.isclass(made):
        if hasattr(made, "fit") and hasattr(made, "get_params"):
            return made
        if callable(made) and _takes(made, n_arguments=2):
            return SEAML(bounds=made, standardize=False)
    raise ValueError(f"{label} must give an estimator or a bound rule without arguments, not {made!r}.")


def _takes(function: Callable[..., object], n_arguments: int) -> bool:
    """Whether the function can be called with this many positional arguments."""
    try:
        inspect.signature(function).bind(*range(n_arguments))
    except (TypeError, ValueError):  # the wrong number, or a built-in that has no signature
        return False
    return True
