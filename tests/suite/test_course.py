"""Work through each lesson with the stubs, with the folded solutions, and with mistakes."""

import contextlib
import inspect
import io
import re
from typing import NamedTuple

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest

from seaml_lib import KISSME, AdaptiveBounds, solve_seaml
from seaml_lib.experiments.claims import Effect
from seaml_lib.scatter import class_scatter
from seaml_lib.suite.exercises import WrongAnswer
from seaml_lib.suite.notebooks import list_notebooks, notebook_root, read_notebook

NOTEBOOKS = [notebook for notebook in list_notebooks() if notebook.group in ("learn", "explore")]
LESSONS = [notebook for notebook in NOTEBOOKS if notebook.group == "learn"]
START = read_notebook(notebook_root() / "start.ipynb")
# Likely slips: a change to the solution's text, and the end of the hint that fits it, if one does.
MISTAKES = {
    "1.1": [
        ("Z @ M", "Z * np.diag(M)", "M's diagonal count too."),
        ("Z @ M", "Z @ M @ M", "metric, not the map."),
        ("axis=1", "axis=0", "not down each column."),
        ("np.sum((Z @ M) * Z, axis=1)", "np.sum((Z @ M) * Z, axis=1) ** 0.5", "course: take no root."),
        ("* Z", "* abs(Z)", None),
    ],
    "1.2": [
        (").T", ")", "the eigenvectors as columns."),
        ("np.maximum(values, 0)", "values", "zero before the root."),
        ("np.sqrt", "", "root of each eigenvalue."),
        ("np.sqrt", "2 * np.sqrt", None),
    ],
    "1.3": [
        ("means[y]", "X.mean(axis=0)", "mean of all points."),
        (" / len(X)", "", "the sum by n."),
        (" / len(X)", " / (len(X) - 1)", "by n - 1."),
        ("np.linalg.inv", "", "metric is its inverse."),
        ("means[y]", "means[0]", None),
    ],
    "2.1": [
        ("(similar,", "(~similar,", "pair's a lower one."),
        (", 0)", ", -np.inf)", "costs 0, not less."),
        ("bounds - distances", "0", None),
    ],
    "2.2": [
        ("np.log", "np.log2", "that to base 2."),
        ("np.log", "np.log10", "that to base 10."),
        ("(1 / N_d)", "N_d", "/ N_d, not N_d."),
        ("(similar,", "(~similar,", "f_d for the others."),
        ("D.max()", "20", "need not be 20."),
        ("D - D / D_c", "D", None),
    ],
    "2.3": [
        ("(N_d + 1) * place", "place", "value of f_d there."),
        ("(N_d + 1) * place", "N_d * place", "f_d. Add D* itself."),
        ("D_c / N_d", "D_c * N_d", None),
    ],
    "3.1": [
        (" / 2", "", "the squared Frobenius norm."),
        ("-1, 1", "1, -1", "for a dissimilar one."),
        ("M**2", "np.diag(M) ** 2", "off the diagonal too."),
        ("C * ", "", "C times its size."),
        ("np.maximum(misses, 0)", "misses", "costs 0, not less."),
        (".sum()", ".max()", None),
    ],
    "3.2": [
        ("PSD=True", "symmetric=True", "eigenvalue. Declare it PSD."),
        (" / 2", "", "the squared Frobenius norm."),
        (", nonneg=True", "", "met earns a reward."),
        ("C * ", "", "C times its size."),
        ("signs * bounds", "0 * bounds", None),
    ],
    "3.3": [
        (", nonneg=True", "", "no weight is negative."),
        ("Z**2", "abs(Z)", "w times z squared."),
        (" / 2", "", "of the squared weights."),
        ("signs, bounds", "signs, 0 * bounds", None),
    ],
    "4.1": [
        ("np.linalg.eigvalsh(S)", "np.linalg.svd(S)[1]", "count the others too."),
        ("beta * signs", "beta", "multiply by the signs."),
        (" / 2", "", "of the squared norm."),
        ("np.linalg.eigvalsh(S)", "S", "S, not its entries."),
        ("f @ beta", "f.sum()", None),
    ],
    "4.2": [
        ("[C, 0]", "[0, C]", "with room has none."),
        ("[C, 0]", "[1, 0]", "need not be 1."),
        ("default=-1", "default=0", "tol of their bounds."),
        ("v > tol, v < -tol", "v > 0.01, v < -0.01", "need not be 0.01."),
        ("[C, 0]", "[v, 0]", None),
    ],
    "4.3": [
        ("np.maximum(values, 0)", "values", "S, not S itself."),
        ("f - signs * ", "f - ", "out each pair's sign."),
        ("f - signs", "-f + signs", "the gradient of -g."),
        ("Z @ M", "Z @ M @ M", None),
    ],
    "5.1": [
        ("p**2", "p", "c times p squared."),
        ("p**2 * np.outer(M @ z, M @ z)", "(z @ z) ** 2 * np.outer(z, z)", "along Mz, not z."),
        ("t - p", "p - t", "of c is reversed."),
        ("t - p", "t", None),
    ],
    "5.2": [
        ("np.maximum(values, 0)", "values", "negative eigenvalues to zero."),
        (" / len(rows)", "", "zz', not a sum."),
        ("near, far =", "far, near =", "from the similar pairs'."),
        (
            "(vectors * np.maximum(values, 0)) @ vectors.T",
            "np.maximum((vectors * values) @ vectors.T, 0)",
            "eigenvalues, not the entries.",
        ),
        (" - np.linalg.inv(far)", "", None),
    ],
    "5.3": [
        (" + np.mean(near == far) / 2", "", "counts half, not nothing."),
        ("np.mean(near == far) / 2", "np.mean(near == far)", "half, not in full."),
        ("near < far", "near > far", "be the closer one."),
        ("np.mean(near < far)", "np.sum(near < far)", None),
    ],
    "5.4": [
        ("np.abs(after - b)", "(after - b)", "take the absolute value."),
        ("after <= before", "after >= before", "if it has shrunk."),
        ("<= delta", "< 0", "before, not with b."),
        ("after <= b)", "before <= b)", None),
    ],
    "6.1": [
        ("means[y] - X.mean", "means - X.mean", "of its n_c points."),
        ("X.mean(axis=0), X", "means.mean(axis=0), X", "of the class means."),
        (
            "between.T @ between, within.T @ within",
            "within.T @ within, between.T @ between",
            "between the classes, first.",
        ),
        ("X - means[y]", "X", None),
    ],
    "6.2": [
        ("(B)[:d]", "(B)[-d:]", "smallest eigenvalues of B."),
        ("rho + value", "value", "the root. Add rho."),
        ("* B)[-d:]", "* B)[:d]", "`eigvalsh` lists them last."),
        ("A - rho * B", "A", None),
    ],
    "6.3": [
        ("(means - t.mean())", "means", "from the class means."),
        ("- rho", "+ rho", "Subtract rho times Bv."),
        ("t = X @ v", "t = X @ np.eye(len(v)) @ v", None),
    ],
    "7.1": [
        ("ends.all", "ends.any", "its points held out."),
        ("~ends.any", "~ends.all", "have no held-out point."),
        (
            "~ends.any(axis=1), ends.all(axis=1)",
            "ends.all(axis=1), ~ends.any(axis=1)",
            "the training pairs first.",
        ),
        ("ends.all(axis=1)", "ends[:, 0]", None),
    ],
    "7.2": [
        ("validation.argmax", "test.argmax", "scores. Choose by `validation`."),
        ("validation.argmax(axis=1)", "validation.mean(0).argmax()", "not once for all."),
        ("return test[", "return validation[", "they flatter. Report `test`."),
        (".mean()", ".max()", None),
    ],
    "7.3": [
        ("ddof=1", "ddof=0", "by J - 1."),
        ("n_test / n_train", "0", "error, without the correction."),
        ("n_test / n_train", "n_train / n_test", "n_train, not its inverse."),
        ("np.sqrt", "", "variance. Take its root."),
        ("1 / len(differences)", "1", None),
    ],
}


class Exercise(NamedTuple):
    number: str
    stub: str
    check: str
    solution: str


def cells_of(notebook):
    return nbformat.read(notebook.path, as_version=4).cells


def code_in(cell):
    return re.findall(r"```python\n(.*?)```", cell.source, re.DOTALL)


def exercises_in(cells):
    """Each exercise, by the position of its stub."""
    found = {}
    for place, cell in enumerate(cells):
        if heading := re.match(r"### Exercise (\d\.\d):", cell.source):
            stub, check, solution = parts = cells[place + 1 : place + 4]
            assert [part.metadata.tags for part in parts] == [["exercise"], ["check"], ["solution"]]
            found[place + 1] = Exercise(heading[1], stub.source, check.source, code_in(solution)[0])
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


@pytest.fixture(scope="module", params=LESSONS, ids=lambda lesson: lesson.name)
def worked(request):
    """The cells of a lesson, and the variables of a student who has run it and solved each exercise."""
    cells, namespace = cells_of(request.param), {}
    exercises = exercises_in(cells)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(plt, "show", lambda: None)
        for place, cell in enumerate(cells):
            if exercise := exercises.get(place):
                printed = execute(namespace, exercise.solution, exercise.check)
                assert printed.endswith(f"{exercise.number}: correct.\n")
            elif cell.cell_type == "code" and place - 1 not in exercises:
                committed = "".join(output.get("text", "") for output in cell.outputs)
                assert execute(namespace, cell.source) == committed, "solving an exercise changed the lesson"
    return cells, namespace


@pytest.mark.filterwarnings("ignore:invalid value encountered")  # one of the mistakes
def test_a_mistake_fails_with_the_hint_that_fits_it_and_no_other(worked):
    cells, namespace = worked[0], dict(worked[1])
    for number, stub, check, solution in exercises_in(cells).values():
        assert execute(namespace, stub, check) == f"Exercise {number}: not attempted.\n"
        for right, wrong, hint in [*MISTAKES[number], ("    return ", "    ", None)]:
            assert right in solution
            with pytest.raises(WrongAnswer, match=f"Exercise {number}: not right yet") as caught:
                execute(namespace, solution.replace(right, wrong), check)
            hints = re.findall("Hint: (.*)", str(caught.value))
            assert [shown.endswith(hint) for shown in hints] == [True] if hint else not hints, (number, wrong)
        assert execute(namespace, solution, check).endswith(f"{number}: correct.\n")


def ignoring(function, place):
    """``function``, with one argument stuck at the first value that it is given."""
    seen = []

    def stuck(*arguments):
        seen.append(arguments[place])
        return function(*arguments[:place], seen[0], *arguments[place + 1 :])

    return stuck


def test_an_answer_that_ignores_an_argument_fails(worked):
    cells, namespace = worked[0], dict(worked[1])
    for _, _, check, solution in exercises_in(cells).values():
        name = re.match(r"def (\w+)", solution)[1]
        function = namespace[name]
        for place in range(len(inspect.signature(function).parameters)):
            with pytest.raises((WrongAnswer, ValueError, IndexError)):  # the last two, if the sizes differ
                execute(namespace | {name: ignoring(function, place)}, check)


def test_the_code_in_the_notes_prints_what_they_say(worked):
    cells, namespace = worked[0], dict(worked[1])
    assert "**To discuss.**" in cells[-2].source
    assert cells[-1].metadata.tags == ["solution"]
    for cell in cells:
        if "solution" in cell.metadata.get("tags", ()):
            printed = execute(namespace, *code_in(cell)).splitlines()
            prose = " ".join(cell.source.split("```")[-1].split())
            assert re.search(".*".join(map(re.escape, printed)), prose), printed


def test_checks_hold_numbers_and_no_formulas():
    """So that a handout gives no solution away."""
    for lesson in LESSONS:
        for exercise in exercises_in(cells_of(lesson)).values():
            calls = set(re.findall(r"np\.([\w.]+)\(", exercise.check))
            assert calls <= {"array", "ones", "transpose", "linalg.cholesky", "random.default_rng"}, (
                exercise.number
            )


def test_the_solutions_agree_with_the_library():
    import cvxpy

    ours = {"np": np, "cp": cvxpy}
    execute(ours, *(each.solution for lesson in LESSONS for each in exercises_in(cells_of(lesson)).values()))
    Z, similar = np.random.default_rng(0).normal(size=(30, 3)), np.arange(30) < 15
    D, signs, y = np.sum(Z**2, axis=1), np.where(similar, -1, 1), np.arange(30) % 3
    bounds, best = AdaptiveBounds()(D, similar), solve_seaml(Z, similar, 0.3, tol=1e-9)
    kissme = KISSME(ridge=1e-9).fit_pairs(np.stack([Z, 0 * Z], axis=1), similar).get_mahalanobis_matrix()
    for answer, wanted in [
        (ours["adaptive_bounds"](D, similar), bounds),
        (ours["objective"](best.metric, Z, similar, bounds, 0.3), best.objective),
        (ours["solve_sdp"](Z, similar, bounds, 0.3), best.metric),
        (ours["dual"](best.multipliers, Z, signs, signs * bounds), best.objective),
        (ours["kissme"](Z, similar), kissme),
        (ours["scatter_matrices"](Z, y), [each.toarray() for each in class_scatter(Z, y)]),
    ]:
        np.testing.assert_allclose(answer, wanted, atol=1e-3)


def test_the_last_lesson_judges_a_claim_as_the_report_does():
    (source,) = (cell.source for cell in cells_of(LESSONS[-1]) if cell.source.startswith("def verdict"))
    ours = {}
    execute(ours, source.split("\n\n\n")[0])
    for claimed in (0, 1, 2, 3, 4):
        assert ours["verdict"](2, 1, claimed) == Effect(2, 1, 3).verdict(claimed)


def test_the_last_lesson_quotes_the_reports_verdicts():
    path = notebook_root().parent / "figures" / "findings.csv"
    if not path.is_file():
        pytest.skip("needs the findings, which `seaml reproduce report` writes")
    prose = "\n".join(cell.source for cell in cells_of(LESSONS[-1]))
    quoted = dict(re.findall(r"^\| (.+) \| ([a-z]+) \|$", prose, re.MULTILINE))
    assert set(quoted.values()) == {"confirmed", "inconclusive", "untested"}
    assert quoted.items() <= pd.read_csv(path).set_index("claim")["verdict"].to_dict().items()


@pytest.mark.parametrize("notebook", [*NOTEBOOKS, START], ids=lambda notebook: notebook.name)
def test_links_lead_to_files(notebook):
    prose = "\n".join(cell.source for cell in cells_of(notebook) if cell.cell_type == "markdown")
    targets = re.findall(r"\]\(([\w./]+\.(?:ipynb|md))\)", prose)
    assert not [target for target in targets if not (notebook.path.parent / target).exists()]
