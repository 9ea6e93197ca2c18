"""Writing and reading records, in one process. tests/cli/test_verify.py has the commands."""

import json
import math
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import StandardScaler

from seaml_lib import ITML, KISSME, SEAML
from seaml_lib.experiments import settings
from seaml_lib.experiments.classification import table2_methods
from seaml_lib.experiments.splits import score_split, splits_of
from seaml_lib.experiments.tasks import Data, Task
from seaml_lib.records.record import Record, RecordDamaged
from seaml_lib.records.store import Experiment, Store
from seaml_lib.suite import Run
from seaml_lib.suite.notebooks import shipped

HERE = Path(__file__).parent


def square(x, power=2):
    return {"y": x**power + 0.25}


def squares(run, xs=(1, 2, 3), function=square, **arguments):
    tasks = [Task({"method": "square", "run": x}, x=x, **arguments) for x in xs]
    return run.recorded("trial", function, tasks)


def n_found(folder, function, *tasks, name="trial"):
    return len(Store([folder]).read(Experiment(name, function, tasks)))


@pytest.fixture
def out(tmp_path):
    squares(Run("paper", str(tmp_path)))
    return tmp_path


def test_the_quick_profile_reads_what_the_paper_profile_computed(out, capsys):
    run = Run("quick", str(out))
    pd.testing.assert_frame_equal(squares(run), squares(Run()))
    run.check(per_method=2)
    assert "Computed 0 tasks and read 3 from the records; recomputed 2" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [({"power": 3}, "3 tasks and read 0"), ({"xs": [1, 2, 4]}, "1 tasks and read 2")],
)
def test_a_record_answers_only_for_its_own_settings(out, capsys, arguments, expected):
    before = (out / "records/trial.csv").read_bytes()
    run = Run("quick", str(out))
    squares(run, **arguments)
    run.check()
    assert f"Computed {expected} from the records." in capsys.readouterr().out
    assert (out / "records/trial.csv").read_bytes() == before


@pytest.mark.parametrize("file", ["trial.csv", "trial.json"])
def test_any_edited_digit_is_refused(out, file):
    path = out / "records" / file
    text = path.read_text()
    digits = list(re.finditer(r"\d", text))
    assert len(digits) > 20
    for digit in digits:
        path.write_text(text[: digit.start()] + str((int(digit[0]) + 1) % 10) + text[digit.end() :])
        with pytest.raises(RecordDamaged, match=r"trial.csv cannot be used"):
            Record(out, "trial")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text.replace("4.25", ""), r"line 3 \(method square, run 2\) does not match"),
        (lambda text: text.replace("9.25", "9.26").rstrip(), "line 4"),
        (lambda text: text.replace("4.25", "4,25"), "line 3 has 6 cells"),
        (lambda text: text.replace("settings", "options"), "lacks the column"),
        (lambda text: re.sub(r",\w+\n", "\n", text), "lacks the column"),
        (lambda text: "", "lacks the column"),
    ],
)
def test_damage_is_named(out, damage, cause):
    path = out / "records/trial.csv"
    path.write_text(damage(path.read_text()))
    with pytest.raises(RecordDamaged, match=cause):
        squares(Run("quick", str(out)))


def test_the_line_ends_of_windows_are_no_damage(out):
    for path in (out / "records").iterdir():
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert len(Record(out, "trial").rows) == 3


@pytest.mark.parametrize("lost", [1, 2, 9, 15])
def test_a_row_that_a_kill_cut_short_is_computed_again(out, lost):
    path = out / "records/trial.csv"
    path.write_bytes(path.read_bytes()[:-lost])
    assert squares(Run("paper", str(out)), xs=[1, 2, 3, 4])["y"].tolist() == [1.25, 4.25, 9.25, 16.25]
    assert len(Record(out, "trial").rows) == 4


AWKWARD = {
    "numbers": [1, 2.5, math.inf, -math.inf, math.nan],
    "nested": np.array([[math.nan], [1e-7]]),
    "none": [],
    "flags": np.array([True, False]),
    "top": -math.inf,
    "code": "1.50",
    "word": "True",
    "formula": "=1+1",
    "prose": 'a, "b"\nc é',
    "long": list(range(40_000)),
}


def awkward(x):
    return AWKWARD


def test_results_come_back_as_they_were(tmp_path):
    squares(Run("paper", str(tmp_path)), xs=[1], function=awkward)
    run = Run("quick", str(tmp_path))
    np.testing.assert_equal(squares(run, xs=[1], function=awkward).iloc[0, 2:].to_dict(), AWKWARD)
    run.check()
    assert not pd.read_csv(tmp_path / "records/trial.csv")["formula"][0].startswith("=")


def test_two_runs_add_to_one_record_and_a_new_column_spoils_no_row(out):
    first, second = Record(out, "trial"), Record(out, "trial")
    first.add(square, Task({"size": "large"}, x=10), {"y": 1, "z": 2}, {"commit": "a"})
    second.add(square, Task({}, x=11), {"y": 3}, {"commit": "b"})
    first.add(square, Task({}, x=12), {"y": 4}, {"commit": "a"})
    record = Record(out, "trial")
    assert [record.result(f"x={x}")["y"] for x in (1, 10, 11, 12)] == [1.25, 1, 3, 4]
    assert [origin["commit"] for origin in record.origins[1:]] == ["a", "b"]


def test_a_changed_default_of_the_function_or_the_loader_no_longer_matches(tmp_path):
    def tasks_of_version(power, rows):
        def load(source, name, rows=rows):
            return rows

        def raise_to(x, power=power):
            return {"y": x**power}

        return raise_to, Task({"method": "power"}, x=Data(load, "toy"))

    function, task = tasks_of_version(2, 5)
    Run("paper", str(tmp_path)).recorded("trial", function, [task])
    assert n_found(tmp_path, *tasks_of_version(2, 5)) == 1
    assert n_found(tmp_path, *tasks_of_version(3, 5)) == 0
    assert n_found(tmp_path, *tasks_of_version(2, 6)) == 0


def version_of_a_learner(module="seaml_lib.learners", **defaults):
    """A class called Learner, as some release might define it."""
    fields = {"__annotations__": dict.fromkeys(defaults, object), "__module__": module}
    return dataclass(type("Learner", (), fields | defaults))


def ignoring(x, learner):
    return {"y": x}


def test_a_learners_defaults_count_as_settings(tmp_path, monkeypatch):
    def answers_for(learner):
        return n_found(tmp_path, ignoring, Task({}, x=1, learner=learner)) == 1

    squares(Run("paper", str(tmp_path)), function=ignoring, learner=version_of_a_learner(tol=0.1)())
    header = json.loads((tmp_path / "records/trial.json").read_text())
    assert header["defaults"]["Learner"] == {"tol": "0.1"}

    tighter = version_of_a_learner(tol=0.01)
    assert not answers_for(tighter())
    assert answers_for(tighter(tol=0.1))

    extended = version_of_a_learner(tol=0.1, whiten=True)
    assert not answers_for(extended()) and not answers_for(extended(whiten=False))
    monkeypatch.setitem(settings.ADDED_PARAMETERS, "Learner.whiten", "False")
    assert not answers_for(extended()) and answers_for(extended(whiten=False))


def test_a_parameter_that_scikit_learn_adds_loses_no_row():
    describer = settings.Describer({"StandardScaler": {"with_mean": "True"}})
    assert describer.value(StandardScaler()) == "StandardScaler()"
    assert describer.value(StandardScaler(with_std=False)) == "StandardScaler(with_std=False)"


def mine(distances, similar):
    return distances * (2 - 1.5 * similar)


@pytest.mark.parametrize(
    "learner",
    [SEAML(bounds=mine), SEAML(bounds=lambda d, s: d), np.eye(2)],
    ids=["a function", "a lambda", "an array"],
)
def test_other_peoples_code_and_data_are_never_recorded(out, learner):
    before = (out / "records/trial.csv").read_bytes()
    assert len(squares(Run("paper", str(out)), function=ignoring, learner=learner)) == 3
    assert (out / "records/trial.csv").read_bytes() == before


def test_two_lambdas_are_two_tasks():
    tasks = [Task({}, rule=lambda: 1), Task({}, rule=lambda: 2)]
    assert Run().recorded("trial", lambda rule: {"y": rule()}, tasks)["y"].tolist() == [1, 2]


@pytest.fixture
def format1(tmp_path):
    """Records as version 0.1.0 wrote them. These files are never regenerated."""
    return Path(shutil.copytree(HERE / "format1", tmp_path / "old"))


def on_iris(learner, seed=0):
    return Task({"method": "any"}, protocol=splits_of("iris"), learner=learner, seed=seed, k=3)


def test_a_record_of_format_1_answers_only_for_the_defaults_of_its_version(format1):
    tasks = [on_iris(learner) for learner in table2_methods().values()]
    assert n_found(format1, score_split, *tasks, name="table2") == 6
    assert n_found(format1, score_split, on_iris(SEAML(standardize=False)), name="table2") == 1
    assert n_found(format1, score_split, on_iris(SEAML()), name="table2") == 0


def test_writing_to_a_record_of_format_1_upgrades_it_and_keeps_every_value(format1):
    old = Record(format1, "table2")
    Run("paper", str(format1)).recorded("table2", score_split, [on_iris(KISSME())])
    new = Record(format1, "table2")
    assert (old.format, new.format) == (1, 2)
    assert len(new.rows) == len(old.rows) + 1 and old.rows.items() <= new.rows.items()
    assert new.origins[:-1] == old.origins
    assert new.settings_of(score_split, [on_iris(ITML(standardize=False))]).popitem()[1].count("ITML()") == 1


def test_a_record_of_format_2_opens():
    """As version 0.2.0 wrote it. These files are never regenerated."""
    found = Store([HERE / "format2"]).read(
        Experiment("table2", score_split, [on_iris(SEAML(standardize=False))])
    )
    (row,) = found.values()
    assert row.result["n_test"] == 45 and row.result["setting"].startswith("C_factor=")


def test_lists_of_format_1_come_back_as_numbers(format1):
    nan, inf = math.nan, math.inf
    expected = {"values": [nan, 3, inf, -inf, nan], "grid": [[1.5, nan], [nan, 2e-5]], "flags": [True, False]}
    np.testing.assert_equal(
        Record(format1, "curves").result("size=3"), expected | {"top": inf, "name": "rising"}
    )


def test_the_shipped_records_are_small_have_checksums_and_say_where_they_come_from():
    folder = shipped("figures")
    files = list((folder / "records").iterdir())
    assert sum(path.stat().st_size for path in files) < 10_000_000
    for name in {path.stem for path in files}:
        record = Record(folder, name)
        assert record.format == 2, name
        assert record.rows and record.origins and all(origin["versions"] for origin in record.origins), name
