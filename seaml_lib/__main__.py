"""`python -m seaml_lib` is the `seaml` command."""

import sys

from seaml_lib.cli import main

if __name__ == "__main__":
    sys.exit(main())
