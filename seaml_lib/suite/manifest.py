"""The manifest that each notebook leaves in `manifests/`: what it wrote, and how, with no local paths."""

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
from seaml_lib.suite.stage import Report

Manifest = dict[str, Any]

FORMAT = 1
PACKAGES = ("seaml-lib", "numpy", "scipy", "scikit-learn", "cvxpy", "numba", "pandas", "matplotlib")
LOCAL_PARAMETERS = ("out_dir", "data_dir", "scheduler")
COMMIT_LENGTH = 10


def describe(
    notebook: Notebook, parameters: dict[str, Any], report: Report, wall_seconds: float, cpu_seconds: float
) -> Manifest:
    """The manifest of a notebook that has just run: its parameters, versions, times and outputs."""
    every_parameter = notebook.defaults | parameters
    shown = {name: value for name, value in every_parameter.items() if name not in LOCAL_PARAMETERS}
    return {
        "format": FORMAT,
        "name": notebook.name,
        "group": notebook.group,
        "title": notebook.title,
        "parameters": {name: _without_folders(value) for name, value in shown.items()},
        "seeds": report.seeds,
        "missing_data": sorted(report.missing_data),
        "tasks": report.tasks,
        **origin(),
        "wall_seconds": round(wall_seconds, 1),
        "cpu_seconds": round(cpu_seconds, 1),
        "outputs": list(report.outputs.values()),
    }


@functools.cache
def origin() -> dict[str, Any]:
    """The commit and the versions that are running."""
    versions = {package: metadata.version(package) for package in PACKAGES}
    return {"commit": _commit(), "versions": {"Python": platform.python_version()} | versions}


def tally(counts: Mapping[str, int]) -> str:
    """How many tasks were computed, read from the records and rechecked, in words."""
    text = f"Computed {counts['computed']:,} tasks and read {counts['read']:,} from the records"
    if counts["rechecked"]:
        return f"{text}; recomputed {counts['rechecked']:,} of those, and they agree."
    if counts["read"]:
        return f"{text}. None of those was rechecked."
    return f"{text}."


def save(manifest: Manifest, out_dir: Path) -> None:
    """Write a notebook's manifest to `manifests/NAME.json`."""
    text = json.dumps(manifest, indent=1, ensure_ascii=False, default=repr)
    write_text(out_dir / "manifests" / f"{manifest['name']}.json", text + "\n")


def load_all(out_dir: Path) -> list[Manifest]:
    """Every readable manifest, from however many separate runs."""
    manifests: list[Manifest] = []
    for path in sorted((out_dir / "manifests").glob("*.json")):
        try:
            manifest = json.loads(path.read_bytes())
        except ValueError:
            manifest = None
        if isinstance(manifest, dict) and manifest.get("format") == FORMAT:
            manifests.append({"tasks": {}} | manifest)  # the earliest manifests counted no tasks
        else:
            warnings.warn(f"{path} is damaged or from a newer version; run its notebook again.", stacklevel=2)
    return manifests


def _without_folders(value: Any) -> Any:
    """A parameter with only the last part of each absolute path in it."""
    if isinstance(value, list | tuple):
        return [_without_folders(item) for item in value]
    if isinstance(value, str) and os.path.isabs(value):
        return Path(value).name
    return value


def _commit() -> str:
    """The checkout's commit, or the one that pip installed from; empty if there is neither."""
    if not (PACKAGE.parent / ".git").exists():
        source = json.loads(metadata.distribution("seaml-lib").read_text("direct_url.json") or "{}")
        return source.get("vcs_info", {}).get("commit_id", "")[:COMMIT_LENGTH]
    try:
        commit = _git("rev-parse", f"--short={COMMIT_LENGTH}", "HEAD")
        edited_files = _git("status", "--porcelain", "--", "seaml_lib", "notebooks")
    except (OSError, subprocess.CalledProcessError):  # git is not installed, or does not trust the folder
        return ""
    return f"{commit} with local changes" if edited_files else commit


def _git(*arguments: str) -> str:
    """What a git command prints when it is run in the package's checkout."""
    command = ["git", "--no-optional-locks", "-C", str(PACKAGE.parent), *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
