"""A text file or workbook as rows of text cells. The content, not the file's name, decides the format."""

import csv
import datetime
import gzip
import io
import os
import re
import unicodedata
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes
from python_calamine import CalamineWorkbook, SheetVisibleEnum

from seaml_lib import limits
from seaml_lib.spelling import name_key
from seaml_lib.table_reader.numbers import Stored, is_number

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
# Colour codes, control characters and invisible marks, which would make two equal labels differ.
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\u200b\u200e\u200f\ufeff]")
_ENCODINGS = {"utf_8": "UTF-8", "cp1252": "Windows-1252", "utf_32": "UTF-32"}
_ENCODINGS |= dict.fromkeys(["utf_16", "utf_16_le", "utf_16_be"], "UTF-16")
# PDF, Parquet, NumPy and MATLAB files begin with text.
_OTHER_FORMAT = re.compile("%PDF|PAR1|.NUMPY|MATLAB")


@dataclass
class Grid:
    """The rows that hold anything, with their numbers as an editor or spreadsheet shows them."""

    rows: list[list[str]]
    row_numbers: list[int]
    description: str
    separator: str = ""  # empty for a workbook


def read_grid(
    path: Path, *, sheet: str | None = None, encoding: str | None = None, names: Sequence[str] = ()
) -> Grid:
    """Read a file's cells. Column ``names`` that the caller wants help to pick a workbook's sheet."""
    try:
        with path.open("rb") as stream:
            limits.check_file_size(os.fstat(stream.fileno()).st_size)
            content = stream.read(limits.MAX_TABLE_BYTES + 1)
        if content.startswith(b"\x1f\x8b"):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limits.MAX_TABLE_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError("the gzip file is cut off or damaged. Get a fresh copy.") from error
    except OSError as error:
        raise ValueError(f"cannot be opened ({error.strerror}). Name a CSV, TSV or Excel file.") from error
    limits.check_file_size(len(content))
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        grid = _choose_sheet(_read_workbook(content, sheet), names)
    elif sheet is not None:
        raise ValueError("a text file has no sheets. Leave out sheet= (--sheet).")
    else:
        grid = _read_text(*_decode(content, encoding))
    if not grid.rows:
        raise ValueError("the file is empty. Export the table again.")
    return grid


def _clean(text: str) -> str:
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text))


def _decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    if encoding:
        try:
            return _clean(content.decode(encoding)), encoding
        except (UnicodeDecodeError, LookupError) as error:
            raise ValueError(f"it cannot be read as {encoding!r} ({error}). Try another encoding=.") from None
    # The library's own threshold and ranking are made for prose, and misjudge short tables with symbols.
    found = from_bytes(content, cp_isolation=list(_ENCODINGS), threshold=1e9, preemptive_behaviour=False)
    best = max(found, key=lambda match: (_ascii_share(str(match)), match.encoding == "utf_8"), default=None)
    if best is None or _OTHER_FORMAT.match(str(best)):
        raise ValueError(
            "this is not a text table in UTF-8, UTF-16 or Windows-1252, or it is cut off. Save it as CSV or "
            "xlsx, or name its encoding with encoding= (--encoding)."
        )
    return _clean(str(best)), _ENCODINGS[best.encoding]


def _ascii_share(text: str) -> float:
    """Digits and separators are ASCII, so a wrong encoding lowers this."""
    return (len(text.encode("ascii", "ignore")) - text.count("\0")) / (len(text) + 1)


def _split(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with the line on which it starts."""
    lines: Iterable[str] = io.StringIO(text, newline=None)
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
    except csv.Error as error:
        raise _open_quote(number) from error


def _open_quote(number: int) -> ValueError:
    return ValueError(f'row {number} opens a quotation mark (") that is not closed. Close or remove it.')


def _guess_separator(text: str) -> str:
    """Of the separators that split most lines, the one that leaves most of the text as numbers."""
    middle = text[len(text) // 2 :][:1_000_000] if len(text) > 20_000 else text
    lines = list(islice(filter(str.strip, io.StringIO(middle, newline=None)), 1_000))
    # Judging line by line, on the later lines, keeps titles and stray quotes out of it.
    lines = [line[:2000] for line in lines[len(lines) // 2 :][:50]]
    shares: dict[str, float] = {}
    for separator in SEPARATORS:
        rows = [row for line in lines for _, row in _split(line, separator) if len(row) > 1]
        if rows and 2 * len(rows) >= len(lines) and not (separator == " " and shares):
            cells = [cell for row in rows for cell in row if cell]
            shares[separator] = sum(len(cell) for cell in cells if is_number(cell)) / sum(map(len, cells))
    return max(shares, key=shares.__getitem__, default=",")


def _read_text(text: str, encoding: str) -> Grid:
    if declared := re.match(r'"?sep=([\t;|, ])"?[^\S\r\n]*(?=[\r\n])', text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _guess_separator(text)
    n_separators = len(text) // 8 if separator == " " else text.count(separator)
    limits.check_table_cells(text.count("\n") + n_separators)
    numbered = [(number, row) for number, row in _split(text, separator) if not row[0].startswith("```")]
    if numbered and '"' in text:
        width = Counter(len(row) for _, row in numbered).most_common(1)[0][0]
        for number, row in numbered:
            swallowed = (line.split(separator) for cell in row for line in cell.split("\n")[1:])
            if any(len(cells) >= max(width, 2) and any(map(is_number, cells)) for cells in swallowed):
                raise _open_quote(number)
    description = f"{encoding} text, separated by {SEPARATORS[separator]}"
    return Grid([row for _, row in numbered], [number for number, _ in numbered], description, separator)


def _read_workbook(content: bytes, wanted: str | None) -> dict[str, Grid]:
    """The sheet asked for, or else every visible one."""
    grids, is_zip = {}, content.startswith(b"PK")
    try:
        if is_zip:
            members = zipfile.ZipFile(io.BytesIO(content)).infolist()
            limits.check_workbook_size(sum(member.file_size for member in members))
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for sheet in book.sheets_metadata:
            title, is_visible = sheet.name, sheet.visible == SheetVisibleEnum.Visible
            if is_visible if wanted is None else name_key(title) == name_key(wanted):
                grids[title] = _sheet_grid(title, book.get_sheet_by_name(title).iter_rows(), is_zip)
    except limits.TooLarge:
        raise
    except Exception as error:  # the parsers fail in many ways on a damaged file
        raise ValueError(
            f"this is not a readable workbook ({error}): it is cut off, protected by a password, of another "
            "kind, or has a stray cell far from the table. Save the table again as xlsx or CSV."
        ) from error
    if not grids:
        raise ValueError(f"there is no sheet {wanted!r}. Give sheet= (--sheet) one of {book.sheet_names}.")
    return grids


def _sheet_grid(title: str, values: Iterable[Sequence[Any]], is_zip: bool) -> Grid:
    grid = Grid([], [], f"the sheet {title!r} of a workbook")
    for number, row in enumerate(values, start=1):
        if row.count("") < len(row) and any(cells := [_cell_text(value, is_zip) for value in row]):
            grid.rows.append(cells)
            grid.row_numbers.append(number)
            limits.check_table_cells(len(cells) * len(grid.rows))
    return grid


def _cell_text(value: Any, is_zip: bool) -> str:
    """A date is written with its time, and xls has TRUE and FALSE as 1 and 0."""
    if type(value) in (int, float) or (isinstance(value, bool) and not is_zip):
        return Stored(repr(value + 0).removesuffix(".0"))
    return f"{value} 00:00:00" if type(value) is datetime.date else _clean(str(value)).strip()


def _choose_sheet(grids: dict[str, Grid], names: Sequence[str]) -> Grid:
    def has_numbers(grid: Grid) -> bool:
        return sum(any(map(is_number, row)) and sum(map(bool, row)) > 1 for row in grid.rows[:100]) > 1

    def has_names(grid: Grid) -> bool:
        return set(map(name_key, names)) <= {name_key(cell) for row in grid.rows[:100] for cell in row}

    for test in (lambda grid: bool(grid.rows), has_numbers, has_names):
        grids = {title: grid for title, grid in grids.items() if test(grid)} or grids
    if len(grids) > 1 and any(grid.rows for grid in grids.values()):
        raise ValueError(f"several sheets hold a table: {list(grids)}. Choose one with sheet= (--sheet).")
    return next(iter(grids.values()))
