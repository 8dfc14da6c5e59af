"""`unmatched_outcomes`: with `--absent`, an outcome that finds no case becomes its opposite."""

from collections.abc import Iterator

from audit.conclude.statements import say
from audit.records.schema import Shaping, Statement

MOST_UNMATCHED = 0.25


def check(shaping: Shaping | None) -> Iterator[Statement]:
    second = shaping.second_table if shaping else None
    if second and second.unmatched > MOST_UNMATCHED * second.rows:
        yield say("unmatched_outcomes", n=second.unmatched, of=second.rows)
