"""Build hook: put the notebooks, records and tables in the wheel, so that it needs no checkout."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ShipNotebooks(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # that install reads the checkout's own
            return
        for path in Path(self.root).glob("notebooks/*/*.ipynb"):
            if not path.parent.name.startswith("."):
                build_data["force_include"][str(path)] = f"seaml_lib/notebooks/{path.parent.name}/{path.name}"
        for pattern in (
            "notebooks/start.ipynb",
            "figures/*.csv",
            "figures/records/*.csv",
            "figures/records/*.json",
        ):
            for path in Path(self.root).glob(pattern):
                build_data["force_include"][str(path)] = f"seaml_lib/{path.relative_to(self.root).as_posix()}"
