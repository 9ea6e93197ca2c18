"""`make site`: every notebook has a page, and mathematics is typeset without the network."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from seaml_lib.suite.notebooks import list_notebooks

ROOT = Path(__file__).resolve().parents[1]
UNTOUCHED = ".math.notranslate:not(:has(.MathJax))"
TYPESET = "() => new Promise(done => MathJax.Hub.Register.StartupHook('End', () => done()))"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    pytest.importorskip("myst_nb", reason="needs the site extra")
    folder = tmp_path_factory.mktemp("site")
    subprocess.run([sys.executable, ROOT / "tools/build_site.py", folder], check=True)
    return folder


def test_the_navigation_reaches_the_gallery_and_every_notebook(site):
    home = (site / "index.html").read_text("utf-8")
    for page in ["figures/index.html", *(f"notebooks/{nb.group}/{nb.name}.html" for nb in list_notebooks())]:
        assert f'href="{page}"' in home
        assert (site / page).is_file()
    assert not list(site.rglob("private"))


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
