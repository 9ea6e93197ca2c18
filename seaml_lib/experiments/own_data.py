"""Kept for copies of the first "your own data" notebook. The code is in ``seaml_lib.own_data``."""

from seaml_lib.own_data.problem import *  # noqa: F403
from seaml_lib.own_data.scoring import *  # noqa: F403
