"""What `Run.check` lets pass, and what it names."""

import math
import sys

import pytest

from seaml_lib import SEAML
from seaml_lib.datasets import DataUnavailable
from seaml_lib.experiments.splits import score_split, splits_of
from seaml_lib.experiments.tasks import Data, Task, few_test_rows, tolerates
from seaml_lib.records.tolerance import RecordMismatch
from seaml_lib.suite import Run

ONE_ROW = 100 / 53  # of wine's test part, in points
SEEDS = range(12)


def experiment(run, function, seeds=SEEDS, **arguments):
    tasks = [Task({"method": "mine", "run": seed}, seed=seed, **arguments) for seed in seeds]
    return run.recorded("trial", function, tasks)


@pytest.fixture
def recheck(tmp_path):
    """Record an experiment with one function, and check it with another: the same code on another machine."""

    def recheck(then, now, per_method=12):
        experiment(Run("paper", str(tmp_path)), then)
        run = Run("quick", str(tmp_path))
        experiment(run, now)
        run.check(per_method)

    return recheck


def scoring(rows_lost=0, seeds=(), **more):
    @tolerates(accuracy=few_test_rows, seconds=math.inf)
    def score(seed):
        lost = rows_lost if seed in seeds else 0
        return {"n_test": 53, "accuracy": 90 - lost * ONE_ROW} | more

    return score


def test_two_test_rows_are_rounding(recheck):
    recheck(scoring(), scoring(2, [7]))


@pytest.mark.parametrize("rows", [3, math.nan, math.inf])
def test_three_test_rows_are_not(recheck, rows):
    with pytest.raises(RecordMismatch, match=r"trial.csv:\nmethod mine, run 7: accuracy is"):
        recheck(scoring(), scoring(rows, [7]))


def test_a_small_shift_of_every_task_is_not_rounding(recheck):
    with pytest.raises(RecordMismatch, match="method mine uses 44% of its tolerance on average"):
        recheck(scoring(), scoring(1, SEEDS))


def test_timings_and_flags_are_not_compared(recheck):
    recheck(scoring(seconds=[1, 2], converged=True), scoring(seconds=[5], converged=False))


@pytest.mark.parametrize(
    ("then", "now"), [("Ann", "Bob"), ([1, 2], [1, 2, 3]), ([1, math.inf], [1, -math.inf]), (1.0, 1.00001)]
)
def test_other_results_must_repeat(recheck, then, now):
    with pytest.raises(RecordMismatch, match="run 0: other"):
        recheck(scoring(other=then), scoring(other=now))


def searching(tipped=(), accuracy_at_a=90.0, obeys=True):
    """A search that chooses "a", but "b" on the `tipped` seeds. The two fits differ by 20 points."""

    @tolerates(accuracy=1.0)
    def search(seed, setting=None):
        if setting is None or not obeys:
            setting = "b" if seed in tipped else "a"
        return {"accuracy": accuracy_at_a if setting == "a" else 70.0, "setting": setting}

    return search


@pytest.mark.parametrize("obeys", [True, False])
def test_a_near_tie_is_no_alarm(recheck, obeys):
    recheck(searching(), searching(tipped=[3, 4], obeys=obeys))


def test_after_a_near_tie_the_fit_at_the_recorded_setting_is_checked(recheck):
    with pytest.raises(RecordMismatch, match=r"run 3: accuracy is 80.0, not 90.0"):
        recheck(searching(), searching(tipped=[3], accuracy_at_a=80.0))


def test_one_task_is_enough_to_find_a_changed_search(recheck):
    with pytest.raises(RecordMismatch, match="chose another setting in 12 of 12 tasks"):
        recheck(searching(), searching(tipped=SEEDS), per_method=1)


def test_an_altered_solver_is_named(tmp_path, monkeypatch):
    def check():
        run = Run("quick", str(tmp_path))
        experiment(run, score_split, range(2), **arguments)
        run.check(per_method=2)

    arguments = {"protocol": splits_of("wine"), "learner": SEAML(C=1.0, pair_rule="near", tol=1e-2)}
    experiment(Run("paper", str(tmp_path)), score_split, range(2), **arguments)
    check()
    monkeypatch.setattr(
        sys.modules["seaml_lib.bounds"].AdaptiveBounds,
        "__call__",
        lambda self, distances, similar: distances.max() * ~similar * 1e-3 + distances[::-1] * 9,
    )
    with pytest.raises(RecordMismatch, match="method mine, run"):
        check()


def test_without_data_the_check_says_that_nothing_was_rechecked(tmp_path, capsys):
    def load(source, name):
        if not source.download:
            raise DataUnavailable("toy needs toy.csv.")

    def score(seed, data):
        return {"accuracy": 90}

    experiment(Run("paper", str(tmp_path)), score, range(2), data=Data(load, "toy"))
    run = Run("quick", str(tmp_path))
    assert len(experiment(run, score, range(3), data=Data(load, "toy"))) == 2
    run.check()
    assert capsys.readouterr().out.splitlines() == [
        "Not run: toy needs toy.csv.",
        "Computed 0 tasks and read 2 from the records. None of those was rechecked.",
    ]
