"""What counts as selected in a row: a total, a decision, or a score on one side of a cut."""

import operator
from decimal import Decimal
from typing import Literal

import narwhals as nw

from audit.inputs.first_rows import fractional, number
from audit.inputs.label_values import SPLITS
from audit.inputs.table import Frame, plain_text
from audit.records.schema import Selection
from audit.totals.column_layout import Layout
from audit.totals.parsed_rows import ParsedRows
from audit.totals.quantiles import find_middle_cases, find_tenths

Op = Literal[">", ">=", "<", "<="]
OPERATORS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}


def selection_rule(layout: Layout, flag_selects: bool) -> tuple[Selection, nw.Expr]:
    """The rule, and the number selected in each row: 0 for decisions, which are read later."""
    [score], [decision] = layout.scores, layout.decisions
    column = layout.table.header[layout.selected or score or decision or ""]
    if layout.selected:
        return Selection(source="totals", column=column), number(layout.selected)
    if not score:
        return Selection(source="decisions", column=column), nw.lit(0)
    selection, edge = _cut(layout, score, flag_selects)
    passes: nw.Expr = OPERATORS[selection.op or ">"](number(score), edge)
    return selection, passes.cast(nw.Int64) * _cases(layout)


def first_tenths(layout: Layout) -> list[float]:
    """Returns the scores that cut the first period in tenths, if there are scores."""
    [score], calendar = layout.scores, layout.calendar
    if not (score and calendar):
        return []
    return find_tenths(layout.table, _scores(layout, score, calendar.is_reference))


def _cut(layout: Layout, score: str, flag_selects: bool) -> tuple[Selection, float]:
    """The rule, and the value to compare scores with. For a median, it is a middle case's score."""
    table, lower = layout.table, layout.row_rules.lower_is_flagged
    column, threshold = table.header[score], layout.plan.models[0].threshold
    if threshold is None:
        rows, value = _scores(layout, score), nw.col("value")
        ends = rows.select(low=value.min(), high=value.max(), parts=fractional(value).max())
        if table.fetch(ends) != [(0, 1, 0)]:
            return _median(layout, score, rows, is_high=flag_selects != lower)
        threshold = float(not lower)  # 0 and 1 are decisions, as in `run`
    sides: tuple[Op, Op] = (">", "<=") if lower else ("<", ">=")
    selection = Selection(source="threshold", column=column, cut=threshold, op=sides[flag_selects])
    return selection, float(layout.as_stored(score, [threshold])[0])


def _median(layout: Layout, score: str, rows: Frame, is_high: bool) -> tuple[Selection, float]:
    column = layout.table.header[score]
    found = find_middle_cases(layout.table, rows)
    if not found:  # the count will say what the column holds
        return Selection(source="median", column=column), 0
    below, above = (Decimal(layout.as_text(score, each.low)) for each in found)
    selection = Selection(
        source="median",
        column=column,
        cut=float((below + above) / 2) + 0.0,  # never -0
        op=">" if is_high else "<",
        at_cut=found[0].cases if below == above else 0,
    )
    return selection, found[0 if is_high else 1].low


def _scores(layout: Layout, score: str, *only: nw.Expr) -> Frame:
    rows = ParsedRows(layout, (), None).read.filter(~number(score).is_null(), *only)
    if layout.split:
        tests = [spelling for spelling, split in SPLITS.items() if split == "test"]
        rows = rows.filter(plain_text(layout.split).is_in(tests))
    return layout.table.materialize(rows.select(value=number(score), n=_cases(layout)))


def _cases(layout: Layout) -> nw.Expr:
    return nw.col("n") if layout.count else nw.lit(1, nw.Int64)
