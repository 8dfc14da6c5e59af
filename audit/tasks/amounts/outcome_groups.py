"""Groups cut from the true amount: any model runs high for the lowest and low for the highest."""

from collections.abc import Iterator
from itertools import pairwise

import narwhals as nw

from audit.conclude.order import is_unknown_group
from audit.errors import AuditError
from audit.tasks.amounts.counting import Estimates
from audit.text import quoted

TOUCHING = 0.1  # of the wider of two neighbouring groups' ranges
FEWEST_CASES = 50


def refuse_or_pass_over(cases: Estimates) -> None:
    cases.drop_default_axes(found := set(_cut_axes(cases)), "cut from the label")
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
        ends = [
            getattr(nw.col(column), end)().alias(f"{column}_{end}")
            for column in ("truth", "s0")
            for end in ("min", "max")
        ]
        found = sets.table.fetch(sets.placed().group_by("place").agg(ends))
        names = {place: cases.shown.named[place - 1] for place, *_ in found}
        known = {p for p, name in names.items() if not (name.is_pool or is_unknown_group(name))}
        pairs = list(pairwise(sorted(spans for place, *spans in found if place in known)))
        meet = all(0 <= b[0] - a[1] <= TOUCHING * max(a[1] - a[0], b[1] - b[0]) for a, b in pairs)
        if meet and any(b[2] < a[3] and a[0] < b[1] for a, b in pairs):
            yield next(iter(names.values())).axis
