"""Everything behind `seaml compare`, `transform` and `predict`."""
