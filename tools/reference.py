"""The public classes and functions, and the pages of the site's interface reference."""

import ast
import inspect
import re
from importlib import import_module
from pathlib import Path
from types import FunctionType

ROOT = Path(__file__).resolve().parents[1]
PACKAGES = ("seaml_lib", "seaml_lib.datasets", "seaml_lib.plots.explorers")


def public_names() -> dict[str, type | FunctionType]:
    """What PACKAGES export and what the manual's examples import, each under its shortest dotted name."""
    imports = {(package, name) for package in PACKAGES for name in import_module(package).__all__}
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        imports |= imported_by_examples(page)
    paths: dict[type | FunctionType, str] = {}
    for module, name in sorted(imports, key=lambda each: (each[0].count("."), each)):
        found = getattr(import_module(module), name, None)
        if inspect.isclass(found) or inspect.isfunction(found):
            paths.setdefault(found, f"{module}.{name}")
    return {path: found for found, path in paths.items()}


def imported_by_examples(page: Path) -> set[tuple[str, str]]:
    """The module and name of everything that a page's Python examples import from the library."""
    examples = re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    imports = set()
    for node in ast.walk(ast.parse("\n".join(examples))):
        if isinstance(node, ast.ImportFrom) and node.module and node.module.startswith("seaml_lib"):
            imports |= {(node.module, alias.name) for alias in node.names}
    return imports


def own_members(cls: type) -> list[str]:
    """The documented methods and properties that this library gives a class, unlike those it inherits."""
    members = {}
    for base in reversed(cls.__mro__):
        if base.__module__.startswith("seaml_lib"):
            members.update(vars(base))
    names = []
    for name, value in members.items():
        is_method = isinstance(value, property | classmethod) or inspect.isfunction(value)
        if is_method and not name.startswith("_") and inspect.getdoc(getattr(cls, name)):
            names.append(name)
    return sorted(names)


def write_reference(folder: Path) -> None:
    """A page for each public name, and an index with their first sentences."""
    folder.mkdir()
    modules: dict[str, list[str]] = {}
    for path, found in public_names().items():
        module, _, name = path.rpartition(".")
        modules.setdefault(module, []).append(name)
        page = f"{name}\n{'=' * len(name)}\n\n{directive(path, found)}"
        (folder / f"{path}.rst").write_text(page, "utf-8")
    (folder / "index.rst").write_text(index(modules), "utf-8")


def directive(path: str, found: type | FunctionType) -> str:
    """What makes Sphinx describe a function or a class."""
    if not inspect.isclass(found):
        return f".. autofunction:: {path}\n"
    members = own_members(found)
    option = f"   :members: {', '.join(members)}\n" if members else ""
    return f".. autoclass:: {path}\n{option}"


def index(modules: dict[str, list[str]]) -> str:
    lines = ["Interface reference", "=" * 19, "", ".. toctree::", "   :hidden:", ""]
    for module, names in modules.items():
        lines += [f"   {module}.{name}" for name in names]
    for module, names in modules.items():
        lines += ["", module, "-" * len(module), "", f".. currentmodule:: {module}", ""]
        lines += [".. autosummary::", "   :nosignatures:", ""]
        lines += [f"   {name}" for name in names]
    return "\n".join(lines) + "\n"
