"""The labelled data sets by name, with their files, credits, terms and the paper's split sizes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse

from seaml_lib.datasets import readers
from seaml_lib.datasets.download import DataDir, DataUnavailable, find, how_to_get, is_intact, locate
from seaml_lib.datasets.readers import read_bundled, read_cai_faces, read_cai_text, read_uci
from seaml_lib.datasets.sources import FILES

CC_BY = "CC BY 4.0"
RESEARCH = "No licence stated; research use"
ATT = "Credit AT&T Laboratories Cambridge"


@dataclass(frozen=True)
class Entry:
    """How to read a set, and whom to credit.

    Its files are those in ``sources.FILES`` whose path starts with ``prefix``; a bundled set has none.
    ``split`` is Table 1's training and test size.
    """

    prefix: str
    read: Callable[..., readers.Samples]
    credit: str
    split: tuple[int, int] | None = None
    terms: str = CC_BY
    n_components: int | None = None

    @property
    def files(self) -> tuple[str, ...]:
        return _files(self.prefix)


def _files(prefix: str) -> tuple[str, ...]:
    """The registered files whose path starts with ``prefix``; none for an empty prefix."""
    return tuple(file for file in FILES if prefix and file.startswith(prefix))


@dataclass(frozen=True, eq=False)
class Dataset:
    """A labelled data set, unscaled.

    Attributes
    ----------
    name : str
        As given to `load_dataset`.
    X : ndarray of shape (n, d)
        Floats; a CSR array for the two text sets.
    y : ndarray of shape (n,)
        Class numbers from 0, which index ``class_names``.
    class_names : tuple of str
        The labels in the original file.
    n_train, n_test : int or None
        The split sizes of the paper's Table 1, for the sets in it.
    n_components : int or None
        Principal components to fit on each training part, to reach Table 1's dimension ("face" only).
    image_shape : (int, int) or None
        ``X[i].reshape(image_shape)`` is an upright picture.
    train_index, test_index : ndarray or None
        The collectors' own split (usps, fashion-mnist, reuters, 20newsgroups).
    credit, terms : str
        Who collected the set, and a summary of its terms of use.

    Examples
    --------
    >>> from seaml_lib.datasets import load_dataset
    >>> digits = load_dataset("digits")
    >>> digits.X[0].reshape(digits.image_shape).shape
    (8, 8)
    """

    name: str
    X: np.ndarray | sparse.csr_array = field(repr=False)
    y: np.ndarray = field(repr=False)
    class_names: tuple[str, ...] = field(default=(), repr=False)
    n_train: int | None = None
    n_test: int | None = None
    n_components: int | None = None
    image_shape: tuple[int, int] | None = None
    train_index: np.ndarray | None = field(default=None, repr=False)
    test_index: np.ndarray | None = field(default=None, repr=False)
    credit: str = ""
    terms: str = ""


SETS: dict[str, Entry] = {
    "wine": Entry("", partial(read_bundled, "wine"), "Forina et al.", (125, 53)),
    "iris": Entry("", partial(read_bundled, "iris"), "Anderson, Fisher", (105, 45)),
    "segmentation": Entry(
        "segmentation/", partial(read_uci, label=0, skip=5), "UMass Vision Group, Brodley", (1617, 693)
    ),
    "optdigits": Entry("optdigits/", readers.read_optdigits, "Alpaydin, Kaynak", (1934, 946)),
    "letter": Entry("letter/", partial(read_uci, label=0), "Slate", (16000, 4000)),
    "sonar": Entry("sonar/", read_uci, "Gorman, Sejnowski", (188, 20)),
    "waveform": Entry("waveform/", read_uci, "Breiman et al.", (3500, 1500)),
    "diabetes": Entry("pima/", read_uci, "NIDDK, Smith et al.", (538, 230), "No current upstream licence"),
    "ionosphere": Entry("ionosphere/", read_uci, "Sigillito et al.", (176, 175)),
    "breast": Entry("", partial(read_bundled, "breast_cancer"), "Wolberg, Street, Mangasarian", (398, 171)),
    "face": Entry(
        "olivetti/",
        readers.read_olivetti,
        "Samaria, Harter; crops by Roweis",
        (280, 120),
        ATT,
        n_components=64,
    ),
    "cardiotocography": Entry(
        "cardiotocography/",
        readers.read_cardiotocography,
        "Marques de Sá, Bernardes, Ayres de Campos",
        (1914, 212),
    ),
    "digits": Entry("", partial(read_bundled, "digits"), "Alpaydin, Kaynak"),
    "orl": Entry("orl/", readers.read_orl, "Samaria, Harter", terms=ATT),
    "umist": Entry("umist/", readers.read_umist, "Graham, Allinson", terms=RESEARCH),
    "yale": Entry("yale/Yale_32", read_cai_faces, "Yale University; prepared by Cai", terms=RESEARCH),
    "yale64": Entry("yale/Yale_64", read_cai_faces, "Yale University; prepared by Cai", terms=RESEARCH),
    "pie": Entry("pie/", read_cai_faces, "Sim, Baker, Bsat; prepared by Cai", terms=RESEARCH),
    "usps": Entry("usps/", readers.read_usps, "US Postal Service; LeCun et al.", terms=RESEARCH),
    "fashion-mnist": Entry(
        "fashion-mnist/", readers.read_fashion_mnist, "Xiao, Rasul, Vollgraf (Zalando)", terms="MIT licence"
    ),
    "reuters": Entry("reuters", read_cai_text, "Reuters, Lewis; prepared by Cai", terms="Research use only"),
    "20newsgroups": Entry("20newsgroups/", read_cai_text, "Lang; prepared by Cai", terms=RESEARCH),
}
TABLE1_SETS = tuple(name for name, entry in SETS.items() if entry.split)
BUNDLED_SETS = tuple(name for name, entry in SETS.items() if not entry.files)

# The credit and terms of the data that has loaders of its own, by folder.
OTHER_FOLDERS = {
    "banking77": ("Casanueva, Temcinas, Gerz, Henderson, Vulic", CC_BY),
    "lfw": ("Huang, Ramesh, Berg, Learned-Miller", "Research benchmark; attribute scores non-commercial"),
    "pubfig": ("Kumar, Berg, Belhumeur, Nayar", "Non-commercial use only"),
}


def load_dataset(name: str, data_dir: DataDir = None, download: bool = True) -> Dataset:
    """Load a set from ``data_dir`` (or ``SEAML_DATA``), the cache or upstream. Bundled sets need none.

    Parameters
    ----------
    name : str
        One of the sets that ``seaml data`` lists, such as those in ``TABLE1_SETS``.
    data_dir : path, default=None
        The folder to search before the downloads. None means the one that ``SEAML_DATA`` names.
    download : bool, default=True
        Whether a missing file may be downloaded. With ``SEAML_OFFLINE=1`` it never is.

    Returns
    -------
    Dataset
        The unscaled features, the classes, and the split sizes of the SEAML paper's Table 1.

    Raises
    ------
    DataUnavailable
        If a file is missing or damaged; the message says which file to put where.

    Examples
    --------
    >>> from seaml_lib.datasets import load_dataset
    >>> wine = load_dataset("wine")
    >>> wine.X.shape, wine.n_train, wine.n_test
    ((178, 13), 125, 53)
    """
    entry = _entry(name)
    try:
        paths = [locate(file, data_dir, download) for file in entry.files]
        X, labels, train_index = entry.read(*paths)
    except DataUnavailable as error:
        raise DataUnavailable(f"Cannot load the data set {name!r}: {error}") from None
    classes, y = np.unique(labels, return_inverse=True)
    n_train, n_test = entry.split or (None, None)
    return Dataset(
        name=name,
        X=_as_float_rows(X),
        y=y,
        class_names=tuple(map(str, classes)),
        n_train=n_train,
        n_test=n_test,
        n_components=entry.n_components,
        image_shape=X.shape[1:] if X.ndim == 3 else None,
        train_index=train_index,
        test_index=None if train_index is None else np.setdiff1d(np.arange(len(y)), train_index),
        credit=entry.credit,
        terms=entry.terms,
    )


def _as_float_rows(X: np.ndarray | sparse.csr_array) -> np.ndarray | sparse.csr_array:
    """``X`` as floats with one row a sample, so that a picture becomes a row of pixels."""
    if sparse.issparse(X):
        return X.astype(float)
    return np.ascontiguousarray(X.reshape(len(X), -1), dtype=float)


def is_available(name: str, data_dir: DataDir = None) -> bool:
    """Whether a set is bundled or on disk. Hashes are checked on loading, where damage is named.

    Parameters
    ----------
    name : str
        As for `load_dataset`.
    data_dir : path, default=None
        The folder to search before the downloads. None means the one that ``SEAML_DATA`` names.

    Returns
    -------
    bool
        True if `load_dataset` would need no download.

    Examples
    --------
    >>> from seaml_lib.datasets import is_available
    >>> is_available("iris")
    True
    """
    return all(find(file, data_dir) for file in _entry(name).files)


def status_table(data_dir: DataDir = None) -> pd.DataFrame:
    """Say where each data file stands, as ``seaml data`` does. Nothing is downloaded.

    Parameters
    ----------
    data_dir : path, default=None
        The folder to search before the downloads. None means the one that ``SEAML_DATA`` names.

    Returns
    -------
    DataFrame
        One row for each file or bundled set, with the columns ``dataset, file, status, detail, credit,
        terms``. The status is "bundled", "present", "damaged", "downloadable" or "missing" (to be fetched
        by hand). The detail is the file's path, or how to get it.

    Examples
    --------
    >>> from seaml_lib.datasets import status_table
    >>> status_table().set_index("dataset").loc["wine", "status"]
    'bundled'
    """
    rows = []
    for name, entry in SETS.items():
        if not entry.files:
            rows.append((name, "", "bundled", "Comes with scikit-learn", entry.credit, entry.terms))
        for file in entry.files:
            rows.append((name, file, *_status(file, data_dir), entry.credit, entry.terms))
    for folder, (credit, terms) in OTHER_FOLDERS.items():
        for file in _files(f"{folder}/"):
            rows.append((folder, file, *_status(file, data_dir), credit, terms))
    return pd.DataFrame(rows, columns=["dataset", "file", "status", "detail", "credit", "terms"])


def _status(file: str, data_dir: DataDir) -> tuple[str, str]:
    """The file's status, and its path or how to get it."""
    source = FILES[file]
    path = find(file, data_dir)
    if path is None:
        status = "downloadable" if source.downloadable else "missing"
        return status, how_to_get(file, data_dir)
    if not is_intact(path, source):
        return "damaged", how_to_get(file, data_dir)
    return "present", str(path)


def _entry(name: str) -> Entry:
    if name not in SETS:
        raise ValueError(f"There is no data set named {name!r}. Choose from: {', '.join(SETS)}.")
    return SETS[name]
