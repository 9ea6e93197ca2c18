"""`make handouts` and `make slides`."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

ROOT = Path(__file__).resolve().parents[1]
LESSONS = sorted(ROOT.glob("notebooks/learn/*.ipynb"))


def build(tool, folder):
    return subprocess.run([sys.executable, ROOT / "tools" / tool, folder], capture_output=True, text=True)


def cells(path):
    return nbformat.read(path, as_version=4).cells


def test_handouts_have_all_but_the_solutions_and_their_links_work(tmp_path):
    assert build("build_handouts.py", tmp_path).returncode == 0
    for lesson in LESSONS:
        kept = [cell for cell in cells(lesson) if "<summary>" not in cell.source]
        assert len(kept) < len(cells(lesson))
        assert cells(tmp_path / lesson.relative_to(ROOT)) == kept
    assert (tmp_path / "figures" / "report.md").is_file()
    for path in tmp_path.rglob("*.*"):
        targets = re.findall(r"\]\(([\w./-]+\.\w+)(?:#[\w-]+)?\)", path.read_text("utf-8"))
        assert not [target for target in targets if not (path.parent / target).is_file()], path


def test_handouts_never_overwrite_the_lessons(tmp_path):
    (tmp_path / "tools").mkdir()
    tool = shutil.copy(ROOT / "tools" / "build_handouts.py", tmp_path / "tools")
    assert "would overwrite" in build(tool, tmp_path).stderr


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_slides_are_typeset_offline_and_fit_the_screen(tmp_path):
    pytest.importorskip("sphinx_revealjs", reason="needs the slides extra")
    playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright")
    assert build("build_slides.py", tmp_path).returncode == 0
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(offline=True, viewport={"width": 1366, "height": 768})
        page.set_default_timeout(180_000)  # it only stops a hang
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        for lesson in LESSONS:
            page.goto((tmp_path / f"{lesson.stem}.html").as_uri())
            page.wait_for_selector(".reveal.ready")
            page.keyboard.press("ArrowRight")
            assert page.evaluate("Reveal.getSlidePastCount()") == 1
            page.add_style_tag(content=".slides section { display: block !important }")
            too_full = "page => page.scrollHeight > page.clientHeight || page.scrollWidth > page.clientWidth"
            assert page.evaluate(f"[...document.querySelectorAll('.page')].findIndex({too_full})") == -1
            assert page.locator("section .MathJax").count() > 10
            assert not page.locator(".noError, .merror, .mtext[style*=red]").count()
            text = page.locator(".slides").text_content()
            assert "Exercise" in text
            assert "Solution to" not in text
            assert "$" not in text
            links = page.locator("a:not(.anchor-link)").evaluate_all(
                "all => all.map(a => a.getAttribute('href'))"
            )
            assert not [link for link in links if not (tmp_path / link).is_file()]
    assert not [url for url in requests if url.startswith("http")]
