"""The checks under the course's exercises."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np


class WrongAnswer(AssertionError):
    """An exercise was attempted, and the answer is not right."""

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of a traceback, which would point into the check and not at the mistake.
        return [str(self)]


@contextmanager
def check(exercise: str) -> Iterator[None]:
    """Report on the ``expect`` calls inside: correct, not attempted, or a ``WrongAnswer``.

    A stub that still raises ``NotImplementedError`` is not attempted. Any other error in the student's code
    keeps its traceback.

    Parameters
    ----------
    exercise : str
        The exercise's number.

    Examples
    --------
    >>> with check("1.1"):
    ...     expect_call(abs, {"x": -2}, 2)
    Exercise 1.1: correct.
    """
    try:
        yield
    except NotImplementedError:
        print(f"Exercise {exercise}: not attempted.")
    except WrongAnswer as mistake:
        raise WrongAnswer(f"Exercise {exercise}: not right yet. {mistake}") from None
    else:
        print(f"Exercise {exercise}: correct.")


def expect_call(
    function: Callable[..., Any],
    inputs: Mapping[str, Any],
    wanted: Any,
    hints: Mapping[str, Any] | None = None,
    *,
    tol: float = 1e-4,
) -> None:
    """Call a student's function, and show the input, the expected and the returned value if they differ.

    Parameters
    ----------
    function : callable
    inputs : mapping from names to values
        The arguments, in order. Lists are passed as new arrays, which the function may overwrite.
    wanted : array-like
        The right answer.
    hints : mapping from str to array-like, default=None
        For each hint, the answer that its mistake gives. It is shown only for that answer.
    tol : float, default=1e-4
        The error allowed, as a share of the largest entry of ``wanted``.

    Raises
    ------
    WrongAnswer

    Examples
    --------
    >>> try:
    ...     expect_call(np.log2, {"x": 8}, 2.0794, {"Use the natural logarithm.": 3})
    ... except WrongAnswer as mistake:
    ...     print(mistake)
    The values differ.
    Input:    x = 8
    Expected: 2.0794
    Returned: 3.0
    Hint: Use the natural logarithm.
    """
    answer = function(*(np.array(value) if isinstance(value, list) else value for value in inputs.values()))
    if fault := _fault(answer, wanted, tol):
        given = ", ".join(f"{name} = {value}" for name, value in inputs.items())
        lines = [fault, f"Input:    {given}", f"Expected: {_shown(wanted)}", f"Returned: {_shown(answer)}"]
        lines += [f"Hint: {hint}" for hint, slip in (hints or {}).items() if not _fault(answer, slip, tol)]
        raise WrongAnswer("\n".join(lines))


def expect(answer: Any, wanted: Any, hint: str, *, tol: float = 1e-6) -> None:
    """Require the shape of ``wanted``, and its values to within ``tol`` of the largest of them.

    ``hint`` is shown whatever the mistake. Prefer ``expect_call``, which also shows the input.
    """
    if fault := _fault(answer, wanted, tol):
        raise WrongAnswer(f"{fault} Got {_shown(answer):.200}, not {_shown(wanted):.200}. {hint}")


def expect_shape(answer: Any, shape: tuple[int, ...]) -> None:
    """Require real numbers of this shape, before a check computes with them."""
    if fault := _wrong_form(answer, shape):
        raise WrongAnswer(fault)


def _wrong_form(answer: Any, shape: tuple[int, ...]) -> str:
    if answer is None:
        return "The answer is None: is a `return` missing?"
    try:
        values = np.asarray(answer)
    except ValueError:
        return f"The answer has parts of unequal length, and should have shape {shape}."
    if values.dtype.kind not in "biuf":
        return f"The answer should be real numbers, not {answer!r:.60}."
    return "" if values.shape == shape else f"The answer has shape {values.shape}, and should have {shape}."


def _fault(answer: Any, wanted: Any, tol: float) -> str:
    """What is wrong with the answer, or nothing. NaN equals NaN, since some mistakes are known by it."""
    wanted = np.asarray(wanted, dtype=float)
    if fault := _wrong_form(answer, wanted.shape):
        return fault
    allowed = tol * (np.nanmax(np.abs(wanted), initial=0.0) or 1.0)
    return "" if np.allclose(answer, wanted, rtol=0, atol=allowed, equal_nan=True) else "The values differ."


def _shown(value: Any) -> str:
    with suppress(TypeError, ValueError):  # what is not an array of floats is shown as it is
        value = np.asarray(value).round(4).tolist()
    return str(value)
