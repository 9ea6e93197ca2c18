"""Find the table in a grid: its columns, apart from titles, units, comments and totals."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

from seaml_lib.spelling import name_key
from seaml_lib.table_reader.grid import Column, Grid, Row, list_rows
from seaml_lib.table_reader.header import find_header, read_headings
from seaml_lib.table_reader.request import Request
from seaml_lib.table_reader.shape import DataShape


@dataclass
class Layout:
    """The table's columns. Each later stage adds what it did to ``notes``."""

    columns: list[Column]
    row_numbers: list[int]
    notes: list[str]

    @cached_property
    def columns_by_key(self) -> dict[str, list[Column]]:
        """The columns, looked up by heading or name in the loose spelling that ``name_key`` gives."""
        found = defaultdict(list)
        for column in self.columns:
            for key in {name_key(column.heading or column.name), name_key(column.name)}:
                found[key].append(column)
        return found

    @cached_property
    def has_header(self) -> bool:
        return any(column.heading for column in self.columns)


def find_layout(grid: Grid, request: Request) -> Layout:
    """Locate the header and the data, and note every row that is neither."""
    shape = DataShape(grid.rows)
    data = _span_of_data(grid, shape, request)
    header = find_header(shape, data.start, request)

    body = Grid([], [], grid.description, grid.separator)
    skipped: dict[str, list[int]] = defaultdict(list)
    for index, number in enumerate(grid.row_numbers):
        if index == header:
            continue
        reason = _reason_to_skip(index, shape, header, data, request)
        if reason:
            skipped[reason].append(number)
        else:
            body.rows.append(grid.rows[index])
            body.row_numbers.append(number)
    if not body.rows:
        raise ValueError("there are no data rows below the header. Export the table again.")

    if header is None:
        headings = []
        notes = ["No header: columns count from 0."]
    else:
        headings = read_headings(grid, header, body.rows)
        notes = [f"Header in row {grid.row_numbers[header]}."]
    notes += [f"Skipped {list_rows(numbers)}: {reason}." for reason, numbers in skipped.items()]
    _check_widths(body, headings, len(headings) or shape.width)
    return Layout(_columns(body, headings), body.row_numbers, notes)


def _span_of_data(grid: Grid, shape: DataShape, request: Request) -> range:
    """The indices from the first to the last row that is plainly data."""
    rows = grid.rows
    first = next((index for index, row in enumerate(rows) if shape.is_data(row)), None)
    if first is None:
        example = [cell[:40] for cell in rows[-1][:5]]
        raise ValueError(
            f"there are no rows of numbers. Read as {grid.description}, the last row begins {example}. Give "
            "one sample a row, with one plain number a cell."
        )
    last = len(rows) - 1
    while last > first:
        if shape.is_data(rows[last]) and not shape.is_total(rows[last], may_be_new_sample=request.new_rows):
            break
        last -= 1
    return range(first, last + 1)


def _reason_to_skip(index: int, shape: DataShape, header: int | None, data: range, request: Request) -> str:
    """Why the row at ``index`` is no part of the data, such as "a total". Empty for a row to keep."""
    row = shape.rows[index]
    if header is not None and index < header:
        return "above the header"
    if header is not None and row == shape.rows[header]:
        return "a repeat of the header"
    if index in data and not row[0].startswith("#"):
        return ""

    if _is_sample_of_gaps(row, shape, request):
        return ""
    if index < data.start and not shape.count_numbers(row) and shape.is_descriptive(row):
        return "text above the data"
    if index >= data.stop and shape.is_total(row, may_be_new_sample=request.new_rows):
        return "a total"
    return "a comment" if shape.is_comment(row) else ""


def _is_sample_of_gaps(row: Row, shape: DataShape, request: Request) -> bool:
    """Whether the row is a sample with all its numbers missing, and not a footnote or a row of units."""
    has_only_dashes = set(row) <= {"", "-"}  # a row of units, where no column has one
    if has_only_dashes or not shape.has_only_gaps(row):
        return False
    gaps_are_marked = any(shape.numeric_cells(row))  # as with "NA", and unlike a footnote's empty cells
    is_prose = any(":" in cell or cell.count(" ") > 1 or cell.startswith("# ") for cell in row)
    return gaps_are_marked or (request.new_rows and not is_prose)


def _check_widths(body: Grid, headings: list[str], width: int) -> None:
    """Refuse a row with too few or too many cells, whose values would land in the wrong columns."""
    if any(headings):
        usual_width = Counter(map(len, body.rows)).most_common(1)[0][0]
        fewest_cells = min(_length_without_empty_end(headings), usual_width)
    else:
        fewest_cells = _length_without_empty_end(body.rows[0])
    for number, row in zip(body.row_numbers, body.rows, strict=True):
        if any(row[width:]):
            advice = f"Put quotes around any value that holds {body.separator!r}, such as a decimal comma."
        elif len(row) < fewest_cells:
            advice = "The file may be cut off: complete the row or remove it."
        else:
            continue
        raise ValueError(f"row {number} has {len(row)} cells where {width} are expected. {advice}")


def _length_without_empty_end(row: Row) -> int:
    return max(j for j, cell in enumerate(row) if cell) + 1


def _columns(body: Grid, headings: list[str]) -> list[Column]:
    """The columns that have a heading or a value, each with a name of its own."""
    cells_by_column = list(zip_longest(*body.rows, fillvalue=""))
    no_cells = ("",) * len(body.rows)
    columns: dict[str, Column] = {}
    for j in range(max(len(headings), len(cells_by_column))):
        heading = str(headings[j]) if j < len(headings) else ""
        cells = cells_by_column[j] if j < len(cells_by_column) else no_cells
        if heading or any(cells):
            name = heading or f"column_{len(columns)}"
            while name in columns:
                name += f"_{len(columns)}"
            columns[name] = Column(name, heading, cells, body.row_numbers)
    return list(columns.values())
