"""One sheet of an Excel workbook as rows of text cells."""

import datetime
import io
import re
import zipfile

from python_calamine import CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from seaml_lib import limits
from seaml_lib.spelling import name_key
from seaml_lib.table_reader.grid import Grid, Row, visible_text
from seaml_lib.table_reader.numbers import Stored, is_number
from seaml_lib.table_reader.request import Request

_XLSX_START = b"PK\x03\x04"
_XLS_START = b"\xd0\xcf\x11\xe0"
# In a sheet's XML a cell is <c s="style" t="type"><f>formula</f><v>value</v></c>.
_ERROR_TYPE = re.compile(rb' t="e"(?=[^<>]*><)')
_STYLE_OF_NEGATIVE_NUMBER = re.compile(rb' s="\d+"(?=[^<>]*>(?:<f[^<]*(?:</f>)?)?<v>-)')


def is_workbook(content: bytes) -> bool:
    return content.startswith((_XLSX_START, _XLS_START))


def read_workbook(content: bytes, request: Request) -> Grid:
    """The sheet that is asked for, or else the one visible sheet that holds the table."""
    is_xls = content.startswith(_XLS_START)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content) if is_xls else _mend_xlsx(content))
        titles = _sheet_titles(book, request.sheet)
        grids = {title: _sheet_grid(book.get_sheet_by_name(title), is_xls) for title in titles}
    except (limits.TooLarge, KeyboardInterrupt):
        raise
    except BaseException as error:  # a damaged file fails in many ways, and a Rust panic is no Exception
        raise ValueError(
            f"this is not a readable workbook ({error}): it is cut off, protected by a password, of another "
            "kind, or has a stray cell far from the table. Save the table again as xlsx or CSV."
        ) from error
    if not grids:
        raise ValueError(
            f"there is no sheet {request.sheet!r}. Give sheet= (--sheet) one of {book.sheet_names}."
        )
    return _choose_sheet(grids, request.headings)


def _mend_xlsx(content: bytes) -> io.BytesIO:
    """A copy of the workbook without the two kinds of cell that calamine mishandles.

    It reads an error such as #N/A as an empty cell, so that a row of errors vanishes: these become text.
    It can crash on a negative number that is styled as a date: these lose their style.
    """
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(copy, "w") as target:
        limits.check_workbook_size(sum(member.file_size for member in source.infolist()))
        for name in source.namelist():
            part = source.read(name)
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                part = _ERROR_TYPE.sub(b' t="str"', part)
                part = _STYLE_OF_NEGATIVE_NUMBER.sub(b"", part)
            target.writestr(name, part)
    copy.seek(0)
    return copy


def _sheet_titles(book: CalamineWorkbook, wanted: str | None) -> list[str]:
    """The names of the sheets that are spelled like ``wanted`` or, if it is None, of all visible sheets."""
    if wanted is None:
        return [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    return [title for title in book.sheet_names if name_key(title) == name_key(wanted)]


def _sheet_grid(sheet: CalamineSheet, is_xls: bool) -> Grid:
    """The sheet's rows that are not empty, as text cells."""
    grid = Grid([], [], f"the sheet {sheet.name!r} of a workbook")
    for number, values in enumerate(sheet.iter_rows(), start=1):
        if values.count("") == len(values):  # the quick way past a long run of empty rows
            continue
        cells = [_cell_text(value, is_xls) for value in values]
        if any(cells):
            grid.rows.append(cells)
            grid.row_numbers.append(number)
            limits.check_table_cells(len(cells) * len(grid.rows))
    return grid


def _cell_text(value: object, is_xls: bool) -> str:
    """A cell's value as text. A number is marked as ``Stored``, so that its decimal mark is not guessed."""
    if isinstance(value, bool):
        return Stored(int(value)) if is_xls else str(value)
    if isinstance(value, int | float):
        return Stored(repr(value).removesuffix(".0"))
    if type(value) is datetime.date:  # with its time, like the other dates of its column
        return f"{value} 00:00:00"
    return visible_text(str(value)).strip()


def _choose_sheet(grids: dict[str, Grid], headings: list[str]) -> Grid:
    """The one sheet that holds the table, preferring those with numbers and then those with ``headings``."""
    filled = [title for title, grid in grids.items() if grid.rows]
    if not filled:
        return next(iter(grids.values()))
    with_numbers = [title for title in filled if _has_numbers(grids[title].rows[:100])] or filled
    titles = [title for title in with_numbers if _has_headings(grids[title].rows[:100], headings)]
    titles = titles or with_numbers
    if len(titles) > 1:
        raise ValueError(f"several sheets hold a table: {titles}. Choose one with sheet= (--sheet).")
    return grids[titles[0]]


def _has_numbers(rows: list[Row]) -> bool:
    """Whether two or more rows have a number and another cell beside it."""
    wide_rows = [row for row in rows if len(row) - row.count("") > 1]
    return sum(any(map(is_number, row)) for row in wide_rows) > 1


def _has_headings(rows: list[Row], headings: list[str]) -> bool:
    """Whether each of the headings stands in some cell, however it is spelled."""
    found = {name_key(cell) for row in rows for cell in row}
    return all(name_key(heading) in found for heading in headings)
