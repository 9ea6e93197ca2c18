"""The former place of `seaml_lib.suite.tables`, from which released notebooks import."""

from seaml_lib.suite.tables import *  # noqa: F403
