"""`repeated_people`: rows that share an id are counted as if each were new evidence."""

from collections.abc import Iterator, Sequence

import narwhals as nw

from audit.conclude.statements import say
from audit.inputs.guess import name_hints
from audit.inputs.table import Frame, Table, plain_text, text, trimmed
from audit.records.schema import Plan, RepeatedId, Statement
from audit.text import NO_VALUE
from audit.totals.count_arrays import Tally

SCREENED_ROWS = 200_000
MOST_REPEATS = 0.01  # of the rows
# A column called `client` or `subject` may hold kinds of them. One called `client_id` does not.
FEWEST_IDS, FEWEST_UNDER_A_BARE_NAME = 10, 100


def count(tally: Tally, plan: Plan) -> Iterator[RepeatedId]:
    """Yields each column with no role that is named like an id, and repeats among the test rows.

    A long table is read again only for a column that repeats in its first rows.
    """
    layout, table = tally.layout, tally.layout.table
    parts = [*(part for axis in plan.axes for part in axis), plan.fold, *plan.strata]
    taken = {*layout.taken, *(layout.column(part.column) for part in parts if part)}
    for column, name in table.header.items():
        if plan.id or column in taken or not name_hints.PERSON.is_all_of(name):
            continue
        rows, is_long = table.frame, tally.main.rows > SCREENED_ROWS
        if is_long and not _count(table, table.first(SCREENED_ROWS), column):
            continue
        if layout.split:
            rows = rows.filter(text(layout.split).is_in(tally.main.tests))
        if found := _count(table, rows, column):
            yield found


def _count(table: Table, rows: Frame, column: str) -> RepeatedId | None:
    ids = rows.select(id=trimmed(column)).group_by("id").agg(n=nw.len())
    n = nw.col("n")
    filled = ids.filter(~plain_text("id").is_in(sorted(NO_VALUE)))
    [found] = table.fetch(filled.select(rows=n.sum(), distinct=nw.len(), commonest=n.max()))
    total, distinct, commonest = (int(each or 0) for each in found)
    if total - commonest < distinct:  # the commonest value may be a stand-in for "none"
        return None
    return RepeatedId(
        column=table.header[column], rows=total, distinct=distinct, commonest=commonest
    )


def check(columns: Sequence[RepeatedId]) -> Iterator[Statement]:
    """Tells of the column with the fewest ids, such as the patient and not the visit."""
    for found in sorted(columns, key=lambda each: (each.distinct, each.column)):
        is_bare = not name_hints.PERSON_NUMBER.is_all_of(found.column)
        repeats = found.rows - found.commonest - (found.distinct - 1)
        fewest = FEWEST_UNDER_A_BARE_NAME if is_bare else FEWEST_IDS
        if found.distinct > fewest and repeats > MOST_REPEATS * found.rows:
            yield say("repeated_people", column=found.column, n=found.rows, distinct=found.distinct)
            return
