import os
import subprocess
import sys

MODULE = """
from seaml_lib.solvers.compiled import compiled

@compiled()
def double(x):
    return 2 * x

print(double(21), double.stats.cache_path is not None)
"""


def run(folder, home):
    (folder / "module.py").write_text(MODULE)
    settings = {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"}
    settings |= dict.fromkeys(("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"), str(home))
    return subprocess.check_output([sys.executable, folder / "module.py"], env=settings, text=True).split()


def test_code_is_cached_where_possible_and_compiled_anyway_where_not(tmp_path):
    # A file in a folder's place cannot be written into, even by an administrator.
    blocked = tmp_path / "__pycache__"
    blocked.touch()
    assert run(tmp_path, blocked) == ["42", "False"]
    assert run(tmp_path, tmp_path) == ["42", "True"]
