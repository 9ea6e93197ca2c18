"""The article is short, and each number in it or in the README is shown where its link leads."""

import re
from pathlib import Path

import pandas as pd
import pytest

from seaml_lib.experiments.claims import NO_GAIN, UNTESTED
from seaml_lib.publishing.article import fill_in

ROOT = Path(__file__).resolve().parents[1]
ARTICLE = ROOT / "figures/report.md"
CITED = re.compile(r"\[(-?\d+(?:\.(\d+))?)\]\(([^)]+)\)")
LINK = re.compile(r"\[([^\]]*)\]\(([^)#]*)[^)]*\)")


def is_shown(number, decimals, table):
    shown = re.findall(r"-?\d+\.?\d*", table.read_text("utf-8"))
    return any(abs(float(each) - float(number)) <= 0.5001 * 10 ** -len(decimals) for each in shown)


@pytest.mark.parametrize("page", [ARTICLE, ROOT / "README.md"], ids=lambda page: page.name)
def test_each_number_links_to_a_table_that_shows_it(page):
    text = page.read_text("utf-8")
    cited = CITED.findall(text)
    assert cited
    assert not [each for each in cited if not is_shown(each[0], each[1], page.parent / each[2])]
    prose = LINK.sub("", re.sub(r"```.*?```|Python 3\.\d+ to 3\.\d+|90%", "", text, flags=re.DOTALL))
    assert not re.findall(r"\d+\.\d+|\d+%", prose)


def test_the_readme_quotes_the_means_of_the_right_methods():
    table2 = pd.read_csv(ROOT / "figures/table2.csv").groupby("method")["mean"].mean()
    ranks = pd.read_csv(ROOT / "figures/extensions/extensions_ranks.csv").set_index("method")["mean"]
    expected = [table2["SEAML"], table2["Euclidean"], table2["ITML"], ranks["AutoMetric"]]
    quoted = [number for number, _, _ in CITED.findall((ROOT / "README.md").read_text("utf-8"))]
    assert quoted == [f"{value:.1f}" for value in expected]


def test_the_article_is_short_and_each_section_has_one_figure():
    text = ARTICLE.read_text("utf-8")
    assert len(LINK.sub(r"\1", text).split()) <= 2500
    assert {section.count("![") for section in text.split("\n## ")[1:]} == {1}


@pytest.mark.parametrize("page", [ARTICLE, ROOT / "figures/report/appendix.md"], ids=lambda page: page.name)
def test_every_link_leads_to_a_file(page):
    targets = [target for _, target in LINK.findall(page.read_text("utf-8"))]
    assert not [target for target in targets if not (page.parent / target).is_file()]


def test_only_a_claim_without_an_estimate_is_untested():
    findings = pd.read_csv(ROOT / "figures/findings.csv")
    assert list(findings) == ["claim", "verdict", "estimate", "low", "high", "evidence", "data"]
    assert set(findings["data"]) == {"paper", "substitute"}
    assert (findings["estimate"].isna() == (findings["verdict"] == UNTESTED)).all()
    tested = findings.dropna(subset="estimate")
    assert tested["estimate"].between(tested["low"], tested["high"]).all()
    narrow = findings[findings["verdict"].str.startswith(NO_GAIN)]
    assert (narrow["verdict"].str.removeprefix(NO_GAIN).astype(float) >= narrow["high"]).all()


def test_a_template_cannot_cite_a_number_that_is_missing(tmp_path):
    template = tmp_path / "page.md"
    template.write_text('{{ gain | cite("t.md") }}')
    assert fill_in(template, gain=-0.04) == "[0.0](t.md)"
    with pytest.raises(ValueError, match=r"t\.md does not have"):
        fill_in(template, gain=float("nan"))
