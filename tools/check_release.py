"""Run the release's manual examples, lessons and explorers, unchanged, against the present library.

They are taken from git. Usage: check_release.py [NOTEBOOK_FOLDER ...]   (default: learn explore)
"""

import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
RELEASE = "70adf03"


def check(folder: Path, groups: list[str]) -> list[str]:
    """The names of what failed. Its own messages have gone to the terminal."""
    failed = []
    for page in [folder / "README.md", *sorted(folder.glob("docs/*.md"))]:
        if blocks := re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE):
            script = "\n".join(["import matplotlib; matplotlib.use('Agg')", *blocks])
            place = tempfile.mkdtemp(dir=folder)
            status = subprocess.call([sys.executable, "-c", script], cwd=place, stdout=subprocess.DEVNULL)
            print(f"{'FAILED' if status else 'done':7} {page.name}", file=sys.stderr)
            failed += [page.name] if status else []
    notebooks = [path for group in groups for path in sorted(folder.glob(f"notebooks/{group}/*.ipynb"))]
    if not notebooks:
        return [*failed, f"the release has no notebooks in {', '.join(groups)}"]
    command = [sys.executable, "-m", "seaml_lib", "reproduce", *notebooks, "--out", "out", "--offline"]
    return failed + (["notebooks"] if subprocess.call(command, cwd=folder) else [])


def main(groups: list[str]) -> str | None:
    if subprocess.call(["git", "-C", ROOT, "cat-file", "-e", RELEASE], stderr=subprocess.DEVNULL):
        print(f"Skipped: this checkout has no history that reaches the release, {RELEASE}.")
        return None
    with tempfile.TemporaryDirectory() as scratch:
        archive = Path(scratch, "release.zip")
        paths = ["README.md", "docs", "notebooks"]
        subprocess.check_call(["git", "-C", ROOT, "archive", "--output", archive, RELEASE, *paths])
        with zipfile.ZipFile(archive) as packed:
            packed.extractall(scratch)
        failed = check(Path(scratch), groups)
    return f"No longer working: {', '.join(failed)}." if failed else None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or ["learn", "explore"]))
