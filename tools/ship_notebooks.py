"""Build hook: put the notebooks, records and tables in the wheel, so that it needs no checkout."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


def shipped_files(root: Path) -> list[Path]:
    """Not Jupyter's checkpoints, nor output folders of the user's such as `figures/quick`."""
    notebooks = sorted(root.glob("notebooks/[!.]*/*.ipynb"))
    patterns = ["notebooks/start.ipynb", "figures/*.csv", "figures/records/*.csv", "figures/records/*.json"]
    patterns += ["notebooks/paper/report/*"]  # the article's prose
    patterns += [f"figures/{notebook.stem}/*.csv" for notebook in notebooks]
    return notebooks + [path for pattern in patterns for path in root.glob(pattern)]


class ShipNotebooks(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # that install reads the checkout's own
            return
        root = Path(self.root)
        for path in shipped_files(root):
            build_data["force_include"][str(path)] = f"seaml_lib/{path.relative_to(root).as_posix()}"
