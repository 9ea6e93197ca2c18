"""Records of format 1, which version 0.1.0 wrote.

They have no checksums, and their JSON file only lists the origins. Their settings leave out that version's
defaults, which `defaults_of_format_1.json` keeps for ever.
"""

import json
import re
from pathlib import Path

from seaml_lib.experiments.settings import Defaults

LIST_OF_NUMBERS = re.compile(r"\[([\d.e+\-,\[\]]|inf|True|False)*\]")
EMPTY_ITEM = re.compile(r"(?<=,)(?=[,\]])|(?<=\[)(?=,)")


def defaults() -> Defaults:
    """The default of each parameter in version 0.1.0, in words, by class or function."""
    return json.loads(Path(__file__).with_name("defaults_of_format_1.json").read_bytes())


def upgrade_cell(cell: str) -> str:
    """A cell in today's format. Old lists had Python's `inf` and `True`, and nothing for NaN."""
    if not LIST_OF_NUMBERS.fullmatch(cell):
        return cell
    cell = cell.replace("inf", "Infinity").replace("True", "true").replace("False", "false")
    return EMPTY_ITEM.sub("NaN", cell)
