"""The public classes and functions, and the pages of the site's interface reference."""

import ast
import inspect
import re
from importlib import import_module
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
PACKAGES = ("seaml_lib", "seaml_lib.datasets", "seaml_lib.plots.explorers")


def public_names() -> dict[str, Any]:
    """What PACKAGES export and what the manual's examples import, each under its shortest dotted name."""
    imports = {(package, name) for package in PACKAGES for name in import_module(package).__all__}
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for block in re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE):
            for node in ast.walk(ast.parse(block)):
                if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("seaml_lib"):
                    imports |= {(node.module, alias.name) for alias in node.names}
    names: dict[Any, str] = {}
    for module, name in sorted(imports, key=lambda each: (each[0].count("."), each)):
        found = getattr(import_module(module), name, None)
        if inspect.isclass(found) or inspect.isfunction(found):
            names.setdefault(found, f"{module}.{name}")
    return {name: found for found, name in names.items()}


def own_members(cls: type) -> list[str]:
    """The documented methods and properties that this library gives a class, unlike those it inherits."""
    ours = [base for base in cls.__mro__ if base.__module__.startswith("seaml_lib")]
    members = {name: value for base in reversed(ours) for name, value in vars(base).items()}
    return sorted(
        name
        for name, value in members.items()
        if isinstance(value, property | classmethod) or inspect.isfunction(value)
        if not name.startswith("_") and inspect.getdoc(getattr(cls, name))
    )


def write_reference(folder: Path) -> None:
    """A page for each public name, and an index with their first sentences."""
    folder.mkdir()
    modules: dict[str, list[str]] = {}
    for path, found in public_names().items():
        module, _, name = path.rpartition(".")
        modules.setdefault(module, []).append(name)
        directive = f".. autofunction:: {path}\n"
        if inspect.isclass(found):
            members = ", ".join(own_members(found))
            directive = f".. autoclass:: {path}\n" + (f"   :members: {members}\n" if members else "")
        (folder / f"{path}.rst").write_text(f"{name}\n{'=' * len(name)}\n\n{directive}", "utf-8")
    index = ["Interface reference", "=" * 19, "", ".. toctree::", "   :hidden:", ""]
    index += [f"   {module}.{name}" for module, names in modules.items() for name in names]
    for module, names in modules.items():
        index += ["", module, "-" * len(module), "", f".. currentmodule:: {module}", ""]
        index += [".. autosummary::", "   :nosignatures:", "", *(f"   {name}" for name in names)]
    (folder / "index.rst").write_text("\n".join(index) + "\n", "utf-8")
