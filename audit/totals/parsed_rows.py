"""A table's rows in the plan's terms: numbers read, prices worked out, and faults marked."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import narwhals as nw

from audit.inputs.filters import NUMBER
from audit.inputs.first_rows import number
from audit.inputs.group_chances import ROUNDING, chance
from audit.inputs.label_values import DROP, STRAY_ROW
from audit.inputs.periods import Calendar
from audit.inputs.table import Frame, Table, plain_text, text, trimmed
from audit.limits import MAX_CASES
from audit.records.schema import PlannedColumn
from audit.stats.costs import AMOUNTS, CostSpec, Price
from audit.text import NO_VALUE, quoted, series
from audit.totals import holdout
from audit.totals.column_layout import Axis, Layout
from audit.totals.count_columns import is_withheld, may_be_thousands
from audit.totals.packed_keys import pack, unpack
from audit.totals.score_bins import edges_passed

ABSENT, UNREADABLE = -1, -2  # in place of a score's state or a band
JOIN = "\x1f"
LARGEST_AMOUNT = 1e30  # so that squares of sums of products stay finite
WITHHELD_FIX = "If the number is withheld, leave such rows out with --drop-incomplete."
PLAIN_NUMBERS = (
    "with one kind of decimal mark, no thousands separators, and % on all of them or on none"
)


More = tuple[tuple[str, nw.Expr], ...]


class RowFault(NamedTuple):
    column: str
    applies: nw.Expr
    why: str


def is_empty(column: str) -> nw.Expr:
    return plain_text(column).is_in(sorted(NO_VALUE))


def garbled(column: str) -> nw.Expr:
    """True for an unreadable cell with a digit, so not "n/a" or an error such as #DIV/0!."""
    return number(column).is_null() & text(column).str.contains(r"^[^#]*\d")


def is_huge(column: str) -> nw.Expr:
    return (number(column).abs() > LARGEST_AMOUNT).fill_null(False)


def bad_band(column: str) -> nw.Expr:
    return number(column).is_null() & ~is_empty(column)


def without_minus_zero(table: Table, rows: Frame, columns: Iterable[str | None]) -> Frame:
    """These columns with -0.0 as 0.0. An engine groups the two together, but spells them apart."""
    floats = {c: nw.col(c) for c in columns if c and table.types[c].is_float()}
    plain = {
        c: nw.when(value == 0).then(value.abs()).otherwise(value) for c, value in floats.items()
    }
    return rows.with_columns(**plain) if plain else rows


@dataclass(frozen=True)
class ParsedRows:
    """`frame` has these columns, less those that the audit has no use for.

    g0, g1, …         a group or band, for each of `parts`
    label, split      as the data has them
    truth             the label as a number, in an audit of amounts
    s0, u0, d0, …     for each model: its score, ABSENT or UNREADABLE or 0, and its decision
    rows, n, w        1, the number of cases, and the weight of each
    a_0, m_0, …       for each cost structure: its `varying` amounts
    q_c5, …           each column of chances
    person, aside     the id, and whether the case is in the random share
    period, young     the place of its period or −1, and whether its outcome can't be known yet
    fault, lacks      the number of its first fault, and whether any model has no output
    """

    layout: Layout
    axes: tuple[Axis, ...]
    aside: float | None
    more: More = ()  # further columns, from those of `read`
    numbers: tuple[str, ...] = ()  # further columns for `read` to read as numbers
    numbered: bool = False  # whether `read` must have `row`
    reread: bool = False  # whether `frame` is worth storing, as several passes will follow
    packs: bool = False  # whether those passes group by all axes at once

    @cached_property
    def parts(self) -> list[PlannedColumn]:
        return list(dict.fromkeys(part for axis in self.axes for part in axis))

    @property
    def keys(self) -> list[str]:
        """The columns that decide whether and where a row is counted."""
        columns = self.frame.collect_schema().names()
        keys = ("split", "label", "aside", "young", "fault", "lacks")
        return [key for key in keys if key in columns]

    @property
    def _is_stored_in_any_order(self) -> bool:
        return self.reread and not (self.layout.id or self.aside)

    @property
    def packed(self) -> list[str]:
        """The columns that the stored copy holds as one."""
        layout, is_duckdb = self.layout, self.layout.table.frame.implementation.is_duckdb()
        if not (self.packs and self._is_stored_in_any_order and is_duckdb):
            return []
        columns = [f"g{index}" for index in range(len(self.parts))]
        columns += ["label"] if layout.label else []
        return columns if len(columns) > 2 else []

    def group(self, axis: Axis) -> nw.Expr:
        names = [text(f"g{self.parts.index(part)}") for part in axis]
        return nw.concat_str(names, separator=JOIN) if len(names) > 1 else names[0]

    @cached_property
    def read(self) -> Frame:
        """The table with its numbers read, less the rows that stand for no case."""
        layout, table = self.layout, self.layout.table
        needs_rows = self.numbered or (self.aside and not layout.id)
        frame = table.with_row_numbers() if needs_rows else table.frame
        groups = [layout.column(part.column) for part in self.parts if not part.edges]
        keys = [*groups, layout.label, *layout.decisions, layout.id]
        frame = without_minus_zero(table, frame, keys)
        bands = [layout.column(part.column) for part in self.parts if part.edges]
        numeric = [*layout.scores, *bands, layout.count, layout.weight, *layout.prices.values()]
        numeric += [layout.selected, layout.truth, *(c for axis in layout.chances for c in axis)]
        for column in dict.fromkeys(filter(None, [*numeric, *self.numbers])):
            frame = layout.notation(column).apply(table, frame, column)
        if layout.truth and layout.weight:  # or one case among such rows would be shown alone
            frame = frame.filter((number(layout.weight) != 0).fill_null(True))
        if layout.id:
            frame = frame.with_columns(person=trimmed(layout.id))
        if layout.count:
            faulty = self._bad_count(layout.count) | self._exceeds(layout.count)
            cases = nw.when(faulty).then(1).otherwise(number(layout.count))
            if layout.row_rules.drop_incomplete and layout.counts[layout.count].withheld_rows:
                frame = frame.filter(~is_withheld(layout.count))
            cases = cases.cast(nw.Float64 if layout.has_fractions else nw.Int64)
            return frame.with_columns(n=cases).filter(nw.col("n") > 0)
        return frame

    @cached_property
    def frame(self) -> Frame:
        layout = self.layout
        frame = self.read.select(**dict(self._columns()), **dict(self.more))
        if layout.id:  # counting by person takes several looks at the rows
            frame = holdout.by_person(frame, self.aside) if self.aside else frame
            frame = layout.table.materialize(frame)
        elif self.aside:
            frame = holdout.by_row(frame, self.aside, bool(layout.count))
            frame = layout.table.materialize(frame) if self.reread else frame  # in their order
        elif self._is_stored_in_any_order:
            frame, packed = frame.drop("rows"), self.packed
            frame = layout.table.store_rows(pack(frame, packed) if packed else frame)
            frame = unpack(frame, packed) if packed else frame
            frame = frame.with_columns(rows=nw.lit(1, nw.Int64))
        if layout.date:
            calendar = layout.survey_dates(frame if self.reread else None)
            young = {"young": calendar.is_young} if calendar.mature_until else {}
            frame = frame.with_columns(day=calendar.day, **young)  # once, for all the comparisons
            frame = frame.with_columns(period=period_of(calendar, nw.col("day"))).drop("day")
        return frame

    def _columns(self) -> Iterator[tuple[str, nw.Expr]]:
        layout = self.layout
        yield from ((f"g{index}", self.part(part)) for index, part in enumerate(self.parts))
        if layout.label:
            yield "label", nw.col(layout.label)
        if layout.truth:
            yield "truth", number(layout.truth)
        yield "rows", nw.lit(1, nw.Int64)
        for model, column in enumerate(layout.scores):
            if column:
                unscored = nw.when(garbled(column)).then(UNREADABLE).otherwise(ABSENT)
                yield f"s{model}", number(column)
                yield f"u{model}", nw.when(number(column).is_null()).then(unscored).otherwise(0)
        yield from ((f"d{i}", nw.col(c)) for i, c in enumerate(layout.decisions) if c)
        yield from ((f"q_{c}", chance(layout.table, c)) for axis in layout.chances for c in axis)
        if layout.split:
            yield "split", nw.col(layout.split)
        if layout.count:
            yield "n", nw.col("n")
        if layout.date:
            yield layout.date, nw.col(layout.date)
        if layout.weight:
            yield "w", _bounded(number(layout.weight))
        if layout.id:
            yield "person", nw.col("person")
        elif self.aside:
            yield "row", nw.col("row")
        for index, cost_spec in enumerate(layout.row_rules.cost_specs):
            for amount in cost_spec.varying():
                yield f"{amount}_{index}", _bounded(self._amount(cost_spec, amount))
        if self.faults:
            first = nw.lit(0)
            for place, fault in reversed(list(enumerate(self.faults, 1))):
                first = nw.when(fault.applies).then(place).otherwise(first)
            yield "fault", first
        if layout.selected:
            yield "lacks", is_withheld(layout.selected)
        elif layout.row_rules.drop_incomplete:
            gaps = [number(column).is_null() for column in layout.scores if column]
            gaps += [is_empty(column) for column in layout.decisions if column]
            if truth := layout.truth:
                gaps.append(number(truth).is_null() & ~garbled(truth))
            yield "lacks", nw.any_horizontal(*gaps, ignore_nulls=True)

    @cached_property
    def faults(self) -> list[RowFault]:
        return list(self._faults())

    def _faults(self) -> Iterator[RowFault]:
        layout, fix = self.layout, f"Correct them. {STRAY_ROW}"
        if count := layout.count:
            why = (
                f", but a count is a number from 0 to {MAX_CASES:.0e}, with no thousands "
                f"separators. {fix}"
            )
            hint = f" {WITHHELD_FIX}" if layout.counts[count].withheld_rows else ""
            yield RowFault(count, self._bad_count(count), why + hint)
            if selected := layout.selected:
                yield RowFault(selected, self._bad_count(selected), why)
                why = (
                    f", which is more than the row's {quoted(layout.table.header[count])}. Correct "
                    "them, or swap the columns: --count is everybody, selected or not."
                )
                yield RowFault(selected, self._exceeds(count), why)
        if weight := layout.weight:
            why = f", but a weight is a number, 0 or more, written {PLAIN_NUMBERS}. {fix}"
            yield RowFault(weight, _outside(weight, 0), why)
        if layout.id:
            why = ", but each case needs an id. Fill them in, or leave them out with --where."
            yield RowFault(layout.id, nw.col("person") == "", why)
        if truth := layout.truth:
            why = (
                ", but an amount is a number. Write all in one way and one currency, and with no "
                "thousands separator that could be a decimal mark."
            )
            is_missing = number(truth).is_null() & is_empty(truth)  # the first test is the quicker
            yield RowFault(truth, is_missing, f", but each case needs its true amount. {DROP}")
            yield RowFault(truth, _outside(truth, -LARGEST_AMOUNT), f"{why} {fix}")
            why = f", which is too large for an estimate. {fix}"
            yield from (RowFault(score, is_huge(score), why) for score in layout.scores if score)
            if layout.row_rules.relative:
                why = (
                    ", but --relative divides each error by the true amount, which must be above "
                    "0. Remove --relative, or leave those cases out with --where."
                )
                yield RowFault(truth, _outside(truth, 1 / LARGEST_AMOUNT), why)
        for columns in layout.chances:
            yield from _chance_faults(layout.table, columns)
        if layout.row_rules.amount and (amount := layout.scores[0]):
            yield RowFault(amount, is_huge(amount), f", which is too large for an amount. {fix}")
        for column in layout.prices.values():
            why = f", but a price is a plain number, with no currency sign and {PLAIN_NUMBERS[5:]}."
            yield RowFault(column, _outside(column, -LARGEST_AMOUNT), f"{why} {fix}")

    def _amount(self, cost_spec: CostSpec, amount: str) -> nw.Expr:
        added, *taken = (self._price(cost_spec.prices[cell]) for cell in AMOUNTS[amount])
        return added - taken[0] if taken else added

    def _price(self, price: Price) -> nw.Expr:
        factor = nw.lit(float(price.factor), nw.Float64)
        return math.prod((number(self.layout.prices[n]) for n in price.columns), start=factor)

    def _bad_count(self, column: str) -> nw.Expr:
        count = number(column)
        bad = ~count.is_between(0, MAX_CASES)
        if not self.layout.counts[column].has_fractions:  # so 1.250 may be over a thousand
            bad = bad | may_be_thousands(self.layout.table, column)
        return bad.fill_null(True)

    def _exceeds(self, count: str) -> nw.Expr:
        """True where a row has more selected than it has cases."""
        selected = self.layout.selected
        return (number(selected) > number(count)).fill_null(False) if selected else nw.lit(False)

    def part(self, part: PlannedColumn) -> nw.Expr:
        column = self.layout.column(part.column)
        if not part.edges:
            return nw.col(column)
        edges = self.layout.as_stored(column, list(map(float, part.edges))).tolist()
        unbanded = nw.when(bad_band(column)).then(UNREADABLE).otherwise(ABSENT)
        bands = edges_passed(number(column), edges)
        bands = nw.when(number(column).is_null()).then(unbanded).otherwise(bands)
        if not self.layout.unknown.named:
            return bands
        return nw.when(self.is_named_unknown(column)).then(ABSENT).otherwise(bands)

    def is_named_unknown(self, column: str) -> nw.Expr:
        """True where a column of bands holds a value of --unknown, such as 8888 for an age."""
        named = sorted(self.layout.unknown.named)
        signs = [plain_text(column) == value for value in named]
        signs += [number(column) == float(value) for value in named if NUMBER.fullmatch(value)]
        return nw.any_horizontal(*signs or [nw.lit(False)], ignore_nulls=True)


def _chance_faults(table: Table, columns: list[str]) -> Iterator[RowFault]:
    chances = [chance(table, column) for column in columns]
    why = ", but a chance is a number from 0 to 1. Write 45% or 0.45, and not 45."
    for column, value in zip(columns, chances, strict=True):
        is_unread = nw.when(value.is_null()).then(~is_empty(column)).otherwise(False)
        yield RowFault(column, is_unread | (~value.is_between(0, 1)).fill_null(False), why)
    names = series([quoted(table.header[column]) for column in columns])
    why = (
        f", where the chances in {names} add up to more than 1. Each case is in one group of an "
        "axis, so give groups that overlap a --chances of their own."
    )
    yield RowFault(columns[0], nw.sum_horizontal(*chances) > 1 + ROUNDING, why)


def _outside(column: str, least: float) -> nw.Expr:
    return (~number(column).is_between(least, LARGEST_AMOUNT)).fill_null(True)


def _bounded(amount: nw.Expr) -> nw.Expr:
    """The amount made finite, so that a faulty row can't break the count that will refuse it."""
    return amount.fill_null(0.0).clip(-(LARGEST_AMOUNT**2), LARGEST_AMOUNT**2)


def period_of(calendar: Calendar, start: nw.Expr, length: int = 10) -> nw.Expr:
    """The place of a period, or −1, from the first `length` signs of an ISO day."""
    return edges_passed(start, [day[:length] for day in calendar.starts.values()]) - 1
