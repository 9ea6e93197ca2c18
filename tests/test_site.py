"""`make site`: every notebook has a page, and mathematics is typeset without the network."""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import pytest

import seaml_lib
from seaml_lib.suite.notebooks import list_notebooks

pytestmark = pytest.mark.slow

ROOT = Path(__file__).resolve().parents[1]
UNTOUCHED = ".math.notranslate:not(:has(.MathJax))"
TOO_WIDE = """() => [document.documentElement, ...document.querySelectorAll("article table")]
    .filter(each => !each.closest(".gallery"))  // those scroll sideways
    .filter(each => each.getBoundingClientRect().left + each.scrollWidth > innerWidth + 1)
    .map(each => each.innerText.slice(0, 80))"""
TYPESET = "() => new Promise(done => MathJax.Hub.Register.StartupHook('End', () => done()))"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    pytest.importorskip("myst_nb", reason="needs the site extra")
    folder = tmp_path_factory.mktemp("site")
    done = subprocess.run(
        [sys.executable, ROOT / "tools/build_site.py", folder], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")  # Sphinx reports a faulty page and carries on
    return folder


def test_the_navigation_reaches_the_gallery_and_every_notebook(site):
    home = (site / "index.html").read_text("utf-8")
    for page in ["figures/index.html", *(f"notebooks/{nb.group}/{nb.name}.html" for nb in list_notebooks())]:
        assert f'href="{page}"' in home
        assert (site / page).is_file()
    for page in [
        "README",
        "figures/report/appendix",
        "reference/index",
        *(f"docs/{md.stem}" for md in ROOT.glob("docs/*.md")),
    ]:
        assert re.search(f'class="toctree-l1[^>]*><a [^>]*href="{page}.html"', home), page
    assert not list(site.rglob("private"))


def test_the_manual_leads_to_the_playground(site):
    assert 'href="../playground.html"' in (site / "docs/playground.html").read_text("utf-8")
    assert (site / "playground.html").read_bytes() == (ROOT / "playground.html").read_bytes()


def test_the_reference_describes_every_export(site):
    assert [
        name for name in seaml_lib.__all__ if not (site / f"reference/seaml_lib.{name}.html").exists()
    ] == []
    page = (site / "reference/seaml_lib.SEAML.html").read_text("utf-8")
    for expected in ('id="seaml_lib.SEAML.fit_pairs"', "Parameters", "components_"):
        assert expected in page


def test_every_link_within_the_site_leads_to_a_file(site):
    broken = set()
    for path in site.rglob("*.html"):
        article = "".join(re.findall(r"<article.*</article>", path.read_text("utf-8"), re.DOTALL))
        targets = re.findall(r'(?:href|src)="(?!\w+:|#)([^"#]+)', article)
        broken |= {(path.name, to) for to in targets if not (path.parent / unquote(to)).is_file()}
        broken |= {(path.name, text) for text in re.findall(r'class="xref myst">([^<]*)', article)}
    assert not broken


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_no_page_or_table_is_too_wide_for_a_phone(site):
    playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright")
    pages = [
        "index",
        "README",
        "figures/report/appendix",
        "figures/index",
        "docs/datasets",
        "notebooks/paper/table2",
    ]
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 390, "height": 844})
        for name in [*pages, "reference/index", "reference/seaml_lib.SEAML"]:
            page.goto((site / f"{name}.html").as_uri())
            assert page.evaluate(TOO_WIDE) == [], name


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_every_formula_is_typeset_offline(site):
    playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright")
    pages = [path for path in sorted(site.rglob("*.html")) if b'class="math ' in path.read_bytes()]
    assert pages
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(offline=True)
        failed = []
        page.on("requestfailed", lambda request: failed.append(request.url))
        for path in pages:
            page.goto(path.as_uri())
            page.evaluate(TYPESET)
            assert page.locator(UNTOUCHED).all_text_contents() == [], path.name
            # MathJax boxes a formula that it cannot parse, and shows an unknown command in red.
            assert page.locator(".noError, .merror, .mtext[style*=red]").all_text_contents() == [], path.name
    # MathJax has a placeholder font at about:blank, and on a busy machine it probes for fallback fonts.
    assert {url for url in failed if not (url.startswith("file:") and url.endswith(".otf"))} <= {
        "about:blank"
    }


def test_the_article_is_the_front_page(site):
    title = (ROOT / "figures/report.md").read_text("utf-8").splitlines()[0].removeprefix("# ")
    assert f"<h1>{title}" in (site / "index.html").read_text("utf-8")


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_the_search_finds_a_reference_page_first_and_the_gallery_is_short_on_a_phone(site):
    playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 390, "height": 844}, offline=True)
        for name in ("AutoMetric", "SEAML", "solve_trace_ratio"):
            page.goto(f"{(site / 'search.html').as_uri()}?q={name}")
            first = page.locator("ul.search a").first.get_attribute("href")
            assert first.startswith(f"reference/seaml_lib.{name}.html")
        page.goto((ROOT / "figures/index.html").as_uri())
        width, height = page.evaluate("[document.documentElement.scrollWidth, document.body.scrollHeight]")
        assert width <= 390
        assert height < 15_000
