"""Counting amounts: the shared count checks the rows, and further passes sum their errors."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Literal

import narwhals as nw

from audit.errors import AuditError
from audit.inputs.table import Frame, Table, count_of
from audit.records.schema import AmountPrices, CountedErrors, Data, Tenth
from audit.text import quoted
from audit.totals import histograms, person_sums
from audit.totals.column_layout import RowRules
from audit.totals.confusion_tables import round_significant
from audit.totals.counting import Counting
from audit.totals.error_sums import CASES, TRUTH, WEIGHT, ErrorSums
from audit.totals.plan import Draft
from audit.totals.row_sets import RowSets, each_axis
from audit.totals.score_bins import Cuts
from audit.totals.subgroups import NO_SUBGROUPS

MOST_EXACT_ROWS = 1_000_000
FEWEST_IN_A_TENTH = 10


class Estimates(Counting):
    def __init__(self, tables: Sequence[Table], draft: Draft, row_rules: RowRules) -> None:
        super().__init__(tables, draft, row_rules)
        self.fewest = row_rules.fewest_shown
        halves = row_rules.holdout or (0.5 if self._main.id else None)
        self.tally = self._tally([Cuts() for _ in draft.plan.models], halves)
        self.plan, self.rows = self._settle_plan(), self.rows_of("test")
        self.least_truth, self.least_estimates = self._survey_amounts()
        self.shown = self._choose_shown(self.unpooled()).by_value()

    def rows_of(self, split: str) -> Frame:
        """With the weight `w` of each case, and `n` cases. A validation file may hold them."""
        part = self.tally.main if split == "test" else self.tally.parts[-1]
        layout, rows = part.layout, person_sums.rows_of(self.tally, part, split)
        n = CASES.cast(nw.Float64) if layout.count else nw.lit(1.0, nw.Float64)
        return rows.with_columns(n=n, w=WEIGHT if layout.weight else nw.lit(1.0, nw.Float64))

    def drop_default_axes(self, names: Collection[str], reason: str) -> None:
        super().drop_default_axes(names, reason)
        self.shown = self._choose_shown(self.unpooled()).by_value()

    @property
    def lean_scale(self) -> Literal["share", "amount"]:
        return "amount" if self.least_truth < 0 else "share"

    def sums(self, prices: AmountPrices) -> ErrorSums:
        relative = self._row_rules.relative
        of_truth = self.lean_scale == "share" and not relative
        units = self.has_repeated_people, bool(self._main.count)
        return ErrorSums(self._main.table, prices, relative, of_truth, *units)

    def axes(self) -> Iterator[RowSets]:
        return each_axis(self.tally, self.rows, self.shown)

    def errors(self, sets: RowSets, model: int, prices: AmountPrices) -> dict[int, CountedErrors]:
        """Returns each set's errors beside those of its own baseline."""
        sums, share = self.sums(prices), prices.under / (prices.over + prices.under)
        is_exact = self.tally.main.rows <= MOST_EXACT_ROWS
        best = histograms.quantiles(sets, TRUTH, sums.stake * CASES, share, is_exact)
        if not best:
            return {}
        found = sums.against(sets.placed(best=best), nw.col(f"s{model}"), nw.col("best"))
        return {at: s.model_copy(update={"baseline_value": best[at]}) for at, s in found.items()}

    def tenths(self, sets: RowSets, model: int) -> dict[int, tuple[Tenth, ...]]:
        estimate, weight = nw.col(f"s{model}"), WEIGHT * CASES
        sums = {"estimate": estimate * weight, "outcome": TRUTH * weight}
        fewest = max(self.fewest, FEWEST_IN_A_TENTH) * self.cases_each
        found = histograms.histograms(sets, estimate, n=CASES, w=weight, **sums)
        return {
            place: tuple(
                Tenth(**{k: round_significant(c[k][run].sum() / c["w"][run].sum()) for k in sums})
                for run in histograms.tenths(c, fewest)
            )
            for place, c in found.items()
        }

    @cached_property
    def cases_each(self) -> int:
        """How many test cases a person has, on average."""
        everyone = self._count_people(NO_SUBGROUPS)[0]
        return -(-self.tally.meanings.cases("test") // everyone)

    def describe(self) -> Data:
        meanings, notes = self.tally.meanings, self._reading_notes(self.shown)
        is_split = self._main.id and meanings.cases("validation") and not self._row_rules.holdout
        both = person_sums.on_both_sides(self.tally) if is_split else 0
        return self._account_for_rows(self.shown, notes, None, both)

    def _survey_amounts(self) -> tuple[float, list[float]]:
        """Returns the least true amount and each model's least estimate, or refuses the column."""
        table, models = self._main.table, range(len(self.plan.models))
        names = ["truth", *(f"s{model}" for model in models)]
        totals = nw.col(*names).min(), count_of(~TRUTH.is_in([0.0, 1.0])).alias("others")
        [(least, *estimates, others)] = table.fetch(self.rows.select(*totals))
        column = f"Column {quoted(self.plan.label or '')} of {table.name}"
        if self._count_people(NO_SUBGROUPS)[0] < self.fewest:
            raise AuditError(
                f"{column} has under {self.fewest} test cases (or people), too few "
                "to show without giving their amounts away. Add cases."
            )
        if not others:
            raise AuditError(
                f"{column} holds only 0 and 1, but over and under are the prices of amounts. For "
                "yes-or-no outcomes, price a false alarm and a miss, as in --cost 1,4."
            )
        return least, estimates
