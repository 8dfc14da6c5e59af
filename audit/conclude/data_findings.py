"""Findings about the data itself, which every kind of report makes."""

from collections.abc import Iterable, Iterator

from audit.conclude.statements import finding
from audit.conclude.status import hidden_pools
from audit.limits import FEWEST_SHOWN
from audit.records.schema import Data, Finding, ImpactSubgroup, Record, Subgroup


def small_subgroups(subgroups: Iterable[Subgroup | ImpactSubgroup]) -> Iterator[Finding]:
    if small := [subgroup for subgroup in subgroups if subgroup.size < FEWEST_SHOWN]:
        yield finding("small_subgroups", "warning", small, subgroups_shown=len(small))


def withheld(record: Record) -> Iterator[Finding]:
    if pools := hidden_pools(record):
        yield finding("withheld", "warning", axis=pools[0].axis, n=pools[0].n)


def left_aside(data: Data, kept: int) -> Iterator[Finding]:
    """Columns that look as if they should have had a part, and incomplete cases."""
    for unused in data.unused:
        yield finding(f"unused_{unused.role}", "caveat", column=unused.column)
    if data.model_outputs:
        yield finding("model_outputs", "caveat", columns=len(data.model_outputs))
    if dropped := data.dropped_rows:
        yield finding("dropped_rows", "caveat", n=dropped, share=dropped / (dropped + kept))
