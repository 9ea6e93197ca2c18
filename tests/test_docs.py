"""The examples in the README and the manual run, and their links lead somewhere."""

import csv
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from seaml_lib.cli import app, main
from seaml_lib.suite.notebooks import find_notebook
from seaml_lib.suite.parameters import parse_value

ROOT = Path(__file__).resolve().parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, languages):
    return re.findall(rf"^```(?:{languages})\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def commands(page):
    lines = "".join(blocks(page, "sh|bash|shell|console")).replace("\\\n", " ").splitlines()
    found = (re.match(r"(?:\$ )?(?:\S*/)?seaml (.*)", line) for line in lines)
    return [shlex.split(match[1], comments=True) for match in found if match]


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_python_examples_run_from_top_to_bottom(page, tmp_path):
    script = "\n".join(["import matplotlib; matplotlib.use('Agg')", *blocks(page, "python")])
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("arguments", [each for page in PAGES for each in commands(page)], ids=" ".join)
def test_command_examples_name_real_flags_notebooks_and_parameters(arguments):
    _, bound, _ = app.parse_args(arguments, exit_on_error=False)
    if arguments[0] in ("reproduce", "run"):
        for notebook in map(find_notebook, bound.args):
            for key, text in bound.kwargs.get("parameter", ()):
                parse_value(key, text, notebook.defaults[key])
    elif arguments in (["list"], ["data"]):
        assert main(arguments) == 0


@pytest.mark.slow
def test_the_example_of_seaml_run_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    arguments = next(each for each in commands(ROOT / "docs/commands.md") if each[0] == "run")
    assert main(arguments) == 0
    assert (tmp_path / "figures/custom/table2.csv").is_file()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_lead_to_files(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!\w+:|#)([^)#\s]+)", prose)
    assert not [target for target in targets if not (page.parent / target).exists()]


def test_the_readme_lists_every_page_of_the_manual():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert not [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme]


def test_the_tutorial_prints_what_its_comments_say(capsys):
    script = "\n".join(blocks(ROOT / "docs/tutorial.md", "python"))
    exec(script, {})
    comments = re.findall(r"print\(.*  # (.*)", script)
    assert capsys.readouterr().out.splitlines() == ", then ".join(comments).split(", then ")


@pytest.mark.parametrize(
    ("case", "against", "row"),
    [
        ("dense m = 3000, d = 10", "eigh(A, B), top d", "Dense, m = 3,000, d = 10, A of low rank"),
        (
            "dense m = 3000, ridge 0.1, A of full rank, d = 10",
            "eigh(A, B), top d",
            "The same, with A of full",
        ),
        ("dense m = 3000, d = 40", "eigh(A, B), top d", "Dense, d above the rank"),
        ("dense m = 2000, d = 40", "eigh(A, B), top d", "The same, with m = 2,000"),
        ("20 Newsgroups 18846 x 26214, d = 15", "matrix-free LDA", "The same | An LDA"),
    ],
)
def test_the_page_on_performance_quotes_the_trace_ratios_benchmark(case, against, row):
    with open(ROOT / "benchmarks/results/trace_ratio.csv", newline="") as file:
        ratios = {(each["case"], each["against"]): float(each["ratio"]) for each in csv.DictReader(file)}
    lines = (ROOT / "docs/performance.md").read_text("utf-8").splitlines()
    (line,) = (line for line in lines if line.startswith(f"| {row}"))
    assert f"| {ratios[case, against]:.2f} " in line
