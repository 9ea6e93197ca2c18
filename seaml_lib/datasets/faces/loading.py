"""Each benchmark by name: its files, the treatment of its features, and a cache for those that we compute."""

import hashlib
import warnings
import zipfile
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from seaml_lib.checks import check_choice
from seaml_lib.datasets.download import DataDir, DataUnavailable, download_dir, find, locate
from seaml_lib.datasets.faces import formats
from seaml_lib.datasets.faces.benchmark import PairBenchmark, PairList
from seaml_lib.files import atomic_write
from seaml_lib.linalg import Array

# The authors' features keep the paper's names. Any other label says whose they are.
FEATURE_SETS = {
    "lfw-sift": "SIFT",
    "lfw-attributes": "Attributes",
    "pubfig-attributes": "PubFig attributes",
    "lfw-our-sift": "our SIFT",
    "lfw-our-lbp": "our LBP",
    "lfw-binarised-attributes": "binarised attributes",
}
IMAGE_ARCHIVES = ("lfw/lfw_funneled_150px_view2.tar.gz", "lfw/lfw-funneled.tgz")
_SIFT_COMPONENTS = 100
_ATTRIBUTE_COMPONENTS = 65  # as in the KISSME comparison that the paper copies
_TEMPLATE_IMAGES = 300


def load_benchmark(name: str, data_dir: DataDir = None, download: bool = True) -> PairBenchmark:
    """LFW View 2 or PubFig with one of ``FEATURE_SETS``. Our features take minutes once, and are cached.

    Raises
    ------
    DataUnavailable
        If a file is missing; the message says which to put where.
    """
    label = FEATURE_SETS[check_choice(name, "The feature set", FEATURE_SETS)]
    if name in ("lfw-our-sift", "lfw-our-lbp"):
        pairs = formats.read_pair_list(locate("lfw/pairs.txt", data_dir, download))
        archive, kind = _image_archive(data_dir, download), name.removeprefix("lfw-our-")
        X, X_first = (_our_features(archive, pairs, fold, kind) for fold in (0, 1))
        present = np.ones(len(X), dtype=bool)
        return PairBenchmark(
            label, pairs, X, present, _SIFT_COMPONENTS, normalise=True, X_first_split=X_first
        )

    feature_file, pair_file = {
        "lfw-sift": ("lfw/lfw_funneled_sfd.tar.bz2", "lfw/pairs.txt"),
        "lfw-attributes": ("lfw/lfw_attributes.txt", "lfw/pairs.txt"),
        "pubfig-attributes": ("pubfig/pubfig_attributes.txt", "pubfig/pubfig_full.txt"),
        "lfw-binarised-attributes": ("lfw/lfw_binary_attributes2.npz", "lfw/pairs.txt"),
    }[name]
    path = locate(feature_file, data_dir, download)
    pairs = formats.read_pair_list(locate(pair_file, data_dir, download))
    if name == "lfw-sift":
        X, present = formats.stack_rows(formats.read_sift_archive(path, pairs.images), pairs.images, path)
        return PairBenchmark(label, pairs, np.sqrt(X), present, _SIFT_COMPONENTS)
    if name == "lfw-binarised-attributes":
        rows = formats.read_binary_attributes(
            path, locate("lfw/lfw_binary_attributes2_rows.txt", data_dir, download)
        )
        X, present = formats.stack_rows(rows, pairs.images, path)
    else:
        scores, present = formats.stack_rows(formats.read_attributes(path), pairs.images, path)
        X = scores * np.exp(-(scores**2) / 8) / np.sqrt(2 * np.pi)  # a * normpdf(a / 2), as KISSME does
    return PairBenchmark(label, pairs, X, present, _ATTRIBUTE_COMPONENTS)


def load_lfw_photographs(images: Sequence[str], data_dir: DataDir = None, download: bool = True) -> Array:
    """The named photographs, such as ``Aaron_Peirsol_0001``, as an (n, 150, 150) array of grey levels."""
    return _photographs(_image_archive(data_dir, download), images)


def _image_archive(data_dir: DataDir, download: bool) -> Path:
    if find_spec("cv2") is None:
        raise DataUnavailable("Reading LFW's photographs needs OpenCV: pip install opencv-python-headless.")
    small, upstream = IMAGE_ARCHIVES
    return locate(small if find(small, data_dir) else upstream, data_dir, download)


def _photographs(archive: Path, images: Sequence[str]) -> Array:
    from seaml_lib.datasets.faces.descriptors import decode_image

    found = formats.read_members(archive, ".jpg", images, decode_image)
    if missing := [image for image in images if image not in found]:
        raise ValueError(f"{archive} has no photograph named {missing[0]} ({len(missing)} missing in all).")
    return np.array([found[image] for image in images])


def _our_features(archive: Path, pairs: PairList, template_fold: int, kind: str) -> Array:
    from seaml_lib.datasets.faces import descriptors, landmarks

    templates = np.unique(pairs.indices[pairs.folds == template_fold])[:_TEMPLATE_IMAGES]
    with archive.open("rb") as stream:
        key = hashlib.file_digest(stream, "sha256")
    key.update(repr((pairs.images, templates.tolist(), descriptors.cv2.__version__)).encode())
    for module in (descriptors, landmarks):
        key.update(Path(str(module.__file__)).read_bytes())
    path = download_dir().with_name("features") / f"lfw-{key.hexdigest()[:24]}.npz"
    try:
        with path.open("rb") as stream, np.load(stream) as stored:
            return stored[kind]
    except FileNotFoundError:
        pass
    except (zipfile.BadZipFile, ValueError, EOFError, KeyError):
        warnings.warn(f"The cached features in {path} are damaged; computing them again.", stacklevel=2)
    images = _photographs(archive, pairs.images)
    features = descriptors.describe_faces(images, images[templates])
    with atomic_write(path, "wb") as file:
        np.savez(file, sift=features["sift"], lbp=features["lbp"])
    return features[kind]
