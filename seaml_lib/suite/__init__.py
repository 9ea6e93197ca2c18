"""The notebooks as a suite: what a notebook calls (`Run`), and what finds, runs and indexes them."""

from seaml_lib.suite.run import Run

__all__ = ["Run"]
