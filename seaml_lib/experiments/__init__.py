"""Experiments: the tasks of the two protocols, how they are run, and how their results are compared."""
