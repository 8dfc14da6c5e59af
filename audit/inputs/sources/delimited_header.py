"""Finding the header of a delimited file, and with it the separator."""

import csv
import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

from audit.errors import AuditError
from audit.text import fold

SEPARATORS = ",;\t|"
NUMBER = re.compile(r"\s*[-+−]?[\d.,]*\d([eE][-+]?\d+)?\s*%?\s*")


@dataclass(frozen=True)
class Header:
    separator: str
    titles: list[str]
    lines_above: int
    last_line: int


def find_header(lines: list[str], names: list[str], title_rows: bool) -> Header | None:
    """The first row that holds the most of `names`; failing that, the first full row."""
    parses = [_rows(lines, separator) for separator in SEPARATORS]
    rows = max(parses, key=_regularity)
    if not rows:
        return None
    depth = None if title_rows else 1
    wanted = set(map(fold, names))
    naming = [
        ((-len(named), row.last_line), row, parse)
        for parse in parses
        for row in parse[:depth]
        if len(row.titles) > 1 and (named := wanted & set(map(fold, row.titles)))
    ]
    fullest = max(map(_filled, rows[:depth]))
    full = next(row for row in rows if _filled(row) > fullest / 2)
    _, header, rows = min(naming, key=lambda found: found[0], default=(None, full, rows))
    # A trailing separator makes no column.
    width = max(_width(row) for row in rows if row.last_line >= header.last_line)
    return Header(header.separator, header.titles[:width], header.lines_above, header.last_line)


def rows_under(header: Header, lines: list[str]) -> list[Header]:
    return [row for row in _rows(lines, header.separator) if row.last_line > header.last_line]


def second_header(header: Header, rows: list[Header]) -> Header | None:
    """The next row, if it is a second header row, as merged cells in a spreadsheet produce."""
    if len(rows) < 2 or len(rows[0].titles) < len(header.titles):
        return None
    upper, lower = [list(map(fold, row.titles)) for row in (header, rows[0])]
    if any(map(NUMBER.fullmatch, lower)) or not any(map(NUMBER.fullmatch, rows[1].titles)):
        return None
    below = {(place, fold(cell)) for row in rows[1:] for place, cell in enumerate(row.titles)}
    if any(cell and (place, cell) in below for place, cell in enumerate(lower)):
        return None
    merged_down = any(title and title == cell for title, cell in zip(upper, lower, strict=False))
    merged_across = any(
        lower[place] and title in ("", before)
        for place, (before, title) in enumerate(pairwise(upper), 1)
    )
    return rows[0] if merged_down or merged_across else None


def with_row_names(header: Header, rows: list[Header], lines: list[str], name: str) -> Header:
    """The header, with an empty title added for the row names that R's write.table puts first."""
    width = len(header.titles)
    if len(rows) < 2 or any(len(row.titles) <= width for row in rows):
        return header
    if min(len(row.titles) for row in rows) > width + 1 or all(_width(r) <= width for r in rows):
        return header
    if len({row.titles[0] for row in rows}) < len(rows):
        return header
    starts = [lines[row.lines_above] for row in rows]
    if lines[header.lines_above][0] == '"' and all(re.match(r'"\d+"', line) for line in starts):
        return replace(header, titles=["", *header.titles])
    raise AuditError(
        f"The header of {name} is one field short: it has {width}, and the rows have more. If "
        "they start with row names, as from R, write the table with row.names = FALSE; otherwise "
        "add the missing name, or put quotes around values that hold the separator."
    )


def _rows(lines: list[str], separator: str) -> list[Header]:
    csv.field_size_limit(max(csv.field_size_limit(), sum(map(len, lines))))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, above = [], 0
    for cells in reader:
        if "".join(cells).strip():
            rows.append(Header(separator, cells, above, reader.line_num))
        above = reader.line_num
    return rows


def _regularity(rows: list[Header]) -> tuple[int, int]:
    widths = Counter(len(row.titles) for row in rows if len(row.titles) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _filled(row: Header) -> int:
    return sum(bool(cell.strip()) for cell in row.titles)


def _width(row: Header) -> int:
    return max(place for place, cell in enumerate(row.titles, 1) if cell.strip())
