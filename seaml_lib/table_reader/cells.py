"""A file as rows of text cells. The content, not the file's name, decides the format."""

import csv
import gzip
import io
import json
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from seaml_lib import limits
from seaml_lib.table_reader.grid import Grid, Row, visible_text
from seaml_lib.table_reader.numbers import is_number
from seaml_lib.table_reader.request import Request
from seaml_lib.table_reader.workbook import is_workbook, read_workbook

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_CHARACTERS_PER_CELL = 8  # an estimate, for text that is separated by spaces
_GZIP_START = b"\x1f\x8b"
_OTHER_FORMAT_STARTS = (b"%PDF", b"PAR1", b"\x93NUMPY", b"MATLAB")


def read_grid(path: Path, request: Request) -> Grid:
    """Read the cells of a text file, or of one sheet of a workbook."""
    content = _read_bytes(path)
    if is_workbook(content):
        grid = read_workbook(content, request)
    elif request.sheet is not None:
        raise ValueError("a text file has no sheets. Leave out sheet= (--sheet).")
    else:
        grid = _read_text(content, request.encoding)
    if not grid.rows:
        raise ValueError("the file is empty. Export the table again.")
    return grid


def _read_bytes(path: Path) -> bytes:
    """The file's content, unpacked if it is gzip. A file over the size limit is refused."""
    try:
        limits.check_file_size(path.stat().st_size)
        with path.open("rb") as stream:
            content = stream.read(limits.MAX_TABLE_BYTES + 1)
        if content.startswith(_GZIP_START):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limits.MAX_TABLE_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError("the gzip file is cut off or damaged. Get a fresh copy.") from error
    except OSError as error:
        raise ValueError(f"cannot be opened ({error.strerror}). Name a CSV, TSV or Excel file.") from error
    limits.check_file_size(len(content))
    return content


def _read_text(content: bytes, encoding: str | None) -> Grid:
    """The cells of delimited text, with the separator guessed, and the encoding too if it is None."""
    if content.startswith(_OTHER_FORMAT_STARTS):
        raise ValueError("this is not a text table or a workbook. Save it as CSV or xlsx.")
    encoding = encoding or json.detect_encoding(content)  # UTF-8, unless it starts as UTF-16 or UTF-32 do
    text = visible_text(_decode(content, encoding))

    separator = _guess_separator(text)
    # Spaces also pad the columns, so their number would overstate the cells.
    n_separators = len(text) // _CHARACTERS_PER_CELL if separator == " " else text.count(separator)
    limits.check_table_cells(text.count("\n") + n_separators)

    description = f"{encoding.upper().removesuffix('-SIG')} text, separated by {SEPARATORS[separator]}"
    grid = Grid([], [], description, separator)
    for number, row in _split(text, separator):
        grid.rows.append(row)
        grid.row_numbers.append(number)
    if grid.rows and '"' in text:
        _check_quotes(grid)
    return grid


def _decode(content: bytes, encoding: str) -> str:
    """The content as text. If it is not in this encoding, the error names the first row at fault."""
    try:
        return content.decode(encoding)
    except LookupError:
        raise ValueError(f"there is no encoding {encoding!r}. Give one such as cp1252.") from None
    except UnicodeDecodeError as error:
        text_before = error.object[: error.start].decode(error.encoding, "ignore")
        row = len(re.findall(r"\r\n?|\n", text_before)) + 1
        raise ValueError(
            f"row {row} is not {encoding.upper().removesuffix('-SIG')} text. Retype that row, or save the "
            "table as xlsx or CSV UTF-8. If the whole file has another encoding, name it with encoding= "
            "(--encoding): Excel's plain CSV is usually cp1252."
        ) from None


def _split(text: str, separator: str) -> Iterator[tuple[int, Row]]:
    """Each row that is not blank, with the line on which it starts."""
    # A StringIO would hold four bytes for each character.
    lines: Iterable[str] = io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8")
    if separator == " ":
        lines = map(str.strip, lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    number = 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:  # a cell has outgrown the module's limit
        if text.count('"') % 2:
            raise _open_quote_error(number) from error
        raise limits.TooLarge(
            f"a cell in row {number} exceeds the limit of {csv.field_size_limit():,} characters. Shorten "
            "it, or delete its column."
        ) from error


def _check_quotes(grid: Grid) -> None:
    """Refuse a cell that holds whole rows of data, as it does after a quotation mark that is left open."""
    usual_width = Counter(map(len, grid.rows)).most_common(1)[0][0]
    for number, row in zip(grid.row_numbers, grid.rows, strict=True):
        further_lines = [line for cell in row for line in cell.split("\n")[1:]]
        for line in further_lines:
            cells = line.split(grid.separator)
            if len(cells) >= max(usual_width, 2) and any(map(is_number, cells)):
                raise _open_quote_error(number)


def _open_quote_error(number: int) -> ValueError:
    return ValueError(f'row {number} opens a quotation mark (") that is not closed. Close or remove it.')


def _guess_separator(text: str) -> str:
    """Of the separators that split at least half of the lines, the one that leaves most text as numbers."""
    lines = _later_lines(text)
    numeric_shares: dict[str, float] = {}
    for separator in SEPARATORS:
        if separator == " " and numeric_shares:  # spaces come last, and stand inside cells too
            break
        # Line by line, so that a stray quotation mark spoils one line only.
        rows = [row for line in lines for _, row in _split(line, separator) if len(row) > 1]
        if rows and 2 * len(rows) >= len(lines):
            numeric_shares[separator] = _numeric_share(rows)
    return max(numeric_shares, key=numeric_shares.__getitem__, default=",")


def _later_lines(text: str) -> list[str]:
    """Up to 50 lines from the second half of the text, where no title stands."""
    if len(text) > 20_000:
        middle = len(text) // 2
        text = text[middle : middle + 1_000_000]
    filled_lines = filter(str.strip, io.StringIO(text, newline=None))
    lines = list(islice(filled_lines, 1_000))
    second_half = lines[len(lines) // 2 :]
    return [line[:2_000] for line in second_half[:50]]


def _numeric_share(rows: list[Row]) -> float:
    """The share of the rows' characters that stand in cells that are numbers."""
    cells = [cell for row in rows for cell in row]
    return sum(len(cell) for cell in cells if is_number(cell)) / sum(map(len, cells))
