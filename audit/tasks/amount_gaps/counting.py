"""Summing an amount by group: the shared count checks the rows, and further passes add them up."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import narwhals as nw

from audit.conclude.order import is_unknown_group
from audit.errors import AuditError
from audit.inputs.table import Table
from audit.limits import FEWEST_SHOWN
from audit.records.schema import (
    CountedAmountGroup,
    Data,
    Keyed,
    MeanAmount,
    RatioSums,
    Unknown,
    Withheld,
)
from audit.stats.scaled import GroupMeans
from audit.tasks.amount_gaps.figures import choose_references
from audit.tasks.criteria import Criteria
from audit.tasks.selection.controls import Regressions, check_columns
from audit.text import quoted
from audit.totals.chance_sums import Chances, withhold
from audit.totals.column_layout import RowRules
from audit.totals.confusion_tables import EVERYONE, round_significant
from audit.totals.control_rows import read_rows
from audit.totals.counting import Counting
from audit.totals.person_sums import rows_of
from audit.totals.plan import Draft
from audit.totals.row_sets import each_axis
from audit.totals.score_bins import Cuts


class GroupAmounts(Counting):
    def __init__(self, table: Table, draft: Draft, row_rules: RowRules) -> None:
        # The mean amount of a few cases would all but give theirs away.
        self._fewest = max(row_rules.merge_below or 0, FEWEST_SHOWN)
        super().__init__([table], draft, replace(row_rules, merge_below=self._fewest))
        self.tally = self._tally([Cuts.at([], None)], None)
        self.plan, self._rows = self._settle_plan(), rows_of(self.tally, self.tally.main, "test")
        check_columns(self.tally)
        self._every = self.unpooled()
        known = (i for i, name in enumerate(self._every.named, 1) if not is_unknown_group(name))
        self.shown = self._choose_shown(self._every.only(known)).by_value()
        sums = (self.tally.overall(name, split="test").sum() for name in ("score", "n"))
        self._mean = round_significant(next(sums) / next(sums))
        cases = self._main.cases.cast(nw.Float64)
        beyond = nw.col("s0") - self._mean  # so that squares keep their digits
        self._amounts = {"cases": cases, "y": cases * beyond, "y_squared": cases * beyond * beyond}
        self._check()

    @cached_property
    def overall(self) -> MeanAmount:
        n, _, squares = self._sums[EVERYONE]
        deviation = round_significant((squares / (n - 1)) ** 0.5)
        return MeanAmount(n=self.tally.meanings.cases("test"), mean=self._mean, deviation=deviation)

    @property
    def unknown(self) -> tuple[Unknown, ...]:
        cases = Counter[str]()
        sizes = [*zip(self._every.named, self.sizes(self._every), strict=True)]
        for name, n in (*sizes, *((each, each.n) for each, _ in self._estimated)):
            cases[name.axis] += n * is_unknown_group(name)
        return tuple(Unknown(axis=axis, n=n) for axis, n in cases.items() if n)

    @property
    def withheld(self) -> tuple[Withheld, ...]:
        known = (each for each, _ in self._estimated if not is_unknown_group(each))
        return (*self.shown.withheld, *withhold(known, self._fewest))

    def subgroups(self, criteria: Criteria, high_is_good: bool) -> list[CountedAmountGroup]:
        found = []
        for place, name in enumerate(self.shown.named, 1):
            n, total, squares = self._sums[place]
            found.append(_group(name, [total, n, squares, n, total]))
        found += [s for s, _ in self._estimated if s.n >= self._fewest and not is_unknown_group(s)]
        counted, references, _ = choose_references(found, criteria, high_is_good)
        readings = {each.key: reading for each, reading in self._estimated}
        for place, each in enumerate(found):
            if each.key in readings:
                (means, own), base = readings[each.key], references.get(each.axis, place)
                rivals = [readings[found[base].key][1]] if base != place else []
                found[place] = each.model_copy(update={"scaled": means.against([own], rivals)})
        return self.regressions.added_to(found, counted, references) if self.regressions else found

    @cached_property
    def regressions(self) -> Regressions | None:
        if not self.plan.controls:
            return None
        rows = read_rows(self.tally, self.shown, self._amounts["y"], self._amounts["y_squared"])
        return Regressions(rows, self.tally, self.shown, is_share=False)

    def describe(self) -> Data:
        notes = self.tally.meanings.notes(self._places, self._may_name(self.shown))
        return self._account_for_rows(self.shown, [*self._main.table.notes, *notes], None)

    @cached_property
    def _sums(self) -> dict[int, list[float]]:
        found: dict[int, list[float]] = {}
        for sets in each_axis(self.tally, self._rows, self.shown):
            sums = sets.placed().select("place", **self._amounts).group_by("place")
            found |= {
                at: rest for at, *rest in sets.table.fetch(sums.agg(nw.col(*self._amounts).sum()))
            }
        return found

    @cached_property
    def _estimated(self) -> list[tuple[CountedAmountGroup, tuple[GroupMeans, int]]]:
        return [each for axis in Chances.each_axis(self._main) for each in self._estimate(axis)]

    def _estimate(
        self, axis: Chances
    ) -> Iterator[tuple[CountedAmountGroup, tuple[GroupMeans, int]]]:
        [sums] = axis.products(self._rows, self._amounts, {}).values()
        cases, y, squares = sums.values()
        axis.check_apart(cases)
        means = GroupMeans.of(cases, cases, y, [cases, y, squares])
        for k, name in enumerate(axis.names):
            own = [y[k].sum(), cases[k].sum(), squares[k, k], cases[k, k], y[k, k]]
            yield _group(name, own), (means, k)

    def _check(self) -> None:
        table = self._main.table
        column = f"Column {quoted(self.plan.models[0].name)} of {table.name}"
        self._require_groups()
        if self.tally.meanings.cases("test") < self._fewest:
            raise AuditError(
                f"{column} has under {self._fewest} cases, too few to show without giving their "
                "amounts away. Add cases."
            )
        if (seen := self.tally.score_range(0, "test")) and (seen.binary or seen.low == seen.high):
            raise AuditError(
                f"{column} holds {'only 0 and 1' if seen.low < seen.high else 'one value'}, so "
                "there are no amounts to compare. For decisions, use --decision."
            )


def _group(name: Keyed, sums: list[float]) -> CountedAmountGroup:
    stored = RatioSums(
        **dict(zip(RatioSums.model_fields, map(round_significant, sums), strict=True))
    )
    return CountedAmountGroup(**dict(name), n=round(stored.bottom), sums=stored)
