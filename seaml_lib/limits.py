"""Sizes beyond which the library refuses at once, instead of running out of memory later.

Users may assign to the constants. So read one as ``limits.MAX_...`` when it is needed, and never import its
name.
"""

MAX_METRIC_FEATURES = 5_000
MAX_SDP_FEATURES = 80
MAX_SDP_COEFFICIENTS = 20_000_000
MAX_TABLE_BYTES = 500_000_000
MAX_TABLE_CELLS = 50_000_000
MAX_WORKBOOK_BYTES = 1_000_000_000
MAX_ARCHIVE_BYTES = 4_000_000_000
MAX_ARCHIVE_MEMBER_BYTES = 250_000_000
MAX_MODEL_BYTES = 2_000_000_000

_TABLE_ADVICE = "Save a sample of its rows, or load it yourself and pass the arrays to a learner."


class TooLarge(ValueError):
    """The input exceeds one of the stated limits."""


def _check(size: int, limit: int, subject: str, unit: str, advice: str) -> None:
    """Raise ``TooLarge`` if ``size`` exceeds ``limit``. The other arguments word the message."""
    if size > limit:
        raise TooLarge(f"{subject} exceeds the limit of {limit:,} {unit}. {advice}")


def check_metric_size(n_features: int) -> None:
    """Refuse more features than a method with a d x d matrix can handle."""
    advice = "Reduce the features with PCA first, or use TraceRatio."
    _check(n_features, MAX_METRIC_FEATURES, f"A metric on {n_features:,} features", "features", advice)


def check_dense_size(n_rows: int, name: str) -> None:
    """Refuse to turn a large sparse matrix or operator into an array."""
    advice = "Use solve_trace_ratio with solver='auto' or 'lanczos'."
    _check(n_rows, MAX_METRIC_FEATURES, f"{name}, of {n_rows:,} rows,", "rows for being made dense", advice)


def check_sdp_size(n_pairs: int, d: int, instead: str = "solver='auto'") -> None:
    """Refuse a semidefinite program on ``d`` features that is too large for cvxpy."""
    subject = "The semidefinite program"
    advice = f"Use {instead}, which solves the same problem."
    _check(d, MAX_SDP_FEATURES, subject, f"features, with {d:,}", advice)
    n_coefficients = n_pairs * d * (d + 1) // 2
    _check(n_coefficients, MAX_SDP_COEFFICIENTS, subject, "for n_pairs * d(d + 1)/2", advice)


def check_file_size(n_bytes: int) -> None:
    """Refuse a table's file, or what its gzip holds, before it is parsed."""
    _check(n_bytes, MAX_TABLE_BYTES, "the table", "bytes", _TABLE_ADVICE)


def check_workbook_size(n_bytes: int) -> None:
    """Refuse a workbook by the size that its zip directory declares."""
    _check(n_bytes, MAX_WORKBOOK_BYTES, f"it unpacks to {n_bytes:,} bytes, which", "bytes", _TABLE_ADVICE)


def check_table_cells(n_cells: int) -> None:
    """Refuse a table whose cells, held as text while it is read, would fill the memory."""
    _check(n_cells, MAX_TABLE_CELLS, "the table", "cells", _TABLE_ADVICE)


def check_archive_size(name: object, largest: int, total: int) -> None:
    """Refuse a data set's archive by the unpacked size of its largest member, and of all of them."""
    advice = "No data set is that large: check that it is the right file."
    _check(largest, MAX_ARCHIVE_MEMBER_BYTES, f"{name}, unpacked,", "bytes a file", advice)
    _check(total, MAX_ARCHIVE_BYTES, f"{name}, unpacked,", "bytes in all", advice)


def check_model_size(n_bytes: int, subject: str) -> None:
    """Refuse to save a model, or to unpack its file."""
    _check(n_bytes, MAX_MODEL_BYTES, f"{subject}, of {n_bytes:,} bytes,", "bytes", "Use fewer components.")
