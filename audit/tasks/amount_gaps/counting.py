"""Summing an amount by group: the shared count checks the rows, and further passes add them up."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

import narwhals as nw

from audit.conclude.order import is_unknown_group
from audit.errors import AuditError
from audit.inputs.table import Table
from audit.records.schema import CountedAmountGroup, Data, Keyed, MeanAmount, RatioSums, Unknown
from audit.tasks.amount_gaps.figures import find_standing
from audit.tasks.criteria import Criteria
from audit.tasks.selection.controls import check_columns
from audit.tasks.selection.known_groups import KnownGroups
from audit.text import quoted
from audit.totals.chance_sums import EstimatedMeans
from audit.totals.column_layout import RowRules
from audit.totals.confusion_tables import EVERYONE, round_significant, rounded
from audit.totals.person_sums import rows_of
from audit.totals.plan import Draft
from audit.totals.row_sets import each_axis
from audit.totals.score_bins import Cuts


class GroupAmounts(KnownGroups[CountedAmountGroup]):
    def __init__(self, table: Table, draft: Draft, row_rules: RowRules) -> None:
        super().__init__([table], draft, row_rules)
        self.tally = self._tally([Cuts()], None)
        self.plan = self._settle_plan()
        check_columns(self.tally)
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
        for name, n in (*sizes, *((each, each.n) for each in self._estimated_groups)):
            cases[name.axis] += n * is_unknown_group(name)
        return tuple(Unknown(axis=axis, n=n) for axis, n in cases.items() if n)

    def subgroups(self, criteria: Criteria, high_is_good: bool) -> list[CountedAmountGroup]:
        found = []
        for place, name in enumerate(self.shown.named, 1):
            n, total, squares = self._sums[place]
            found.append(_group(name, [total, n, squares, n, total]))
        return self._completed(found, lambda every: find_standing(every, criteria, high_is_good))

    def describe(self) -> Data:
        return self._account_for_rows(self.shown, self._reading_notes(self.shown), None)

    @cached_property
    def _sums(self) -> dict[int, list[float]]:
        rows, found = rows_of(self.tally, self.tally.main, "test"), {}
        for sets in each_axis(self.tally, rows, self.shown):
            by_set = sets.placed().select("place", **self._amounts).group_by("place")
            for place, *sums in sets.table.fetch(by_set.agg(nw.col(*self._amounts).sum())):
                found[place] = sums
        return found

    def _groups_of(self, axis: EstimatedMeans) -> Iterator[CountedAmountGroup]:
        cases, y, squares = axis.cases, axis.y, axis.squares
        for k, name in enumerate(axis.names):
            yield _group(name, [y[k].sum(), cases[k].sum(), squares[k, k], cases[k, k], y[k, k]])

    def _check(self) -> None:
        table, fewest = self._main.table, self._row_rules.fewest_shown
        column = f"Column {quoted(self.plan.models[0].name)} of {table.name}"
        self._require_groups()
        if self.tally.meanings.cases("test") < fewest:
            raise AuditError(
                f"{column} has under {fewest} cases, too few to show without giving their "
                "amounts away. Add cases."
            )
        if (seen := self.tally.score_range(0, "test")) and (seen.binary or seen.low == seen.high):
            raise AuditError(
                f"{column} holds {'only 0 and 1' if seen.low < seen.high else 'one value'}, so "
                "there are no amounts to compare. For decisions, use --decision."
            )


def _group(name: Keyed, sums: list[float]) -> CountedAmountGroup:
    stored = rounded(RatioSums, sums)
    return CountedAmountGroup(**dict(name), n=round(stored.bottom), sums=stored)
