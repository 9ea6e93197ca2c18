"""``save_model`` and ``load_model``: a fitted estimator in an .npz file, with no pickle.

docs/model-format.md describes the format. A file of any earlier version must keep loading.
"""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from seaml_lib.files import atomic_write
from seaml_lib.limits import TooLarge, check_model_size
from seaml_lib.model_files.codec import UnknownPart, decode, encode

FORMAT_VERSION = 2
_UPGRADE = "Upgrade seaml-lib to open it."


def save_model(model: Any, path: str | os.PathLike[str]) -> None:
    """Write a fitted learner, verifier or pipeline to ``path``, replacing it in one step.

    Parameters
    ----------
    model : estimator
        Any estimator of this library. A pipeline may also hold StandardScaler, Normalizer, SimpleImputer,
        PCA and Nystroem. Unlike a pickle, the file runs no code and opens in later versions.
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
    arrays: dict[str, Any] = {}
    description = json.dumps(encode(model, arrays))
    try:
        check_is_fitted(model)
    except NotFittedError:
        raise NotFittedError(f"This {type(model).__name__} is not fitted. Fit it before saving.") from None
    check_model_size(sum(array.nbytes for array in arrays.values()), "The model")
    arrays |= {"description": description, "sha256": _digest(description, arrays)}
    with atomic_write(Path(path).expanduser(), "wb") as file:
        np.savez(file, format_version=FORMAT_VERSION, **arrays)


def load_model(path: str | os.PathLike[str]) -> Any:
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
    damaged = f"The model file {name} is cut off or damaged, or is not from save_model. Get a fresh copy."
    try:
        arrays = _read_arrays(Path(path).expanduser())
        version = int(arrays.pop("format_version"))
    except TooLarge:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise ValueError(f"The model file {name} cannot be opened ({error.strerror}).") from error
    except Exception as error:  # zipfile, zlib and numpy fail in many ways on damaged bytes
        raise ValueError(damaged) from error
    if version > FORMAT_VERSION:
        raise ValueError(f"The model file {name} has format version {version}, which is newer. {_UPGRADE}")
    description, digest = (str(arrays.pop(key, "")) for key in ("description", "sha256"))
    if version < 1 or digest != _digest(description, arrays):
        raise ValueError(damaged)
    try:
        return decode(json.loads(description), arrays)
    except UnknownPart as part:
        raise ValueError(f"The model file {name} holds {part}, from a newer version. {_UPGRADE}") from None
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise ValueError(damaged) from error


def _read_arrays(path: Any) -> dict[str, np.ndarray]:
    with np.lib.npyio.NpzFile(path, allow_pickle=False) as file:
        members = file.zip.infolist() if file.zip else []
        check_model_size(sum(member.file_size for member in members), f"The model file {path}")
        return {name: np.asarray(array) for name, array in file.items()}


def _digest(description: str, arrays: dict[str, np.ndarray]) -> str:
    """The zip's own checksums miss an array that is absent, or was replaced by another program."""
    digest = hashlib.sha256(description.encode(errors="replace"))
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype.str} {array.shape}".encode() + array.tobytes())
    return digest.hexdigest()
