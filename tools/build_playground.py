"""Write playground.html from the widget's sources, and photograph it as docs/playground.png."""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

from seaml_lib.playground import Playground

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "playground.html"
PICTURE = ROOT / "docs" / "playground.png"
ONLY_THE_STAGE = "header, .seaml-playground .offer { display: none } .stage { padding: 10px }"
TWO_FRAMES = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


def photograph(chromium: str) -> None:
    """The page as it opens, with the pointer on a pair."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        window = {"width": 1240, "height": 670}
        page = browser.new_page(offline=True, viewport=window, device_scale_factor=1.5)
        page.on("pageerror", print)
        page.goto(PAGE.as_uri())
        page.add_style_tag(content=ONLY_THE_STAGE)
        page.evaluate(TWO_FRAMES)
        page.get_by_role("application", name="Pairs and bounds").hover(position={"x": 230, "y": 109})
        page.locator(".stage").screenshot(path=PICTURE)


if __name__ == "__main__":
    Playground().save(PAGE)
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium:
        photograph(chromium)
    else:
        print(f"{PICTURE.name} was left as it is, since chromium is not on the PATH.")
    print(f"Open {PAGE}")
