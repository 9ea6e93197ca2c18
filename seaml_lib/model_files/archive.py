"""``save_model`` and ``load_model``: a fitted estimator in an .npz file, with no pickle.

docs/model-format.md describes the format. A file of any earlier version must keep loading.
"""

import hashlib
import json
import os
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from seaml_lib.files import atomic_write
from seaml_lib.limits import TooLarge, check_model_size
from seaml_lib.model_files.codec import UnknownPart, decode, encode

FORMAT_VERSION = 1
_UPGRADE = "Upgrade seaml-lib to open it."


def save_model(model: Any, path: str | os.PathLike[str]) -> None:
    """Write a fitted learner, verifier or pipeline to ``path``, replacing it in one step.

    Parameters
    ----------
    model : estimator
        A pipeline may also hold StandardScaler, SimpleImputer, PCA and Nystroem.
    path : path
        Used as given: no suffix is added.
    """
    if not isinstance(model, BaseEstimator):
        raise ValueError(f"model must be a fitted estimator, as in save_model(model, path); got {model!r}.")
    arrays: dict[str, np.ndarray] = {}
    description = json.dumps(encode(model, arrays))
    try:
        check_is_fitted(model)
    except NotFittedError:
        raise NotFittedError(f"This {type(model).__name__} is not fitted. Fit it before saving.") from None
    check_model_size(sum(array.nbytes for array in arrays.values()), "The model")
    entries: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "description": description,
        "sha256": _digest(description, arrays),
        **arrays,
    }
    with atomic_write(Path(path).expanduser(), "wb") as file:
        np.savez(file, **entries)


def load_model(path: str | os.PathLike[str]) -> Any:
    """Read what ``save_model`` wrote. No code in the file is run.

    Parameters
    ----------
    path : path

    Raises
    ------
    ValueError
        Naming the file, if it is missing, damaged, of another kind or from a newer version.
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
        raise ValueError(
            f"The model file {name} has format version {version}, newer than the {FORMAT_VERSION} known "
            f"here. {_UPGRADE}"
        )
    description, digest = (str(arrays.pop(key, "")) for key in ("description", "sha256"))
    if version < 1 or digest != _digest(description, arrays):
        raise ValueError(damaged)
    try:
        return decode(json.loads(description), arrays)
    except UnknownPart as part:
        raise ValueError(f"The model file {name} holds {part}, from a newer version. {_UPGRADE}") from None
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise ValueError(damaged) from error


def _read_arrays(path: Path) -> dict[str, np.ndarray]:
    with zipfile.ZipFile(path) as archive:
        check_model_size(sum(member.file_size for member in archive.infolist()), f"The model file {path}")
        return {
            member.removesuffix(".npy"): np.lib.format.read_array(archive.open(member), allow_pickle=False)
            for member in archive.namelist()
        }


def _digest(description: str, arrays: dict[str, np.ndarray]) -> str:
    """The zip's own checksums miss an array that is absent, or was replaced by another program."""
    digest = hashlib.sha256(description.encode(errors="replace"))
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype.str} {array.shape}".encode() + array.tobytes())
    return digest.hexdigest()
