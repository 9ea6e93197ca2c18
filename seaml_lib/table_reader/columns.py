"""Which column is the label, the group, the id or a feature."""

import re

from seaml_lib.spelling import name_key
from seaml_lib.table_reader.layout import Layout
from seaml_lib.table_reader.numbers import is_missing, is_number, is_numeric

Column = str | int
_INDEX_HEADING = re.compile(r"|unnamed:0(\.\d+)?|row\.?names?")
_ID_HEADING = re.compile(
    r"(?i:#|index|row|no\.?|(.*[ _.-]|sample|subject|patient|person|user|record|case|row)?id)|.*[a-z]I[dD]"
)
# With no heading to go by, this many rows must count up, or all differ, before a column is taken for ids.
_ROWS_THAT_COUNT, _ROWS_THAT_DIFFER = 20, 100
# Such as 2020-01-31, 1/31/20, 2020-01, 31 Jan 2020, January 31, 2020 and 9:30.
_DATE = re.compile(r"\d[-/.]\w+[-/.]\d|^\d{4}-\d\d$|\d\W+[^\W\d]{3,}\W+\d{4}|\w{3}\W+\d\d?, \d{4}|\d:\d\d")
_WITH_UNIT = re.compile(r"\W*\d[\d.,' ]*\D*|[A-Z]{3} [\d.,]+")
# More values than these are names or free text, and more amounts such as "36 months" are measurements.
MAX_CATEGORIES, _MAX_AMOUNTS = 100, 5


def as_position(column: Column) -> int | None:
    word = str(column).strip().casefold()
    return int(word) if re.fullmatch(r"-?[0-9]+", word) else {"first": 0, "last": -1}.get(word)


def assign_columns(
    layout: Layout, asked: dict, features: list[Column] | None, ignore: list[Column], categories: list | None
) -> tuple[dict[str, int], list[int], list[int]]:
    """The positions of the label, group and id columns, of the features, and of those that are categories."""
    names, columns = layout.names, layout.columns
    text = [j for j, cells in enumerate(columns) if not (is_numeric(cells) or all(map(is_missing, cells)))]
    label = asked["label"]
    is_unknown_name = label is not None and as_position(label) is None and label not in names
    if is_unknown_name and not layout.has_header and len(text) == 1:
        layout.warn(f"No column is named {label!r}: took column {text[0]}, the only text, for it.")
        asked = asked | {"label": text[0]}
    roles = {role: _require(column, layout) for role, column in asked.items() if column is not None}
    if "label" in roles and roles["label"] == roles.get("group"):
        raise ValueError("the label and the group are the same column. Give two different ones.")
    ignored = {_require(column, layout) for column in ignore}
    chosen = [j for j in range(len(names)) if j not in {*roles.values(), *ignored}]
    wanted = {_find(column, layout) for column in features or ()}
    for j in [j for j in chosen if j not in wanted and len(chosen) > 1]:
        if _is_index(layout, j) or ("id" not in roles and _is_id(layout, j)):
            if features is None and not _is_index(layout, j):
                layout.warn(
                    f"Column {names[j]!r} differs in every row and looks like an id, so it is not a feature. "
                    "List it in features= (--features) to use it."
                )
            roles.setdefault("id", j)
            chosen.remove(j)
    if features is not None and (layout.has_header or None not in wanted):
        chosen = [_require(column, layout) for column in features]
        for j in chosen:
            if j in ignored or chosen.count(j) > 1:
                fault = "both a feature and ignored" if j in ignored else "among the features twice"
                raise ValueError(f"column {names[j]!r} is {fault}. Name it once.")
    elif features is not None:
        chosen = [j for j in chosen if j not in text]
        if len(chosen) != len(features):
            raise ValueError(
                f"the file has no header, and {len(chosen)} columns of numbers for {len(features)} features. "
                "Add a header."
            )
        layout.warn("The file has no header: took its columns of numbers as the features, in order.")
    if not chosen or roles.get("label") in chosen:
        raise ValueError("at least one feature is needed, and the label cannot be among the features.")
    declared = {_require(column, layout) for column in categories or ()}
    categorical = [j for j in chosen if j in declared or (j in text and categories is None)]
    for j in [j for j in chosen if j in text and j not in declared]:
        _check_text(layout, j, may_be_categories=categories is None)
    for j in chosen if features is None and layout.has_header else ():
        _doubt_feature(layout, j)
    layout.notes += [f"The {role} is column {names[j]!r}." for role, j in roles.items()]
    if unused := sorted(set(range(len(names))) - {*chosen, *roles.values()}):
        layout.notes.append(f"Not used as features: {', '.join(repr(names[j]) for j in unused)}.")
    return roles, chosen, categorical


def _find(column: Column, layout: Layout) -> int | None:
    """A heading as written comes first, then one spelled alike, then a position."""
    names = layout.names
    if isinstance(column, str):
        if layout.headings.count(column) <= 1 and column in names:
            return names.index(column)
        keys = [name_key(heading or name) for heading, name in zip(layout.headings, names, strict=True)]
        alike = [j for j, key in enumerate(keys) if key == name_key(column)]
        if len(alike) > 1:
            raise ValueError(f"columns {alike} are all named {column!r}. Rename them, or give a position.")
        if alike:
            return alike[0]
    position = as_position(column)
    return position % len(names) if position is not None and -len(names) <= position < len(names) else None


def _require(column: Column, layout: Layout) -> int:
    position, names = _find(column, layout), layout.names
    if position is None:
        shown = ", ".join(map(repr, names if len(names) <= 30 else [*names[:20], "...", *names[-9:]]))
        known = f"The columns are {shown}" if layout.has_header else "The file has no header"
        advice = f"Give a heading, or a position from 0 to {len(names) - 1}."
        raise ValueError(f"there is no column {column!r}. {known}. {advice}")
    return position


def _could_name_rows(cells: tuple[str, ...]) -> bool:
    return all(cell.isdigit() for cell in cells) or not is_numeric(cells)


def _is_index(layout: Layout, j: int) -> bool:
    """The leading columns in which pandas and R write their row names."""
    unnamed = all(_INDEX_HEADING.fullmatch(name_key(heading)) for heading in layout.headings[: j + 1])
    return layout.has_header and unnamed and _could_name_rows(layout.columns[j])


def _is_named_id(layout: Layout, j: int) -> bool:
    return bool(_ID_HEADING.fullmatch(layout.headings[j])) and _could_name_rows(layout.columns[j])


def _is_id(layout: Layout, j: int) -> bool:
    """A column that names the rows. As a feature it would leak the order of a sorted file."""
    cells = layout.columns[j]
    if layout.has_header:
        return _is_named_id(layout, j) and len(set(cells)) == len(cells)
    if j > 0 or not all(cell.isdecimal() for cell in cells):
        return False
    return _counts_up(cells) or len(set(cells)) == len(cells) >= _ROWS_THAT_DIFFER


def _counts_up(cells: tuple[str, ...]) -> bool:
    in_step = (cell.isdecimal() and int(cell) == int(cells[0]) + i for i, cell in enumerate(cells))
    return len(cells) >= _ROWS_THAT_COUNT and all(in_step)


def _doubt_feature(layout: Layout, j: int) -> None:
    """Warn of a column that may give the classes away without measuring anything."""
    feature, drop = f"The feature {layout.names[j]!r}", "Drop it with ignore= (--ignore)"
    if _counts_up(layout.columns[j]):
        layout.warn(f"{feature} counts the rows, which gives away the classes of a sorted file. {drop}.")
    elif _is_named_id(layout, j):
        layout.warn(f"{feature} looks like an id. {drop}, or give subjects as group= (--group).")


def _check_text(layout: Layout, j: int, *, may_be_categories: bool) -> None:
    """Refuse a column of text, unless it plainly holds categories."""
    cells = [cell for cell in layout.columns[j] if not is_missing(cell)]
    values = set(cells)
    amounts = sum(bool(_WITH_UNIT.fullmatch(value)) for value in values)
    faults = {
        "a date or time": 2 * sum(bool(_DATE.search(value)) for value in values) > len(values),
        "a number with a unit": amounts > max(_MAX_AMOUNTS, len(values) / 2),
        "an id": _is_named_id(layout, j),
        "an id or free text, as few cells are alike": len(values) > min(MAX_CATEGORIES, len(cells) / 2),
        "not a number": not may_be_categories,
    }
    if fault := next(filter(faults.get, faults), None):
        cell = next(cell for cell in cells if not is_number(cell))
        raise ValueError(
            f"{cell[:40]!r} in row {layout.row_numbers[layout.columns[j].index(cell)]}, column "
            f"{layout.names[j]!r} is text: {fault}. Drop the column with ignore= (--ignore), write plain "
            "numbers there, or list all columns of categories in categories= (--categories)."
        )
