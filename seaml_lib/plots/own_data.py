"""Kept for copies of the first "your own data" notebook. The code is in ``seaml_lib.own_data``."""

from seaml_lib.own_data.figures import *  # noqa: F403
