"""`--style`: the user's sheet wins, and figures fit the width that it gives."""

import matplotlib
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from seaml_lib.plots import STYLE_VARIABLE
from seaml_lib.plots.style import use_style
from seaml_lib.plots.user_style import check_sheet, fit_to_sheet
from seaml_lib.suite import Run

JOURNAL = 'font.family: serif  # a comment\nfont.size: 8\nfigure.figsize: 3.3, 2.5\ntext.color: "#102030"\n'


@pytest.fixture
def sheet(tmp_path, monkeypatch):
    path = tmp_path / "journal.mplstyle"
    path.write_text(JOURNAL)
    monkeypatch.setenv(STYLE_VARIABLE, str(path))
    with matplotlib.rc_context():
        yield path


def three_panels():
    figure = Figure(figsize=(7, 2.6))
    axes = figure.subplots(1, 3, sharey=True)
    for ax in axes:
        ax.set(
            title="A title that is so very long that it needs a second line, with $a + b$", xlabel="dimension"
        )
    for number in range(6):
        axes[0].errorbar([0, 1], [number, 0], 0.1, marker="o", label=f"method {number}")
    axes[0].set_ylabel("accuracy")
    figure.legend(loc="outside lower center", ncols=6)
    return figure


@pytest.mark.filterwarnings("error")
def test_a_figure_takes_the_sheets_font_and_width_and_nothing_is_cut(sheet, tmp_path):
    sheet.write_text(JOURNAL + "figure.dpi: 100\n")
    run = Run("quick", str(tmp_path))
    use_style()  # as an explorer does later
    figure = three_panels()
    run.save_figure("f", figure, pd.DataFrame({"x": [1]}), "Caption.")
    with Image.open(tmp_path / "f.png") as picture:
        assert picture.width == 330
    texts = [text for text in figure.findobj(Text) if text.get_text()]
    assert {(text.get_fontsize(), *text.get_fontfamily()) for text in texts} == {(8, "serif")}
    assert [ax.get_subplotspec().get_geometry()[:3] for ax in figure.axes] == [(3, 1, n) for n in range(3)]
    assert [ax.get_ylabel() for ax in figure.axes] == ["accuracy"] * 3
    assert "\n" in figure.axes[0].get_title() and "$a + b$" in figure.axes[0].get_title()
    assert len(figure.legends) == 1 and len(figure.legends[0].get_texts()) == 6


def test_a_wider_figure_keeps_its_shape(sheet):
    sheet.write_text("figure.figsize: 14, 3")
    use_style()
    figure = three_panels()
    fit_to_sheet(figure, "f")
    assert figure.get_size_inches().tolist() == [14, 5.2]


def test_what_cannot_fit_is_named(sheet):
    use_style()
    figure = Figure()
    figure.text(0.5, 0.5, "W" * 60)
    with pytest.warns(UserWarning, match="wide does not fit in 3.3 inches"):
        fit_to_sheet(figure, "wide")


@pytest.mark.parametrize("line", ["font.sise: 8", "font.size: small print", "font.size 8"])
def test_a_line_that_matplotlib_would_skip_is_refused(sheet, line):
    sheet.write_text(f"# for the journal\n{line}\n")
    with pytest.raises(ValueError, match=f"Line 2 of .*{line}"):
        check_sheet(sheet)


def test_a_setting_that_cannot_hold_for_every_figure_is_named(sheet):
    sheet.write_text("axes.prop_cycle: cycler('color', ['k', 'r'])")
    with pytest.warns(UserWarning, match="each method keeps its colour"):
        check_sheet(sheet)
