"""What every notebook starts with: its profile, its data, and where its results go."""

import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd

from seaml_lib.experiments.cache import Task
from seaml_lib.experiments.runner import Progress, count_workers, run_tasks
from seaml_lib.files import atomic_write, ignored_folder, write_text
from seaml_lib.plots import tables
from seaml_lib.suite.stage import Stage

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from seaml_lib.datasets import Dataset

T = TypeVar("T")

PROFILES = ("quick", "paper")
SEED_ARGUMENTS = ("seed", "random_state")


class Run:
    """The settings of one run of a notebook, from its `parameters` cell. Making one applies the plot style.

    profile: "quick" (small, offline, always recomputed) or "paper" (the full protocol, cached in
        `out_dir/.cache`, downloading what it lacks).
    out_dir: where tables and figures go. If empty, nothing is written.
    data_dir: a folder of data sets. If empty, "quick" sees only the sets that scikit-learn bundles.
    jobs, scheduler: where `map` runs its tasks.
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
        self._available: dict[str, bool] = {}
        self._reused_seconds = 0.0
        use_style()

    def pick(self, *, quick: T, paper: T) -> T:
        """The value for this profile."""
        return paper if self.paper else quick

    def has(self, name: str) -> bool:
        """Whether `load(name)` succeeds. The command line tells the user why if it does not."""
        from seaml_lib.datasets import DataUnavailable

        if name not in self._available:
            try:
                self.load(name)
            except DataUnavailable as cause:
                self._available[name] = False
                if self._stage and (self.paper or self.data_dir):
                    self._stage.update("missing", {name: str(cause)})
            else:
                self._available[name] = True
        return self._available[name]

    def load(self, name: str) -> "Dataset":
        """A data set by name. Only the paper profile downloads."""
        from seaml_lib.datasets import BUNDLED_SETS, DataUnavailable, load_dataset

        if not self.paper and self.data_dir is None and name not in BUNDLED_SETS:
            raise DataUnavailable(
                f"Without data_dir the quick profile has only {', '.join(BUNDLED_SETS)}. To use {name!r}, "
                "set data_dir (--data on the command line) or choose the paper profile."
            )
        return load_dataset(name, data_dir=self.data_dir, download=self.paper)

    def map(
        self, function: Callable[..., T], tasks: Iterable[Task], description: str = "", *, cache: bool = True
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
                self._stage.update("progress", {"text": text, "reused_seconds": self._reused_seconds})

        cache_dir = self.out_dir / ".cache" if cache and self.paper and self.out_dir else None
        return run_tasks(
            function, tasks, jobs=self.jobs, scheduler=self.scheduler, cache_dir=cache_dir, progress=progress
        )

    def note_seeds(self, seeds: Iterable[Any]) -> None:
        """Record seeds for the gallery. `map` does so for task arguments named `seed` or `random_state`."""
        if self._stage:
            self._stage.update("seeds", {str(seed): True for seed in seeds if pd.api.types.is_integer(seed)})

    def save_table(
        self, name: str, frame: pd.DataFrame, caption: str, *, display: pd.DataFrame | None = None
    ) -> None:
        """Write NAME.csv, and NAME.md and NAME.tex (from `display`, if given). Captions are plain text."""
        shown = tables.as_text(frame if display is None else display)
        texts = {
            ".csv": tables.to_csv(frame),
            ".md": tables.to_markdown(shown, caption),
            ".tex": tables.to_latex(shown, caption),
        }
        if folder := self._folder(name):
            for suffix, text in texts.items():
                write_text(folder / (name + suffix), text)
            cells = [list(shown.columns), *shown.to_numpy().tolist()]
            self._record(name, "table", caption, [name + suffix for suffix in texts], cells=cells)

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
            stem = f"private/{name}" if private else name
            with atomic_write(folder / f"{stem}.png", "wb") as file:
                figure.savefig(file, format="png", metadata={"Software": None})
            with atomic_write(folder / f"{stem}.pdf", "wb") as file:
                figure.savefig(
                    file, format="pdf", metadata=dict.fromkeys(["CreationDate", "Creator", "Producer"])
                )
            write_text(folder / f"{name}.csv", text)
            self._record(
                name, "figure", caption, [f"{stem}.png", f"{stem}.pdf", f"{name}.csv"], private=private
            )

    def read_table(self, name: str) -> pd.DataFrame | None:
        """NAME.csv as this or an earlier run wrote it to `out_dir`, or None if there is none."""
        for folder in (self._folder(name), self.out_dir):
            if folder and (folder / f"{name}.csv").is_file():
                return tables.read_csv(folder / f"{name}.csv")
        return None

    def output_path(self, file_name: str) -> Path | None:
        """Where to write any other file so that it reaches `out_dir` with the rest. None without one."""
        folder = self._folder(file_name)
        if folder is None:
            return None
        folder.mkdir(parents=True, exist_ok=True)
        return folder / file_name

    def _folder(self, name: str) -> Path | None:
        if not re.fullmatch(r"\w[\w.-]*", name):
            raise ValueError(f"Name an output with letters, digits, '_', '-' and '.', not {name!r}.")
        return self._stage.files if self._stage and self.out_dir else self.out_dir

    def _record(self, name: str, kind: str, caption: str, files: list[str], **details: Any) -> None:
        if self._stage:
            output = {"name": name, "kind": kind, "caption": caption, "files": files, **details}
            self._stage.update("outputs", {f"{kind} {name}": output})
