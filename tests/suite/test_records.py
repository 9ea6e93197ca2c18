"""The records, in one process. tests/cli/test_verify.py has the commands."""

import matplotlib
import pandas as pd
import pytest

from seaml_lib import KISSME, SEAML
from seaml_lib.experiments.splits import score_split, splits_of
from seaml_lib.experiments.tasks import Task
from seaml_lib.suite import Run
from seaml_lib.suite.ledger import RecordMismatch
from seaml_lib.suite.notebooks import shipped


@pytest.fixture(autouse=True)
def _restore_the_style():
    with matplotlib.rc_context():
        yield


def experiment(run, names=("wine",), learner=None, runs=12, **arguments):
    tasks = [
        Task(
            {"dataset": name, "method": "mine", "run": seed},
            protocol=splits_of(name),
            learner=learner,
            seed=seed,
            **arguments,
        )
        for name in names
        for seed in range(runs)
    ]
    return run.recorded("trial", score_split, tasks)


@pytest.fixture
def out(tmp_path):
    experiment(Run("paper", str(tmp_path)))
    return tmp_path


def alter(out, change):
    path = out / "records/trial.csv"
    change(pd.read_csv(path)).to_csv(path, index=False)


def shifted(rows, runs):
    return lambda table: table.assign(accuracy=table["accuracy"] - rows * 100 / 53 * table["run"].isin(runs))


def check(out, **arguments):
    run = Run("quick", str(out))
    scores = experiment(run, **arguments)
    run.check(per_method=12)
    return scores


def test_the_quick_profile_reads_what_the_paper_profile_computed(out, capsys):
    pd.testing.assert_frame_equal(check(out), experiment(Run()))
    assert "Computed 0 tasks and read 12 from the records; recomputed 12" in capsys.readouterr().out


@pytest.mark.parametrize("arguments", [{"k": 5}, {"learner": KISSME()}, {"runs": 13}], ids=str)
def test_a_record_answers_only_for_its_own_settings(out, capsys, arguments):
    check(out, **arguments)
    expected = "1 tasks and read 12" if "runs" in arguments else "12 tasks and read 0"
    assert f"Computed {expected} from the records." in capsys.readouterr().out


def test_two_test_rows_are_rounding_and_three_are_not(out):
    alter(out, shifted(2, [7]))
    check(out)
    alter(out, shifted(1, [7]))
    with pytest.raises(RecordMismatch, match=r"trial.csv:\ndataset wine, method mine, run 7: accuracy is"):
        check(out)


def test_a_small_shift_of_every_task_is_not_rounding(out):
    alter(out, shifted(1, range(12)))
    with pytest.raises(RecordMismatch, match="method mine uses 44% of its tolerance on average"):
        check(out)


@pytest.mark.parametrize("value", ["", "high", 1e9])
def test_a_damaged_number_is_a_mismatch(out, value):
    alter(
        out,
        lambda table: table.assign(accuracy=table["accuracy"].astype(object).mask(table["run"] == 3, value)),
    )
    with pytest.raises(RecordMismatch, match="run 3"):
        check(out)


def test_a_record_without_its_settings_is_named(out):
    alter(out, lambda table: table.drop(columns="settings"))
    with pytest.raises(ValueError, match=r"trial.csv is damaged"):
        check(out)


def test_an_altered_solver_is_named(tmp_path, monkeypatch):
    learner = SEAML(C=1.0, pair_rule="near", tol=1e-2)
    experiment(Run("paper", str(tmp_path)), learner=learner, runs=4)
    check(tmp_path, learner=learner, runs=4)
    monkeypatch.setattr(
        "seaml_lib.bounds.AdaptiveBounds.__call__",
        lambda self, distances, similar: distances.max() * ~similar * 1e-3 + distances[::-1] * 9,
    )
    with pytest.raises(RecordMismatch, match="dataset wine, method mine, run"):
        check(tmp_path, learner=learner, runs=4)


def test_the_paper_profile_keeps_what_agrees_or_cannot_be_recomputed_and_replaces_the_rest(out):
    def elsewhere(table):
        absent = table.assign(dataset="sonar", settings=table["settings"].str.replace("wine", "sonar"))
        return pd.concat([shifted(1, [1])(shifted(5, [2])(table)), absent])

    truth = check(out)["accuracy"]
    alter(out, elsewhere)
    scores = experiment(Run("paper", str(out), str(out)), names=["wine", "sonar"])["accuracy"]
    assert scores.tolist() == pytest.approx([truth[0], truth[1] - 100 / 53, *truth[2:], *truth])
    assert pd.read_csv(out / "records/trial.csv")["accuracy"].tolist() == pytest.approx(scores.tolist())


def mine(distances, similar):
    return distances * (2 - 1.5 * similar)


@pytest.mark.filterwarnings("ignore:The results of this task are not cached")
def test_other_peoples_code_is_never_recorded(out):
    before = (out / "records/trial.csv").read_bytes()
    assert len(experiment(Run("paper", str(out)), learner=SEAML(C=1.0, bounds=mine), runs=1)) == 1
    assert (out / "records/trial.csv").read_bytes() == before


def test_the_shipped_records_are_small_and_say_where_they_come_from():
    files = list((shipped("figures") / "records").iterdir())
    assert sum(path.stat().st_size for path in files) < 8_000_000
    assert {path.with_suffix(each) for path in files for each in (".csv", ".json")} == set(files)
    assert all('"commit": "' in path.read_text() for path in files if path.suffix == ".json")
