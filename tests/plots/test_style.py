import pytest
from matplotlib.figure import Figure

from seaml_lib.plots.style import method_style, plain_text

METHODS = "Euclidean ITML SEA-ITML LMNN DML-eig LDML KISSME SVM SEAML SEAML-fixed PCA".split()  # noqa: SIM905


@pytest.mark.parametrize("key", ["color", "marker"])
def test_methods_that_share_a_figure_differ_in_both_colour_and_marker(key):
    assert len({method_style(name)[key] for name in METHODS}) == len(METHODS)


def test_class_names_and_the_papers_spellings_agree():
    assert method_style("DMLEig") == method_style("DML-eig")
    assert method_style("TraceRatio") == method_style("trace ratio")


@pytest.mark.parametrize("label", ["$a_b$", r"$\nonsense$", r"\$x$", "_hidden", "50%"])
def test_a_label_is_drawn_as_text_and_reaches_the_legend(label):
    figure = Figure()
    ax = figure.subplots()
    ax.plot([0, 1], label=plain_text(label), **method_style(label))
    (text,) = ax.legend().get_texts()
    figure.canvas.draw()
    drawn, is_math = text._preprocess_math(text.get_text())
    assert (drawn.lstrip("\N{ZERO WIDTH SPACE}"), is_math) == (label, False)
