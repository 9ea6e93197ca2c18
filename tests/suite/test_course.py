"""Work through each lesson with the stubs, with the folded solutions, and with mistakes."""

import contextlib
import io
import re
from typing import NamedTuple

import matplotlib.pyplot as plt
import nbformat
import pytest

from seaml_lib.suite.exercises import WrongAnswer
from seaml_lib.suite.notebooks import list_notebooks

NOTEBOOKS = [notebook for notebook in list_notebooks() if notebook.group in ("learn", "explore")]
LESSONS = [notebook for notebook in NOTEBOOKS if notebook.group == "learn"]
# Likely slips, each as a change to the solution's text.
MISTAKES = {
    "1.1": [("Z @ M", "Z * np.diag(M)"), ("Z @ M", "Z @ M @ M"), ("axis=1", "axis=0")],
    "1.2": [(").T", ")"), ("np.maximum(values, 0)", "values"), ("np.sqrt", "")],
    "1.3": [("means[y]", "X.mean(axis=0)"), (" / len(X)", ""), ("np.linalg.inv", "")],
    "2.1": [("(similar,", "(~similar,"), (", 0)", ", -np.inf)")],
    "2.2": [("np.log", "np.log2"), ("D.max()", "20"), ("(1 / N_d)", "N_d")],
    "2.3": [("(N_d + 1) * place", "place"), ("(N_d + 1) * place", "N_d * place")],
    "3.1": [(" / 2", ""), ("-1, 1", "1, -1"), ("M**2", "np.diag(M) ** 2")],
    "3.2": [("PSD=True", "symmetric=True"), (" / 2", ""), (", nonneg=True", ""), ("C * ", "")],
    "3.3": [(", nonneg=True", ""), ("Z**2", "abs(Z)")],
    "4.1": [("np.linalg.eigvalsh(S)", "np.linalg.svd(S)[1]"), ("beta * signs", "beta")],
    "4.2": [("[C, 0]", "[0, C]"), ("default=-1", "default=0")],
    "4.3": [("np.maximum(values, 0)", "values"), ("f - signs * ", "f - ")],
    "5.1": [("p**2", "p"), ("p**2 * np.outer(M @ z, M @ z)", "(z @ z) ** 2 * np.outer(z, z)")],
    "5.2": [("np.maximum(values, 0)", "values"), (" / len(rows)", ""), ("near, far =", "far, near =")],
    "5.3": [(" + np.mean(near == far) / 2", ""), ("near < far", "near > far")],
    "5.4": [("np.abs(after - b)", "(after - b)"), ("after <= before", "after >= before")],
    "6.1": [("means[y] - X.mean", "means - X.mean"), ("X.mean(axis=0), X", "means.mean(axis=0), X")],
    "6.2": [("(B)[:d]", "(B)[-d:]"), ("rho + value", "value")],
    "6.3": [("(means - t.mean())", "means"), ("- rho", "+ rho"), ("t = X @ v", "t = X @ np.eye(len(v)) @ v")],
    "7.1": [("ends.all", "ends.any"), ("~ends.any", "~ends.all")],
    "7.2": [
        ("validation.argmax", "test.argmax"),
        ("validation.argmax(axis=1)", "validation.mean(0).argmax()"),
    ],
    "7.3": [("ddof=1", "ddof=0"), ("n_test / n_train", "0"), ("n_test / n_train", "n_train / n_test")],
}


class Exercise(NamedTuple):
    number: str
    stub: str
    check: str
    solution: str


def cells_of(notebook):
    return nbformat.read(notebook.path, as_version=4).cells


def exercises_in(cells):
    """Each exercise, by the position of its stub."""
    found = {}
    for place, cell in enumerate(cells):
        if heading := re.match(r"### Exercise (\d\.\d):", cell.source):
            stub, check, solution = parts = cells[place + 1 : place + 4]
            assert [part.metadata.tags for part in parts] == [["exercise"], ["check"], ["solution"]]
            folded = re.fullmatch(r"<details>.*```python\n(.*?)```.*</details>", solution.source, re.DOTALL)
            found[place + 1] = Exercise(heading[1], stub.source, check.source, folded[1])
    return found


def execute(namespace, *sources):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec("\n".join(sources), namespace)
    plt.close("all")
    return printed.getvalue()


def test_each_of_seven_lessons_has_goals_mathematics_pictures_and_three_exercises():
    assert [lesson.name[:3] for lesson in LESSONS] == [f"0{number}_" for number in range(1, 8)]
    numbers = []
    for lesson in LESSONS:
        cells = cells_of(lesson)
        assert "**Goals.**" in cells[0].source
        assert any("$$" in cell.source for cell in cells)
        assert any("image/png" in each.get("data", {}) for cell in cells for each in cell.get("outputs", ()))
        assert len(exercises_in(cells)) >= 3
        numbers += [exercise.number for exercise in exercises_in(cells).values()]
    assert numbers == list(MISTAKES)


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.name)
@pytest.mark.filterwarnings("ignore:invalid value encountered in sqrt")  # one of the mistakes
def test_solutions_pass_and_mistakes_fail(lesson, monkeypatch):
    monkeypatch.chdir(lesson.path.parent)
    monkeypatch.setattr(plt, "show", lambda: None)
    cells, namespace = cells_of(lesson), {}
    exercises = exercises_in(cells)
    for place, cell in enumerate(cells):
        if exercise := exercises.get(place):
            assert execute(namespace, exercise.solution, exercise.check).endswith(
                f"{exercise.number}: correct.\n"
            )
        elif cell.cell_type == "code" and place - 1 not in exercises:
            committed = "".join(output.get("text", "") for output in cell.outputs)
            assert execute(namespace, cell.source) == committed, "solving an exercise changed the lesson"

    # A student who has run everything goes back to each exercise.
    for number, stub, check, solution in exercises.values():
        assert execute(namespace, stub, check) == f"Exercise {number}: not attempted.\n"
        for right, wrong in [*MISTAKES[number], ("    return ", "    ")]:
            assert right in solution
            with pytest.raises(WrongAnswer, match=f"Exercise {number}: not right yet"):
                execute(namespace, solution.replace(right, wrong), check)
        assert execute(namespace, solution, check).endswith(f"{number}: correct.\n")


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda notebook: notebook.name)
def test_links_lead_to_files(notebook):
    prose = "\n".join(cell.source for cell in cells_of(notebook) if cell.cell_type == "markdown")
    targets = re.findall(r"\]\(([\w./]+\.(?:ipynb|md))\)", prose)
    assert not [target for target in targets if not (notebook.path.parent / target).exists()]
