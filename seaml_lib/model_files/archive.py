"""``save_model`` and ``load_model``: a fitted estimator in an .npz file, with no pickle.

docs/model-format.md describes the format. A file of any earlier version must keep loading.
"""

import hashlib
import json
import os
import zipfile
import zlib
from pathlib import Path
from tokenize import TokenError

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from seaml_lib.files import atomic_write
from seaml_lib.limits import TooLarge, check_model_size
from seaml_lib.model_files.codec import Arrays, UnknownPart, decode, encode

FORMAT_VERSION = 2
_UPGRADE = "Upgrade seaml-lib to open it."
# What zipfile, zlib and numpy raise on damaged bytes.
_READ_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    TokenError,
    OSError,
    EOFError,
    MemoryError,
    RuntimeError,
    SyntaxError,
    ValueError,
)


def save_model(model: BaseEstimator, path: str | os.PathLike[str]) -> None:
    """Write a fitted learner, verifier or pipeline to ``path``, replacing it in one step.

    Parameters
    ----------
    model : estimator
        Any estimator of this library. A pipeline may also hold StandardScaler, Normalizer, SimpleImputer,
        PCA, Nystroem and LogisticRegression. Unlike a pickle, the file runs no code and opens in later
        versions.
    path : path
        Used as given: no suffix is added.

    Examples
    --------
    >>> import tempfile
    >>> from sklearn.datasets import load_iris
    >>> from seaml_lib import TraceRatio
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save_model(TraceRatio(n_components=2).fit(*load_iris(return_X_y=True)), f"{folder}/iris.npz")
    ...     load_model(f"{folder}/iris.npz").components_.shape
    (2, 4)
    """
    if not isinstance(model, BaseEstimator):
        raise ValueError(f"model must be a fitted estimator, as in save_model(model, path); got {model!r}.")
    arrays: Arrays = {}
    description = json.dumps(encode(model, arrays))
    try:
        check_is_fitted(model)
    except NotFittedError:
        raise NotFittedError(f"This {type(model).__name__} is not fitted. Fit it before saving.") from None
    check_model_size(sum(array.nbytes for array in arrays.values()), "The model")
    arrays["sha256"] = np.array(_digest(description, arrays))
    arrays["description"] = np.array(description)
    arrays["format_version"] = np.array(FORMAT_VERSION)
    with atomic_write(Path(path).expanduser(), "wb") as file:
        np.savez(file, **arrays)  # type: ignore[arg-type]  # no array is named as one of savez's options


def load_model(path: str | os.PathLike[str]) -> BaseEstimator:
    """Read what ``save_model`` wrote. No code in the file is run.

    Parameters
    ----------
    path : path
        A file from ``save_model`` or ``seaml compare``, of this or any earlier version.

    Returns
    -------
    estimator
        The fitted model.

    Raises
    ------
    ValueError
        Naming the file, if it is missing, damaged, of another kind or from a newer version.

    Examples
    --------
    >>> import tempfile
    >>> from seaml_lib import PairVerifier
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save_model(PairVerifier().fit([[[0], [1]], [[0], [3]]], [True, False]), f"{folder}/model.npz")
    ...     load_model(f"{folder}/model.npz").predict([[[5], [6]]]).tolist()
    [True]
    """
    name = os.fspath(path)
    entries = _read_entries(name)
    _check_version(name, entries.pop("format_version", None))
    description = str(entries.pop("description", ""))
    digest = str(entries.pop("sha256", ""))
    if digest != _digest(description, entries):
        raise _damaged(name)
    try:
        return decode(json.loads(description), entries)
    except UnknownPart as part:
        raise ValueError(f"The model file {name} holds {part}, from a newer version. {_UPGRADE}") from None
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise _damaged(name) from error


def _damaged(name: str) -> ValueError:
    """The error to raise for a file that cannot be read as a model."""
    return ValueError(
        f"The model file {name} is cut off or damaged, or is not from save_model. Get a fresh copy."
    )


def _read_entries(name: str) -> Arrays:
    """Every array of the archive, by name."""
    try:
        with (
            open(Path(name).expanduser(), "rb") as file,
            np.lib.npyio.NpzFile(file, allow_pickle=False) as archive,
        ):
            members = archive.zip.infolist() if archive.zip else []
            check_model_size(sum(member.file_size for member in members), f"The model file {name}")
            return {key: np.asarray(array) for key, array in archive.items()}
    except TooLarge:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise ValueError(f"The model file {name} cannot be opened ({error.strerror}).") from error
    except _READ_ERRORS as error:
        raise _damaged(name) from error


def _check_version(name: str, version: np.ndarray | None) -> None:
    """Refuse the file ``name`` if its format version is missing, malformed or newer than this one."""
    if version is None or version.shape != () or version.dtype.kind not in "iu" or version < 1:
        raise _damaged(name)
    if version > FORMAT_VERSION:
        raise ValueError(f"The model file {name} has format version {version}, which is newer. {_UPGRADE}")


def _digest(description: str, arrays: Arrays) -> str:
    """A SHA-256 of the whole model, since the zip's own checksums miss an absent or replaced array."""
    digest = hashlib.sha256(description.encode(errors="replace"))
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype.str} {array.shape}".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()
