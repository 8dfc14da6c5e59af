"""Refusing a row that adds up other rows, whose cases would be counted twice."""

import narwhals as nw

from audit.errors import AuditError
from audit.inputs.first_rows import number
from audit.inputs.table import plain_text, unpivot
from audit.text import plural, quoted
from audit.totals.parsed_rows import ParsedRows

TOTAL = r"^((grand|sub)[ -]?)?totals?\W*$|^totals? (for|of|all) |. (sub-?)?total$"
# These may be real values, so they mark totals only where their rows equal the sum of the rest.
MAYBE = r"^$|^\W*(all|both|overall|every|sum|combined|gesamt|insgesamt|tota|ensemble|tous|todos)"


def check_no_totals(parsed: ParsedRows) -> None:
    """Raises AuditError if any column without a role marks a row of totals."""
    layout, value = parsed.layout, nw.col("value")
    table, columns = layout.table, [c for c in layout.table.header if c not in layout.taken]
    if not columns:
        return
    rows = parsed.read.select(
        "n",
        *(plain_text(column).alias(column) for column in columns),
        selected=number(layout.selected) if layout.selected else nw.col("n"),
    )
    sums = nw.len(), nw.col("n").sum(), nw.col("selected").sum()
    [(all_rows, all_cases, all_selected)] = table.fetch(rows.select(*sums))
    cases, selected = (nw.col(name) * 2 for name in ("n", "selected"))
    is_half = ((cases - (all_cases or 0)).abs() < 0.5) & (
        (selected - (all_selected or 0)).abs() < 0.5
    )
    adds_up = is_half & (nw.col("len") * 2 < all_rows)
    marked = (
        unpivot(rows, columns, ["n", "selected"])
        .filter(value.str.contains(f"{TOTAL}|{MAYBE}"))
        .group_by("variable", "value")
        .agg(*sums)
        .filter(nw.col("len") < all_rows)  # where every row is a total, none adds up the others
        .filter(adds_up | value.str.contains(TOTAL) if layout.selected else adds_up & (value != ""))
    )
    for column, mark, count, *_ in table.fetch(marked.sort("variable", "value").head(1)):
        title = table.header[column]
        held = quoted(mark) if mark else "nothing"
        raise AuditError(
            f"Column {quoted(title)} of {table.name} holds {held} in {plural(count, 'row')}. That "
            "looks like a totals row, whose cases would be counted twice. Remove it, or leave it "
            f"out with --where {quoted(f'{title}!={mark}')}."
        )
