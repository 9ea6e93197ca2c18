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


def expect(answer: Any, wanted: Any, hint: str, *, tol: float = 1e-6) -> None:
    """Require the shape of ``wanted``, and its values to within ``tol`` of the largest of them."""
    wanted = np.asarray(wanted, dtype=float)
    if answer is None:
        raise WrongAnswer("The answer is None: is a `return` missing?")
    try:
        values = np.asarray(answer)
        if np.iscomplexobj(values):
            raise TypeError
        values = values.astype(float)
    except (TypeError, ValueError):
        raise WrongAnswer(f"The answer should be real numbers, not {answer!r:.60}. {hint}") from None
    if values.shape != wanted.shape:
        raise WrongAnswer(f"The answer has shape {values.shape}, not {wanted.shape}. {hint}")
    if not np.all(np.abs(values - wanted) <= tol * (np.abs(wanted).max(initial=0.0) or 1.0)):
        got = f"Got {values.round(4).tolist()}, not {wanted.round(4).tolist()}. " if wanted.size <= 4 else ""
        raise WrongAnswer(got + hint)
