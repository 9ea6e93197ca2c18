"""What tools/lessons.py takes from a teacher's notebooks, what it leaves out, and what it says."""

import importlib
import json
import shutil
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

ROOT = Path(__file__).resolve().parents[2]
NAME = "01_mahalanobis.ipynb"
ANSWER = "def helper(Z):\n    return 'SECRET'\n\ndef squared_distances(Z, M):\n    return helper(Z)"


@pytest.fixture
def tool(tmp_path, monkeypatch):
    """The script, working on copies of the lessons and of their clean version."""
    monkeypatch.syspath_prepend(ROOT / "tools")
    module = importlib.import_module("lessons")
    monkeypatch.setattr(module, "FOLDER", shutil.copytree(module.FOLDER, tmp_path / "learn"))
    monkeypatch.setattr(module, "CLEAN", Path(shutil.copy(module.CLEAN, tmp_path)))
    return module


def edit(tool, change):
    notebook = nbformat.read(tool.FOLDER / NAME, as_version=4)
    change(notebook.cells)
    nbformat.write(notebook, tool.FOLDER / NAME)


def first(cells, tag):
    return next(cell for cell in cells if tag in cell.metadata.get("tags", ()))


def append_to(cell, text):
    cell.source += text


def test_the_clean_lessons_are_the_committed_ones(tool, capsys):
    tool.lessons_for_students()
    assert not capsys.readouterr().out
    kept = json.loads(tool.CLEAN.read_bytes())
    tool.accept()
    assert json.loads(tool.CLEAN.read_bytes()) == kept, "run `make lessons`"


@pytest.mark.parametrize(
    ("change", "note"),
    [
        (lambda cells: first(cells, "exercise").update(source=ANSWER), ""),
        (lambda cells: first(cells, "exercise").update(source=ANSWER, metadata={}), ""),
        (lambda cells: first(cells, "solution").update(metadata={}), ""),
        (lambda cells: cells.insert(5, new_code_cell(ANSWER)), 'left out the added cell "def helper(Z):"'),
        (lambda cells: cells.append(new_markdown_cell("It is SECRET.")), "left out the added cell"),
        (lambda cells: append_to(first(cells, "check"), ANSWER), "left out your edit"),
        (lambda cells: append_to(cells[0], "It is (Z @ M * Z).sum(1)."), "left out your edit"),
        (lambda cells: append_to(cells[0], ANSWER), "left out your edit"),
        (lambda cells: append_to(cells[0], first(cells, "solution").source), "left out your edit"),
        (lambda cells: cells.remove(first(cells, "exercise")), "put back the deleted cell"),
        (lambda cells: cells.reverse(), "put the cells back in their order"),
    ],
)
def test_work_in_a_lesson_never_reaches_the_students(tool, change, note, capsys):
    before = tool.lessons_for_students()
    edit(tool, change)
    assert tool.lessons_for_students() == before
    assert note in capsys.readouterr().out


def test_an_edit_of_the_prose_is_kept_and_named(tool, capsys):
    edit(tool, lambda cells: append_to(cells[0], " We return to this on Tuesday (room 4)."))
    assert tool.lessons_for_students()[NAME][0].source.endswith("on Tuesday (room 4).")
    assert f'{NAME}: kept your edit of "# 1. Why' in capsys.readouterr().out


def test_a_renamed_lesson_is_neither_lost_nor_handed_out_twice(tool, capsys):
    before = tool.lessons_for_students()
    (tool.FOLDER / NAME).rename(tool.FOLDER / "01_with_answers.ipynb")
    assert tool.lessons_for_students() == before
    assert "01_with_answers.ipynb: left out" in capsys.readouterr().out


def test_accepting_takes_new_cells_and_resets_the_exercises(tool, capsys):
    shutil.copy(tool.FOLDER / NAME, tool.FOLDER / "01_mahalanobis-Copy1.ipynb")
    edit(tool, lambda cells: cells.append(new_code_cell("print('an example of mine')")))
    edit(tool, lambda cells: first(cells, "exercise").update(source=ANSWER))
    tool.accept()
    assert capsys.readouterr().out.count("accepted") == 1
    assert len(tool.lessons_for_students()) == 7
    cells = tool.lessons_for_students()[NAME]
    assert cells[-1].source == "print('an example of mine')"
    assert first(cells, "exercise").source == "def squared_distances(Z, M):\n    raise NotImplementedError"


def test_an_answer_in_a_scratch_cell_is_not_accepted(tool):
    edit(tool, lambda cells: cells.append(new_code_cell(ANSWER)))
    with pytest.raises(SystemExit, match="answers an exercise"):
        tool.accept()
    assert "SECRET" not in tool.CLEAN.read_text("utf-8")
