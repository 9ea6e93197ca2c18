"""Write playground.html from the widget's sources, and photograph it as docs/playground.png."""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

from seaml_lib.plots.explorers import Playground

ROOT = Path(__file__).resolve().parents[1]
PAGE, PICTURE = ROOT / "playground.html", ROOT / "docs" / "playground.png"


def photograph(chromium: str) -> None:
    """The page as it opens, with the pointer on a pair."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        page = browser.new_page(
            offline=True, viewport={"width": 1200, "height": 620}, device_scale_factor=1.5
        )
        page.on("pageerror", print)
        page.goto(PAGE.as_uri())
        page.add_style_tag(content="header { display: none } .seaml-playground { padding: 10px }")
        page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        page.get_by_role("application", name="Pairs and bounds").hover(position={"x": 222, "y": 104})
        page.locator(".seaml-playground").screenshot(path=PICTURE)


if __name__ == "__main__":
    Playground().save(PAGE)
    if chromium := shutil.which("chromium") or shutil.which("chromium-browser"):
        photograph(chromium)
    else:
        print(f"{PICTURE.name} was left as it is, since chromium is not on the PATH.")
    print(f"Open {PAGE}")
