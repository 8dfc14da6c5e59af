"""The bounded random sample of rows that is searched, the same on every engine and in every run."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import narwhals as nw
import numpy as np

from audit.inputs.first_rows import number
from audit.inputs.table import Frame, text, unpivot
from audit.limits import MAX_MAGNITUDE
from audit.stats.costs import Floats, Ints
from audit.tasks.outcomes.counting import Cases
from audit.tasks.outcomes.pockets.conditions import numbered
from audit.tasks.outcomes.pockets.search import Outcomes
from audit.totals import person_sums
from audit.totals.column_layout import Layout
from audit.totals.count_arrays import TableCount, Tally
from audit.totals.decision_rules import Decisions
from audit.totals.holdout import PRIME
from audit.totals.parsed_rows import is_empty

MOST_ROWS = 40_000  # on average, as each row is drawn independently
LOOKED_AT = 5_000  # of those, to tell numbers from words
HALF = 0.5
NO_NUMBER = 10 * MAX_MAGNITUDE
NUMBER = r"^\s*[-+−]?[0-9]*[.,]?[0-9]+([eE][-+]?[0-9]+)?\s*%?\s*$"
CODE = r"^0[0-9]"  # such as a postcode
MOSTLY_NUMBERS = 0.95


class Profile(NamedTuple):
    holds_numbers: bool
    length: float  # of a value, on average


def as_number(column: str) -> nw.Expr:
    """Null where the cell is empty, and NO_NUMBER where it holds something else."""
    other = nw.when(~is_empty(column)).then(nw.lit(NO_NUMBER))
    return nw.when(number(column).is_null()).then(other).otherwise(number(column))


def reparse(tally: Tally, part: TableCount, **changes: Any) -> Tally:
    """The same count with this part first, and with changes to how its rows are read."""
    query = replace(part.query, parsed=replace(part.query.parsed, **changes))
    return Tally([replace(part, query=query), *(p for p in tally.parts if p is not part)])


class SearchSample:
    """Validation rows or, with none, half of the test rows. `decisions` is by cost structure."""

    def __init__(self, cases: Cases, names: Sequence[str], decisions: Sequence[Decisions]) -> None:
        self._cases, self._decisions, tally = cases, decisions, cases.tally
        self.is_half = not tally.meanings.cases("validation")
        self._split = "test" if self.is_half else "validation"
        part = tally.main if self.is_half else tally.parts[-1]
        self.layout: Layout = part.query.parsed.layout
        self.aside = HALF if self.is_half else part.query.parsed.aside
        self.table_rows = sum(c.rows for c in part.cells if c.axis == c.variant == 0)
        self._columns = {name: self.layout.column(name, "discover") for name in names}
        more = [("place", nw.col("row")), *((c, nw.col(c)) for c in self._columns.values())]
        self._tally = reparse(tally, part, aside=self.aside, more=tuple(more), numbered=True)

    @cached_property
    def profiles(self) -> dict[str, Profile]:
        types = self.layout.table.types
        written = {n: c for n, c in self._columns.items() if not types[c].is_numeric()}
        profiles = {name: Profile(name not in written, 0) for name in self._columns}
        if not written:
            return profiles
        columns, value, rows = list(written.values()), nw.col("value"), nw.col("rows")
        values = self._subsample(self._rows, LOOKED_AT).select(text(c).alias(c) for c in columns)
        distinct = unpivot(values, columns).group_by("variable", "value").agg(rows=nw.len())
        sums = {
            "filled": rows,
            "numbers": rows * value.str.contains(NUMBER).cast(nw.Int64),
            "codes": value.str.contains(CODE).cast(nw.Int64),
            "letters": rows * value.str.len_chars(),
        }
        filled = distinct.filter(~is_empty("value"))
        totals = filled.select("variable", **sums).group_by("variable").agg(nw.col(*sums).sum())
        found = {
            column: Profile(not codes and numbers >= MOSTLY_NUMBERS * int(n), float(letters / n))
            for column, n, numbers, codes, letters in self.layout.table.fetch(totals)
        }
        return profiles | {name: found[c] for name, c in written.items() if c in found}

    def values(self, names: Sequence[str]) -> dict[str, Floats | Sequence[str]]:
        """Each column's values: numbers as `SearchColumn.of_numbers` takes them, or text."""
        layout, rows, wanted = self.layout, self._rows, {}
        for name in names:
            column = self._columns[name]
            wanted[column] = text(column)
            if self.profiles[name].holds_numbers:
                rows = layout.notation(column).apply(layout.table, rows, column)
                wanted[column] = as_number(column)
        found = self._fetch(rows, wanted)
        return {name: self._converted(name, found[self._columns[name]]) for name in names}

    @cached_property
    def outcomes(self) -> list[Outcomes]:
        """The sampled rows' labels, decisions, weights and prices, for each cost structure."""
        found = self._basics
        ones = np.ones(len(found["positive"]))

        def amount(name: str, fixed: float = 1) -> Floats:
            return np.array(found[name], float) if name in found else ones * fixed

        return [
            Outcomes(
                np.array(found["positive"], bool),
                np.array(found[f"flagged{index}"], bool),
                amount("n"),
                amount("w"),
                amount(f"a_{index}", cost_spec.fixed("a")),
                amount(f"m_{index}", cost_spec.fixed("m")),
                numbered(found["person"])[1] if "person" in found else None,
            )
            for index, cost_spec in enumerate(self.layout.row_rules.cost_specs)
        ]

    @property
    def scores(self) -> Floats | None:
        return np.array(self._basics["s0"], float) if "s0" in self._basics else None

    @cached_property
    def named(self) -> list[Ints]:
        """For each axis, each row's set, or −1."""
        places, found = person_sums.places(self._tally, self._cases.subgroups), []
        for axis in self._cases.subgroups.axes:
            spellings, of_row = numbered(self._basics[f"axis{axis}"])
            found.append(np.array([places.get((axis, s), -1) for s in spellings], np.int64)[of_row])
        return found

    @cached_property
    def _basics(self) -> dict[str, Sequence[Any]]:
        return self._fetch(self._rows, {name: nw.col(name) for name, _ in self._parts()})

    def _parts(self) -> Iterator[tuple[str, nw.Expr]]:
        tally, subgroups = self._tally, self._cases.subgroups
        parsed = tally.main.query.parsed
        present = parsed.frame.collect_schema().names()
        yield "positive", person_sums.ByPerson(tally, subgroups).is_positive
        names = ["n", "w", "person", "s0"]
        for index, decisions in enumerate(self._decisions):
            yield f"flagged{index}", replace(self._cases.rows[index], tally=tally).flags(decisions)
            names += [f"a_{index}", f"m_{index}"]
        yield from ((name, nw.col(name)) for name in names if name in present)
        yield from ((f"axis{index}", parsed.group(axis)) for index, axis in subgroups.axes.items())

    @cached_property
    def _rows(self) -> Frame:
        rows = person_sums.rows_of(self._tally, self._tally.main, self._split)
        rows = self._subsample(rows.filter(nw.col("aside")) if self.is_half else rows, MOST_ROWS)
        columns = ["place", *self._columns.values()]
        return self.layout.table.materialize(rows.select(*columns, **dict(self._parts())))

    def _subsample(self, rows: Frame, most: int) -> Frame:
        """About `most` of the rows, by a hash of the row number that differs from the holdout's."""
        cells = self._cases.tally.meanings.complete(0)
        size = sum(c.rows for c in cells if c.split == self._split) * (HALF if self.is_half else 1)
        if size <= most:
            return rows
        luck = nw.col("luck")
        stirred = (luck * luck + 271_828_183) % PRIME
        start = (nw.col("place").cast(nw.Int64) % PRIME * 1_343_714_438 + 314_159_265) % PRIME
        drawn = rows.with_columns(luck=start).with_columns(luck=stirred).with_columns(luck=stirred)
        return drawn.filter(luck < int(most / size * PRIME))

    def _fetch(self, rows: Frame, wanted: dict[str, nw.Expr]) -> dict[str, Sequence[Any]]:
        """The columns' values in the table's order, so that sums are always added in one order."""
        found = self.layout.table.fetch(rows.select("place", **wanted).sort("place"))
        _, *columns = zip(*found, strict=True) if found else [()] * (len(wanted) + 1)
        return dict(zip(wanted, columns, strict=True))

    def _converted(self, name: str, values: Sequence[Any]) -> Floats | Sequence[str]:
        if not self.profiles[name].holds_numbers:
            return values
        numbers = np.array(values, float)
        numbers[numbers == NO_NUMBER] = np.inf
        if self.layout.is_narrow(self._columns[name]):  # a 32-bit 0.35 is 0.35
            return numbers.astype(np.float32).astype(str).astype(float)
        return numbers
