"""Sizes beyond which the library refuses at once, instead of running out of memory later."""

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


def check_metric_size(n_features: int) -> None:
    """Refuse more features than a method with a d x d matrix can handle."""
    if n_features > MAX_METRIC_FEATURES:
        raise TooLarge(
            f"{n_features:,} features exceed the limit of {MAX_METRIC_FEATURES:,} for methods that learn a "
            "d x d matrix. Reduce them with PCA first, or use TraceRatio."
        )


def check_sdp_size(n_pairs: int, n_features: int) -> None:
    """Refuse a problem too large for the general-purpose reference solver."""
    coefficients = n_pairs * n_features * (n_features + 1) // 2
    if n_features > MAX_SDP_FEATURES or coefficients > MAX_SDP_COEFFICIENTS:
        raise TooLarge(
            f"{n_pairs:,} pairs of {n_features:,} features are too many for solver='sdp', whose limits are "
            f"{MAX_SDP_FEATURES} features and {MAX_SDP_COEFFICIENTS:,} coefficients, n_pairs * d(d + 1)/2. "
            "Use solver='auto', which solves the same problem."
        )


def check_file_size(n_bytes: int) -> None:
    """Refuse a table's file, or what its gzip holds, before it is parsed."""
    if n_bytes > MAX_TABLE_BYTES:
        raise TooLarge(f"the table exceeds the limit of {MAX_TABLE_BYTES:,} bytes. {_TABLE_ADVICE}")


def check_workbook_size(n_bytes: int) -> None:
    """Refuse a workbook by the size that its zip directory declares."""
    if n_bytes > MAX_WORKBOOK_BYTES:
        raise TooLarge(
            f"it unpacks to {n_bytes:,} bytes, above the limit of {MAX_WORKBOOK_BYTES:,}. {_TABLE_ADVICE}"
        )


def check_table_cells(n_cells: int) -> None:
    """Refuse a table whose cells, held as text while it is read, would fill the memory."""
    if n_cells > MAX_TABLE_CELLS:
        raise TooLarge(f"the table exceeds the limit of {MAX_TABLE_CELLS:,} cells. {_TABLE_ADVICE}")


def check_archive_size(name: object, largest: int, total: int) -> None:
    """Refuse a data set's archive by the unpacked size of its largest member, and of all of them."""
    if largest > MAX_ARCHIVE_MEMBER_BYTES or total > MAX_ARCHIVE_BYTES:
        raise TooLarge(
            f"{name} unpacks to more than the limit of {MAX_ARCHIVE_BYTES:,} bytes in all or "
            f"{MAX_ARCHIVE_MEMBER_BYTES:,} a file. No data set is that large: check that it is the right "
            "file."
        )


def check_model_size(n_bytes: int, subject: str) -> None:
    """Refuse to save a model, or to unpack its file."""
    if n_bytes > MAX_MODEL_BYTES:
        raise TooLarge(
            f"{subject} takes {n_bytes:,} bytes, above the limit of {MAX_MODEL_BYTES:,}. Use fewer "
            "components."
        )
