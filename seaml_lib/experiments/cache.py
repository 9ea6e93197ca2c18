"""Results of tasks on disk, keyed on the arguments and on the source that computes them."""

import ast
import hashlib
import io
import pickle
import sys
import types
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib.metadata import version
from importlib.util import resolve_name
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

    That source is the modules that define `function` and any class or function among the arguments, and all
    that these import from their own package or from seaml_lib. Comments, docstrings and layout do not count.
    """
    versions = [version(package) for package in NUMERICAL_PACKAGES]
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
    """Hash the code of `module` and of what it imports, at any depth, from its package or from seaml_lib."""
    package = module.partition(".")[0]
    if package in sys.stdlib_module_names or package in ("numpy", "scipy", "sklearn", "pandas"):
        return ""
    file = getattr(sys.modules.get(module), "__file__", None)
    if module == "__main__" or file is None:
        raise Uncacheable("it uses code defined in a notebook or script; move that into a module")
    if not file.endswith(".py"):
        return hashlib.sha256(Path(file).read_bytes()).hexdigest()
    code: dict[str, str] = {}
    waiting = [(module, Path(file))]
    while waiting:
        name, path = waiting.pop()
        if name in code:
            continue
        tree = ast.parse(path.read_bytes())
        code[name] = ast.dump(_without_docstrings(tree))
        for imported in _imports(tree, name if path.stem == "__init__" else name.rpartition(".")[0]):
            if imported.partition(".")[0] in (package, "seaml_lib") and (found := _source_file(imported)):
                waiting.append((imported, found))
    return hashlib.sha256(repr(sorted(code.items())).encode()).hexdigest()


def _imports(tree: ast.AST, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                submodule = f"{origin}.{alias.name}"
                yield submodule if _source_file(submodule) else origin


def _source_file(module: str) -> Path | None:
    """Find a module without importing it, which could load cvxpy or numba for nothing."""
    package, *inner = module.split(".")
    for root in getattr(sys.modules.get(package), "__path__", ()):
        base = Path(root, *inner)
        for path in (base / "__init__.py", base.with_suffix(".py")):
            # The listing tells SEAML the class from seaml.py where file names ignore case.
            if path.is_file() and any(base.name == sibling.stem for sibling in base.parent.iterdir()):
                return path
    return None


def _without_docstrings(tree: ast.AST) -> ast.AST:
    documentable = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
    for node in ast.walk(tree):
        if isinstance(node, documentable) and ast.get_docstring(node) is not None:
            node.body = node.body[1:]
    return tree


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
