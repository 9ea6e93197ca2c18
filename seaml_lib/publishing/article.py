"""Fill results into prose that is written as Markdown with Jinja's placeholders."""

from pathlib import Path

import jinja2
import pandas as pd

from seaml_lib.publishing.tables import escape_markdown, to_markdown


def fill_in(template: Path, **results: object) -> str:
    """The template's text with the results in place. A name that is not among them is an error.

    `{{ value | cite("table2.md") }}` writes a number to one decimal, as a link to the table that shows it.
    `{{ text | plain }}` escapes text, and `{{ frame | table }}` writes a table.
    """
    environment = jinja2.Environment(
        undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True
    )
    environment.filters["cite"] = _cite
    environment.filters["plain"] = escape_markdown
    environment.filters["table"] = to_markdown
    return environment.from_string(template.read_text("utf-8")).render(results)


def _cite(value: float, table: str, decimals: int = 1) -> str:
    if pd.isna(value):
        raise ValueError(f"The article cites a number that {table} does not have.")
    return f"[{value:z.{decimals}f}]({table})"
