"""What every notebook starts with: its profile, its data, and where its results go."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd

from seaml_lib.datasets import Dataset, DataUnavailable, load_dataset
from seaml_lib.experiments.runner import Arguments, Outcome, as_completed, count_workers
from seaml_lib.experiments.tasks import Row, Source, Task, TaskFunction
from seaml_lib.records import checking
from seaml_lib.records.computing import Computer, require_data_folder
from seaml_lib.records.renewing import Renewal
from seaml_lib.records.resuming import with_memory
from seaml_lib.records.store import Experiment, RecordedTask, Store
from seaml_lib.suite import manifest
from seaml_lib.suite.notebooks import shipped
from seaml_lib.suite.outputs import Outputs, check_name
from seaml_lib.suite.stage import Request, Stage, reporting

if TYPE_CHECKING:
    from matplotlib.figure import Figure

T = TypeVar("T")

PROFILES = ("quick", "paper")
SEED_ARGUMENTS = ("seed", "random_state")


class Run:
    """The settings of one run of a notebook, from its `parameters` cell. Making one applies the plot style.

    Parameters
    ----------
    profile : {"quick", "paper"}, default="quick"
        "quick" never downloads, reads the long experiments from their records and rechecks a sample.
        "paper" computes every task whose data it has or can download, and adds each result to its record
        in `out_dir` as it arrives.
    out_dir : str, default=""
        Where tables, figures and records go. If empty, nothing is written.
    data_dir : str, default=""
        A folder of data sets. If empty, "quick" sees only the sets that scikit-learn bundles.
    jobs : int, default=1
        The processes that compute tasks; -1 is one for each core.
    scheduler : str, default=""
        The address of a dask scheduler, which then computes the tasks.

    Examples
    --------
    >>> from seaml_lib.suite import Run
    >>> Run().load("wine").X.shape
    (178, 13)
    """

    def __init__(
        self,
        profile: str = "quick",
        out_dir: str = "",
        data_dir: str = "",
        jobs: int = 1,
        scheduler: str = "",
    ) -> None:
        from seaml_lib.plots.style import use_style  # the command line imports this module, and draws nothing

        if profile not in PROFILES:
            raise ValueError(f"profile must be 'quick' or 'paper', not {profile!r}.")
        self.profile = profile
        self.paper = profile == "paper"
        self.out_dir = Path(out_dir).expanduser() if out_dir else None
        self.data_dir = Path(data_dir).expanduser() if data_dir else None
        self.jobs = count_workers(jobs)
        self.scheduler = scheduler
        self._stage = Stage.inherited()
        self._request = self._stage.request() if self._stage else Request()
        self._outputs = Outputs(self.out_dir, self._stage)
        self._store = Store([shipped("figures"), self.out_dir or shipped("figures")])
        self._computer = Computer(Source(self.data_dir, self.paper, self.map), self._as_completed)
        self._n_computed = 0
        self._read: dict[tuple[str, str], RecordedTask] = {}  # by record and settings
        self._left_out: list[Task] = []
        use_style()

    def pick(self, *, quick: T, paper: T) -> T:
        """The value for this profile."""
        return paper if self.paper else quick

    def has(self, name: str) -> bool:
        """Whether `load(name)` succeeds. The command line tells the user why if it does not."""
        try:
            self.load(name)
        except DataUnavailable as cause:
            if self._expects_data:
                with reporting(self._stage) as report:
                    report.missing_data[name] = str(cause)
            return False
        return True

    def load(self, name: str) -> Dataset:
        """A data set by name. Only the paper profile downloads."""
        require_data_folder(name, self._computer.source)
        return load_dataset(name, data_dir=self.data_dir, download=self.paper)

    def recorded(self, name: str, function: TaskFunction, tasks: Sequence[Task]) -> pd.DataFrame:
        """The results of an experiment, read from the record `name` or computed.

        The quick profile computes only the tasks that the record lacks. The paper profile computes all
        that it can, keeps the recorded result of the others, and writes `records/NAME.csv`.

        Parameters
        ----------
        name : str
            The record. Several notebooks may share one.
        function : callable
            Takes a task's arguments and returns a dict of numbers, lists of numbers and texts.
        tasks : sequence of Task

        Returns
        -------
        DataFrame
            The labels and results of each task, in order. A task that has neither a record nor its data is
            left out, and `check` names the file that it needs.
        """
        experiment = Experiment(check_name(name), function, tasks)
        self.note_seeds(task.arguments.get("seed") for task in tasks)
        computed = self._compute(experiment)
        rest = experiment._replace(tasks=[task for task in tasks if task not in computed])
        results = computed | self._look_up(rest)
        left_out = [task for task in tasks if task not in results]
        if self._request.sample:
            self._store.require_no_gap(name, left_out)
        self._n_computed += len(computed)
        self._left_out += left_out
        return pd.DataFrame([task.labels | results[task] for task in tasks if task in results])

    def require(self, scores: pd.DataFrame) -> pd.DataFrame:
        """`scores`, unless they are empty for want of data. The error then names the files."""
        if scores.empty:
            causes = self._computer.missing.values()
            raise DataUnavailable(" ".join(["The record has none of these tasks.", *causes]))
        return scores

    def check(self, per_method: int = 1, among: Callable[[Task], bool] | None = None) -> None:
        """Recompute a sample of what was read from the records, and say how much was computed and read.

        It belongs after a notebook's last task. The sample is always the same, and small: `seaml verify`
        draws a larger one, afresh. A run that had tasks of its own to compute draws no sample.

        Parameters
        ----------
        per_method : int, default=1
            The tasks to draw for each method, among those that need no data folder. With such a folder, two
            of the other tasks are added.
        among : callable, default=None
            Draw only tasks for which this is true, such as the small ones. ``seaml verify`` draws from all.

        Raises
        ------
        RecordMismatch
            If a result differs by more than its tolerance. The message names the task.
        """
        sample = self._draw_sample(per_method, among)
        checking.recheck(sample, list(self._read.values()), self._computer)
        counts = {"computed": self._n_computed, "read": len(self._read), "rechecked": len(sample)}
        needed = {data.name for task in self._left_out for data in task.data}
        lacking = {name: cause for name, cause in self._computer.missing.items() if name in needed}
        for cause in lacking.values():
            print(f"Not run: {cause}")
        print(manifest.tally(counts))
        with reporting(self._stage) as report:
            report.missing_data |= self._computer.missing if self._expects_data else lacking
            report.tasks = counts

    def map(
        self,
        function: Callable[..., T],
        tasks: Iterable[Arguments],
        description: str = "",
        *,
        cache: bool = True,
    ) -> list[T]:
        """`function(**task)` for each task, in order; see `run_tasks`.

        On this computer, the paper profile remembers the results in `out_dir/.cache` for as long as the code
        stays the same. Pass `cache=False` for timings.
        """
        calls: Sequence[Arguments] = list(tasks)
        named = [task for task in calls if isinstance(task, Mapping)]
        self.note_seeds(task.get(key) for task in named for key in SEED_ARGUMENTS)
        if cache and self.paper and self.out_dir and not self.scheduler:
            function, calls = with_memory(function, calls, self.out_dir)
        results = dict(self._as_completed(function, calls, description or "tasks"))
        return [results[position] for position in range(len(calls))]

    def note_seeds(self, seeds: Iterable[object]) -> None:
        """Note seeds for the gallery. `map` does so for task arguments named `seed` or `random_state`."""
        numbers = {int(seed) for seed in seeds if pd.api.types.is_integer(seed)}
        if numbers:
            with reporting(self._stage) as report:
                report.seeds = sorted(numbers.union(report.seeds))

    def save_table(
        self,
        name: str,
        frame: pd.DataFrame,
        caption: str,
        *,
        display: pd.DataFrame | None = None,
        bold: pd.DataFrame | None = None,
    ) -> None:
        """Write NAME.csv, and NAME.md and NAME.tex (from `display`, if given). Captions are plain text.

        `bold` has a row for each row that is shown, and is true under the headings of the winners.
        """
        self._outputs.save_table(name, frame, caption, frame if display is None else display, bold)

    def save_figure(
        self, name: str, figure: "Figure", numbers: pd.DataFrame, caption: str, *, private: bool = False
    ) -> None:
        """Write NAME.png, NAME.pdf and, from `numbers`, NAME.csv.

        With `private`, for photographs of people, the pictures go to `private/`, which git ignores.
        """
        self._outputs.save_figure(name, figure, numbers, caption, private)

    def read_table(self, name: str) -> pd.DataFrame | None:
        """NAME.csv from this run, else from `out_dir`, else as the project ships it, else None."""
        return self._outputs.read_table(name)

    def output_path(self, file_name: str) -> Path | None:
        """Where to write any other file so that it reaches `out_dir` with the rest. None without one."""
        return self._outputs.path_for(file_name)

    @property
    def _expects_data(self) -> bool:
        """Whether the user asked for data, by a folder or the paper profile, and so should hear of a lack."""
        return self.paper or self.data_dir is not None

    def _compute(self, experiment: Experiment) -> dict[Task, Row]:
        """The results of the tasks that this run is to compute."""
        if self._request.sample:
            return {}  # `seaml verify` checks the records, and adds nothing to them
        if self.paper and self.out_dir:
            return self._renew(experiment, self.out_dir)
        in_record = {} if self.paper else self._store.read(experiment)
        absent = [task for task in experiment.tasks if task not in in_record]
        return dict(self._computer.results(experiment.function, absent))

    def _renew(self, experiment: Experiment, out_dir: Path) -> dict[Task, Row]:
        """Compute an experiment into its record in `out_dir`, report what changed, and return the results."""
        renewal = Renewal(experiment, self._store, self._computer, out_dir, manifest.origin)
        computed = renewal.compute(self._request.only_new)
        with reporting(self._stage) as report:
            report.record_changes += renewal.changes
        return computed

    def _look_up(self, experiment: Experiment) -> dict[Task, Row]:
        """The recorded result of each task that has one. They are also noted for `check` to sample."""
        found = self._store.read(experiment)
        for each in found.values():
            self._read[each.record_name, each.settings] = each
        return {task: each.result for task, each in found.items()}

    def _draw_sample(self, per_method: int, among: Callable[[Task], bool] | None) -> list[RecordedTask]:
        """The recorded tasks that `check` computes again: at random for `seaml verify`, else by method."""
        read = list(self._read.values())
        if self._request.sample:
            return checking.sample_at_random(read, self._computer, self._request.sample, self._request.seed)
        if self.paper or self._n_computed:
            return []
        eligible = [each for each in read if among is None or among(each.task)]
        return checking.sample_each_method(eligible, self._computer, per_method)

    def _as_completed(
        self, function: Callable[..., Any], calls: Sequence[Arguments], description: str = "tasks"
    ) -> Iterator[Outcome]:
        """Yield each call's position and result as it ends, and show the count as the run's progress."""
        outcomes = as_completed(function, calls, jobs=self.jobs, scheduler=self.scheduler)
        for n_done, outcome in enumerate(outcomes, start=1):
            if self._stage:
                self._stage.show_progress(f"{description} {n_done}/{len(calls)}")
            yield outcome
