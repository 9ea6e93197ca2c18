"""Which column is the label, the group, the id or a feature."""

import re

from seaml_lib.datasets.tables.cells import name_key
from seaml_lib.datasets.tables.layout import Layout
from seaml_lib.datasets.tables.numbers import is_missing, is_number, is_numeric

Column = str | int
_INDEX_HEADING = re.compile(r"|unnamed:0(\.\d+)?")
_ID_HEADING = re.compile(
    r"(?i:#|index|row|no\.?|(.*[ _.-]|sample|subject|patient|person|user|record|case|row)?id)|.*[a-z]I[dD]"
)
# With no heading to go by, this many rows must count up, or all differ, before a column is taken for ids.
_ROWS_THAT_COUNT, _ROWS_THAT_DIFFER = 20, 100


def as_position(column: Column) -> int | None:
    word = str(column).strip().casefold()
    return int(word) if re.fullmatch(r"-?[0-9]+", word) else {"first": 0, "last": -1}.get(word)


def assign_columns(
    layout: Layout, asked: dict[str, Column | None], features: list[Column] | None, ignore: list[Column]
) -> tuple[dict[str, int], list[int]]:
    """The positions of the label, group and id columns, and of the features."""
    names = layout.names
    text = [
        j for j, cells in enumerate(layout.columns) if not (is_numeric(cells) or all(map(is_missing, cells)))
    ]
    label = asked["label"]
    if (
        label is not None
        and not layout.has_header
        and len(text) == 1
        and as_position(label) is None
        and label not in names
    ):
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
    _refuse_text(layout, [j for j in chosen if j in text])
    for j in chosen if features is None and layout.has_header else ():
        _doubt_feature(layout, j)
    layout.notes += [f"The {role} is column {names[j]!r}." for role, j in roles.items()]
    if unused := sorted(set(range(len(names))) - {*chosen, *roles.values()}):
        layout.notes.append(f"Not used as features: {', '.join(repr(names[j]) for j in unused)}.")
    return roles, chosen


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
        raise ValueError(
            f"there is no column {column!r}. {known}. Give a heading, or a position from 0 to "
            f"{len(names) - 1}."
        )
    return position


def _could_name_rows(cells: tuple[str, ...]) -> bool:
    return all(cell.isdigit() for cell in cells) or not is_numeric(cells)


def _is_index(layout: Layout, j: int) -> bool:
    """The unnamed leading columns that pandas and R write."""
    unnamed = all(_INDEX_HEADING.fullmatch(name_key(heading)) for heading in layout.headings[: j + 1])
    return layout.has_header and unnamed and _could_name_rows(layout.columns[j])


def _is_id(layout: Layout, j: int) -> bool:
    """A column that names the rows. As a feature it would leak the order of a sorted file."""
    cells = layout.columns[j]
    if layout.has_header:
        return (
            bool(_ID_HEADING.fullmatch(layout.headings[j]))
            and _could_name_rows(cells)
            and len(set(cells)) == len(cells)
        )
    if j > 0 or not all(cell.isdecimal() for cell in cells):
        return False
    return _counts_up(cells) or len(set(cells)) == len(cells) >= _ROWS_THAT_DIFFER


def _counts_up(cells: tuple[str, ...]) -> bool:
    return len(cells) >= _ROWS_THAT_COUNT and all(
        cell.isdecimal() and int(cell) == int(cells[0]) + i for i, cell in enumerate(cells)
    )


def _doubt_feature(layout: Layout, j: int) -> None:
    """Warn of a column that may give the classes away without measuring anything."""
    cells = layout.columns[j]
    if _counts_up(cells):
        layout.warn(
            f"The feature {layout.names[j]!r} counts the rows, which gives away the classes of a sorted "
            "file. Drop it with ignore= (--ignore)."
        )
    elif _ID_HEADING.fullmatch(layout.headings[j]) and _could_name_rows(cells):
        layout.warn(
            f"The feature {layout.names[j]!r} looks like an id. If it names subjects, give it as group= "
            "(--group); otherwise drop it with ignore= (--ignore)."
        )


def _refuse_text(layout: Layout, columns: list[int]) -> None:
    if columns:
        names, cells = [layout.names[j] for j in columns], layout.columns[columns[0]]
        i = next(i for i, cell in enumerate(cells) if not (is_missing(cell) or is_number(cell)))
        raise ValueError(
            f"{cells[i][:40]!r} in row {layout.row_numbers[i]}, column {names[0]!r} is text, not a number. "
            f"Drop {names} with ignore= (--ignore), or write plain numbers there, without units."
        )
