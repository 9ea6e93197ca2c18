"""Which column is the label, the group, the id or a feature."""

import re
from dataclasses import dataclass

from seaml_lib.spelling import name_key
from seaml_lib.table_reader.grid import Column
from seaml_lib.table_reader.layout import Layout
from seaml_lib.table_reader.numbers import is_number, is_numeric, without_gaps
from seaml_lib.table_reader.request import ColumnName, Request, as_position

# No heading at all, pandas' "Unnamed: 0" and R's "row.names", each as its name_key.
_INDEX_HEADING = re.compile(r"|unnamed:0(\.\d+)?|row\.?names?")
# Such as #, No., id, sample_id, patientid and orderId, but not "acid".
_ID_HEADING = re.compile(
    r"(?i:#|index|row|no\.?|(.*[ _.-]|sample|subject|patient|person|user|record|case|row)?id)|.*[a-z]I[dD]"
)
# Such as 2020-01-31, 1/31/20, 2020-01, 31 Jan 2020, January 31, 2020 and 9:30.
_DATE = re.compile(r"\d[-/.]\w+[-/.]\d|^\d{4}-\d\d$|\d\W+[^\W\d]{3,}\W+\d{4}|\w{3}\W+\d\d?, \d{4}|\d:\d\d")
_WITH_UNIT = re.compile(r"\W*\d[\d.,' ]*\D*|[A-Z]{3} [\d.,]+")
MAX_CATEGORIES = 100  # more values than these are names or free text
_MAX_AMOUNTS = 5  # more values such as "36 months" are measurements


@dataclass
class Roles:
    """What each column is for.

    ``categories`` are those of the ``features`` that hold categories. ``unassigned`` are the columns that no
    option mentions. Only those can be taken for row numbers or for subjects.
    """

    label: Column | None
    group: Column | None
    id: Column | None
    features: list[Column]
    categories: list[Column]
    verbatim: list[Column]
    unassigned: set[Column]

    @property
    def numeric(self) -> list[Column]:
        return [column for column in self.features if column not in self.categories]

    @property
    def special(self) -> dict[str, Column]:
        """The label, group and id columns by those words, without any that the table lacks."""
        columns = {"label": self.label, "group": self.group, "id": self.id}
        return {role: column for role, column in columns.items() if column is not None}

    def set_aside(self, column: Column) -> None:
        """Take a column that names the rows out of the features, unless it is the only feature."""
        if self.features == [column]:
            return
        self.id = self.id or column  # the first such column gives the ids
        self.unassigned.remove(column)
        if column in self.features:
            self.features.remove(column)


def assign_roles(layout: Layout, request: Request) -> Roles:
    """Give each column the role that was asked for, or else the one that its heading and its cells show."""
    label = None if request.label is None else _require_column(request.label, layout)
    group = None if request.group is None else _require_column(request.group, layout)
    id_column = None if request.id_column is None else _require_column(request.id_column, layout)
    if label is not None and label is group:
        raise ValueError("the label and the group are the same column. Give two different ones.")
    ignored = [_require_column(name, layout) for name in request.ignore]
    taken = {label, group, id_column, *ignored}
    free = [column for column in layout.columns if column not in taken]

    listed = _listed_features(layout, request, free, ignored)
    declared = [_require_column(name, layout) for name in request.categories or ()]
    roles = Roles(
        label=label,
        group=group,
        id=id_column,
        features=list(free) if request.features is None else listed,
        categories=declared,
        verbatim=[_require_column(name, layout) for name in request.verbatim],
        unassigned=set(free) - {*listed, *declared},
    )
    if not roles.features or label in roles.features:
        raise ValueError("at least one feature is needed, and the label cannot be among the features.")
    for column in free:
        if column in roles.unassigned and (_is_index(column, layout) or _is_distinct_id(column)):
            roles.set_aside(column)
    roles.categories = [column for column in roles.features if _holds_categories(column, roles, request)]
    return roles


def describe_roles(layout: Layout, roles: Roles) -> list[str]:
    """Sentences that say which columns are the label, the group and the id, and which are not used."""
    notes = [f"The {role} is column {column.name!r}." for role, column in roles.special.items()]
    used = {*roles.features, *roles.special.values()}
    unused = [repr(column.name) for column in layout.columns if column not in used]
    if unused:
        notes.append(f"Not used as features: {', '.join(unused)}.")
    return notes


def _listed_features(
    layout: Layout, request: Request, free: list[Column], ignored: list[Column]
) -> list[Column]:
    """The columns that ``request.features`` names, if any. ``free`` are those with no other role."""
    names = request.features or []
    if not layout.has_header and any(_find_column(name, layout) is None for name in names):
        return _features_in_order(layout, free, len(names))
    listed = [_require_column(name, layout) for name in names]
    for column in listed:
        if column in ignored:
            raise ValueError(f"column {column.name!r} is both a feature and ignored. Name it once.")
        if listed.count(column) > 1:
            raise ValueError(f"column {column.name!r} is among the features twice. Name it once.")
    return listed


def _features_in_order(layout: Layout, free: list[Column], n_wanted: int) -> list[Column]:
    """The numeric ones among the ``free`` columns, for a file with no header to find features by."""
    numeric = [column for column in free if not _is_text(column)]
    if len(numeric) != n_wanted:
        raise ValueError(
            f"the file has no header, and {len(numeric)} columns of numbers for {n_wanted} features. "
            "Add a header."
        )
    layout.notes.append("Took the columns of numbers as the features, in order.")
    return numeric


def _find_column(name: ColumnName, layout: Layout) -> Column | None:
    """The column with this name, or None. An exact heading wins over one spelled alike, then a position."""
    columns = layout.columns
    if isinstance(name, str):
        alike = layout.columns_by_key.get(name_key(name), [])
        as_written = [column for column in alike if name in (column.heading, column.name)]
        matches = as_written or alike
        if len(matches) > 1:
            positions = [columns.index(column) for column in matches]
            raise ValueError(f"columns {positions} are all named {name!r}. Rename them, or give a position.")
        if matches:
            return matches[0]
    position = as_position(name)
    if position is not None and -len(columns) <= position < len(columns):
        return columns[position]
    return None


def _require_column(name: ColumnName, layout: Layout) -> Column:
    """The column with this heading or position. If there is none, the error lists the columns."""
    found = _find_column(name, layout)
    if found is not None:
        return found
    names = [repr(column.name) for column in layout.columns]
    shown = names if len(names) <= 30 else [*names[:20], "...", *names[-9:]]
    known = f"The columns are {', '.join(shown)}" if layout.has_header else "The file has no header"
    advice = f"Give a heading, or a position from 0 to {len(names) - 1}."
    raise ValueError(f"there is no column {name!r}. {known}. {advice}")


def _is_text(column: Column) -> bool:
    """Whether the column has filled cells, and most of them are not numbers."""
    return not is_numeric(column.cells) and bool(without_gaps(column.cells))


def _could_name_rows(column: Column) -> bool:
    """Whether the column holds only digits, or else text, as ids do and measurements such as 1.5 do not."""
    return all(cell.isdigit() for cell in column.cells) or not is_numeric(column.cells)


def _is_index(column: Column, layout: Layout) -> bool:
    """Whether this is among the leading columns in which pandas and R write their row names."""
    if not _INDEX_HEADING.fullmatch(name_key(column.heading)) or not layout.has_header:
        return False
    before = layout.columns[: layout.columns.index(column)]
    is_leading = all(_INDEX_HEADING.fullmatch(name_key(other.heading)) for other in before)
    return is_leading and _could_name_rows(column)


def _is_named_id(column: Column) -> bool:
    """Whether the column has a heading such as "id" or "sample_id", and cells that could be ids."""
    return bool(_ID_HEADING.fullmatch(column.heading)) and _could_name_rows(column)


def _is_distinct_id(column: Column) -> bool:
    """Whether the column is headed like an id, and no value in it repeats."""
    return _is_named_id(column) and len(set(column.cells)) == len(column.cells)


def _holds_categories(column: Column, roles: Roles, request: Request) -> bool:
    """Whether a feature holds categories. One that holds neither those nor measurements is refused."""
    if column in roles.categories:
        return True
    if column in roles.unassigned and _is_named_id(column) and len(roles.features) > 1:
        raise ValueError(
            f"column {column.name!r} is named like an id, but its values repeat. If it names subjects, give "
            "it as group= (--group). Otherwise name it in ignore= (--ignore), categories= (--categories) or "
            "features= (--features)."
        )
    if not _is_text(column):
        return False
    cells = without_gaps(column.cells)
    fault = _why_not_categories(cells)
    if not fault and request.categories is not None:  # the caller has listed all the categories
        fault = "not a number"
    if fault:
        word = next(cell for cell in cells if not is_number(cell))
        raise ValueError(
            f"{column.quote(word)} is text: {fault}. Drop the column with ignore= (--ignore), give subjects "
            "as group= (--group), write plain numbers there, or list all columns of categories in "
            "categories= (--categories)."
        )
    return True


def _why_not_categories(cells: list[str]) -> str:
    """What a column of text holds, if not categories. Empty if it does hold them."""
    values = set(cells)
    n_dates = sum(bool(_DATE.search(value)) for value in values)
    n_amounts = sum(bool(_WITH_UNIT.fullmatch(value)) for value in values)
    if n_dates > len(values) / 2:
        return "a date or time"
    if n_amounts > max(_MAX_AMOUNTS, len(values) / 2):
        return "a number with a unit"
    if len(values) > min(MAX_CATEGORIES, len(cells) / 2):
        return "an id or free text, as few cells are alike"
    return ""
