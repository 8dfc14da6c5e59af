"""The counting that all tasks share: limits, axes, shown subgroups and the account of rows."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from audit.errors import AuditError
from audit.inputs.first_rows import distinct_values
from audit.inputs.table import Table
from audit.limits import MAX_SUBGROUPS, MOST_VALUES, TOO_MANY
from audit.records.schema import Data, PassedOver, Plan
from audit.text import fold, quoted
from audit.totals import data_checks, person_sums
from audit.totals.column_layout import Axis, Layout, RowRules, name_of
from audit.totals.count_arrays import TableCount, Tally
from audit.totals.count_columns import whole
from audit.totals.group_flow import count_flow
from audit.totals.group_names import MOST_SPELLINGS
from audit.totals.parsed_rows import More, ParsedRows
from audit.totals.plan import Draft, sort_passed_over
from audit.totals.query import MOST_JOINT_CELLS, Query
from audit.totals.row_notes import count_notes, price_notes
from audit.totals.score_bins import Cuts
from audit.totals.subgroups import NO_SUBGROUPS, Subgroups

MOST_UNSURVEYED_ENTRIES = 200_000
SPELLINGS_PER_CELL = 24  # splits × labels, with room for each to be spelled in several ways


class Counting:
    """`tables` is the data and, where there is one, the validation file."""

    tally: Tally
    plan: Plan

    def __init__(self, tables: Sequence[Table], draft: Draft, row_rules: RowRules) -> None:
        if row_rules.holdout and len(tables) > 1:
            raise AuditError(
                "--holdout and --validation both give validation rows. Keep one; "
                "`audit init` puts holdout in audit.toml."
            )
        self._draft, self._row_rules = draft, row_rules
        plans = [draft.plan, draft.plan.model_copy(update={"date": None})]
        self._layouts = [Layout(*pair, row_rules) for pair in zip(tables, plans, strict=False)]
        self._main = self._layouts[0]
        self._axes, self._passed_over = list(draft.plan.axes), list(draft.passed_over)
        self._surveyed_whole: set[Layout] = set()
        self._parsed: dict[tuple[object, ...], ParsedRows] = {}
        self._sizes = self._survey(self._main, whole=False)

    @cached_property
    def has_repeated_people(self) -> bool:
        if not self._main.id:
            return False
        return person_sums.sizes(self.tally, NO_SUBGROUPS)[0] < self.tally.meanings.cases("test")

    def _with_test_cases(self, places: Sequence[int]) -> Subgroups:
        """The subgroups that have test cases of some weight, on the axes at these places."""
        every = self.tally.meanings.subgroups(places)
        has_a_case = (self.tally.total("n", every) > 0.999).any(axis=1)  # counts may be fractions
        has_weight = self.tally.total("w", every).any(axis=1)
        return every.only(np.flatnonzero(has_a_case & has_weight).tolist())

    def _choose_shown(self, subgroups: Subgroups) -> Subgroups:
        """The subgroups as the report shows them: within the limit, and small ones pooled."""
        data_checks.check_subgroups(Counter(name.axis for name in subgroups.named))
        least = self._row_rules.merge_below
        return subgroups.pooled(least, self._count_people) if least else subgroups

    def _count_people(self, subgroups: Subgroups) -> list[int]:
        if self.has_repeated_people:
            return person_sums.sizes(self.tally, subgroups)
        return [int(n) for n in whole(self.tally.total("n", subgroups).sum(axis=1))]

    def _settle_plan(self) -> Plan:
        """The plan without the default axes that the count has shown to be unfit as groups."""
        doubtful = [axis for axis in self._axes if axis in self._draft.unnamed]
        reasons = {axis: self.tally.meanings.reason_to_pass_over(axis) for axis in doubtful}
        self._pass_over({axis: reason for axis, reason in reasons.items() if reason})
        suspects = {suspect.column: suspect for suspect in self._draft.unused.passed_over.values()}
        self._suspects = {
            axis: suspects[name_of(axis)]
            for axis in doubtful
            if axis in self._axes and name_of(axis) in suspects
        }
        self._pass_over({axis: suspect.reason for axis, suspect in self._suspects.items()})
        data_checks.check_axes(len(self._axes))
        return self._draft.plan.model_copy(update={"axes": tuple(self._axes)})

    def _require_groups(self) -> None:
        if not (self._axes or self._main.chances):
            raise AuditError(
                f"{self._main.table.name} has no column that looks like a group. Name one with "
                "--group."
            )

    def _reading_notes(self, shown: Subgroups) -> Iterator[str]:
        yield from (note for layout in self._layouts for note in layout.table.notes)
        yield from self.tally.meanings.notes(self._places, self._may_name(shown))

    def _may_name(self, shown: Subgroups) -> Callable[[str, str], bool]:
        """Returns a test of a column and a group. With --merge-below, only those shown pass."""
        parts = {(fold(p.column), fold(p.value)) for name in shown.named for p in name.parts}
        pools = bool(self._row_rules.merge_below)
        return lambda column, group: not pools or (fold(column), fold(group)) in parts

    def drop_default_axes(self, names: Collection[str], reason: str) -> None:
        """Passes over the axes of these names that the user did not ask for."""
        unnamed = (axis for axis in self._axes if axis in self._draft.unnamed)
        self._pass_over({axis: reason for axis in unnamed if name_of(axis) in names})
        self.plan = self.plan.model_copy(update={"axes": tuple(self._axes)})

    def sizes(self, subgroups: Subgroups) -> list[int]:
        """What --min-n counts in each subgroup."""
        return self._count_people(subgroups)[1:]

    def unpooled(self) -> Subgroups:
        """Every subgroup that has test cases."""
        return self._with_test_cases(self._places)

    def _account_for_rows(
        self,
        shown: Subgroups,
        notes: Iterable[str],
        threshold: float | None,
        on_both_sides: int = 0,
    ) -> Data:
        meanings = self.tally.meanings
        named = shown if self._row_rules.merge_below else meanings.subgroups(self._places)
        if (calendar := self._main.calendar) and not self.has_periods:
            notes = [
                *notes,
                f"All dates in column {quoted(self.plan.date or '')} fall in one {calendar.unit}, "
                f"{next(iter(calendar.starts))}, so nothing is shown over time.",
            ]
        return Data(
            test_rows=meanings.cases("test"),
            validation_rows=meanings.cases("validation"),
            train_rows=meanings.cases("train"),
            young_rows=meanings.cases("young"),
            dropped_rows=sum(cell.n for cell in meanings.incomplete(0)),
            dropped=tuple(meanings.dropped(named)),
            flow=tuple(count_flow(self.tally, named.by_value())),
            positive=meanings.labels.positive,
            passed_over=sort_passed_over(set(self._passed_over)),
            notes=(*notes, *count_notes(self.tally), *price_notes(self.tally)),
            model_outputs=tuple(s.column for s in self._suspects.values() if s.model_output),
            doubts=self._draft.unused.doubts,
            unused=self._draft.unused.to_report(threshold),
            people_on_both_sides=on_both_sides,
        )

    def _survey(self, layout: Layout, whole: bool) -> dict[str, int]:
        """Each group column's number of values. Raises AuditError if a limit is exceeded."""
        unnamed = self._draft.unnamed
        plain = [part.column for axis in self._counted_axes for part in axis if not part.edges]
        columns = {name: layout.column(name) for name in plain}
        surveyed = list({*layout.worded, *columns.values()})
        sizes = distinct_values(layout.table, surveyed, whole) if surveyed else {}
        data_checks.check_few_values(layout, sizes)
        named = {name: sizes[column] for name, column in columns.items()}
        large = [a for a in self._axes if a in unnamed and named[name_of(a)] > MOST_SPELLINGS]
        self._pass_over(dict.fromkeys(large, TOO_MANY))
        data_checks.check_axes(
            sum(a not in unnamed or 1 < named[name_of(a)] <= MOST_VALUES for a in self._axes)
        )
        data_checks.check_subgroups(
            {name_of(a): max(named.get(p.column, 1) for p in a) for a in self._axes}
        )
        self._check_crosses(layout, named)
        return named

    def _check_crosses(self, layout: Layout, sizes: Mapping[str, int]) -> None:
        """Refuses an intersection of too many subgroups, without counting scores in each."""
        for axis in (axis for axis in self._axes if axis[1:]):
            most = math.prod(sizes.get(part.column, len(part.edges) + 2) for part in axis)
            if most > MAX_SUBGROUPS or axis[2:]:  # in a sorted file, the first rows show too few
                data_checks.check_cross(ParsedRows(layout, (axis,), None))

    def _pass_over(self, reasons: dict[Axis, str]) -> None:
        self._axes = [axis for axis in self._axes if axis not in reasons]
        self._passed_over += [PassedOver(column=name_of(a), reason=r) for a, r in reasons.items()]

    @property
    def _counted_axes(self) -> tuple[Axis, ...]:
        """The axes, and then the folds as one more."""
        by_fold = self._draft.plan.fold
        return (*self._axes, (by_fold,)) if by_fold else tuple(self._axes)

    @property
    def _places(self) -> list[int]:
        return [list(self.tally.meanings.axes).index(axis) for axis in self._axes]

    @property
    def has_periods(self) -> bool:
        return bool(self._main.calendar and len(self._main.calendar.starts) > 1)

    def _tally(self, cuts: list[Cuts], aside: float | None, more: More = ()) -> Tally:
        axes, cells = self._counted_axes, sum(len(each) + 2 for each in cuts)
        sizes = {p: self._sizes.get(p.column, len(p.edges) + 1) for axis in axes for p in axis}
        joint = math.prod([*sizes.values(), *(len(c) + 1 for c in cuts), 4])
        together = joint <= MOST_JOINT_CELLS
        groups = [min(math.prod(sizes[part] for part in axis), MAX_SUBGROUPS) for axis in axes]
        parts = []
        for layout in self._layouts:
            by_row = bool(layout.truth or layout.chances or self._row_rules.amount)
            rereads, packs = by_row or bool(layout.date), together and not by_row
            parsed = self._parsed.setdefault(
                (layout, axes, aside),
                ParsedRows(layout, axes, aside, more, reread=rereads, packs=packs),
            )
            surveyed = layout in self._surveyed_whole
            query = Query(parsed, tuple(cuts), together, groups)
            most = max(MOST_UNSURVEYED_ENTRIES, 8 * sum(groups) * cells)
            most = cells * SPELLINGS_PER_CELL * MAX_SUBGROUPS if surveyed else most
            found = query.by_model(most)
            exempt = {*self._draft.unnamed, *axes[len(self._axes) :]}
            data_checks.check_groups(parsed, found.cells, exempt)
            if len(found) == most:  # a count that was cut short is never used
                if surveyed:
                    raise AuditError(
                        f"{layout.table.name} spells its labels, splits or groups in too many "
                        "ways. Recode them."
                    )
                del found
                self._survey(layout, whole=True)  # later rows may hold many more values
                self._surveyed_whole.add(layout)
                return self._tally(cuts, aside, more)
            data_checks.check_rows(parsed, found.cells)
            parts.append(TableCount.of(query, found, layout is self._main, len(self._layouts) > 1))
        return Tally(parts)
