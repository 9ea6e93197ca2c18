"""What every notebook starts with: its profile, its data, and where its results go."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd

from seaml_lib.datasets import Dataset, DataUnavailable, load_dataset
from seaml_lib.experiments.runner import Progress, count_workers, run_tasks
from seaml_lib.experiments.tasks import Row, Source, Task
from seaml_lib.files import atomic_write, ignored_folder, write_text
from seaml_lib.publishing import tables
from seaml_lib.publishing.cells import as_text
from seaml_lib.suite import layout, manifest
from seaml_lib.suite.ledger import Ledger, require_at_hand
from seaml_lib.suite.notebooks import shipped
from seaml_lib.suite.stage import Stage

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
        "paper" computes every task whose data it has or can download, caches each result in
        ``out_dir/.cache``, and writes the records.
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
        self._request = self._stage.read("request") if self._stage else {}
        self._folders = [shipped("figures"), *filter(None, [self.out_dir])]
        self._ledger = Ledger(self._folders, Source(self.data_dir, self.paper, self.map))
        self._reused_seconds = 0.0
        use_style()

    def pick(self, *, quick: T, paper: T) -> T:
        """The value for this profile."""
        return paper if self.paper else quick

    def has(self, name: str) -> bool:
        """Whether `load(name)` succeeds. The command line tells the user why if it does not."""
        try:
            self.load(name)
        except DataUnavailable as cause:
            if self._stage and (self.paper or self.data_dir):
                self._stage.update("missing", {name: str(cause)})
            return False
        return True

    def load(self, name: str) -> Dataset:
        """A data set by name. Only the paper profile downloads."""
        require_at_hand(name, self._ledger.source)
        return load_dataset(name, data_dir=self.data_dir, download=self.paper)

    def recorded(self, name: str, function: Callable[..., Row], tasks: Sequence[Task]) -> pd.DataFrame:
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
        ledger = self._ledger
        self.note_seeds(task.arguments.get("seed") for task in tasks)
        afresh = self.paper and not self._request.get("only_new")
        results = {} if afresh else ledger.read(name, function, tasks)
        absent = [task for task in tasks if task.settings not in results]
        if "sample" in self._request:  # `seaml verify` checks the record, and adds nothing to it
            ledger.require_whole(name, absent)
        new = ledger.compute(function, [] if "sample" in self._request else absent)
        ledger.counts["computed"] += len(new)
        if self.paper and (folder := self._folder(name)):
            changed = ledger.update(name, function, tasks, new)
            if changed or not (folder / "records" / f"{name}.csv").exists():
                ledger.record(name).save(folder, manifest.origin() if changed else None)
        results |= new | ledger.read(name, function, [task for task in tasks if task.settings not in new])
        ledger.unanswered += [task for task in tasks if task.settings not in results]
        rows = [task.labels | results[task.settings] for task in tasks if task.settings in results]
        return pd.DataFrame(rows)

    def require(self, scores: pd.DataFrame) -> pd.DataFrame:
        """`scores`, unless they are empty for want of data. The error then names the files."""
        if scores.empty:
            raise DataUnavailable(
                " ".join(["The record has none of these tasks.", *self._ledger.missing.values()])
            )
        return scores

    def check(self, per_method: int = 5, among: Callable[[Task], bool] | None = None) -> None:
        """Recompute a sample of what was read from the records, and say how much was computed and read.

        It belongs in a notebook's last cell. A run that had tasks of its own to compute draws no sample.

        Parameters
        ----------
        per_method : int, default=5
            The tasks of each method on each bundled set. Any other set that is at hand gives one.
        among : callable, default=None
            Draw only tasks for which this is true, such as the small ones. ``seaml verify`` draws from all.

        Raises
        ------
        RecordMismatch
            If a result differs by more than its tolerance. The message names the task.
        """
        ledger = self._ledger
        if "sample" in self._request:
            ledger.recheck(ledger.sample_at_random(self._request["sample"], self._request["seed"]))
        elif not self.paper and not ledger.counts["computed"]:
            ledger.recheck(ledger.sample_each_method(per_method, among))
        needed = {data.name for task in ledger.unanswered for data in task.data}
        lacking = {name: cause for name, cause in ledger.missing.items() if name in needed}
        print(*(f"Not run: {cause}" for cause in lacking.values()), manifest.tally(ledger.counts), sep="\n")
        if self._stage:
            self._stage.update("missing", ledger.missing if self.paper or self.data_dir else lacking)
            self._stage.update("tasks", ledger.counts)
            self._stage.update("replaced", dict.fromkeys(ledger.replaced))

    def map(
        self, function: Callable[..., T], tasks: Iterable[Any], description: str = "", *, cache: bool = True
    ) -> list[T]:
        """`function(**task)` for each task, in order; see `run_tasks`. Pass `cache=False` for timings."""
        tasks = list(tasks)
        named = [task for task in tasks if isinstance(task, Mapping)]
        self.note_seeds(task[key] for task in named for key in SEED_ARGUMENTS if key in task)

        reused_before = self._reused_seconds

        def progress(state: Progress) -> None:
            self._reused_seconds = reused_before + state.reused_seconds
            if self._stage:
                text = f"{description or 'tasks'} {state.done}/{state.total}"
                self._stage.report_progress(text=text, reused_seconds=self._reused_seconds)

        cache_dir = self.out_dir / ".cache" if cache and self.paper and self.out_dir else None
        return run_tasks(
            function, tasks, jobs=self.jobs, scheduler=self.scheduler, cache_dir=cache_dir, progress=progress
        )

    def note_seeds(self, seeds: Iterable[Any]) -> None:
        """Record seeds for the gallery. `map` does so for task arguments named `seed` or `random_state`."""
        if self._stage:
            self._stage.update("seeds", {str(seed): True for seed in seeds if pd.api.types.is_integer(seed)})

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
        shown = as_text(frame if display is None else display)
        texts = {
            ".csv": tables.to_csv(frame),
            ".md": tables.to_markdown(shown, caption, bold=bold),
            ".tex": tables.to_latex(shown, caption, label=name, bold=bold),
        }
        if folder := self._folder(name):
            for suffix, text in texts.items():
                write_text(folder / self._place(name + suffix), text)
            cells = [list(shown.columns), *shown.to_numpy().tolist()]
            self._record(
                name, "table", caption, [self._place(name + suffix) for suffix in texts], cells=cells
            )

    def save_figure(
        self, name: str, figure: "Figure", numbers: pd.DataFrame, caption: str, *, private: bool = False
    ) -> None:
        """Write NAME.png, NAME.pdf and, from `numbers`, NAME.csv.

        With `private`, for photographs of people, the pictures go to `private/`, which git ignores.
        """
        text = tables.to_csv(numbers)
        if folder := self._folder(name):
            if private:
                ignored_folder(folder / "private")
            stem = f"private/{name}" if private else self._place(f"{name}.png").removesuffix(".png")
            numbers_file = self._place(f"{name}.csv")
            with atomic_write(folder / f"{stem}.png", "wb") as file:
                figure.savefig(file, format="png", metadata={"Software": None})
            with atomic_write(folder / f"{stem}.pdf", "wb") as file:
                figure.savefig(
                    file, format="pdf", metadata=dict.fromkeys(["CreationDate", "Creator", "Producer"])
                )
            write_text(folder / numbers_file, text)
            self._record(
                name, "figure", caption, [f"{stem}.png", f"{stem}.pdf", numbers_file], private=private
            )

    def read_table(self, name: str) -> pd.DataFrame | None:
        """NAME.csv from this run, else from `out_dir`, else as the project ships it, else None."""
        own = self._folder(name)
        if own and (own / self._place(f"{name}.csv")).is_file():
            return tables.read_csv(own / self._place(f"{name}.csv"))
        for folder in reversed(self._folders):
            if path := layout.find(f"{name}.csv", folder):
                return tables.read_csv(path)
        return None

    def output_path(self, file_name: str) -> Path | None:
        """Where to write any other file so that it reaches `out_dir` with the rest. None without one."""
        folder = self._folder(file_name)
        if folder is None:
            return None
        path = folder / self._place(file_name)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def _place(self, file_name: str) -> str:
        notebook = self._request.get("notebook_name")
        return layout.place(file_name, notebook) if notebook else file_name

    def _folder(self, name: str) -> Path | None:
        if not re.fullmatch(r"\w[\w.-]*", name):
            raise ValueError(f"Name an output with letters, digits, '_', '-' and '.', not {name!r}.")
        return self._stage.files if self._stage and self.out_dir else self.out_dir

    def _record(self, name: str, kind: str, caption: str, files: list[str], **details: Any) -> None:
        if self._stage:
            output = {"name": name, "kind": kind, "caption": caption, "files": files, **details}
            self._stage.update("outputs", {f"{kind} {name}": output})
