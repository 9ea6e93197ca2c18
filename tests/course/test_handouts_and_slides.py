"""`make handouts` and `make slides`, outside git, from lessons that were answered, failed and saved."""

import importlib
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_output

pytestmark = pytest.mark.slow

ROOT = Path(__file__).resolve().parents[2]
LESSONS = sorted(ROOT.glob("notebooks/learn/*.ipynb"))
GIVEAWAYS = re.compile(r"SECRET|: correct\.|not right yet|Solution to|Notes on the discussion")
OWN_WORDS = "We meet on Tuesdays."
each_lesson = pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.stem)


def cells_of(path):
    return nbformat.read(path, as_version=4).cells


def tags_of(cell):
    return cell.metadata.get("tags", [])


def count_figures(cells):
    return sum("image/png" in output.get("data", {}) for cell in cells for output in cell.get("outputs", ()))


def printed_by(cells):
    return [output.text for cell in cells for output in cell.get("outputs", ()) if "text" in output]


def work_through(path):
    """Leave a lesson as Run All does: the first answer is right, and the second stops the run."""
    notebook = nbformat.read(path, as_version=4)
    cells = notebook.cells
    stubs = [place for place, cell in enumerate(cells) if "exercise" in tags_of(cell)]
    for place in stubs:
        cells[place].source = cells[place].source.replace("raise NotImplementedError", "return SECRET")
    cells[stubs[0] + 1].outputs = [new_output("stream", text="Exercise 1: correct.\n")]
    for cell in cells[stubs[1] :]:
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
    cells[stubs[1] + 1].outputs = [new_output("error", ename="WrongAnswer", evalue="not right yet")]
    cells.insert(stubs[0], new_code_cell("SECRET = 1 / 0"))
    cells[0].source += f" {OWN_WORDS}"
    nbformat.write(notebook, path)


@pytest.fixture(scope="module")
def teachers_copy(tmp_path_factory):
    copy = tmp_path_factory.mktemp("teacher")
    for folder in ("tools", "notebooks", "figures"):
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns(".*", "records", "quick"))
    shutil.copy(ROOT / "playground.html", copy)
    for path in sorted(copy.glob("notebooks/learn/*.ipynb")):
        work_through(path)
    shutil.copy(path, path.with_stem(f"{path.stem}-Copy1"))
    return copy


def build(copy, tool, *arguments):
    command = [sys.executable, copy / "tools" / tool, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.fixture(scope="module")
def handouts(teachers_copy):
    tried_out = teachers_copy / "handouts/notebooks/learn/.ipynb_checkpoints/01_mahalanobis-checkpoint.ipynb"
    tried_out.parent.mkdir(parents=True)
    tried_out.write_text("SECRET")
    done = build(teachers_copy, "build_handouts.py")
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("kept your edit") == done.stdout.count("left out the added cell") == 7
    return teachers_copy / "handouts"


@each_lesson
def test_a_handout_is_the_whole_lesson_in_the_teachers_words_without_solutions(lesson, handouts):
    given = cells_of(handouts / lesson.relative_to(ROOT))
    wanted = [cell for cell in cells_of(lesson) if "solution" not in tags_of(cell)]
    wanted[0].source += f" {OWN_WORDS}"
    assert [cell.source for cell in given] == [cell.source for cell in wanted]
    assert count_figures(given) == count_figures(wanted) >= 3
    assert printed_by(given) == printed_by(wanted)


def test_the_handouts_hold_no_answer_and_their_links_work(handouts):
    assert len(list(handouts.glob("notebooks/learn/*.ipynb"))) == len(LESSONS)
    for path in [*handouts.rglob("*.md"), *handouts.rglob("*.ipynb")]:
        text = path.read_text("utf-8")
        assert not GIVEAWAYS.search(text), path
        targets = re.findall(r"\]\(([\w./-]+\.\w+)(?:#[\w=-]+)?\)", text)
        served = [target.replace("/files/", f"{handouts}/") for target in targets]
        assert not [target for target in served if not (path.parent / target).is_file()], path


def test_the_handouts_run(handouts, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tools")
    notebooks = [cells_of(path) for path in sorted(handouts.glob("notebooks/learn/*.ipynb"))]
    importlib.import_module("lessons").execute(notebooks)
    checks = [cell for cells in notebooks for cell in cells if "check" in tags_of(cell)]
    assert [text.split(": ")[1] for text in printed_by(checks)] == ["not attempted.\n"] * len(checks)


def test_handouts_never_overwrite_the_lessons(teachers_copy):
    assert "would overwrite" in build(teachers_copy, "build_handouts.py", teachers_copy).stderr


@pytest.fixture(scope="module")
def decks(teachers_copy):
    pytest.importorskip("sphinx_revealjs", reason="needs the slides extra")
    done = build(teachers_copy, "build_slides.py")
    assert done.returncode == 0, done.stderr
    return teachers_copy / "slides"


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


# A figure's labels are set in 12 points, which is 16 pixels at its natural size.
LABEL_PIXELS = """figures => figures.map(figure =>
    16 * Math.min(figure.clientWidth / figure.naturalWidth, figure.clientHeight / figure.naturalHeight))"""
TOO_FULL = """pages => pages
    .filter(page => page.scrollHeight > page.clientHeight || page.scrollWidth > page.clientWidth)
    .map(page => page.firstChild.textContent)"""


@each_lesson
def test_a_deck_has_every_figure_no_answer_and_one_legible_slide_a_topic(lesson, decks, present):
    page = present(lesson)
    page.keyboard.press("ArrowRight")
    assert page.evaluate("Reveal.getSlidePastCount()") == 1
    page.add_style_tag(content=".slides section { display: block !important }")
    text = page.locator(".slides").text_content()
    assert OWN_WORDS in text
    assert not GIVEAWAYS.search(text)
    assert page.locator(".page:has(h3) > .highlight:last-child").count() >= 3

    assert "$" not in text
    assert not page.locator(".noError, .merror, .mtext[style*=red]").count()
    assert page.locator(".page").evaluate_all(TOO_FULL) == []
    headings = page.locator(".page > :first-child").all_text_contents()
    assert len(set(headings)) == len(headings), "a topic has outgrown its slide"
    labels = page.locator(".figure").evaluate_all(LABEL_PIXELS)
    assert len(labels) == count_figures(cells_of(lesson))
    assert min(labels) >= 20
    assert "fontsize" not in lesson.read_text("utf-8")

    links = [link.get_attribute("href") for link in page.locator(".page a:not(.anchor-link)").all()]
    assert not [link for link in links if not (decks / link.split("#")[0]).is_file()]
    assert any("#tour=" in link for link in links)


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
