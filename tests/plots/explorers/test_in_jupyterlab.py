"""The committed notebooks in real JupyterLab, driven through headless Chromium."""

import json
import os
import secrets
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

sync_api = pytest.importorskip("playwright.sync_api", reason="needs playwright, from the test extra")
pytest.importorskip("jupyterlab", reason="needs the lab extra")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(CHROMIUM is None, reason="needs chromium on PATH")]

ROOT = Path(__file__).resolve().parents[3]
# What a browser leaves of a 1366 x 768 screen, and what JupyterLab leaves of that for a notebook.
WINDOW, PANE = {"width": 1366, "height": 650}, 520
PATIENCE = 180  # seconds; it only stops a hang
OFFLINE_BROWSER = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
OPEN = """async path => {
    const tab = await jupyterapp.commands.execute("docmanager:open", {path});
    await Promise.all([tab.revealed, tab.context.ready, tab.sessionContext.ready]);
    await tab.sessionContext.session.kernel.info;
    window.tab = tab;
}"""
ASK_THE_KERNEL = """code => new Promise(done => {
    const request = tab.sessionContext.session.kernel.requestExecute({code});
    request.onIOPub = ({content}) => (content.text || content.evalue) && done(content.text ?? content.evalue);
})"""
LAB_SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}


def announcement(folder):
    """The server's address and token, once it has finished writing them."""
    text = "".join(path.read_text() for path in folder.glob("jpserver-*.json"))
    return json.loads(text) if text.rstrip().endswith("}") else None


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """JupyterLab as `make lab` starts it, on loopback, with copied files and none of the user's settings."""
    home = tmp_path_factory.mktemp("lab")
    for folder in ("notebooks", "docs"):
        shutil.copytree(ROOT / folder, home / folder)
    (home / "figures").mkdir()
    shutil.copy(ROOT / "figures" / "report.md", home / "figures")
    shutil.copy(ROOT / "playground.html", home)
    for name, settings in LAB_SETTINGS.items():
        path = home / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(settings))
    folders = [
        "JUPYTER_CONFIG_DIR",
        "JUPYTER_DATA_DIR",
        "JUPYTER_RUNTIME_DIR",
        "JUPYTERLAB_WORKSPACES_DIR",
        "IPYTHONDIR",
    ]
    environment = os.environ | {name: str(home / name.lower()) for name in folders}
    environment |= {"JUPYTERLAB_SETTINGS_DIR": str(home / "settings"), "JUPYTER_TOKEN": secrets.token_hex()}
    (recipe,) = (line for line in (ROOT / "Makefile").read_text().splitlines() if "-m jupyterlab" in line)
    command = [sys.executable, *shlex.split(recipe)[1:-1], "--no-browser", "--allow-root"]
    command += [
        "--ip=127.0.0.1",
        "--port=0",
        "--expose-app-in-browser",
        "--LabApp.extension_manager=readonly",
    ]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    command += ["--LanguageServerManager.autodetect=False"]
    with (home / "log").open("w") as log:
        process = subprocess.Popen(command, cwd=home, env=environment, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + PATIENCE
        while not (address := announcement(home / "jupyter_runtime_dir")):
            assert process.poll() is None and time.monotonic() < deadline, (home / "log").read_text()
            time.sleep(0.1)
        yield address
    finally:
        process.terminate()  # the server shuts its kernels down
        process.wait(PATIENCE)


@pytest.fixture(scope="module")
def page(server):
    with sync_api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE_BROWSER)
        page = browser.new_page(viewport=WINDOW)
        page.set_default_timeout(1000 * PATIENCE)
        sync_api.expect.set_options(timeout=1000 * PATIENCE)
        page.goto(f"{server['url']}?token={server['token']}")
        page.wait_for_function("window.jupyterapp")
        page.evaluate("jupyterapp.restored.then(() => null)")
        page.get_by_role("heading", name="Start here").wait_for()  # it would take the focus from a later tab
        yield page
        browser.close()


class Tab:
    """One explorer's notebook, opened and run."""

    def __init__(self, page, name):
        page.evaluate(OPEN, f"notebooks/explore/explore_{name}.ipynb")
        self.page, self.root = page, page.locator("#" + page.evaluate("tab.id"))
        page.wait_for_function("jupyterapp.shell.currentWidget === tab")
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => null)")
        self.sentence = self.root.locator(".seaml-sentence")
        self.picture = self.root.locator("img.widget-image")
        self.explorer = self.root.locator(".widget-vbox")

    def is_in_view(self):
        """Without any scrolling of ours, the controls and the whole picture lie within the pane."""
        self.page.wait_for_function("image => image.naturalWidth", arg=self.picture.element_handle())
        return self.shows(self.explorer)

    def shows(self, widget):
        pane, box = self.root.locator(".jp-WindowedPanel-outer").bounding_box(), widget.bounding_box()
        return pane["y"] - 1 <= box["y"] and box["y"] + box["height"] <= pane["y"] + pane["height"] + 1

    def control(self, label):
        return self.root.locator(".widget-inline-hbox").filter(has=self.page.get_by_text(label, exact=True))

    def slide(self, label, fraction):
        """Drag a slider's handle to this fraction of its track."""
        self.control(label).locator(".noUi-handle").hover()
        track = self.control(label).locator(".noUi-base").bounding_box()
        self.page.mouse.down()
        self.page.mouse.move(track["x"] + fraction * track["width"], track["y"], steps=2)
        self.page.mouse.up()

    def look(self):
        """The pixels on the screen, once the browser has decoded the latest picture."""
        self.page.wait_for_function(
            "image => image.complete && image.naturalWidth", arg=self.picture.element_handle()
        )
        return self.picture.screenshot()

    def says(self, text):
        sync_api.expect(self.sentence).to_contain_text(text)


@pytest.fixture
def tab(page, request, tmp_path, wait_for):
    """An explorer after Run All, which must leave all of it in view. It must fit the pane after use too."""
    opened = Tab(page, request.param)
    wait_for(opened.is_in_view)
    sync_api.expect(opened.explorer.locator(".seaml-tip")).to_contain_text("Tip 1 of")
    heights = [opened.explorer.bounding_box()["height"]]
    yield opened
    heights.append(opened.explorer.bounding_box()["height"])
    page.screenshot(path=tmp_path / f"{request.param}.png")
    errors = page.locator(
        "[data-mime-type='application/vnd.jupyter.stderr'], .jp-LogConsole .jp-OutputArea-child"
    )
    messages = errors.all_inner_texts()
    page.evaluate("tab.sessionContext.shutdown().then(() => tab.dispose())")
    assert not messages
    assert max(heights) <= PANE


def opens(name):
    return pytest.mark.parametrize("tab", [name], indirect=True)


def test_the_start_notebook_opens_first_and_leads_to_the_manual_and_the_report(page):
    for link, file in [("the Python interface", "docs/api.md"), ("The report", "figures/report.md")]:
        page.get_by_role("tab", name="start.ipynb").click()
        page.get_by_role("link", name=link).click()
        heading = (ROOT / file).read_text("utf-8").splitlines()[0].removeprefix("# ")
        sync_api.expect(page.locator(".jp-MarkdownViewer h1", has_text=heading)).to_be_visible()


def test_the_last_lesson_leads_to_its_step_of_the_tour_and_to_the_report(page):
    page.evaluate(OPEN, "notebooks/learn/07_honest_evaluation.ipynb")
    page.evaluate("tab.content.scrollToItem(tab.content.widgets.length - 5)")
    with page.expect_popup() as opened:
        page.get_by_role("link", name="The tour's verdict").click()
    tour = opened.value
    tour.locator(".seaml-playground svg:visible").first.wait_for()
    assert "tour=verdict" in tour.url
    tour.close()

    page.get_by_role("link", name="report", exact=True).first.click()
    page.wait_for_function("jupyterapp.shell.currentWidget.context.path === 'figures/report.md'")
    page.evaluate("tab.sessionContext.shutdown().then(() => tab.dispose())")


def test_the_playground_is_dragged_and_python_reads_and_sets_it(page, reader_of, tmp_path, wait_for):
    notebook, reader = Tab(page, "playground"), reader_of(page)

    def python(expression):
        return json.loads(page.evaluate(ASK_THE_KERNEL, f"print(__import__('json').dumps({expression}))"))

    wait_for(lambda: notebook.shows(reader.root))
    assert reader.root.bounding_box()["height"] <= PANE
    page.screenshot(path=tmp_path / "playground.png")
    metrics = [reader.metric()]
    reader.drag(reader.mark(".training"), 30, -90)
    metrics.append(reader.metric())
    reader.press("Freehand")
    reader.drag(reader.handle(16), 150, 20)
    metrics.append(reader.metric())
    reader.root.get_by_role("application", name="Points").press("Space")
    for key in ("Shift+ArrowUp", "Enter"):  # JupyterLab has shortcuts of its own for these
        page.keyboard.press(key)
    metrics.append(reader.metric())
    assert len({tuple(metric) for metric in metrics}) == 4
    wait_for(lambda: python("len(playground.state['points'] or [])") == 73)
    assert python("sum(playground.result['metric'], [])") == pytest.approx(metrics[-1], rel=0.006)
    assert python("type(playground.rule).__name__") == "DrawnBounds"
    page.keyboard.press("Control+z")
    wait_for(lambda: python("len(playground.state['points'])") == 72)

    reader.press("Your points…")
    table = "a;b;kind\n" + "".join(f"{k % 5},5;{k * k % 7};{'xy'[k % 2]}\n" for k in range(20))
    reader.root.get_by_role("textbox").fill(table)
    reader.press("Show these points")
    wait_for(lambda: python("playground.state['class_names']") == ["x", "y"])

    python("playground.set(view='trace_ratio', steps=10)")
    sync_api.expect(reader.status).to_contain_text("is the root")
    assert reader.root.bounding_box()["height"] <= PANE
    wait_for(lambda: python("'root' in playground.result"))
    page.evaluate("tab.sessionContext.shutdown().then(() => tab.dispose())")


@opens("bounds")
def test_the_scale_redraws_the_bounds_until_they_are_undefined(tab, wait_for):
    tab.says("D_c=20, N_d=9.49")
    first = tab.look()
    tab.slide("Scale D_max", -0.1)
    tab.says("No solution. Eq. (4) is undefined")
    sync_api.expect(tab.picture).to_be_visible()
    tab.slide("Scale D_max", 1.1)
    tab.says("D_c=1000, N_d=499")  # N_d still follows: the kernel's moves are not taken for the user's
    wait_for(lambda: tab.look() != first)
    tab.root.get_by_role("button", name="Next tip").click()
    tab.says("With D_c = 2.01, the promise 0 ≤ f_s < D_c < f_d fails")


@opens("metric")
def test_the_metric_is_solved_again(tab, wait_for):
    tab.says("expands 100%")
    first = tab.look()
    tab.slide("C", -0.1)
    tab.says("expands 0%")
    wait_for(lambda: tab.look() != first)
    tab.control("Data").locator("select").select_option("wine")
    tab.says("of 13")


@opens("verification")
def test_delta_flips_pairs_and_the_button_fits_it_again(tab, wait_for):
    tab.says("mends")
    fitted, first = tab.sentence.text_content().strip(), tab.look()
    tab.slide("δ", -0.1)
    tab.says("mends 0 and spoils 0")
    wait_for(lambda: tab.look() != first)
    tab.root.get_by_role("button", name="Fit b and δ").click()
    tab.says(fitted)


@opens("trace_ratio")
def test_newton_steps_reach_the_root(tab, wait_for):
    tab.says("A Newton step leads to")
    first = tab.look()
    for _ in range(6):
        tab.root.get_by_role("button", name="Newton step").click()
    tab.says("This is the root")
    wait_for(lambda: tab.look() != first)
    tab.slide("d", 1.1)
    tab.says("d=12")
    tab.says("This is the root")
