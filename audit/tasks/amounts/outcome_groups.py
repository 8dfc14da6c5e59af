"""Groups cut from the true amount: any model runs high for the lowest and low for the highest."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import narwhals as nw

from audit.conclude.order import is_unknown_group
from audit.errors import AuditError
from audit.inputs.first_rows import SAMPLE_ROWS
from audit.tasks.amounts.counting import Estimates
from audit.text import quoted
from audit.totals.row_sets import RowSets

TOUCHING = 0.1  # of the wider of two neighbouring groups' ranges
FEWEST_CASES = 50


class Span(NamedTuple):
    """Of one group's true amounts, and of its estimates."""

    low: float
    high: float
    least_estimate: float
    most_estimate: float

    @property
    def width(self) -> float:
        return self.high - self.low


def refuse_or_pass_over(cases: Estimates) -> None:
    if found := set(_cut_axes(cases)):
        cases.drop_default_axes(found, "cut from the label")
    for axis in sorted(found & {name.axis for name in cases.shown.named}):
        raise AuditError(
            f"The groups of {quoted(axis)} are bands of {quoted(cases.plan.label or '')}, the true "
            "amount. Any model runs high for the lowest of those and low for the highest. Remove "
            "it from the groups, or cut bands from the estimate."
        )


def _cut_axes(cases: Estimates) -> Iterator[str]:
    """Yields those whose groups' true amounts meet end to end, while their estimates overlap."""
    _, *axes = cases.axes()
    for sets in axes if cases.tally.meanings.cases("test") >= FEWEST_CASES else ():
        some = _spans(cases, replace(sets, rows=sets.rows.head(SAMPLE_ROWS)))
        if any(b.low <= a.high for a, b in pairwise(some)):  # then so do all the rows
            continue
        pairs = list(pairwise(_spans(cases, sets)))
        meet = all(0 < b.low - a.high <= TOUCHING * max(a.width, b.width) for a, b in pairs)
        if meet and any(b.least_estimate < a.most_estimate for a, b in pairs):
            yield cases.shown.named[min(sets.places.values()) - 1].axis


def _spans(cases: Estimates, sets: RowSets) -> list[Span]:
    """Those of the known groups, lowest first."""
    columns = (nw.col("truth"), nw.col("s0"))
    ends = [end for each in columns for end in (each.min(), each.max())]
    totals = dict(zip(Span._fields, ends, strict=True))
    found = sets.table.fetch(sets.placed().group_by("place").agg(**totals))
    named = ((cases.shown.named[place - 1], Span(*span)) for place, *span in found)
    return sorted(span for name, span in named if not (name.is_pool or is_unknown_group(name)))
