"""`copied_rows`: test rows that the model, or its threshold, has already been fitted to."""

from collections.abc import Iterator, Sequence

import narwhals as nw
import numpy as np

from audit.conclude.statements import say
from audit.inputs.table import Frame, text
from audit.records.schema import Copies, Statement
from audit.stats.costs import Floats
from audit.totals.count_arrays import TableCount, Tally

MOST_CELLS, SCREENED_CELLS = 4_000_000, 800_000
LEAST_EXCESS = 0.05  # of the test rows
CLEAR = 3.09  # standard deviations: one in a thousand


def count(tally: Tally) -> Copies | None:
    """Returns the copies, or None where the check does not apply.

    A large table is read again only if its first rows hold clearly too many.
    """
    layout, parts = tally.layout, tally.parts
    has_others = any(kind != "test" for part in parts for kind in part.splits.values())
    if layout.count or layout.row_rules.holdout or not has_others:
        return None
    width = len(layout.table.header)
    if sum(part.rows for part in parts) * width > MOST_CELLS:
        first = _count(parts, max(1, SCREENED_CELLS // width))
        if not (first and _is_clear(first)):
            return None
    return _count(parts, None)


def _count(parts: Sequence[TableCount], first: int | None) -> Copies | None:
    main, *others = (part.layout for part in parts)
    table = main.table
    columns = {
        column: [column, *(other.table.matches(name)[0] for other in others)]
        for column, name in table.header.items()
        if column != main.split and all(other.table.matches(name) for other in others)
    }
    rows = _marked(parts[0], {key: found[0] for key, found in columns.items()}, first)
    for part, other in zip(parts[1:], others, strict=True):
        theirs = _marked(part, {key: found[1] for key, found in columns.items()}, first)
        if (imported := table.try_import(other.table, theirs)) is None:
            return None
        rows = nw.concat([rows, imported])
    size, tested = nw.col("size"), nw.col("tested")
    alike = rows.group_by(*columns).agg(size=nw.len(), tested=nw.col("is_test").sum())
    sizes = (
        alike.select("size", "tested", copied=nw.when(tested < size).then(tested).otherwise(0))
        .group_by("size")
        .agg(nw.len(), tested.sum(), nw.col("copied").sum())
    )
    return shuffled(*np.array(sorted(table.fetch(sizes)), dtype=float).reshape(-1, 4).T)


def _marked(part: TableCount, columns: dict[str, str], first: int | None) -> Frame:
    layout, tests = part.layout, part.tests
    rows = layout.table.first(first) if first else layout.table.frame
    is_test = text(layout.split).is_in(tests) if layout.split and tests else nw.lit(bool(tests))
    cells = {key: text(column) for key, column in columns.items()}
    return rows.select(**cells, is_test=is_test.cast(nw.Int64))


def shuffled(size: Floats, sets: Floats, tested: Floats, copied: Floats) -> Copies | None:
    """Returns the copies beside what a shuffled split would give. For each `size`, so many `sets`
    of equal rows hold so many test rows, and so many copied ones.

    A set of k rows has no copy if all are test rows, which has the chance π^k. The variance is
    that of those rows, given the number of test rows.
    """
    rows, tests = size @ sets, tested.sum()
    if not 0 < tests < rows:
        return None
    share = tests / rows
    all_tests = share**size
    variance = sets @ (size**2 * all_tests * (1 - all_tests))
    variance -= (sets @ (size**2 * all_tests)) ** 2 * (1 - share) / tests
    return Copies(
        rows=int(tests),
        copied=int(copied.sum()),
        expected=round(max(0.0, float(tests - sets @ (size * all_tests))), 2),
        variance=round(max(0.0, float(variance)), 2),
    )


def _is_clear(found: Copies) -> bool:
    return bool(found.copied - found.expected - 1 > CLEAR * found.variance**0.5)


def check(found: Copies | None) -> Iterator[Statement]:
    if found and _is_clear(found) and found.copied - found.expected >= LEAST_EXCESS * found.rows:
        yield say("copied_rows", n=found.copied, of=found.rows, expected=round(found.expected))
