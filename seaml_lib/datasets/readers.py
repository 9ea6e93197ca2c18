"""One reader for each upstream file format. Pictures come out upright, as an (n, height, width) array."""

import gzip
import hashlib
import io
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
from python_calamine import CalamineWorkbook
from scipy import io as scipy_io
from scipy import sparse

from seaml_lib.datasets.archives import iter_archive
from seaml_lib.datasets.download import DataUnavailable

ORL_PIXELS_SHA256 = "2e4844a9f4fa4397058f69d6208047170f2e9d399cda18b55c1e8d28f0a83431"


class Samples(NamedTuple):
    """What a file holds. ``train_index`` is its own training part, if it has one."""

    X: np.ndarray | sparse.csr_array
    labels: np.ndarray
    train_index: np.ndarray | None = None


def read_bundled(name: str) -> Samples:
    """The set that scikit-learn's ``load_<name>`` gives, as pictures if it has them."""
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name}")()
    return Samples(bunch.get("images", bunch.data), bunch.target_names[bunch.target])


def read_uci(*paths: Path, label: int = -1, skip: int = 0) -> Samples:
    """The rows of comma-separated files, after ``skip`` lines of each. ``label`` is the class's column."""
    lines = []
    for path in paths:
        lines += path.read_text("ascii").splitlines()[skip:]
    cells = np.array([line.split(",") for line in lines if line])
    return Samples(np.delete(cells, label, axis=1).astype(float), cells[:, label])


def read_optdigits(path: Path) -> Samples:
    """The 8 x 8 digits of the file's training and validation parts, which have the paper's sizes."""
    digits = read_uci(path)
    n_rows = 1934 + 946
    return Samples(digits.X[:n_rows].reshape(-1, 8, 8), digits.labels[:n_rows])


def read_cardiotocography(path: Path) -> Samples:
    """Columns K to AE of the sheet ``Data``. The ten columns after them spell out the label."""
    sheet = CalamineWorkbook.from_path(path).get_sheet_by_name("Data")
    _, header, *records = sheet.to_python(skip_empty_area=False)
    label = header.index("CLASS")
    records = [record for record in records if record[label] != ""]  # summary rows have no class
    features = np.array([record[10:31] for record in records], dtype=float)
    return Samples(features, np.array([record[label] for record in records], dtype=int))


def read_olivetti(path: Path) -> Samples:
    """Roweis's 64 x 64 crops: ten images a person."""
    faces = scipy_io.loadmat(path)["faces"].T
    return Samples(_upright(faces, 64, 64), np.arange(len(faces)) // 10)


def read_orl(path: Path) -> Samples:
    """A zip with ``s<person>/<image>.pgm`` in any folder."""
    from PIL import Image

    images = {}
    for name, content in iter_archive(path, suffix=".pgm"):
        numbers = re.search(r"(?:^|/)s(\d+)/(\d+)\.pgm$", name)
        if numbers is None:
            continue
        person, image = map(int, numbers.groups())
        try:
            images[person, image] = Image.open(io.BytesIO(content)).tobytes()
        except (OSError, ValueError) as error:
            raise DataUnavailable(f"{name} in {path} is not a readable image. Get a fresh copy.") from error
    pixels = b"".join(images[key] for key in sorted(images))
    if hashlib.sha256(pixels).hexdigest() != ORL_PIXELS_SHA256:
        raise DataUnavailable(f"{path} does not hold the 400 ORL images unaltered. Get a fresh copy.")
    return Samples(np.frombuffer(pixels, np.uint8).reshape(400, 112, 92), np.arange(400) // 10)


def read_umist(path: Path) -> Samples:
    """One 28 x 23 image a column, with one-hot labels."""
    content = scipy_io.loadmat(path)
    return Samples(_upright(content["X"].T, 28, 23), content["Y"].toarray().argmax(axis=1))


def read_cai_faces(path: Path) -> Samples:
    """Deng Cai's square face images."""
    content = scipy_io.loadmat(path)
    side = round(content["fea"].shape[1] ** 0.5)
    return Samples(_upright(content["fea"], side, side), content["gnd"].ravel().astype(int))


def read_cai_text(path: Path) -> Samples:
    """Deng Cai's sparse term counts, whose training index starts at 1."""
    content = scipy_io.loadmat(path)
    train_index = content["trainIdx"].ravel().astype(int) - 1
    return Samples(sparse.csr_array(content["fea"]), content["gnd"].ravel().astype(int), train_index)


def read_usps(train_path: Path, test_path: Path) -> Samples:
    """The training digits, then the test digits."""
    train = np.loadtxt(train_path)
    both = np.vstack([train, np.loadtxt(test_path)])
    return Samples(both[:, 1:].reshape(-1, 16, 16), both[:, 0].astype(int), np.arange(len(train)))


def read_fashion_mnist(train_images: Path, train_labels: Path, images: Path, labels: Path) -> Samples:
    """The 60,000 training images, then the 10,000 test images."""
    pixels = np.concatenate([_idx_bytes(path, header=16) for path in (train_images, images)])
    train_classes = _idx_bytes(train_labels, header=8)
    classes = np.concatenate([train_classes, _idx_bytes(labels, header=8)])
    return Samples(pixels.reshape(-1, 28, 28), classes, np.arange(len(train_classes)))


def _idx_bytes(path: Path, header: int) -> np.ndarray:
    """The bytes of a gzipped file in MNIST's IDX format, after its ``header`` bytes."""
    return np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=header)


def _upright(images: np.ndarray, height: int, width: int) -> np.ndarray:
    """Flat images as an (n, height, width) array, given that MATLAB stores them column by column."""
    return images.reshape(-1, width, height).transpose(0, 2, 1)
