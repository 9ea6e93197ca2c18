import numbers

import numpy as np
import pytest

from seaml_lib.suite.exercises import WrongAnswer, check, expect_call, expect_shape


def message_for(function, hints=None):
    with pytest.raises(WrongAnswer) as caught, check("2.1"):
        expect_call(function, {"x": [1, 2]}, [2, 4], hints)
    assert caught.value._render_traceback_() == [str(caught.value)]
    return str(caught.value).removeprefix("Exercise 2.1: not right yet. ")


def stub(x):
    raise NotImplementedError("Your turn.")


def test_a_right_answer_and_an_untouched_stub_are_reported(capsys):
    with check("1.1"):
        expect_call(np.abs, {"x": [1e6, 0.5]}, [1e6, 0])  # the tolerance is a share of the largest entry
        expect_call(np.logical_not, {"x": [False, True]}, [True, False])
        expect_call(np.emath.sqrt, {"x": [4, -1e-16]}, [2, 0])
    with check("1.2"):
        expect_call(stub, {"x": 1}, 1)
    assert capsys.readouterr().out == "Exercise 1.1: correct.\nExercise 1.2: not attempted.\n"


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        ([2, 4.001], "The values differ."),
        ([2, np.nan], "The values differ."),
        (None, "`return` missing"),
        ([[2], [4]], "has shape (2, 1), and should have (2,)"),
        (1.5, "has shape ()"),
        ([1, [2, 3]], "real numbers of shape (2,)"),
        ([2, 4 + 1j], "real numbers"),
        (["two", "four"], "real numbers"),
    ],
)
def test_a_wrong_answer_is_named_and_shown_with_its_input(answer, fault):
    first, given, expected, _ = message_for(lambda x: answer).splitlines()
    assert fault in first
    assert (given, expected) == ("Input:    x = [1, 2]", "Expected: [2, 4]")


@pytest.mark.parametrize(
    ("function", "ending"),
    [
        (np.negative, "Returned: [-1, -2]\nHint: The sign."),
        (np.square, "Returned: [1, 4]"),
        (np.exp, "Hint: Too large."),
        (np.linalg.inv, "Hint: Not a matrix."),
    ],
)
def test_only_a_hint_that_fits_is_shown(function, ending):
    hints = {"The sign.": [-1, -2], "A sum.": 3, "Too large.": lambda answer: answer.max() > 5}
    message = message_for(function, hints | {"Not a matrix.": np.linalg.LinAlgError})
    assert message.endswith(ending)
    assert message.count("Hint") <= 1


def test_an_error_is_shown_with_the_input_and_the_students_line():
    def helper(x):
        return np.stack([x, x[:1]])

    error, given, line = message_for(lambda x: helper(x)).splitlines()
    assert error.startswith("Your code raised ValueError: ")
    assert given == "Input:    x = [1, 2]"
    assert line.endswith("return np.stack([x, x[:1]])")


def test_a_library_that_lacks_something_is_not_taken_for_a_stub():
    assert "raised NotImplementedError" in message_for(lambda x: numbers.Real.__float__(x))


def test_a_check_that_wraps_the_answer_shows_the_input_too():
    message = message_for(lambda x: expect_shape(x, (2, 2)))
    assert message == "The answer has shape (2,), and should have (2, 2).\nInput:    x = [1, 2]"


def test_a_function_may_overwrite_its_argument():
    inputs = {"x": [1, 2]}
    expect_call(lambda x: np.multiply(x, 2, out=x), inputs, [2, 4])
    assert inputs == {"x": [1, 2]}
