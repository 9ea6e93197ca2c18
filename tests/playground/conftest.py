"""A reader's hands and eyes on the playground, wherever it is shown."""

import re
import shutil

import pytest


class Reader:
    def __init__(self, page):
        self.page, self.root = page, page.locator(".seaml-playground")
        self.status, self.matrix = self.root.get_by_role("status"), self.root.locator(".matrix")
        self.root.locator("svg:visible").first.wait_for()
        self.settle()

    def settle(self):
        """Wait two frames, by when the pictures have taken their size."""
        self.page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def mark(self, selector):
        """Where on the screen the first mark of a path is."""
        path = self.root.locator(f"{selector}[d^=M]:visible").first
        corner = path.locator("..").bounding_box()
        x, y = re.match(r"M([\d.]+),([\d.]+)", path.get_attribute("d")).groups()
        return corner["x"] + float(x), corner["y"] + float(y)

    def handle(self, number):
        box = self.root.locator(".handle:visible").nth(number).bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def drag(self, start, right, down):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(start[0] + right, start[1] + down, steps=2)
        self.page.mouse.up()

    def press(self, name):
        self.root.get_by_role("button", name=name, exact=True).click()

    def metric(self):
        return [float(entry.replace("\N{MINUS SIGN}", "-")) for entry in self.matrix.inner_text().split()]

    def accuracy(self):
        return float(self.root.locator(".score.rule b").inner_text().rstrip("%"))

    def numbers(self):
        """The accuracies, the metric and the gap, as they are written."""
        return self.root.locator(".scores").inner_text().split("duality")[0]


@pytest.fixture
def reader_of():
    return Reader


@pytest.fixture(scope="module")
def browser():
    sync_api = pytest.importorskip("playwright.sync_api", reason="needs playwright, from the test extra")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on PATH")
    with sync_api.sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)
