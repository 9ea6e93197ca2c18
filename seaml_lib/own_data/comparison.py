"""Score the methods on a user's table, and reach a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from seaml_lib.experiments.runner import as_completed
from seaml_lib.own_data.margins import disagreement
from seaml_lib.own_data.models import LOGISTIC
from seaml_lib.own_data.problem import Fold, TableProblem
from seaml_lib.own_data.scoring import FoldScore, choose_methods, plan_tasks, score_fold
from seaml_lib.own_data.verdict import Verdict, describe_protocol, judge

# This learner takes longer than the other default methods together. So it has a trial on the first fold, and
# is scored on the others only if it leads there.
SLOW_LEARNER = "AutoMetric"
MIN_TRIAL_SIZE = 150  # fewer held-out rows or pairs would say too little, and such a table is quick anyway


@dataclass(frozen=True)
class Comparison:
    """Every method's score on every fold, the verdict, and ``protocol``: how the scores came about."""

    problem: TableProblem
    folds: list[Fold]
    seed: int
    outcomes: list[FoldScore]
    verdict: Verdict
    protocol: list[str]


def compare_methods(
    problem: TableProblem,
    folds: list[Fold],
    learners: Sequence[str] = (),
    *,
    seed: int = 0,
    jobs: int = 1,
    progress: bool = False,
) -> Comparison:
    """Compare the ``learners``, or else the default ones, with the baselines and a logistic regression."""
    methods = choose_methods(problem, learners)
    if problem.pairs is None:
        methods.append(LOGISTIC)

    has_trial = not learners and len(folds[0].test) >= MIN_TRIAL_SIZE
    if has_trial:
        methods.remove(SLOW_LEARNER)
    outcomes = _score(plan_tasks(problem, methods, folds, seed), jobs, progress)

    remarks = []
    if has_trial:
        first_task, *later_tasks = plan_tasks(problem, [SLOW_LEARNER], folds, seed)
        (trial,) = _score([first_task], jobs, progress)
        if _shows_promise(trial, outcomes, problem.score):
            methods.append(SLOW_LEARNER)
            outcomes += [trial, *_score(later_tasks, jobs, progress)]
        else:
            remarks.append(
                f"{SLOW_LEARNER} is slow, and stopped after the first fold, where it had no real lead. "
                "Name it in --methods to score it on all."
            )
    verdict = judge(outcomes, folds, problem.score)
    protocol = describe_protocol(problem, folds, methods) + remarks
    return Comparison(problem, folds, seed, outcomes, verdict, protocol)


def _score(tasks: list[dict[str, object]], jobs: int, progress: bool) -> list[FoldScore]:
    """The result of ``score_fold`` for each task's arguments, in the order of the tasks."""
    finished = as_completed(score_fold, tasks, jobs=jobs)
    bar = tqdm(finished, "fits", len(tasks), leave=False, disable=None if progress else True)
    by_position = dict(iter(bar))
    return [by_position[position] for position in range(len(tasks))]


def _shows_promise(trial: FoldScore, outcomes: list[FoldScore], score: str) -> bool:
    """Whether the trial leads every other method on its fold by more than one standard error."""
    rivals = [outcome for outcome in outcomes if outcome.fold == trial.fold and not outcome.has_failed]
    if trial.has_failed or not rivals:
        return False
    leader = max(rivals, key=lambda outcome: getattr(outcome, score))
    lead = getattr(trial, score) - getattr(leader, score)
    error = 100 * np.sqrt(disagreement(trial, leader, score) / len(trial.truth))
    return bool(lead > error)
