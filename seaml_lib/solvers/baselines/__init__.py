"""The solvers of the methods that SEAML is compared with. Each returns a ``BaselineResult``."""
