"""How large a user's table may be."""

from seaml_lib.limits import TooLarge

MAX_TABLE_BYTES = 500_000_000
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_TABLE_CELLS = 50_000_000
_ADVICE = "Save a sample of its rows, or load it yourself and pass the arrays to a learner."


def check_file_size(n_bytes: int) -> None:
    """Refuse a table's file, or what its gzip holds, before it is parsed."""
    if n_bytes > MAX_TABLE_BYTES:
        raise TooLarge(f"the table exceeds the limit of {MAX_TABLE_BYTES:,} bytes. {_ADVICE}")


def check_unpacked_size(n_bytes: int) -> None:
    """Refuse a workbook by the size that its zip directory declares."""
    if n_bytes > MAX_UNPACKED_BYTES:
        raise TooLarge(
            f"it unpacks to {n_bytes:,} bytes, above the limit of {MAX_UNPACKED_BYTES:,}. {_ADVICE}"
        )


def check_table_cells(n_cells: int) -> None:
    """Refuse a table whose cells, held as text while it is read, would fill the memory."""
    if n_cells > MAX_TABLE_CELLS:
        raise TooLarge(f"the table exceeds the limit of {MAX_TABLE_CELLS:,} cells. {_ADVICE}")
