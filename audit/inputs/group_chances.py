"""`--chances`: a column for each group. Columns of 0 and 1 become one ordinary column."""

from collections.abc import Sequence
from dataclasses import replace

import narwhals as nw

from audit.errors import AuditError
from audit.inputs.filtered_table import FilteredTable
from audit.inputs.filters import FilterChain
from audit.inputs.first_rows import SAMPLE_ROWS, notation, number
from audit.inputs.label_values import NO, YES
from audit.inputs.open_inputs import Opened
from audit.inputs.table import Frame, Table, count_of, plain_text
from audit.records.schema import POOL_NAMES, ChanceAxis
from audit.text import NO_VALUE, quoted

ROUNDING = 0.01 + 1e-9  # by which a case's chances may miss a sum of 1


def chance(table: Table, column: str) -> nw.Expr:
    """A cell's chance, once its numbers are read. Yes and no are 1 and 0."""
    if table.types[column] != nw.String:
        return number(column)
    word = plain_text(column)
    said = nw.when(word.is_in(sorted(NO))).then(0.0)
    said = nw.when(word.is_in(sorted(YES))).then(1.0).otherwise(said)  # type: ignore[assignment]
    return nw.when(number(column).is_null()).then(said).otherwise(number(column))


def settle_chances(given: Opened, axes: Sequence[ChanceAxis]) -> tuple[Opened, list[ChanceAxis]]:
    """Returns the inputs with a column for each axis of 0s and 1s, and the axes, so marked."""
    tables, settled = given.tables, []
    for axis in axes:
        if tables[0].matches(axis.axis):
            raise AuditError(
                f"{tables[0].name} already has a column {quoted(axis.axis)}. Give the axis of "
                f"--chances another name, such as {axis.axis}_estimated."
            )
        is_plain = all(_holds_indicators(table, axis) for table in tables)
        tables = [WithGroups(table, axis) for table in tables] if is_plain else tables
        settled.append(axis.model_copy(update={"estimated": not is_plain}))
    return replace(given, tables=tables), settled


class WithGroups(FilteredTable):
    """A table with one more column, which names the group whose column holds the 1."""

    def __init__(self, table: Table, axis: ChanceAxis) -> None:
        self._axis, self._column = axis, f"c{max(int(c[1:]) for c in table.header) + 1}"
        super().__init__(FilterChain(table, []), {self._column: axis.axis})

    def check(self, column: str, option: str) -> None:
        if column != self._column:
            super().check(column, option)

    def expects_comma(self, column: str) -> bool:
        return self._base.expects_comma(column)

    def _extended(self, frame: Frame) -> Frame:
        rows, chances = _read(self._base, frame, self._axis)
        has_gap = nw.any_horizontal(*(c.is_null() for c in chances.values()), ignore_nulls=True)
        group: nw.Expr = nw.when(has_gap).then(nw.lit("")).otherwise(nw.lit(POOL_NAMES[0]))
        for value, part in zip(chances.values(), self._axis.groups, strict=True):
            group = nw.when(value == 1).then(nw.lit(part.value)).otherwise(group)
        return rows.select(*frame.collect_schema().names(), group.alias(self._column))


def _read(table: Table, rows: Frame, axis: ChanceAxis) -> tuple[Frame, dict[str, nw.Expr]]:
    columns = [table.find(group.column, "chances") for group in axis.groups]
    if len(set(columns)) < len(columns):
        raise AuditError(f"--chances gives two groups of {quoted(axis.axis)} the same column.")
    for column in columns:
        rows = notation(table, column).apply(table, rows, column)
    return rows, {column: chance(table, column) for column in columns}


def _holds_indicators(table: Table, axis: ChanceAxis) -> bool:
    """True if each cell is 0, 1 or empty, with at most one 1 in a row. The count refuses faults."""
    for frame in (table.first(SAMPLE_ROWS), table.frame):
        rows, chances = _read(table, frame, axis)
        signs = [nw.sum_horizontal(*chances.values()) > 1]
        for column, value in chances.items():
            is_word = ~plain_text(column).is_in(sorted(NO_VALUE))
            signs.append(nw.when(value.is_null()).then(is_word).otherwise(value * (1 - value) != 0))
        odd = rows.select(odd=nw.any_horizontal(*signs, ignore_nulls=True))
        if table.fetch(odd.select(count_of(nw.col("odd"))))[0][0]:
            return False
    return True
