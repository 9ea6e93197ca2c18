"""Which row is the header, and the headings that it gives."""

from seaml_lib.spelling import name_key
from seaml_lib.table_reader.grid import Grid, Row
from seaml_lib.table_reader.numbers import is_number, is_numeric
from seaml_lib.table_reader.request import Request
from seaml_lib.table_reader.shape import DataShape


def find_header(shape: DataShape, first_data: int, request: Request) -> int | None:
    """The index of the header among the rows, or None. ``first_data`` is the first that looks like data."""
    if request.header is False:
        return None
    rows = shape.rows
    wanted = set(map(name_key, request.headings))
    candidates = [i for i in range(first_data) if _could_be_header(rows[i], shape, wanted)]

    # A header of numbers, such as wavelengths, looks like data. A heading that was asked for shows it up.
    names_found_above = any(_wanted_positions(wanted, rows[i]) for i in candidates)
    if not names_found_above and _has_wanted_heading(rows[first_data], shape, wanted, request):
        return first_data
    if candidates:
        return max(candidates, key=lambda i: _header_rank(rows[i], shape, wanted))  # the upper row wins a tie

    # The header may stand under a row that numbers the columns.
    for i, row in enumerate(rows[first_data + 1 : first_data + 3], start=first_data + 1):
        if _wanted_positions(wanted, row) and not shape.count_numbers(row) and shape.is_descriptive(row):
            return i
    if request.header or _numbers_the_columns(shape, first_data):
        return first_data
    return None


def _wanted_positions(wanted: set[str], row: Row) -> list[int]:
    """The positions of the row's cells that spell a column name that the caller gave (``wanted``)."""
    return [j for j, cell in enumerate(row) if name_key(cell) in wanted and not is_number(cell)]


def _has_wanted_heading(row: Row, shape: DataShape, wanted: set[str], request: Request) -> bool:
    """Whether a row that looks like data is the header, since it holds names that the caller gave."""
    if request.new_rows and request.features and set(request.features) <= set(row):
        return True
    # A name that recurs down its column is a class, not a heading.
    return any(not shape.recurs_in_data(row, j) for j in _wanted_positions(wanted, row))


def _could_be_header(row: Row, shape: DataShape, wanted: set[str]) -> bool:
    """Whether a row above the data spans the table and holds words, as a header does."""
    if not shape.is_wide(row):
        return False
    if _wanted_positions(wanted, row):
        return shape.is_descriptive(row) or not shape.count_numbers(row)
    # A title splits at its commas or spaces too, but seldom into as many cells as the data.
    return len(row) >= len(shape.used) - 1 and shape.is_descriptive(row) and not shape.has_only_gaps(row)


def _header_rank(row: Row, shape: DataShape, wanted: set[str]) -> tuple[int, int, bool]:
    """A sort key that is greatest for the likeliest header. Rows of units repeat cells or leave gaps."""
    n_distinct = len(set(shape.numeric_cells(row)) - {""})
    n_wanted = len(_wanted_positions(wanted, row))
    has_usual_width = len(row) == shape.width
    return n_distinct, n_wanted, has_usual_width


def _numbers_the_columns(shape: DataShape, index: int) -> bool:
    """Whether a row is the 0, 1, 2 that pandas writes above columns with no names."""
    row = shape.rows[index]
    numbers = [cell for cell in row if is_number(cell)]
    if len(numbers) < 3 or numbers != [str(j) for j in range(len(numbers))]:
        return False
    word_places = [j for j, cell in enumerate(row) if not is_number(cell)]
    if word_places:
        return not any(shape.recurs_in_data(row, j) for j in word_places)
    # Above whole numbers it could be data. Above fractions it cannot.
    cells_below = [cell for other in shape.rows[index + 1 : index + 50] for cell in other]
    return any(is_number(cell) and not cell.lstrip("-").isdigit() for cell in cells_below)


def read_headings(grid: Grid, header: int, body: list[Row]) -> list[str]:
    """The heading of each of the body's columns, which is empty where it has none."""
    headings = [" ".join(cell.split()) for cell in grid.rows[header]]
    # NumPy writes "# " before its header.
    if grid.separator == " " and headings[0] == "#":
        del headings[0]
    headings[0] = headings[0].removeprefix("# ")

    # In a header of two rows, a heading that is merged over both is stored in the upper one.
    for j, upper_heading in enumerate(_upper_headings(grid, header)[: len(headings)]):
        if not headings[j] and any(row[j : j + 1] != [""] for row in body[:50]):
            headings[j] = upper_heading

    if _lacks_heading_of_row_names(headings, body):
        headings.insert(0, "")
    return headings


def _upper_headings(grid: Grid, header: int) -> Row:
    """The row straight above the header, unless it is a title."""
    if header == 0 or grid.row_numbers[header - 1] != grid.row_numbers[header] - 1:
        return []
    row = grid.rows[header - 1]
    return row if len(row) - row.count("") > 1 else []


def _lacks_heading_of_row_names(headings: list[str], body: list[Row]) -> bool:
    """Whether the rows start with a name that has no heading, as in the files that R writes."""
    if any(len(row) != len(headings) + 1 for row in body) or not any(row[-1] for row in body):
        return False
    # A decimal comma without quotes adds a cell too, but the numbers before it repeat.
    first_cells = [row[0] for row in body]
    return not is_numeric(first_cells) or len(set(first_cells)) == len(first_cells)
