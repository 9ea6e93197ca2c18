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
    report = Path("figures", "report.md")
    assert (tmp_path / report).read_text("utf-8") == (ROOT / report).read_text("utf-8")
    for path in [*tmp_path.rglob("*.md"), *tmp_path.rglob("*.ipynb")]:
        targets = re.findall(r"\]\(([\w./-]+\.\w+)(?:#[\w-]+)?\)", path.read_text("utf-8"))
        assert not [target for target in targets if not (path.parent / target).is_file()], path


def test_handouts_never_overwrite_the_lessons(tmp_path):
    (tmp_path / "tools").mkdir()
    tool = shutil.copy(ROOT / "tools" / "build_handouts.py", tmp_path / "tools")
    assert "would overwrite" in build(tool, tmp_path).stderr


@pytest.fixture(scope="module")
def decks(tmp_path_factory):
    pytest.importorskip("sphinx_revealjs", reason="needs the slides extra")
    folder = tmp_path_factory.mktemp("slides")
    assert build("build_slides.py", folder).returncode == 0
    return folder


@pytest.fixture(scope="module")
def present(decks):
    """Open a lesson's deck from disk. None may ask the network for anything."""
    playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright, from the test extra")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("needs chromium")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        page = browser.new_page(offline=True, viewport={"width": 1366, "height": 768})
        page.set_default_timeout(180_000)  # it only stops a hang
        requests = []
        page.on("request", lambda request: requests.append(request.url))

        def open_deck(lesson):
            page.goto((decks / f"{lesson.stem}.html").as_uri())
            page.wait_for_selector(".reveal.ready")
            return page

        yield open_deck
    assert not [url for url in requests if url.startswith("http")]


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.stem)
def test_slides_are_typeset_offline_and_fit_the_screen(lesson, decks, present):
    page = present(lesson)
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
    exercises = page.locator(".page:has(h3)")
    assert exercises.count() == page.locator(".page:has(h3) > .highlight:last-child").count() >= 3
    links = page.locator(".page a:not(.anchor-link)").evaluate_all(
        "all => all.map(a => a.getAttribute('href'))"
    )
    assert not [link for link in links if not (decks / link).is_file()]


def playground_in(page):
    page.evaluate("Reveal.slide(Reveal.getSlides().findIndex(slide => slide.querySelector('iframe')))")
    return page.frame_locator("iframe").locator(".seaml-playground")


def press(playground, name):
    playground.get_by_role("button", name=name, exact=True).click()


def choose(playground, data):
    playground.get_by_role("combobox", name="Data").select_option(data)


def numbers_in(parts):
    return [float(text.rstrip("%").replace("\N{MINUS SIGN}", "-")) for text in parts.all_inner_texts()]


def test_the_playgrounds_tips_in_lesson_2(present):
    playground = playground_in(present(LESSONS[1]))
    scores = playground.locator(".score b")
    press(playground, "Fixed")
    rule, adaptive, _, euclidean = numbers_in(scores)
    assert rule < euclidean < adaptive
    a, b, _, d = numbers_in(playground.locator(".matrix span"))
    assert a * d == pytest.approx(b**2, rel=0.02)

    playground.get_by_role("slider", name="u", exact=True).fill("0.57")
    assert 18 < float(re.search(r"\bu = ([\d.]+)", playground.inner_text())[1]) < 22
    assert numbers_in(scores)[0] == pytest.approx(adaptive, abs=2)

    choose(playground, "shelves")
    for _ in range(3):
        press(playground, "New sample")
        _, adaptive, fixed, _ = numbers_in(scores)
        assert fixed > adaptive


def test_the_playgrounds_tips_in_lesson_6(present):
    playground = playground_in(present(LESSONS[5]))
    status, figures = playground.get_by_role("status"), playground.locator(".figures b")

    def step():
        press(playground, "Newton step")
        return float(re.search(r"= ([\d.]+)", status.inner_text())[1])

    path = [step() for _ in range(7)]
    assert path == sorted(path) and "is the root" in status.inner_text()

    curve = playground.get_by_role("application", name="f of rho")
    curve.click(position={"x": 0.9 * curve.evaluate("node => node.clientWidth"), "y": 50})
    assert "no plane reaches" in status.inner_text()
    assert step() <= path[-1]

    choose(playground, "pancakes")
    start = numbers_in(figures)[1]
    for _ in range(6):
        step()
    ratio, accuracy, ldas_ratio, ldas_accuracy = numbers_in(figures)
    assert ratio > ldas_ratio
    assert accuracy < min(start, ldas_accuracy) - 20
