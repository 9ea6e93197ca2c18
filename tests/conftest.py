import os
from pathlib import Path

import matplotlib
import pytest
from hypothesis import settings

matplotlib.use("Agg")  # not through MPLBACKEND, which the kernels of nbval would inherit

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

_DATA = Path(os.environ["SEAML_DATA"]).resolve() if os.environ.get("SEAML_DATA") else None


@pytest.fixture(scope="session")
def data_dir():
    """The folder of full data sets. Tests that take it are skipped where there is none."""
    if _DATA is None or not _DATA.is_dir():
        pytest.skip("needs the data sets: set SEAML_DATA to their folder")
    return _DATA


@pytest.fixture(scope="session", autouse=True)
def _away_from_the_users_files(tmp_path_factory):
    """A test sees data only through `data_dir`, and never the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("SEAML_DATA", raising=False)
        patch.setenv("SEAML_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield
