"""The lessons' form, and their exercises with stubs, solutions, other right answers and slips."""

import ast
import contextlib
import inspect
import io
import re
import textwrap
import tomllib
from pathlib import Path
from typing import NamedTuple

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest

from seaml_lib import KISSME, AdaptiveBounds, solve_seaml
from seaml_lib.experiments.claims import Effect
from seaml_lib.playground import Playground
from seaml_lib.scatter import class_scatter
from seaml_lib.suite.exercises import WrongAnswer

ROOT = Path(__file__).resolve().parents[2]
LESSONS = sorted(ROOT.glob("notebooks/learn/*.ipynb"))
ANSWERS = tomllib.loads(Path(__file__).with_name("answers.toml").read_text("utf-8"))
each_lesson = pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.stem)


class Exercise(NamedTuple):
    stub: str
    check: str
    solution: str


def cells_of(path):
    return nbformat.read(path, as_version=4).cells


def tags_of(cell):
    return cell.metadata.get("tags", [])


def prose_of(path):
    return "\n".join(cell.source for cell in cells_of(path) if cell.cell_type == "markdown")


def code_in(cell):
    return re.findall(r"```python\n(.*?)```", cell.source, re.DOTALL)


def exercises_in(lesson):
    cells = cells_of(lesson)
    found = {}
    for place, cell in enumerate(cells):
        heading = re.match(r"### Exercise (\d\.\d):", cell.source)
        if heading:
            stub, check, solution = parts = cells[place + 1 : place + 4]
            assert [tags_of(part) for part in parts] == [["exercise"], ["check"], ["solution"]]
            found[heading[1]] = Exercise(stub.source, check.source, code_in(solution)[0])
    return found


EXERCISES = {number: each for lesson in LESSONS for number, each in exercises_in(lesson).items()}
each_exercise = pytest.mark.parametrize("number", EXERCISES)


def execute(namespace, *sources):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec("\n".join(sources), namespace)
    plt.close("all")
    return printed.getvalue()


@pytest.fixture(scope="module")
def solved():
    """All that the lessons import and define, and the solutions, without the lessons' computations."""
    namespace = {}
    for lesson in LESSONS:
        source = "\n".join(cell.source for cell in cells_of(lesson) if cell.cell_type == "code")
        for statement in ast.parse(source).body:
            if isinstance(statement, ast.Import | ast.ImportFrom | ast.FunctionDef):
                execute(namespace, ast.unparse(statement))
    execute(namespace, *(exercise.solution for exercise in EXERCISES.values()))
    return namespace


def with_body(exercise, body):
    signature = exercise.stub.splitlines()[0]
    return signature + "\n" + textwrap.indent(textwrap.dedent(body), "    ")


@each_lesson
def test_a_lesson_opens_with_goals_needs_and_time_and_closes_with_what_to_remember(lesson):
    cells = cells_of(lesson)
    assert re.search(r"\*\*Goals\.\*\*.*\*\*You need\*\*.*\*\*Time\.\*\*", cells[0].source, re.DOTALL)
    assert cells[-1].source.startswith("## What to remember")
    assert len(exercises_in(lesson)) >= 3
    assert max(len(cell.source.splitlines()) for cell in cells) <= 40


@each_lesson
def test_the_prose_of_a_slide_points_to_nothing_beyond_it(lesson):
    for cell in cells_of(lesson):
        if cell.cell_type == "markdown" and not {"no-slide", "solution"} & set(tags_of(cell)):
            assert not re.search(
                r"\bcells?\b|\b(see|met|shown|as) (above|below)\b|Look (again )?at", cell.source
            )


@each_exercise
@pytest.mark.filterwarnings("ignore:Solution may be inaccurate")
def test_a_stub_is_not_attempted_and_every_right_answer_passes(number, solved):
    exercise = EXERCISES[number]
    assert execute(dict(solved), exercise.stub, exercise.check) == f"Exercise {number}: not attempted.\n"
    for answer in [exercise.solution, *(with_body(exercise, body) for body in ANSWERS[number]["right"])]:
        assert execute(dict(solved), answer, exercise.check) == f"Exercise {number}: correct.\n", answer


@each_exercise
@pytest.mark.filterwarnings("ignore:invalid value encountered")  # the root of a negative eigenvalue
def test_a_slip_fails_with_its_input_its_own_hint_and_no_other(number, solved):
    exercise = EXERCISES[number]
    for slip in [*ANSWERS[number]["slips"], {"change": ["    return ", "    "]}, {"body": "return 1 / 0"}]:
        if "body" in slip:
            answer = with_body(exercise, slip["body"])
        else:
            answer = exercise.solution.replace(*slip["change"])
        with pytest.raises(WrongAnswer, match=r"(?s)not right yet.*\nInput: ") as caught:
            execute(dict(solved), answer, exercise.check)
        hints = re.findall("Hint: (.*)", str(caught.value))
        assert hints == ([slip["hint"]] if "hint" in slip else []), answer


def ignoring(function, place):
    """``function``, with one argument stuck at the first value that it is given."""
    seen = []

    def stuck(*arguments):
        seen.append(arguments[place])
        return function(*arguments[:place], seen[0], *arguments[place + 1 :])

    return stuck


@each_exercise
def test_an_answer_that_ignores_an_argument_fails(number, solved):
    name = re.match(r"def (\w+)", EXERCISES[number].stub)[1]
    for place in range(len(inspect.signature(solved[name]).parameters)):
        with pytest.raises(WrongAnswer):
            execute(solved | {name: ignoring(solved[name], place)}, EXERCISES[number].check)


def test_checks_hold_numbers_and_no_formulas():
    """So that a handout gives no solution away."""
    calls = re.findall(r"np\.([\w.]+)\(", "".join(exercise.check for exercise in EXERCISES.values()))
    assert set(calls) <= {"array", "ones", "transpose", "isclose", "trace", "sum"}


def test_the_solutions_agree_with_the_library(solved):
    Z = np.random.default_rng(0).normal(size=(30, 3))
    similar = np.arange(30) < 15
    y = np.arange(30) % 3
    D = np.sum(Z**2, axis=1)
    signs = np.where(similar, -1, 1)
    bounds = AdaptiveBounds()(D, similar)
    best = solve_seaml(Z, similar, 0.3, tol=1e-9)
    kissme = KISSME(ridge=1e-9).fit_pairs(np.stack([Z, 0 * Z], axis=1), similar).get_mahalanobis_matrix()
    for answer, wanted in [
        (solved["adaptive_bounds"](D, similar), bounds),
        (solved["objective"](best.metric, Z, similar, bounds, 0.3), best.objective),
        (solved["solve_sdp"](Z, similar, bounds, 0.3), best.metric),
        (solved["dual"](best.multipliers, Z, signs, signs * bounds), best.objective),
        (solved["kissme"](Z, similar), kissme),
        (solved["scatter_matrices"](Z, y), [each.toarray() for each in class_scatter(Z, y)]),
    ]:
        np.testing.assert_allclose(answer, wanted, atol=1e-3)


@pytest.mark.slow
@each_lesson
def test_solving_changes_nothing_later_and_the_notes_print_what_they_say(lesson, monkeypatch):
    monkeypatch.setattr(plt, "show", lambda: None)
    namespace = {}
    for cell in cells_of(lesson):
        if "solution" in tags_of(cell):
            printed = execute(namespace, *code_in(cell)).splitlines()
            prose = " ".join(cell.source.split("```")[-1].split())
            assert re.search(".*".join(map(re.escape, printed)), prose), printed
        elif cell.cell_type == "code":
            assert execute(namespace, cell.source) == "".join(each.get("text", "") for each in cell.outputs)


@pytest.mark.parametrize(("low", "high"), [(1, 3), (-0.3, 0.41), (-1.2, 0.4), (-0.4, 1.2), (-0.8, -0.1)])
def test_the_last_lesson_judges_a_claim_as_the_report_does(low, high, solved):
    for claimed in (0, 0.2, 1, 2, 3, 4):
        assert solved["verdict"](low, high, claimed) == Effect((low + high) / 2, low, high).verdict(claimed)


def test_the_last_lesson_quotes_the_reports_verdicts():
    table = prose_of(LESSONS[-1]).split("| Claim |")[1].split("\n\n")[0]
    quoted = [tuple(row.strip("| ").split(" | ")) for row in table.splitlines()[2:]]
    findings = pd.read_csv(ROOT / "figures" / "findings.csv")
    assert len(quoted) >= 4
    assert set(quoted) <= set(findings[["claim", "data", "verdict"]].itertuples(index=False, name=None))


@pytest.mark.parametrize(
    "path",
    [ROOT / "notebooks" / "start.ipynb", *LESSONS, *sorted(ROOT.glob("notebooks/explore/explore_*.ipynb"))],
    ids=lambda path: path.stem,
)
def test_links_lead_to_files(path):
    targets = re.findall(r"\]\(([\w./]+\.\w+)[)#]", prose_of(path))
    served = [target.replace("/files", str(ROOT)) for target in targets]  # as JupyterLab serves the checkout
    assert not [target for target in served if not (path.parent / target).exists()]


@each_lesson
def test_a_lesson_links_to_steps_that_the_tour_has(lesson):
    addresses = re.findall(r"playground\.html(#tour=[\w-]+)", prose_of(lesson))
    assert addresses
    for address in addresses:
        assert Playground.from_link(address).state["tour"] == address.removeprefix("#tour=")
