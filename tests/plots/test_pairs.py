import numpy as np
import pytest
from matplotlib.figure import Figure

from seaml_lib.plots.pairs import draw_pair


@pytest.mark.parametrize(("pictures", "drawn"), [(None, 0), (np.ones((2, 4, 4)), 2)])
def test_a_pair_is_named_and_has_no_frame(pictures, drawn):
    ax = Figure().subplots()
    draw_pair(ax, pictures, ["First_0001", "$x$_0002"], "same person")
    assert len(ax.images) == drawn
    assert not ax.get_frame_on()
    assert (ax.get_title(), ax.get_xlabel()) == ("same person", "First 0001\n\\$x\\$ 0002")
