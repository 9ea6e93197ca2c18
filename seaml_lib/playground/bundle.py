"""Joins the playground's sources into one script and one style sheet, so that there is no build step.

A page that is opened from disk may not import files. So each module is wrapped in a function and placed
after the modules that it imports. The names that modules export must therefore all differ.
"""

import json
import re
from graphlib import TopologicalSorter
from pathlib import Path

from seaml_lib.playground.settings import SETTINGS

FOLDER = Path(__file__).resolve().parent
IMPORT = re.compile(r'^import [^;]*?from "([^"]+)"[^;]*;\n', re.MULTILINE)
EXPORTED_NAME = re.compile(r"^export (?:async )?(?:const|function|class) (\w+)", re.MULTILINE)
ENTRY_POINTS = [FOLDER / "page.js", FOLDER / "widget.js"]
STYLE_SHEETS = ["controls.css", "layout.css", "pictures.css", "tour.css", "print.css"]
PARSER = FOLDER / "vendor" / "papaparse.min.js"
PARSER_LICENCE = (FOLDER / "vendor" / "papaparse.LICENSE").read_text("utf-8")


def script() -> str:
    """All the JavaScript as one module, whose default export is what anywidget calls."""
    modules = [_as_statement(path) for path in _in_order_of_import()]
    return "\n".join([*modules, "export default { render };"])


def style_sheet() -> str:
    """All the CSS."""
    return "\n".join((FOLDER / "style" / name).read_text("utf-8") for name in STYLE_SHEETS)


def _in_order_of_import() -> list[Path]:
    """Every file that the entry points need, each after the files that it imports."""
    imports: dict[Path, list[Path]] = {}
    waiting = list(ENTRY_POINTS)
    while waiting:
        path = waiting.pop()
        if path not in imports:
            targets = IMPORT.findall(path.read_text("utf-8"))
            imports[path] = [(path.parent / target).resolve() for target in targets]
            waiting += imports[path]
    return list(TopologicalSorter(imports).static_order())


def _as_statement(path: Path) -> str:
    """The file as one JavaScript statement, which defines its exports and hides its other names."""
    if path.name == "settings.json":
        return f"const SETTINGS = {json.dumps(SETTINGS)};"
    source = path.read_text("utf-8")
    if path == PARSER:
        # It is written for CommonJS. Hiding `define` keeps it from registering with a notebook's loader.
        body = f"/*\n{PARSER_LICENCE}*/\n{source}\nreturn module.exports;"
        return f"const Papa = ((module, exports, define) => {{\n{body}\n}})({{}}, {{}});"
    names = ", ".join(EXPORTED_NAME.findall(source))
    body = re.sub(r"(?m)^export ", "", IMPORT.sub("", source))
    return f"export const {{ {names} }} = (() => {{\n{body}return {{ {names} }};\n}})();"
