"""The checks under the course's exercises."""

import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from traceback import FrameSummary
from types import FrameType

import numpy as np
from numpy.typing import ArrayLike

from seaml_lib.linalg import Array

# How a usual slip shows: by the value it gives, by a test of that value, or by the error it raises.
Slip = ArrayLike | Callable[[Array], bool] | type[Exception]

# Routines such as sqrtm return complex numbers, whose imaginary parts are only rounding errors.
_IMAGINARY_NOISE = 1e-6


class WrongAnswer(AssertionError):
    """An exercise was attempted, and the answer is not right."""

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of a traceback, which would point into the check and not at the mistake.
        return [str(self)]


@contextmanager
def check(exercise: str) -> Iterator[None]:
    """Report on the calls of ``expect_call`` inside: correct, not attempted, or a ``WrongAnswer``.

    A stub that still raises ``NotImplementedError`` is not attempted.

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
    function: Callable[..., object],
    inputs: Mapping[str, object],
    wanted: ArrayLike,
    hints: Mapping[str, Slip] | None = None,
    *,
    tol: float = 1e-4,
) -> None:
    """Call a student's function. If it fails, show the input, and what it returned or raised.

    Parameters
    ----------
    function : callable
    inputs : mapping from names to values
        The arguments, in order. Lists are passed as new arrays, which the function may overwrite.
    wanted : array-like
        The right answer.
    hints : mapping from str to slips, default=None
        A hint is shown only for its slip. That is the value which the mistake gives, a function that
        recognises such a value, or the class of the error which the mistake raises.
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
    hints = hints or {}
    arguments = [np.array(value) if isinstance(value, list) else value for value in inputs.values()]
    given = "Input:    " + ", ".join(f"{name} = {value}" for name, value in inputs.items())
    try:
        answer = function(*arguments)
    except WrongAnswer as mistake:  # from a check that wraps the student's function
        raise WrongAnswer(f"{mistake}\n{given}") from None
    except Exception as error:
        if _is_untouched_stub(error, function):
            raise
        lines = [f"Your code raised {type(error).__name__}: {error}", given, *_place_of(error, function)]
        lines += [f"Hint: {hint}" for hint, slip in hints.items() if _explains_error(slip, error)]
        raise WrongAnswer("\n".join(lines)) from error

    fault = _fault(answer, wanted, tol)
    if fault:
        lines = [fault, given, f"Expected: {_shown(wanted)}", f"Returned: {_shown(answer)}"]
        lines += [f"Hint: {hint}" for hint, slip in hints.items() if _explains_answer(slip, answer, tol)]
        raise WrongAnswer("\n".join(lines))


def expect_shape(answer: object, shape: tuple[int, ...]) -> None:
    """Require real numbers of this shape, before a check computes with them."""
    fault = _fault_of_form(answer, shape)
    if fault:
        raise WrongAnswer(fault)


def _is_students(frame: FrameType, function: Callable[..., object]) -> bool:
    """Whether the frame runs code of the notebook in which ``function`` stands."""
    return frame.f_globals is getattr(function, "__globals__", None)


def _is_untouched_stub(error: Exception, function: Callable[..., object]) -> bool:
    """Whether the student's own code raised ``NotImplementedError``, and not a library such as cvxpy."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    return isinstance(error, NotImplementedError) and _is_students(frames[-1], function)


def _place_of(error: Exception, function: Callable[..., object]) -> list[str]:
    """A line of text that quotes the student's last line before the error, in a list; else no lines."""
    frames = traceback.walk_tb(error.__traceback__)
    own = [(frame.f_code, number) for frame, number in frames if _is_students(frame, function)]
    if not own:
        return []
    code, number = own[-1]
    source = FrameSummary(code.co_filename, number, code.co_name).line
    return [f"Line {number}:".ljust(10) + (source or "")]


def _explains_error(slip: Slip, error: Exception) -> bool:
    """Whether a known mistake (a slip) is given as a class of error, and this error is of that class."""
    return isinstance(slip, type) and isinstance(error, slip)


def _explains_answer(slip: Slip, answer: object, tol: float) -> bool:
    """Whether a wrong answer is the value of a known mistake (a slip), or passes its test."""
    numbers = _real_numbers(answer)
    if numbers is None or isinstance(slip, type):
        return False
    if callable(slip):
        return slip(numbers)
    return not _fault(numbers, slip, tol)


def _fault(answer: object, wanted: ArrayLike, tol: float) -> str:
    """A sentence on what is wrong with the answer, or "". NaN equals NaN, as some mistakes give it."""
    wanted = np.asarray(wanted, dtype=float)
    numbers = _real_numbers(answer)
    if numbers is None or numbers.shape != wanted.shape:
        return _fault_of_form(answer, wanted.shape)
    largest = np.nanmax(np.abs(wanted), initial=0.0) or 1.0
    if np.allclose(numbers, wanted, rtol=0, atol=tol * largest, equal_nan=True):
        return ""
    return "The values differ."


def _fault_of_form(answer: object, shape: tuple[int, ...]) -> str:
    """A sentence on why the answer is not real numbers of this shape, or "" if it is."""
    if answer is None:
        return "The answer is None: is a `return` missing?"
    numbers = _real_numbers(answer)
    if numbers is None:
        return f"The answer should be real numbers of shape {shape}, not {answer!r:.60}."
    if numbers.shape != shape:
        return f"The answer has shape {numbers.shape}, and should have {shape}."
    return ""


def _real_numbers(answer: object) -> Array | None:
    """The answer as an array, or None if it is something other than real numbers."""
    try:
        values = np.asarray(answer)
    except ValueError:  # its parts have unequal lengths
        return None
    is_numeric = values.dtype.kind in "biufc"  # boolean, integer, unsigned, float or complex
    if not is_numeric or np.any(np.abs(values.imag) > _IMAGINARY_NOISE):
        return None
    return values.real


def _shown(value: object) -> str:
    """A value as text for a message, with arrays as lists and four decimals."""
    numbers = _real_numbers(value)
    if numbers is None:
        return str(value)
    if numbers.dtype.kind == "f":
        numbers = numbers.round(4)
    return str(numbers.tolist())
