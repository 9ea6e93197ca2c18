import matplotlib
import pytest


@pytest.fixture(autouse=True)
def _restore_the_style():
    with matplotlib.rc_context():
        yield
