"""Exact quantiles of a column, with queries that every engine answers alike.

Each query divides a range of values into bins, and the next looks into the bin that holds the
wanted case, until that bin has one value. Nothing is sorted, and few rows leave the engine.
"""

from collections.abc import Iterator
from typing import NamedTuple

import narwhals as nw

from audit.inputs.table import Frame, Table

CELLS = 4096
TINY, LIFT = 1e-200, 2.0**600  # dividing by a tiny span could overflow


class ValueRange(NamedTuple):
    low: float
    high: float
    cases: int


def find_middle_cases(table: Table, rows: Frame) -> tuple[ValueRange, ValueRange] | None:
    """The values of the two middle cases, which may be one. `rows` has `value` and `n` cases."""
    [(low, high, cases)] = table.fetch(rows.select(**_totals()))
    if low is None:
        return None
    whole = ValueRange(low, high, int(cases))
    lower, upper = _holding(table, rows, whole, [max(whole.cases - 1, 0) // 2, whole.cases // 2])
    return lower, upper


def find_tenths(table: Table, rows: Frame) -> list[float]:
    """The distinct values at which each later tenth of the cases starts."""
    [(low, high, cases)] = table.fetch(rows.select(**_totals()))
    if low is None:
        return []
    ranks = [float(int(cases) * tenth // 10) for tenth in range(1, 10)]
    return sorted({each.low for each in _holding(table, rows, ValueRange(low, high, 0), ranks)})


def _holding(
    table: Table, rows: Frame, span: ValueRange, ranks: list[float]
) -> Iterator[ValueRange]:
    """For each rank, counted from 0 within the span, the cases that share its value."""
    if span.low == span.high:
        yield from (span for _ in ranks)
        return
    value, width = nw.col("value"), span.high - span.low
    lift = LIFT if width < TINY else 1.0
    cell = ((value - span.low) * lift * (CELLS / (width * lift))).floor()
    inside = rows.filter(value.is_between(span.low, span.high)).with_columns(cell=cell)
    before = 0.0
    for _, low, high, cases in sorted(table.fetch(inside.group_by("cell").agg(**_totals()))):
        if held := [rank - before for rank in ranks if before <= rank < before + cases]:
            yield from _holding(table, rows, ValueRange(low, high, int(cases)), held)
        before += cases  # which may be a fraction


def _totals() -> dict[str, nw.Expr]:
    return {"low": nw.col("value").min(), "high": nw.col("value").max(), "cases": nw.col("n").sum()}
