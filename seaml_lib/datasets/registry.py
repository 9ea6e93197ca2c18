"""The labelled data sets by name, with their files, credits, terms and the paper's split sizes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from seaml_lib.datasets import readers
from seaml_lib.datasets.download import DataDir, DataUnavailable, find, how_to_get, is_intact, locate
from seaml_lib.datasets.sources import FILES

if TYPE_CHECKING:
    import pandas as pd

CC_BY = "CC BY 4.0"
RESEARCH = "No licence stated; research use"
ATT = "Credit AT&T Laboratories Cambridge"


@dataclass(frozen=True)
class Entry:
    """How to read a set, and whom to credit. ``split`` is Table 1's training and test size."""

    files: tuple[str, ...]
    read: Callable[..., readers.Samples]
    credit: str
    terms: str = CC_BY
    split: tuple[int, int] | None = None
    image_shape: tuple[int, int] | None = None
    n_components: int | None = None


@dataclass(frozen=True, eq=False)
class Dataset:
    """A labelled data set, unscaled.

    Attributes
    ----------
    name : str
    X : ndarray of shape (n, d)
        Floats; a CSR array for the two text sets.
    y : ndarray of shape (n,)
        Class numbers from 0, which index ``class_names``.
    class_names : tuple of str
    n_train, n_test : int or None
        The split sizes of the paper's Table 1, for the sets in it.
    n_components : int or None
        Principal components to fit on each training part, to reach Table 1's dimension ("face" only).
    image_shape : (int, int) or None
        ``X[i].reshape(image_shape)`` is an upright picture.
    train_index, test_index : ndarray or None
        The collectors' own split (usps, reuters, 20newsgroups).
    credit, terms : str
    """

    name: str
    X: Any = field(repr=False)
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
    "wine": Entry((), partial(readers.read_bundled, "wine"), "Forina et al.", split=(125, 53)),
    "iris": Entry((), partial(readers.read_bundled, "iris"), "Anderson, Fisher", split=(105, 45)),
    "segmentation": Entry(
        ("segmentation/segmentation.data", "segmentation/segmentation.test"),
        partial(readers.read_uci, label=0, skip=5),
        "UMass Vision Group, Brodley",
        split=(1617, 693),
    ),
    # The file's first two parts (training and validation) have exactly Table 1's sizes.
    "optdigits": Entry(
        ("optdigits/optdigits.tra",),
        partial(readers.read_uci, rows=2880),
        "Alpaydin, Kaynak",
        split=(1934, 946),
        image_shape=(8, 8),
    ),
    "letter": Entry(
        ("letter/letter-recognition.data",), partial(readers.read_uci, label=0), "Slate", split=(16000, 4000)
    ),
    "sonar": Entry(("sonar/sonar.all-data",), readers.read_uci, "Gorman, Sejnowski", split=(188, 20)),
    "waveform": Entry(("waveform/waveform.data",), readers.read_uci, "Breiman et al.", split=(3500, 1500)),
    "diabetes": Entry(
        ("pima/pima-indians-diabetes.data",),
        readers.read_uci,
        "NIDDK, Smith et al.",
        "No current upstream licence",
        split=(538, 230),
    ),
    "ionosphere": Entry(
        ("ionosphere/ionosphere.data",), readers.read_uci, "Sigillito et al.", split=(176, 175)
    ),
    "breast": Entry(
        (), partial(readers.read_bundled, "breast_cancer"), "Wolberg, Street, Mangasarian", split=(398, 171)
    ),
    "face": Entry(
        ("olivetti/olivettifaces.mat",),
        readers.read_olivetti,
        "Samaria, Harter; crops by Roweis",
        ATT,
        split=(280, 120),
        image_shape=(64, 64),
        n_components=64,
    ),
    "cardiotocography": Entry(
        ("cardiotocography/CTG.xls",),
        readers.read_cardiotocography,
        "Marques de Sá, Bernardes, Ayres de Campos",
        split=(1914, 212),
    ),
    "digits": Entry((), partial(readers.read_bundled, "digits"), "Alpaydin, Kaynak", image_shape=(8, 8)),
    "orl": Entry(("orl/ORL.zip",), readers.read_orl, "Samaria, Harter", ATT, image_shape=(112, 92)),
    "umist": Entry(
        ("umist/umist.mat",), readers.read_umist, "Graham, Allinson", RESEARCH, image_shape=(28, 23)
    ),
    "yale": Entry(
        ("yale/Yale_32x32.mat",),
        readers.read_cai_faces,
        "Yale University; prepared by Cai",
        RESEARCH,
        image_shape=(32, 32),
    ),
    "yale64": Entry(
        ("yale/Yale_64x64.mat",),
        readers.read_cai_faces,
        "Yale University; prepared by Cai",
        RESEARCH,
        image_shape=(64, 64),
    ),
    "pie": Entry(
        ("pie/PIE_pose27.mat",),
        readers.read_cai_faces,
        "Sim, Baker, Bsat; prepared by Cai",
        RESEARCH,
        image_shape=(32, 32),
    ),
    "usps": Entry(
        ("usps/zip.train.gz", "usps/zip.test.gz"),
        readers.read_usps,
        "US Postal Service; LeCun et al.",
        RESEARCH,
        image_shape=(16, 16),
    ),
    "reuters": Entry(
        ("reuters21578/Reuters21578.mat",),
        readers.read_cai_text,
        "Reuters, Lewis; prepared by Cai",
        "Research use only",
    ),
    "20newsgroups": Entry(
        ("20newsgroups/20Newsgroups.mat",), readers.read_cai_text, "Lang; prepared by Cai", RESEARCH
    ),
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

    Raises
    ------
    DataUnavailable
        If a file is missing or damaged; the message says which file to put where.
    """
    entry = _entry(name)
    try:
        X, labels, train_index = entry.read(*(locate(file, data_dir, download) for file in entry.files))
    except DataUnavailable as error:
        raise DataUnavailable(f"Cannot load the data set {name!r}: {error}") from None
    classes, y = np.unique(labels, return_inverse=True)
    n_train, n_test = entry.split or (None, None)
    return Dataset(
        name=name,
        X=X.astype(float) if sparse.issparse(X) else np.ascontiguousarray(X, dtype=float),
        y=y,
        class_names=tuple(map(str, classes)),
        n_train=n_train,
        n_test=n_test,
        n_components=entry.n_components,
        image_shape=entry.image_shape,
        train_index=train_index,
        test_index=None if train_index is None else np.setdiff1d(np.arange(len(y)), train_index),
        credit=entry.credit,
        terms=entry.terms,
    )


def is_available(name: str, data_dir: DataDir = None) -> bool:
    """Whether a set is bundled or on disk. Hashes are checked on loading, where damage is named."""
    return all(find(file, data_dir) for file in _entry(name).files)


def status_table(data_dir: DataDir = None) -> pd.DataFrame:
    """One row a file (or bundled set), with ``dataset, file, status, detail, credit, terms``.

    ``status`` is "bundled", "present", "damaged", "downloadable" or "missing" (to be fetched by hand).
    ``detail`` is the file's path, or how to get it. Nothing is downloaded.
    """
    import pandas as pd

    listed = [(name, entry.files, entry.credit, entry.terms) for name, entry in SETS.items()]
    for folder, (credit, terms) in OTHER_FOLDERS.items():
        listed.append((folder, tuple(file for file in FILES if file.startswith(f"{folder}/")), credit, terms))
    rows = [
        (name, file, *_status(file, data_dir), credit, terms)
        for name, files, credit, terms in listed
        for file in files or ("",)
    ]
    return pd.DataFrame(rows, columns=["dataset", "file", "status", "detail", "credit", "terms"])


def _status(file: str, data_dir: DataDir) -> tuple[str, str]:
    if not file:
        return "bundled", "Comes with scikit-learn"
    source, path = FILES[file], find(file, data_dir)
    if path is None:
        return "downloadable" if source.downloadable else "missing", how_to_get(file, data_dir)
    return ("present", str(path)) if is_intact(path, source) else ("damaged", how_to_get(file, data_dir))


def _entry(name: str) -> Entry:
    if name not in SETS:
        raise ValueError(f"There is no data set named {name!r}. Choose from: {', '.join(SETS)}.")
    return SETS[name]
