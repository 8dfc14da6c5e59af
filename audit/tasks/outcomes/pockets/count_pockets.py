"""Counting the chosen pockets on test rows that played no part in choosing them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import narwhals as nw
import numpy as np

from audit.inputs.table import text, unpivot
from audit.records.schema import Condition, Counted
from audit.stats.costs import CELLS
from audit.tasks.outcomes.measure_model import Measure
from audit.tasks.outcomes.pockets.conditions import value_key
from audit.tasks.outcomes.pockets.search_sample import NO_NUMBER, SearchSample, as_number, reparse
from audit.tasks.outcomes.recount import Recount
from audit.text import MISSING
from audit.totals import person_sums
from audit.totals.column_layout import Layout
from audit.totals.confusion_tables import Tables
from audit.totals.decision_rules import Decisions, lots
from audit.totals.parsed_rows import JOIN
from audit.totals.subgroups import NO_SUBGROUPS


@dataclass(frozen=True)
class PocketFilter:
    """A pocket's conditions. The engine tests numbers; words are matched here, in any spelling."""

    on_numbers: list[Condition]
    on_words: list[Condition]

    def spelling(self, layout: Layout) -> nw.Expr:
        """A row's text values, joined; null if it fails a condition on a number."""
        words = [text(layout.column(condition.column)) for condition in self.on_words]
        joined = nw.concat_str([nw.lit("in"), *words], separator=JOIN)
        met = [_meets(layout, condition) for condition in self.on_numbers]
        return nw.when(*met).then(joined) if met else joined

    def holds(self, spelling: str) -> bool:
        _, *words = spelling.split(JOIN, len(self.on_words))
        pairs = zip(words, self.on_words, strict=True)
        return all(value_key(word) == value_key(str(c.value)) for word, c in pairs)


def _meets(layout: Layout, condition: Condition) -> nw.Expr:
    column = layout.column(condition.column)
    value = as_number(column)
    if condition.value == MISSING:
        return value.is_null()
    edge = float(layout.as_stored(column, [float(condition.value)])[0])
    at_least = (value >= edge) & (value < NO_NUMBER)
    return {"=": value == edge, "<": value < edge, ">=": at_least}[condition.op]


def count_pockets(
    recount: Recount, measure: Measure, pockets: Sequence[Sequence[Condition]], sample: SearchSample
) -> list[Counted | None]:
    """Each pocket's counts, or None for a pocket with no test case that has weight."""
    if not pockets:
        return []
    layout = recount.tally.layout
    numeric = {name for name, profile in sample.profiles.items() if profile.holds_numbers}
    bounds = [
        PocketFilter(
            on_numbers=[condition for condition in each if condition.column in numeric],
            on_words=[condition for condition in each if condition.column not in numeric],
        )
        for each in pockets
    ]
    spelled = {f"pocket{index}": each.spelling(layout) for index, each in enumerate(bounds)}
    tally = reparse(
        recount.tally,
        recount.tally.main,
        aside=sample.aside,
        more=tuple(spelled.items()),
        numbers=tuple(layout.column(c.column) for each in bounds for c in each.on_numbers),
    )
    rows = person_sums.ByPerson(tally, NO_SUBGROUPS, sample.is_half, cost_spec=recount.cost_spec)
    count = PocketCounter(replace(recount, tally=tally), measure, rows)
    found: list[tuple[Any, ...]] = [
        (*row[:3], *(p * float(amount) for amount in row[3:]))
        for lot, p in lots(measure.decisions)
        for row in count.cells(list(spelled), measure.decisions.settle(lot))
    ]
    return [
        count.pocket(key, [row[1:] for row in found if row[0] == key and each.holds(row[1])])
        for key, each in zip(spelled, bounds, strict=True)
    ]


@dataclass(frozen=True)
class PocketCounter:
    recount: Recount
    measure: Measure
    rows: person_sums.ByPerson  # the test rows that were not searched

    def cells(self, keys: list[str], decisions: Decisions) -> list[tuple[Any, ...]]:
        """In one pass: pocket, spelling, cell, cases, and any sums in the order of `Tables`."""
        tally, by_row = self.recount.tally, self.rows
        cleared = ~self.recount.flags(decisions)
        cell = 2 * cleared.cast(nw.Int32) + (~by_row.is_positive).cast(nw.Int32)
        amounts = {"cases": by_row.cases}
        if self.measure.tables.sums is not None:
            price = self.recount.price
            weight, stake = by_row.weight, self.recount.saved.abs()
            squared = weight * weight / by_row.cases
            right = nw.when(by_row.is_positive).then(price("tp")).otherwise(price("tn"))
            sums = [weight, squared, weight * stake, squared * stake * stake, weight * right]
            amounts |= {f"sum{index}": each for index, each in enumerate(sums)}
        return tally.layout.table.fetch(
            by_row.rows.select(*keys, cell=cell, **amounts)
            .pipe(unpivot, keys, ["cell", *amounts])
            .filter(~nw.col("value").is_null())
            .group_by("variable", "value", "cell")
            .agg(nw.col(*amounts).sum())
        )

    def pocket(self, key: str, rows: list[tuple[Any, ...]]) -> Counted | None:
        """One pocket's counts, from its rows of `cells`."""
        recount, measure = self.recount, self.measure
        expected, sums = np.zeros(4), np.zeros((4, 5))
        for _, cell, n, *amounts in sorted(rows):
            expected[cell] += n
            sums[cell] += amounts or 0
        cases = np.rint(expected).astype(np.int64)
        tables = Tables(cases, None if measure.tables.sums is None else sums)
        if not (cases.any() and tables.weights.any()):
            return None
        found: dict[str, Any] = dict(zip(CELLS, cases.tolist(), strict=True), n=int(cases.sum()))
        if recount.has_people:
            found["people"] = found["n"]
        price = tables.priced(measure.cost).within(measure.rule.capacity, is_subgroup=True)
        share = float(price.rival_share)
        if tables.sums is not None or recount.has_repeated_people:
            found["sums"] = tables.stored(measure.cost, share)
        if recount.has_repeated_people:
            inside = replace(self.rows, only=nw.col(key).is_in(sorted({row[0] for row in rows})))
            flags = recount.chance(measure.decisions)
            [each] = person_sums.terms(inside, flags, recount.saved, share).values()
            found |= {"people": each.units, "sums": found["sums"].model_copy(update=each._asdict())}
        return Counted(**found)
