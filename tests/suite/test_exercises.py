import numpy as np
import pytest

from seaml_lib.suite.exercises import WrongAnswer, check, expect, expect_call


def test_a_right_answer_and_an_untouched_stub_are_reported(capsys):
    with check("1.1"):
        expect([1e6, 0.5], [1e6, 0], "relative to the largest entry")
        expect(np.array([True, False]), [True, False], "")
    with check("1.2"):
        raise NotImplementedError
    assert capsys.readouterr().out == "Exercise 1.1: correct.\nExercise 1.2: not attempted.\n"


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ([1, 2.001], r"Got \[1.0, 2.001\], not \[1, 2\]. The hint"),
        ([1, np.nan], "The hint"),
        (None, "`return` missing"),
        ([[1], [2]], r"shape \(2, 1\)"),
        (1.5, r"shape \(\)"),
        ([1, [2, 3]], "unequal length"),
        ([1, 2 + 1j], "real numbers"),
        (["one", "two"], "real numbers"),
    ],
)
def test_a_wrong_answer_fails_in_one_line(answer, message, capsys):
    with (
        pytest.raises(WrongAnswer, match=f"^Exercise 2.1: not right yet. .*{message}") as caught,
        check("2.1"),
    ):
        expect(answer, [1, 2], "The hint.")
    assert caught.value._render_traceback_() == [str(caught.value)]
    assert not capsys.readouterr().out


@pytest.mark.parametrize(
    ("function", "returned", "hint"),
    [(np.negative, "[-1, -2]", "\nHint: The sign."), (np.square, "[1, 4]", ""), (print, "None", "")],
)
def test_a_call_shows_what_differs_and_only_a_hint_that_fits(function, returned, hint):
    with pytest.raises(WrongAnswer) as caught:
        expect_call(function, {"x": [1, 2]}, [2, 4], {"The sign.": [-1, -2], "A sum.": 3})
    assert str(caught.value).endswith(f"\nInput:    x = [1, 2]\nExpected: [2, 4]\nReturned: {returned}{hint}")


def test_a_function_may_overwrite_its_argument():
    inputs = {"x": [1, 2]}
    expect_call(lambda x: np.multiply(x, 2, out=x), inputs, [2, 4])
    assert inputs == {"x": [1, 2]}


def test_the_students_own_error_keeps_its_traceback():
    with pytest.raises(ZeroDivisionError), check("3.1"):
        expect(1 / 0, 1, "")
