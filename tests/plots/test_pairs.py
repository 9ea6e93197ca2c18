import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from seaml_lib.plots.pairs import draw_decisions, draw_photographs


def pairs(similar, **distances):
    return pd.DataFrame({"first": "First_0001", "second": "$x$_0002", "similar": similar, **distances})


def test_photographs_stand_in_their_pairs_order_over_names_that_stay_text():
    pictures = np.arange(16.0)[:, None, None] * np.ones((4, 4))
    figure = draw_photographs(pairs([True] * 4 + [False] * 4), pictures)
    plt.close(figure)
    last = figure.axes[-1]
    assert [image.get_array()[0, 0] for image in last.images] == [14, 15]
    assert (last.get_title(), last.get_xlabel()) == ("different people", "First 0001\n\\$x\\$ 0002")


def test_each_pair_gets_its_arrow_and_its_decision():
    ax = Figure().subplots()
    draw_decisions(ax, pairs([True, True, False, False], before=2, after=[1, 6, 3, np.nan], threshold=4))
    assert list(ax.lines[0].get_xdata()) == [0.5, 0.25]
    decisions = [label.get_text() for label in ax.child_axes[0].get_yticklabels()]
    assert decisions == ['"same":\nright', '"different":\nwrong', '"same":\nwrong', "no features"]
