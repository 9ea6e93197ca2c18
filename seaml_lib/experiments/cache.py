"""Results of tasks on disk, keyed on the arguments and on the source that computes them."""

import hashlib
import io
import pickle
import sys
import types
import warnings
from collections.abc import Callable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import joblib

from seaml_lib.files import atomic_write, ignored_folder

Task = Mapping[str, Any] | tuple[Any, ...]

NUMERICAL_PACKAGES = ("numpy", "scipy", "scikit-learn")
DIGEST_BYTES = hashlib.sha256().digest_size


class Uncacheable(ValueError):
    """A task uses code that has no source file, so a change to it would go unnoticed."""


class ResultCache:
    """One file per result, behind its checksum. Entries are pickles: use only a folder that you trust."""

    def __init__(self, folder: Path) -> None:
        self.folder = ignored_folder(folder)

    def load(self, key: str) -> Any:
        """Return what was stored, or None if it is absent or damaged."""
        path = self.folder / key
        if not path.exists():
            return None
        content = path.read_bytes()
        digest, payload = content[:DIGEST_BYTES], content[DIGEST_BYTES:]
        if hashlib.sha256(payload).digest() == digest:
            return pickle.loads(payload)
        warnings.warn(f"The cache entry {path} is damaged; computing it again.", stacklevel=2)
        return None

    def store(self, key: str, result: Any) -> None:
        payload = pickle.dumps(result)
        with atomic_write(self.folder / key, "wb") as file:
            file.write(hashlib.sha256(payload).digest() + payload)


def task_keys(function: Callable[..., Any], tasks: Sequence[Task]) -> list[str]:
    """Name each task by its arguments, the numerical libraries' versions and the source that it can reach.

    That source is seaml_lib, and the packages that define `function` and any class or function among the
    arguments.
    """
    versions = [*map(version, NUMERICAL_PACKAGES), source_fingerprint("seaml_lib")]
    sources: dict[str, str] = {}
    digests: dict[int, str] = {}  # by identity: one data set is usually shared by hundreds of tasks

    def digest(value: Any) -> str:
        if id(value) not in digests:
            modules = sorted(_defining_modules(value))
            for module in set(modules) - sources.keys():
                sources[module] = source_fingerprint(module)
            digests[id(value)] = joblib.hash((value, [sources[module] for module in modules]))
        return digests[id(value)]

    def key(task: Task) -> str:
        arguments = task.items() if isinstance(task, Mapping) else enumerate(task)
        named = sorted((str(name), digest(value)) for name, value in arguments)
        return hashlib.sha256(repr((versions, digest(function), named)).encode()).hexdigest()[:40]

    return [key(task) for task in tasks]


def source_fingerprint(module: str) -> str:
    """Hash the source of the package that holds `module`, or the cells that a notebook has run so far."""
    name = module.partition(".")[0]
    if name in sys.stdlib_module_names or name in ("numpy", "scipy", "sklearn", "pandas"):
        return ""
    package = vars(sys.modules[name])
    if name == "__main__" and "In" in package:
        return joblib.hash(package["In"])
    files = [path for folder in package.get("__path__", ()) for path in sorted(Path(folder).rglob("*.py"))]
    if not files and not package.get("__file__"):
        raise Uncacheable("it uses code that has no source file; move that into a module")
    return joblib.hash([path.read_bytes() for path in files or [Path(package["__file__"])]])


def _defining_modules(value: Any) -> set[str]:
    """The modules of every class and function that pickling `value` meets."""
    modules: set[str] = set()

    class Spy(pickle.Pickler):
        def reducer_override(self, item: Any) -> Any:
            if isinstance(item, type | types.FunctionType):
                modules.add(item.__module__)
            return NotImplemented

    try:
        Spy(io.BytesIO(), protocol=5, buffer_callback=lambda buffer: None).dump(value)
    except (pickle.PicklingError, AttributeError) as error:
        raise Uncacheable("it uses a lambda or a nested function; give that a name in a module") from error
    return modules
