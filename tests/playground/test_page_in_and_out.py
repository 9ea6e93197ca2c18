"""What a reader brings to the page, and takes away."""

from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.image import imread
from sklearn.datasets import load_wine

from seaml_lib.playground import Playground

pytestmark = pytest.mark.slow

CLASSES = ["<b id=guest>[u] D_c", "Rosé & 'co'", "</script>blue"]
wine = load_wine(as_frame=True)
WINES = wine.data[["alcohol", "proline", "hue"]].rename(columns={"proline": "<i>Größe</i>"})
WINES["Sorte"] = np.array(CLASSES)[wine.target]
GERMAN = WINES.to_csv(index=False, sep=";", decimal=",")
DROP = """(node, text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "wines.csv"));
    node.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def open_file(reader, content):
    reader.press("Your points…")
    reader.dialog.get_by_label("CSV file").set_input_files(
        {"name": "wines.csv", "mimeType": "text/csv", "buffer": content}
    )


def downloaded(reader, picture, kind):
    with reader.page.expect_download() as download:
        reader.press(f"Download {picture} as {kind}")
    assert download.value.suggested_filename.endswith(kind.lower())
    return download.value.path()


def test_a_table_with_semicolons_and_decimal_commas_is_opened_dropped_and_pasted(visit):
    expected = visit(playground=Playground(WINES.iloc[:, :2], WINES["Sorte"], standardize=True)).metric()
    reader = visit()

    def paste():
        reader.page.evaluate("text => navigator.clipboard.writeText(text)", GERMAN)
        reader.page.keyboard.press("Control+v")

    for bring in (
        lambda: open_file(reader, GERMAN.encode()),
        lambda: reader.root.evaluate(DROP, GERMAN),
        paste,
    ):
        bring()
        reader.press("Show these points")
        assert reader.metric() == pytest.approx(expected, rel=0.01)
        shown = reader.picture("Points").locator("text").all_text_contents()
        assert set(shown) == {*CLASSES, "alcohol", "<i>Größe</i>"}
        assert reader.page.locator("#guest").count() == 0
        reader.press("Undo")

    reader.press("Your points…")
    reader.choose("Third column", label="hue")
    reader.press("Show these points")
    assert "Columns: alcohol, <i>Größe</i>, hue." in reader.sight()[0]


def test_a_bad_file_names_its_cause_and_changes_nothing(visit):
    reader = visit()
    before = reader.sight()
    for content, cause in [
        (GERMAN.encode(), "178 rows are shown"),
        (GERMAN.encode("cp1252"), "not UTF-8 text"),
        (GERMAN.encode("utf-16"), "not UTF-8 text"),
        (b"1,2,a\n" * 4 + b"3,4,b\n" * 4, "two training points that differ"),
    ]:
        open_file(reader, content)
        reader.dialog.get_by_role("alert").get_by_text(cause).wait_for()
        assert reader.button("Show these points").is_enabled() == ("shown" in cause)
        reader.press("Close")
    assert reader.sight() == before
    assert reader.button("Undo").is_disabled()


def test_own_points_survive_a_reload_and_enter_a_link_only_when_asked(visit):
    reader = visit()
    open_file(reader, GERMAN.encode())
    reader.press("Show these points")
    reader.wait_for_address("#own_points_left_out")
    before = reader.sight()
    reader.page.reload()
    assert reader.sight() == before

    links = []
    for choice in ("Copy without my points", "Copy with my points"):
        reader.press("Copy link")
        reader.press(choice)
        reader.notice.get_by_text("Copied").wait_for()
        links.append(reader.clipboard())
        reader.press("Close this note")
    assert links[0] == reader.page.url
    assert "does not carry them" in visit(links[0]).notice.inner_text()
    assert visit(links[1]).sight() == before
    assert set(Playground.from_link(links[1]).state["class_names"]) == set(CLASSES)


def test_each_picture_is_downloaded_as_svg_and_as_png(visit):
    reader = visit(playground=Playground(WINES.iloc[:, :2], WINES["Sorte"]))
    views = {"Bounds": ["Points", "Pairs and bounds"]}
    views["Trace ratio"] = ["f of rho", "The plane at this \N{GREEK SMALL LETTER RHO}", "LDA\u2019s plane"]
    for view, pictures in views.items():
        reader.press(view)
        for picture in pictures:
            reader.settle()
            svg = ElementTree.parse(downloaded(reader, picture, "SVG")).getroot()
            assert all(path.get("fill") for path in svg.findall(".//{*}path"))
            if picture == "Points":
                assert set(CLASSES) <= {text.text for text in svg.findall(".//{*}text")}
            pixels = imread(downloaded(reader, picture, "PNG"), format="png")
            assert pixels.shape[1] == round(4 * float(svg.get("width")))
            assert 0.002 < (pixels[..., :3].min(axis=2) < 0.6).mean() < 0.2  # marks on a light ground


def test_copy_as_python_gives_the_metric_after_a_drag(visit):
    reader = visit("#bounds=freehand")
    reader.drag(reader.handle(3), 150, -60)
    reader.press("Copy as Python")
    reader.dialog.get_by_text("Copied").wait_for()
    names = {"__name__": "my_rule"}
    exec(reader.clipboard(), names)
    assert names["M"].ravel() == pytest.approx(reader.metric(), rel=0.006)  # the page shows three digits


def test_a_printed_page_is_light_and_has_the_pictures_without_the_controls(visit):
    reader = visit()
    reader.page.emulate_media(media="print", color_scheme="dark")
    assert reader.root.evaluate("node => getComputedStyle(node).backgroundColor") == "rgb(255, 255, 255)"
    assert reader.root.locator("button:visible, input:visible").all_inner_texts() == ["Adaptive"]
    assert reader.root.locator(".plot:visible").count() == 2
    assert reader.page.pdf(format="A4").count(b"/Type /Page\n") == 1
