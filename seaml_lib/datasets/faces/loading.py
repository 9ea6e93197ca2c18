"""Each benchmark by name: its files, the treatment of its features, and a cache for those that we compute."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from seaml_lib.checks import check_choice
from seaml_lib.datasets.download import DataDir, DataUnavailable, cached, find, locate
from seaml_lib.datasets.faces import formats
from seaml_lib.datasets.faces.benchmark import PairBenchmark, PairList
from seaml_lib.linalg import Array

IMAGE_ARCHIVES = ("lfw/lfw_funneled_150px_view2.tar.gz", "lfw/lfw-funneled.tgz")
# The authors' features keep the paper's names. Any other label says whose they are.
_LABELS_AND_FILES = {
    "lfw-sift": ("SIFT", "lfw/lfw_funneled_sfd.tar.bz2"),
    "lfw-attributes": ("Attributes", "lfw/lfw_attributes.txt"),
    "pubfig-attributes": ("PubFig attributes", "pubfig/pubfig_attributes.txt"),
    "lfw-our-sift": ("our SIFT", IMAGE_ARCHIVES[0]),
    "lfw-our-lbp": ("our LBP", IMAGE_ARCHIVES[0]),
    "lfw-binarised-attributes": ("binarised attributes", "lfw/lfw_binary_attributes2.npz"),
    "lfw-attribute-components": ("30 attribute components", "lfw/LFW_attributes_30d.npz"),
}
FEATURE_SETS = {name: label for name, (label, _) in _LABELS_AND_FILES.items()}
FEATURE_FILES = {name: file for name, (_, file) in _LABELS_AND_FILES.items()}
_ARRAY_KEYS = {"lfw-binarised-attributes": "data", "lfw-attribute-components": "arr_0"}
_SIFT_COMPONENTS = 100
_ATTRIBUTE_COMPONENTS = 65  # as in the KISSME comparison that the paper copies
_TEMPLATE_IMAGES = 300


def load_benchmark(name: str, data_dir: DataDir = None, download: bool = True) -> PairBenchmark:
    """Load the pairs of LFW View 2 or PubFig, with one set of features.

    Parameters
    ----------
    name : str
        A key of ``FEATURE_SETS``. "lfw-sift", "lfw-attributes" and "pubfig-attributes" are the features of
        the SEAML paper. "lfw-attribute-components" and "lfw-binarised-attributes" are reduced forms of the
        LFW attributes. "lfw-our-sift" and "lfw-our-lbp" are computed from the photographs, which needs
        OpenCV and takes minutes once; they are then cached.
    data_dir : path, default=None
        The folder to search before the downloads. None means the one that ``SEAML_DATA`` names.
    download : bool, default=True
        Whether a missing file may be downloaded. With ``SEAML_OFFLINE=1`` it never is.

    Returns
    -------
    PairBenchmark
        The pairs in their folds, and a row of features for each image.

    Raises
    ------
    DataUnavailable
        If a file or OpenCV is missing; the message says how to get it.

    References
    ----------
    Huang, Ramesh, Berg and Learned-Miller (2007), "Labeled Faces in the Wild". Kumar, Berg, Belhumeur and
    Nayar (2009), "Attribute and simile classifiers for face verification".

    Examples
    --------
    >>> from seaml_lib.datasets.faces import load_benchmark
    >>> load_benchmark("lfw-attribute-components").X.shape  # doctest: +SKIP
    (7701, 30)
    """
    check_choice(name, "The feature set", FEATURE_SETS)
    file = FEATURE_FILES[name]
    from_photographs = file in IMAGE_ARCHIVES
    path = _image_archive(data_dir, download) if from_photographs else locate(file, data_dir, download)
    pair_file = "pubfig/pubfig_full.txt" if name == "pubfig-attributes" else "lfw/pairs.txt"
    pairs = formats.read_pair_list(locate(pair_file, data_dir, download))
    label = FEATURE_SETS[name]

    if from_photographs:
        return _our_benchmark(label, pairs, path, kind=name.removeprefix("lfw-our-"))
    if name == "lfw-sift":
        X, present = formats.stack_rows(formats.read_sift_archive(path, pairs.images), pairs.images, path)
        return PairBenchmark(label, pairs, np.sqrt(X), present, _SIFT_COMPONENTS)
    if name in _ARRAY_KEYS:
        X, present = formats.stack_rows(load_attribute_array(name, data_dir, download), pairs.images, path)
    else:
        scores, present = formats.stack_rows(formats.read_attributes(path), pairs.images, path)
        X = scores * np.exp(-(scores**2) / 8) / np.sqrt(2 * np.pi)  # a * normpdf(a / 2), as KISSME does
    return PairBenchmark(label, pairs, X, present, min(X.shape[1], _ATTRIBUTE_COMPONENTS))


def _our_benchmark(label: str, pairs: PairList, archive: Path, kind: str) -> PairBenchmark:
    """The benchmark with "sift" or "lbp" features (``kind``) computed from the photographs in ``archive``.

    The landmarks' templates come from fold 0, and from fold 1 when fold 0 is the one that is tested.
    """
    X = _our_features(archive, pairs, kind, template_fold=0)
    X_first_split = _our_features(archive, pairs, kind, template_fold=1)
    present = np.ones(len(X), dtype=bool)
    return PairBenchmark(
        label, pairs, X, present, _SIFT_COMPONENTS, normalise=True, X_first_split=X_first_split
    )


def load_attribute_array(name: str, data_dir: DataDir = None, download: bool = True) -> dict[str, Array]:
    """The attribute components, or the binarised attributes, of all LFW's images by name."""
    order = locate("lfw/lfw_binary_attributes2_rows.txt", data_dir, download)
    path = locate(FEATURE_FILES[name], data_dir, download)
    return formats.read_attribute_array(path, _ARRAY_KEYS[name], order)


def load_lfw_photographs(images: Sequence[str], data_dir: DataDir = None, download: bool = True) -> Array:
    """Load funneled LFW photographs by name. This needs OpenCV.

    Parameters
    ----------
    images : sequence of str
        Names such as ``"Aaron_Peirsol_0001"``.
    data_dir : path, default=None
        The folder to search before the downloads. None means the one that ``SEAML_DATA`` names.
    download : bool, default=True
        Whether the archive may be downloaded. With ``SEAML_OFFLINE=1`` it never is.

    Returns
    -------
    ndarray of shape (n_images, 150, 150)
        Grey levels.

    Examples
    --------
    >>> from seaml_lib.datasets.faces import load_lfw_photographs
    >>> load_lfw_photographs(["Aaron_Peirsol_0001"]).shape  # doctest: +SKIP
    (1, 150, 150)
    """
    return _photographs(_image_archive(data_dir, download), images)


def _image_archive(data_dir: DataDir, download: bool) -> Path:
    """The path of LFW's photographs: the small archive if on disk, else the full one. Checks for OpenCV."""
    try:
        import cv2  # noqa: F401
    except ImportError:
        raise DataUnavailable(
            "Reading LFW's photographs needs OpenCV. Install the package opencv-python-headless, or the "
            'extra "faces": pip install ".[faces]" in the checkout.'
        ) from None
    small, upstream = IMAGE_ARCHIVES
    return locate(small if find(small, data_dir) else upstream, data_dir, download)


def _photographs(archive: Path, images: Sequence[str]) -> Array:
    """The named photographs, decoded and stacked in that order. Refuses a name that the archive lacks."""
    from seaml_lib.datasets.faces.descriptors import decode_image

    found = formats.read_members(archive, ".jpg", images, decode_image)
    missing = [image for image in images if image not in found]
    if missing:
        raise ValueError(f"{archive} has no photograph named {missing[0]} ({len(missing)} missing in all).")
    return np.array([found[image] for image in images])


def _our_features(archive: Path, pairs: PairList, kind: str, template_fold: int) -> Array:
    """One row of ``kind`` features an image, with landmark templates from ``template_fold``. Cached."""
    from seaml_lib.datasets.faces import descriptors, landmarks

    templates = np.unique(pairs.indices[pairs.folds == template_fold])[:_TEMPLATE_IMAGES]
    files = archive, Path(descriptors.__file__), Path(landmarks.__file__)
    origin = [descriptors.cv2.__version__, *(hashlib.sha256(file.read_bytes()).digest() for file in files)]
    describe = cached(_describe, "archive")
    features = describe(archive, pairs.images, templates, origin)
    return features[kind]


def _describe(archive: Path, names: Sequence[str], templates: Array, origin: object) -> dict[str, Array]:
    """``origin`` only tells the cache which photographs and which code the features come from."""
    from seaml_lib.datasets.faces.descriptors import describe_faces

    images = _photographs(archive, names)
    return describe_faces(images, images[templates])
