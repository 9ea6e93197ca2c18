"""The record that each notebook leaves in `manifests/`: what it wrote, and how, with no local paths."""

import functools
import json
import os
import platform
import subprocess
import warnings
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

from seaml_lib.files import write_text
from seaml_lib.suite.notebooks import PACKAGE, Notebook
from seaml_lib.suite.stage import Stage

FORMAT = 1
PACKAGES = ("seaml-lib", "numpy", "scipy", "scikit-learn", "cvxpy", "numba", "pandas", "matplotlib")
LOCAL_PARAMETERS = ("out_dir", "data_dir", "scheduler")


def describe(
    notebook: Notebook, parameters: dict[str, Any], stage: Stage, wall_seconds: float, cpu_seconds: float
) -> dict[str, Any]:
    settings = {
        name: Path(value).name if isinstance(value, str) and os.path.isabs(value) else value
        for name, value in (notebook.defaults | parameters).items()
        if name not in LOCAL_PARAMETERS
    }
    return {
        "format": FORMAT,
        "name": notebook.name,
        "group": notebook.group,
        "title": notebook.title,
        "parameters": settings,
        "seeds": sorted(map(int, stage.read("seeds"))),
        "missing_data": sorted(stage.read("missing")),
        "tasks": stage.read("tasks"),
        **origin(),
        "wall_seconds": round(wall_seconds, 1),
        "cpu_seconds": round(cpu_seconds, 1),
        "reused_cpu_seconds": round(stage.read("progress").get("reused_seconds", 0.0), 1),
        "outputs": list(stage.read("outputs").values()),
    }


@functools.cache
def origin() -> dict[str, Any]:
    """The commit and the versions that are running."""
    versions = {package: metadata.version(package) for package in PACKAGES}
    return {"commit": _commit(), "versions": {"Python": platform.python_version()} | versions}


def tally(counts: Mapping[str, int]) -> str:
    """How many tasks were computed, read from the records and rechecked, as a sentence."""
    text = f"Computed {counts['computed']:,} tasks and read {counts['read']:,} from the records"
    again = f"; recomputed {counts['rechecked']:,} of those, and they agree" if counts["rechecked"] else ""
    return f"{text}{again}."


def save(record: dict[str, Any], out_dir: Path) -> None:
    text = json.dumps(record, indent=1, ensure_ascii=False, default=repr)
    write_text(out_dir / "manifests" / f"{record['name']}.json", text + "\n")


def load_all(out_dir: Path) -> list[dict[str, Any]]:
    """Every readable record, from however many separate runs."""
    records = []
    for path in sorted((out_dir / "manifests").glob("*.json")):
        try:
            record = json.loads(path.read_bytes())
        except ValueError:
            record = None
        if isinstance(record, dict) and record.get("format") == FORMAT:
            records.append(record)
        else:
            warnings.warn(f"{path} is damaged or from a newer version; run its notebook again.", stacklevel=2)
    return records


def _commit() -> str:
    """The checkout's commit, or the one that pip installed from; empty if there is neither."""

    def git(*arguments: str) -> str:
        command = ["git", "--no-optional-locks", "-C", str(PACKAGE.parent), *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()

    try:
        if (PACKAGE.parent / ".git").exists():
            edited = git("status", "--porcelain", "--", "seaml_lib", "notebooks")
            return git("rev-parse", "--short=10", "HEAD") + (" with local changes" if edited else "")
        origin = json.loads(metadata.distribution("seaml-lib").read_text("direct_url.json") or "{}")
        return origin.get("vcs_info", {}).get("commit_id", "")[:10]
    except (OSError, subprocess.CalledProcessError, metadata.PackageNotFoundError):
        return ""
