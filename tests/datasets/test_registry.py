import re

import numpy as np
import pandas as pd
import pytest

from seaml_lib.datasets import (
    BUNDLED_SETS,
    TABLE1_SETS,
    DataUnavailable,
    is_available,
    load_dataset,
    status_table,
)
from seaml_lib.datasets.registry import SETS
from seaml_lib.datasets.sources import FILES

# Rows, columns, classes, and the sizes of the smallest and largest class, from the sets' descriptions.
DESCRIBED = {
    "wine": (178, 13, 3, 48, 71),
    "iris": (150, 4, 3, 50, 50),
    "segmentation": (2310, 19, 7, 330, 330),
    "letter": (20000, 16, 26, 734, 813),
    "sonar": (208, 60, 2, 97, 111),
    "waveform": (5000, 21, 3, 1647, 1696),
    "diabetes": (768, 8, 2, 268, 500),
    "ionosphere": (351, 34, 2, 126, 225),
    "breast": (569, 30, 2, 212, 357),
    "face": (400, 4096, 40, 10, 10),
    "cardiotocography": (2126, 21, 10, 53, 579),
    "digits": (1797, 64, 10, 174, 183),
    "orl": (400, 10304, 40, 10, 10),
    "umist": (575, 644, 20, 19, 48),
    "yale": (165, 1024, 15, 11, 11),
    "yale64": (165, 4096, 15, 11, 11),
    "pie": (2856, 1024, 68, 42, 42),
    "usps": (9298, 256, 10, 708, 1553),
    "fashion-mnist": (70000, 784, 10, 7000, 7000),
    "reuters": (8293, 18933, 65, 1, 3713),
    "20newsgroups": (18846, 26214, 20, 628, 999),
}


@pytest.mark.parametrize("name", DESCRIBED)
def test_a_set_is_as_described(name, request):
    folder = None if name in BUNDLED_SETS else request.getfixturevalue("data_dir")
    if not is_available(name, folder):
        pytest.skip(f"{name} is not in SEAML_DATA")
    data = load_dataset(name, folder, download=False)
    counts = np.bincount(data.y)
    assert (*data.X.shape, len(data.class_names), counts.min(), counts.max()) == DESCRIBED[name]
    assert data.X.dtype == float
    if name in TABLE1_SETS:
        assert data.n_train + data.n_test == len(data.y)
    if data.train_index is not None:
        assert sorted([*data.train_index, *data.test_index]) == list(range(len(data.y)))


def test_optdigits_leaves_out_the_writer_dependent_part(data_dir):
    data = load_dataset("optdigits", data_dir, download=False)
    rows = np.loadtxt(data_dir / "optdigits/optdigits.tra", delimiter=",", max_rows=1934 + 946)
    np.testing.assert_array_equal(np.column_stack([data.X, data.y]), rows)


def test_cardiotocography_does_not_leak_its_label(data_dir):
    data = load_dataset("cardiotocography", data_dir, download=False)
    best = np.abs(np.corrcoef(data.X.T, pd.get_dummies(data.y).T)[:21, 21:]).max()
    assert best < 0.95
    assert data.X[:, 1].max() < 1  # accelerations per second, not counts


@pytest.mark.parametrize("name", ["face", "umist", "yale", "orl"])
def test_faces_are_upright(name, data_dir):
    data = load_dataset(name, data_dir, download=False)
    mean = data.X.mean(axis=0).reshape(data.image_shape)
    if name == "umist":  # profiles are not symmetric, but a wrong reshape is not smooth
        assert np.abs(np.diff(mean)).mean() < 0.5 * mean.std()
    else:
        assert np.abs(mean - mean[:, ::-1]).mean() < np.abs(mean - mean[::-1]).mean()


def test_the_registry_is_complete():
    assert len(TABLE1_SETS) == 12
    assert all(file in FILES for entry in SETS.values() for file in entry.files)
    for source in FILES.values():
        assert source.sha256 is None or re.fullmatch("[0-9a-f]{64}", source.sha256)
        assert source.urls or source.advice


def test_a_missing_set_says_which_file_to_put_where(tmp_path):
    assert not is_available("sonar", tmp_path)
    with pytest.raises(DataUnavailable) as caught:
        load_dataset("sonar", tmp_path, download=False)
    assert str(tmp_path / "sonar" / "sonar.all-data") in str(caught.value)
    assert FILES["sonar/sonar.all-data"].urls[0] in str(caught.value)


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(ValueError, match="wine, iris"):
        load_dataset("wien")


def test_status_table(tmp_path):
    (tmp_path / "sonar").mkdir()
    (tmp_path / "sonar" / "sonar.all-data").write_text("0.02,0.03")
    table = status_table(tmp_path)
    status = dict(zip(table.dataset, table.status, strict=True))
    assert [status[name] for name in ("wine", "sonar", "letter", "orl")] == [
        "bundled",
        "damaged",
        "downloadable",
        "missing",
    ]
    assert set(FILES) <= set(table.file)


def test_every_github_address_names_a_commit():
    addresses = [url for source in FILES.values() for url in source.urls if "github" in url]
    assert len(addresses) >= 9
    assert all(re.search("/[0-9a-f]{40}/", url) for url in addresses)


def test_umist_has_only_the_address_that_holds_the_registered_file():
    (address,) = FILES["umist/umist.mat"].urls  # the copy under benchmarks/ has another hash
    assert address.endswith("/data/umist.mat")
