"""The checks under the course's exercises."""

from collections.abc import Iterator
from contextlib import contextmanager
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
    """
    try:
        yield
    except NotImplementedError:
        print(f"Exercise {exercise}: not attempted.")
    except WrongAnswer as mistake:
        raise WrongAnswer(f"Exercise {exercise}: not right yet. {mistake}") from None
    else:
        print(f"Exercise {exercise}: correct.")


def expect_shape(answer: Any, shape: tuple[int, ...]) -> None:
    """Require an answer of this shape, before a check computes with it."""
    if answer is None:
        raise WrongAnswer("The answer is None: is a `return` missing?")
    try:
        found = np.shape(answer)
    except ValueError:
        raise WrongAnswer(f"The answer has parts of unequal length, and should have shape {shape}.") from None
    if found != shape:
        raise WrongAnswer(f"The answer has shape {found}, and should have shape {shape}.")


def expect(answer: Any, wanted: Any, hint: str, *, tol: float = 1e-6) -> None:
    """Require the shape of ``wanted``, and its values to within ``tol`` of the largest of them."""
    worth_showing = np.size(wanted) <= 4 and np.asarray(wanted).dtype != bool
    wanted = np.asarray(wanted, dtype=float)
    expect_shape(answer, wanted.shape)
    try:
        values = np.asarray(answer)
        if np.iscomplexobj(values):
            raise TypeError
        values = values.astype(float)
    except (TypeError, ValueError):
        raise WrongAnswer(f"The answer should be real numbers, not {answer!r:.60}. {hint}") from None
    if not np.all(np.abs(values - wanted) <= tol * (np.abs(wanted).max(initial=0.0) or 1.0)):
        got = f"Got {values.round(4).tolist()}, not {wanted.round(4).tolist()}. " if worth_showing else ""
        raise WrongAnswer(got + hint)
