"""The playground's JavaScript in Node.js, and a reader's hands and eyes on its page in Chromium."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from seaml_lib.playground import Playground

PAGE = Path(__file__).resolve().parents[2] / "playground.html"
ANSWER_EACH_LINE = """
for await (const request of (await import("node:readline")).createInterface({ input: process.stdin })) {
  const [code, args] = JSON.parse(request);
  try {
    console.log(JSON.stringify({ value: (await eval(code)(...args)) ?? null }));
  } catch (error) {
    console.log(JSON.stringify({ error: error.stack }));
  }
}"""


@pytest.fixture(scope="session")
def js(tmp_path_factory):
    """``js("(a, b) => ...", a, b)`` calls a function that can use whatever the playground exports."""
    if not shutil.which("node"):
        pytest.skip("needs Node.js on PATH")
    script = tmp_path_factory.mktemp("playground") / "playground.mjs"
    script.write_text(Playground._esm + ANSWER_EACH_LINE, "utf-8")
    with subprocess.Popen(["node", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as node:

        def call(code, *arguments):
            node.stdin.write(json.dumps([code, arguments]).encode() + b"\n")
            node.stdin.flush()
            answer = json.loads(node.stdout.readline())
            assert "error" not in answer, answer["error"]
            return answer["value"]

        yield call


@pytest.fixture(scope="session")
def solved(js):
    """The result that the page's model gives for some settings."""
    return lambda settings: js("settings => sceneOf({ ...DEFAULTS, ...settings }).result", settings)


class Reader:
    def __init__(self, page):
        self.page = page
        self.root = page.locator(".seaml-playground")
        self.status = self.root.get_by_role("status")
        self.notice = self.root.locator(".notice")
        self.dialog = self.root.get_by_role("dialog")
        self.settle()

    def settle(self):
        """Wait two frames, by when the pictures have taken their size."""
        self.page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def picture(self, name):
        return self.root.get_by_role("application", name=name)

    def marks(self, selector):
        """Where on the screen the marks of the first such path are."""
        path = self.root.locator(f"{selector}[d^=M]:visible").first
        corner = path.locator("..").bounding_box()
        places = re.findall(r"M([-\d.]+),([-\d.]+)", path.get_attribute("d"))
        return [(corner["x"] + float(x), corner["y"] + float(y)) for x, y in places]

    def mark(self, selector):
        return self.marks(selector)[0]

    def centre(self, selector, number=0):
        box = self.root.locator(f"{selector}:visible").nth(number).bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def handle(self, number):
        return self.centre(".handle", number)

    def drag(self, start, right, down):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(start[0] + right, start[1] + down, steps=2)
        self.page.mouse.up()

    def swipe(self, start, right, down):
        """Slide a finger."""
        screen = self.page.context.new_cdp_session(self.page)
        for step in range(5):
            place = {"x": start[0] + right * step / 4, "y": start[1] + down * step / 4}
            kind = "touchMove" if step else "touchStart"
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [place]})
            self.settle()
        self.page.wait_for_timeout(150)  # a finger that rests before it lifts flings nothing
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        self.settle()

    def button(self, name):
        return self.root.get_by_role("button", name=name, exact=True)

    def press(self, name):
        self.button(name).click()

    def choose(self, menu, value=None, label=None):
        self.root.get_by_role("combobox", name=menu, exact=True).select_option(value, label=label)

    def slide(self, name, share):
        self.root.get_by_role("slider", name=name, exact=True).fill(str(share))

    def metric(self):
        text = self.root.locator(".matrix").inner_text()
        return [float(entry) for entry in text.replace("\N{MINUS SIGN}", "-").split()]

    def accuracy(self):
        return float(self.root.locator(".score.rule b").inner_text().rstrip("%"))

    def count_points(self):
        paths = self.root.locator(".points .training").all()
        return sum(path.get_attribute("d").count("M") for path in paths)

    def sight(self):
        """The view's words and numbers, and its training points."""
        self.settle()
        view = self.root.locator(".view:visible")
        return view.inner_text(), view.locator(".training").evaluate_all(
            "all => all.map(each => each.outerHTML)"
        )

    def clipboard(self):
        return self.page.evaluate("navigator.clipboard.readText()")

    def wait_for_address(self, part):
        self.page.wait_for_url(lambda url: part in url)


@pytest.fixture(scope="module")
def browser():
    sync_api = pytest.importorskip("playwright.sync_api", reason="needs playwright, from the test extra")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("needs chromium on PATH")
    with sync_api.sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def visit(browser, tmp_path):
    """Open the committed page, or a saved one. No page may raise an error, or ask for anything but itself."""
    faults = []
    pages = []

    def note_request(request):
        if not request.is_navigation_request():
            faults.append(request)

    def open_page(address="", playground=None, phone=False):
        path = PAGE
        if playground:
            path = tmp_path / "saved.html"
            playground.save(path)
        size = {"width": 375, "height": 667} if phone else {"width": 1366, "height": 768}
        clipboard = ["clipboard-read", "clipboard-write"]
        page = browser.new_page(
            offline=True, viewport=size, has_touch=phone, is_mobile=phone, permissions=clipboard
        )
        pages.append(page)
        page.set_default_timeout(60_000)  # it only stops a hang
        page.on("pageerror", faults.append)
        page.on("console", faults.append)
        page.on("request", note_request)
        page.goto(address if address.startswith("file:") else path.as_uri() + address)
        assert not faults
        return Reader(page)

    yield open_page
    for page in pages:
        page.close()
    assert not faults
