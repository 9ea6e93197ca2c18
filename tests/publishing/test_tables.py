import csv
import io

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt

from seaml_lib.publishing import cells, tables

AWKWARD = [
    "=1+1",
    "<b>x</b>",
    "$a_b$",
    "50%",
    "@sum",
    "-2+3",
    "'=1",
    "NA",
    "a|b",
    "*x*",
    r"\input{x}",
    "[a](b)",
]


@pytest.fixture
def frame():
    return pd.DataFrame({"=label": AWKWARD, "value": np.linspace(-1, 1, len(AWKWARD))})


def test_csv_holds_no_formula_and_reads_back_unchanged(frame, tmp_path):
    text = tables.to_csv(frame)
    assert not any(row[0].startswith(tuple("=+-@")) for row in csv.reader(io.StringIO(text)))
    (tmp_path / "t.csv").write_text(text)
    pd.testing.assert_frame_equal(tables.read_csv(tmp_path / "t.csv"), frame, rtol=1e-14)


def test_csv_leaves_numbers_alone_and_missing_values_empty():
    frame = pd.DataFrame({"text": ["-1", "-"], "number": [-0.5, np.nan]})
    assert tables.to_csv(frame) == "text,number\n-1,-0.5\n-,\n"


def test_rendered_markdown_shows_the_text_as_given(frame):
    tokens = MarkdownIt().enable("table").parse(tables.to_markdown(frame, "<i>50%</i>"))
    inline = [child for token in tokens for child in token.children or () if child.content or child.tag]
    assert {child.type for child in inline} == {"text"}
    assert {*AWKWARD, "<i>50%</i>"} <= {child.content for child in inline}


def test_html_has_no_markup_or_mathematics_from_cells(frame):
    page = tables.to_html(frame)
    assert "&lt;b&gt;x&lt;/b&gt;" in page
    assert "<b>" not in page
    assert "$a_b$" not in page


def test_latex_escapes_cells_and_caption(frame):
    text = tables.to_latex(frame, "1 ± 5% & more")
    for expected in (r"\$a\_b\$", r"50\%", r"\textbackslash{}input\{x\}", "{[}a{]}", r"1 $\pm$\,5\% \& more"):
        assert expected in text
    assert r"\begin{tabular}{lr}" in text


def test_a_meaningful_index_becomes_columns_and_row_numbers_do_not():
    frame = pd.DataFrame({"set": ["a", "b"], "runs": [3, 4], "mean": [0.1 + 0.2, 1.0]})
    assert tables.to_csv(frame.set_index("set")) == tables.to_csv(frame)
    assert cells.as_text(frame.iloc[::-1]).to_numpy().tolist() == [["b", "4", "1.0"], ["a", "3", "0.3"]]
    assert list(cells.flatten(frame.groupby("set").agg({"mean": ["min"]}))) == ["set", "mean min"]


def test_an_empty_table_keeps_its_headings():
    assert tables.to_markdown(pd.DataFrame(columns=["a", "b"])).startswith("| a | b |\n")


def test_winners_are_bold_in_every_form():
    scores = pd.DataFrame({"A": [1.5, 2.5], "B": [2.0, 1.0]}, index=pd.Index(["x", "y"], name="set"))
    winners = scores.eq(scores.max(axis=1), axis=0)
    assert "| x | 1.5 | **2** |" in tables.to_markdown(scores, bold=winners)
    assert r"y & \textbf{2.5} & 1 \\" in tables.to_latex(scores, bold=winners)
    assert tables.to_html(scores, bold=winners).count("<b>") == 2
    with pytest.raises(ValueError, match="bold has 1 rows"):
        tables.to_markdown(scores, bold=winners[:1])
