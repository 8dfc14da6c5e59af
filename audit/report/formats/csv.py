"""The subgroups as CSV."""

import csv
import io

from audit.report.formats import Source
from audit.tasks.flat_rows import table
from audit.text import printable


def render(source: Source) -> bytes:
    columns, rows = table(source.record)
    buffer = io.StringIO()
    writer = csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(columns)
    writer.writerows(
        [_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return buffer.getvalue().encode("utf-8-sig")  # Excel needs the mark to see UTF-8


def _as_text(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    text = printable(cell)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
