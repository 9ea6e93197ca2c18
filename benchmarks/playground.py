"""The playground's median time from a move of the mouse to the redrawn page, at 400 pairs, in Chromium.

The time is CPU time, read from the browser's own trace. It covers the event, the solves, the pictures, style,
layout and paint. A second figure adds the threads that turn the painted page into pixels, with no graphics
card.
"""

import json
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from playwright.sync_api import Locator, Page, sync_playwright

from benchmarks.timing import COLUMNS

PAGE = Path(__file__).resolve().parents[1] / "playground.html"
BUDGET_MS = 16.0
MOVES = 40
TRACED = ["devtools.timeline", "disabled-by-default-devtools.timeline"]
SCORES = """new Promise(done => requestAnimationFrame(() => setTimeout(done)))
    .then(() => document.querySelector(".scores").textContent)"""


def centre(locator: Locator) -> tuple[float, float]:
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def grips(page: Page) -> Iterator[tuple[str, tuple[float, float]]]:
    """A point's move draws the pairs again and solves the baselines too. A curve's solves one problem."""

    def first_point() -> tuple[float, float]:
        page.get_by_role("application", name="Points").press("Space")
        return centre(page.locator("[aria-label=Points] .mark"))

    yield "a point", first_point()
    for rule, handle in (("Adaptive", 0), ("Fixed", 1), ("Freehand", 18)):
        page.get_by_role("button", name=rule, exact=True).click()
        yield f"a curve, {rule.lower()}", centre(page.locator(".handle:visible").nth(handle))
    yield "a point, under a drawn rule", first_point()


def trace_of_a_drag(page: Page, x: float, y: float) -> pd.DataFrame:
    page.mouse.move(x, y)
    page.mouse.down()
    page.context.browser.start_tracing(page=page, categories=TRACED)
    answers = set()
    for step in range(1, MOVES + 1):
        page.mouse.move(x + step, y - 2 * step)
        answers.add(page.evaluate(SCORES))
    events = json.loads(page.context.browser.stop_tracing())["traceEvents"]
    page.mouse.up()
    assert len(answers) > MOVES / 2  # a drag that missed its mark would flatter
    assert page.locator("small:visible", has_text="400 ").count() == 1  # the number of pairs
    return pd.json_normalize(events).sort_values("ts")


def milliseconds(trace: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """For each move, the CPU time of the page's tasks that handle it or paint, and that of rasterising."""
    moves = trace[trace["args.data.type"] == "pointermove"]
    assert len(moves) == MOVES
    thread = trace[trace["tid"] == moves["tid"].iloc[0]]
    tasks = thread[thread["name"] == "RunTask"]
    painting = thread[thread["name"].isin(["UpdateLayoutTree", "Layout", "Paint"])]
    starts = pd.concat([moves, painting])["ts"]
    enclosing_tasks = tasks["ts"].searchsorted(starts, side="right") - 1
    busy = tasks.iloc[sorted(set(enclosing_tasks))]

    def by_move(events: pd.DataFrame) -> pd.Series:
        move = moves["ts"].searchsorted(events["ts"] + events["dur"])
        microseconds = events["tdur"].groupby(move).sum()
        return microseconds.reindex(range(1, MOVES + 1), fill_value=0) / 1000

    return by_move(busy), by_move(trace[trace["name"] == "RasterTask"])


def run() -> pd.DataFrame:
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        print("playground: skipped, since it needs chromium on the PATH", file=sys.stderr)
        return pd.DataFrame()
    rows = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        page = browser.new_page(offline=True, viewport={"width": 1366, "height": 768})
        page.goto(PAGE.as_uri())
        for name, grip in grips(page):
            paint, raster = milliseconds(trace_of_a_drag(page, *grip))
            row = {"case": f"dragging {name}", "against": "the budget", "unit": "ms", "target": 1.0}
            row["ours"] = paint.median()
            row["theirs"] = BUDGET_MS
            row["ratio"] = BUDGET_MS / paint.median()
            row["with_rasterising"] = (paint + raster).median()
            rows.append(row)
    return pd.DataFrame(rows, columns=[*COLUMNS, "with_rasterising"])
