"""Say, before anything is installed, if this Python cannot take the project. Usage: check_platform.py [PINS]

An old Python must be able to run this file, so it uses no recent syntax.
"""

import platform
import sys

OLDEST, NEWEST_PINNED = (3, 11), (3, 14)


def objection(version, system, machine, pinned):
    if version < OLDEST:
        return "Python 3.11 or newer is needed: make PYTHON=/path/to/python"
    if pinned and version > NEWEST_PINNED:
        return (
            "The versions in constraints.txt have no wheels for a Python newer than 3.14. Choose an older "
            "one with PYTHON=/path/to/python, or add PINS= to the command to let pip choose the versions."
        )
    if pinned and (system, machine) == ("Darwin", "x86_64"):
        return (
            "The numba in constraints.txt has no wheels for Intel Macs. Add PINS= to the command to let pip "
            "choose versions that have."
        )
    return None


if __name__ == "__main__":
    sys.exit(objection(sys.version_info[:2], platform.system(), platform.machine(), sys.argv[1:]))
