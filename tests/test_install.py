"""What `make` installs, and what it says before it does."""

import runpy
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
@pytest.mark.parametrize(
    ("setting", "installed"),
    [
        ("ARGS=why_the_paper_differs", "'.'"),
        ("ARGS=--profile paper", "'.[faces,text]'"),
        ("ARGS=table2 --profile=paper", "'.[faces,text]'"),
        ("ARGS=--data folder", "'.[faces]'"),
        ("SEAML_DATA=folder", "'.[faces]'"),
    ],
)
def test_make_figures_installs_what_the_run_needs(tmp_path, monkeypatch, setting, installed):
    monkeypatch.delenv("MAKEFLAGS", raising=False)  # `make test ARGS=...` would pass its own settings down
    monkeypatch.delenv("ARGS", raising=False)
    command = ["make", "--dry-run", "figures", f"VENV={tmp_path}", setting]
    assert f"--editable {installed}" in subprocess.check_output(command, cwd=ROOT, text=True)


def test_a_system_without_wheels_for_the_pins_is_told_the_way_out():
    objection = runpy.run_path(str(ROOT / "tools/check_platform.py"))["objection"]
    for system in [((3, 12), "Darwin", "x86_64"), ((3, 15), "Linux", "x86_64")]:
        assert "PINS=" in objection(*system, pinned=True)
        assert objection(*system, pinned=False) is None
    assert objection((3, 14), "Darwin", "arm64", pinned=True) is None
    assert "3.11 or newer" in objection((3, 10), "Linux", "x86_64", pinned=False)
