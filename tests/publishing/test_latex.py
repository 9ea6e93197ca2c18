"""Tables compile in a plain article, within its margins and with the packages that they name."""

import re
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

from seaml_lib.publishing.tables import to_latex

FIGURES = Path(__file__).resolve().parents[2] / "figures"
PROSE = "The WIDE method, with gamma = 0.1 and δ ≥ 2, is ahead on 50% of the sets & behind on few. "
AWKWARD = {
    "prose": pd.DataFrame({"claim": [PROSE * 2] * 30, "verdict": "inconclusive", "evidence": PROSE * 4}),
    "means": pd.DataFrame({f"Method {i}": ["97.89 ± 1.99 [98.54]"] * 14 for i in range(8)}),
    "columns": pd.DataFrame({f"a long heading {i}": [i + 0.123456] * 3 for i in range(40)}),
    "rows": pd.DataFrame({"run": range(3000), "accuracy": 97.5}),
    "words": pd.DataFrame({"word" * 30: ["[x]\\" * 40, "*"], "name_" * 20: ["<$_^~|#{}>" * 9, "±≈∞→²"]}),
    "empty": pd.DataFrame(columns=["a", "b"]),
}
needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex on the PATH")


def faults(tables, folder):
    """Compile the tables in one document, and return LaTeX's complaints with the table that caused each."""
    body = "".join(f"\\typeout{{TABLE {name}}}\n{text}\\clearpage\n" for name, text in tables.items())
    packages = "".join(set(re.findall(r"^% Needs (.*)", body, re.MULTILINE)))
    document = f"\\documentclass{{article}}{packages}\\begin{{document}}\n{body}\\end{{document}}"
    (folder / "all.tex").write_text(document, "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-draftmode", "all.tex"]
    log = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace").stdout
    parts = re.split(r"^TABLE (\S+)$", log, flags=re.MULTILINE)
    assert parts[1::2] == list(tables), log[-2000:]
    complaint = re.compile(r"^(?:Overfull|!|LaTeX Warning: Float too large).*", re.MULTILINE)
    return [
        (name, *found[:2])
        for name, part in zip(tables, parts[2::2], strict=True)
        if (found := complaint.findall(part))
    ]


@pytest.mark.slow
@needs_latex
def test_awkward_tables_fit_and_a_wide_one_would_be_noticed(tmp_path):
    tables = {name: to_latex(frame, PROSE * 5) for name, frame in AWKWARD.items()}
    tables["wide"] = r"\begin{table}\begin{tabular}{l}" + "wide " * 30 + r"\end{tabular}\end{table}"
    assert [name for name, *_ in faults(tables, tmp_path)] == ["wide"]


@pytest.mark.slow
@needs_latex
def test_every_committed_table_fits(tmp_path):
    tables = {
        path.stem: path.read_text("utf-8")
        for path in sorted(FIGURES.rglob("*.tex"))
        if "quick" not in path.parts
    }
    assert "table2" in tables
    assert faults(tables, tmp_path) == []


def test_no_row_or_column_is_lost_between_pages():
    assert re.findall(r"^(\d+) & 97.5", to_latex(AWKWARD["rows"]), re.MULTILINE) == [*map(str, range(3000))]
    assert all(f"{i + 0.123456:.6g}" in to_latex(AWKWARD["columns"]) for i in (0, 19, 20, 39))


def test_latex_numbers_the_table_and_the_caption_does_not():
    assert r"\caption{Accuracy, as in Table 2.}" in to_latex(
        AWKWARD["empty"], "Table 2. Accuracy, as in Table 2."
    )


def test_an_author_gets_plain_cells_a_label_and_the_packages_to_load():
    text = to_latex(AWKWARD["means"].iloc[:, :6], "Accuracy.", label="table2")
    assert text.startswith("% Needs \\usepackage{booktabs,tabularx}\n")
    assert r"\caption{Accuracy.}\label{tab:table2}" in text
    assert r"97.89 $\pm$\,1.99 {[}98.54{]} & 97.89" in text
