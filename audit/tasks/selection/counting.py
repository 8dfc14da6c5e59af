"""Counting who was selected: from decisions, from scores, or from a table of totals."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import narwhals as nw

from audit.conclude.order import is_unknown_group
from audit.errors import AuditError
from audit.inputs.label_values import meaning
from audit.inputs.sources import DEFAULT_LABELS
from audit.inputs.table import Table, among, text
from audit.limits import MAX_SUBGROUPS
from audit.records.schema import (
    SIDES,
    CountedSelection,
    Data,
    Selected,
    Selection,
    Unknown,
    Weighted,
)
from audit.settings.model import Settings
from audit.tasks.criteria import Criteria
from audit.tasks.method import Method
from audit.tasks.selection import withheld_totals
from audit.tasks.selection.applications import Applications, Stages
from audit.tasks.selection.comparisons import Standing
from audit.tasks.selection.controls import check_columns
from audit.tasks.selection.known_groups import KnownGroups
from audit.tasks.selection.ratios import find_standing
from audit.tasks.selection.selection_rule import first_tenths, selection_rule
from audit.tasks.selection.strata import Strata, with_strata
from audit.text import CROSS, MISSING, fold, plural, quoted, series
from audit.totals.chance_sums import EstimatedMeans
from audit.totals.column_layout import Axis, RowRules, name_of
from audit.totals.confusion_tables import rounded
from audit.totals.count_columns import whole
from audit.totals.parsed_rows import ParsedRows
from audit.totals.period_count import PeriodCount
from audit.totals.plan import Draft
from audit.totals.score_bins import Cuts
from audit.totals.subgroups import NO_SUBGROUPS, Subgroups
from audit.totals.totals_row_check import check_no_totals


class Selections(KnownGroups[CountedSelection]):
    """`set_aside` holds the settings file's keys that are for `run`."""

    def __init__(
        self,
        table: Table,
        draft: Draft,
        settings: Settings,
        set_aside: Mapping[str, Any],
        method: Method,
    ) -> None:
        row_rules = RowRules.of(settings)
        self._stages = Stages(table, draft, settings) if draft.plan.id else None
        if self._stages:  # an application's decision is 1 or 0, whatever its stages' were called
            table, row_rules = Applications(self._stages), replace(row_rules, flagged=None)
            draft = table.without_varying(draft)
        super().__init__([table], draft, row_rules)
        self._settings, self._method = settings, method
        self._check_positive(set_aside.get("positive"))
        labels = {fold(str(name)) for name in [*DEFAULT_LABELS, set_aside.get("label", "")]}
        outcomes = [a for a in self._axes if a in draft.unnamed and fold(name_of(a)) in labels]
        self._pass_over(dict.fromkeys(outcomes, "the outcome"))
        strata = draft.plan.strata
        if math.prod(self._sizes.get(p.column, len(p.edges) + 1) for p in strata) > MAX_SUBGROUPS:
            raise AuditError(
                f"--within {quoted(name_of(strata))} has more values than the limit of "
                f"{MAX_SUBGROUPS:,}. If it is a number, cut it into bands, as in age:25,45."
            )
        if self._main.count:
            check_no_totals(ParsedRows(self._main, (), None))
        self._selection, selected = selection_rule(self._main, self._flag_selects)
        self._tenths = first_tenths(self._main) if self.has_periods else []
        more = (("selected", selected.fill_null(0)),)
        self.tally = self._tally([Cuts(tuple(self._tenths))], None, more)
        self.plan = self._settle_plan()
        withheld_totals.check(self.tally, self._places)
        self._check()
        check_columns(self.tally)
        self._amounts = self._row_sums()

    @cached_property
    def has_repeated_people(self) -> bool:
        return False  # here an id is an application, which is one case

    @cached_property
    def selection(self) -> Selection:
        flags = (self._stages or self).tally.meanings.flags[0] if self._main.decisions[0] else {}
        values = {value.strip() for value, flag in flags.items() if flag == self._flag_selects}
        return self._selection.model_copy(update={"values": tuple(sorted(values))})

    @cached_property
    def overall(self) -> Selected:
        [(selected, n)] = self._count_selected(NO_SUBGROUPS)
        return Selected(n=n, selected=selected)

    @cached_property
    def unknown(self) -> tuple[Unknown, ...]:
        cases: Counter[str] = Counter()
        chosen: Counter[str] = Counter()
        totals = self._count_selected(self._every)[1:]
        for name, (selected, n) in zip(self._every.named, totals, strict=True):
            cases[name.axis] += n if is_unknown_group(name) else 0
            chosen[name.axis] += selected if is_unknown_group(name) else 0
        for each in filter(is_unknown_group, self._estimated_groups):
            cases[each.axis] += each.n
            chosen[each.axis] += each.selected
        decided = cases.copy()
        if self._method.counts_withheld_unknowns:
            cases.update(withheld_totals.unknown_cases(self.tally, self._places))
        fewest = self._row_rules.fewest_shown
        return tuple(
            Unknown(axis=axis, n=n, chosen=chosen[axis] if fewest <= n == decided[axis] else None)
            for axis, n in cases.items()
            if n
        )

    @cached_property
    def subgroups(self) -> list[CountedSelection]:
        _, *totals = self._count_selected(self.shown)
        found = [
            CountedSelection(**dict(name), n=n, selected=selected)
            for name, (selected, n) in zip(self.shown.named, totals, strict=True)
        ]
        if self.plan.within:
            fewest = self._settings.merge_below or 0
            found = [*with_strata(found, self._strata(), self._standing(found).references, fewest)]
        return self._completed(found, self._standing)

    def _groups_of(self, axis: EstimatedMeans) -> Iterator[CountedSelection]:
        for k, name in enumerate(axis.names):
            weighted = rounded(Weighted, (axis.cases[k].sum(), axis.cases[k, k], axis.y[k].sum()))
            if n := round(weighted.total):  # so at least half a case
                selected = round(weighted.selected)
                yield CountedSelection(**dict(name), n=n, selected=selected, weighted=weighted)

    def _row_sums(self) -> dict[str, nw.Expr]:
        """Returns a parsed row's cases and, as `y`, how many of them were selected."""
        cases, selected = self._main.cases.cast(nw.Float64), nw.col("selected").cast(nw.Float64)
        if self._main.decisions[0]:
            flags = self.tally.meanings.flags[0]
            wanted = [value for value in flags if flags[value] == self._flag_selects]
            selected = among(text("d0"), wanted).cast(nw.Float64) * cases
        elif self._main.selected and self._settings.flag_is == "adverse":
            selected = cases - selected
        return {"cases": cases, "y": selected}

    def _standing(self, found: list[CountedSelection]) -> Standing:
        criteria = Criteria(min_n=self._settings.min_n, references=self._settings.reference)
        return find_standing(found, self.overall.n, criteria, self._settings.exclude_under)

    def count_by_period(self) -> PeriodCount:
        edges = sorted(self._tenths, reverse=self._settings.lower_is_flagged)
        return PeriodCount(self.tally, self.shown, edges)

    def describe(self) -> Data:
        return self._account_for_rows(self.shown, self._notes(), self._selection.cut)

    def fingerprint(self) -> bytes:
        counts = [self.overall, *self.unknown, *self.subgroups]
        later = {"weighted", "scaled", "controlled"}  # whose last digits differ between engines
        return "".join(each.model_dump_json(exclude=later) for each in counts).encode()

    @property
    def _flag_selects(self) -> bool:
        return self._settings.flag_is == "favourable"

    @property
    def _counted_axes(self) -> tuple[Axis, ...]:
        """The axes, and then each again crossed with the strata of --within."""
        crossed = [self._crossed(axis) for axis in self._axes if self._has_strata(axis)]
        return (*self._axes, *(axis for axis in dict.fromkeys(crossed) if axis not in self._axes))

    def _has_strata(self, axis: Axis) -> bool:
        return self._crossed(axis) != axis

    def _crossed(self, axis: Axis) -> Axis:
        """The axis with each --within column that it doesn't hold itself, with the same bands."""
        return (*axis, *(part for part in self._draft.plan.strata if part not in axis))

    def _count_selected(self, subgroups: Subgroups) -> list[tuple[int, int]]:
        """(selected, cases) for everyone, and then for each subgroup."""
        tally = self.tally
        if self._main.decisions[0]:
            flags, wanted = tally.meanings.flags[0], self._flag_selects
            selected = tally.total("n", subgroups, where=lambda c: flags.get(c.decision) == wanted)
        else:
            selected = tally.total("selected", subgroups)
        counted, cases = whole(selected.sum(axis=1)), whole(tally.total("n", subgroups).sum(axis=1))
        if self._main.selected and self._settings.flag_is == "adverse":
            counted = cases - counted
        return [(int(chosen), int(n)) for chosen, n in zip(counted, cases, strict=True)]

    def _strata(self) -> Strata:
        """(selected, cases), by a shown subgroup's place from 0, and then by stratum."""
        shown, axes = self.shown, list(self.tally.meanings.axes)
        # A crossed axis may spell a group differently, so groups are matched by folded value.
        by_value = {(key[0], *map(fold, self._every.values[key])): key for key in shown.values}
        strata: Strata = defaultdict(dict)
        for index, axis in (pair for pair in shown.axes.items() if self._has_strata(pair[1])):
            crossed, width = self._with_test_cases([axes.index(self._crossed(axis))]), len(axis)
            owners = {
                spelling: (key, values[width:])
                for spelling, values in crossed.values.items()
                if (key := by_value.get((index, *map(fold, values[:width]))))
            }
            values = {s: (*shown.values[key], *stratum) for s, (key, stratum) in owners.items()}
            pooled = Subgroups(crossed.axes, values)
            totals = self._count_selected(pooled)
            for spelling, (key, stratum) in owners.items():
                strata[shown.places[key] - 1][CROSS.join(stratum)] = totals[pooled.places[spelling]]
        return strata

    def _check_positive(self, positive: object) -> None:
        """Refuses a `positive` that in `run` would change how decisions or scores are read."""
        [score], [decision] = self._main.scores, self._main.decisions
        is_pair = score and self._main.notation(score).entry is not None
        is_read_by_it = is_pair or (decision and self._settings.flagged is None)
        if positive is not None and meaning(str(positive)) != "1" and is_read_by_it:
            raise AuditError(
                f"The settings file has positive = {quoted(str(positive))}, which needs outcomes. "
                "Remove it, or name decisions with --decision and those that flag with --flagged."
            )

    def _check(self) -> None:
        name, rule = self._main.table.name, self.selection
        self._require_groups()
        if self.plan.within and not any(map(self._has_strata, self._axes)):
            raise AuditError(
                f"--within {quoted(name_of(self.plan.strata))} is the group as well, so there is "
                "nothing to compare within it. Name another with --group."
            )
        where, n = f"column {quoted(rule.column)} of {name}", self.overall.n
        if rule.op and self.overall.selected in (0, n):
            fix = "Give --threshold on the scale of the scores, or name decisions with --decision."
            raise AuditError(
                f"{'Every' if self.overall.selected else 'No'} score in {where} is "
                f"{SIDES[rule.op]} the {rule.source}, {rule.cut:g}, so all cases get the same "
                f"decision. {fix}"
            )
        if not self.overall.selected:
            raise AuditError(
                f"By {where}, nobody was selected among {plural(n, 'case')}, so there are no rates "
                "to compare. Check that column, --flag-is and --flagged."
            )

    def _notes(self) -> Iterator[str]:
        yield from self._reading_notes(self.shown)
        spelled, unknown = defaultdict(set), self._main.unknown
        for part in (part for name in self._every.named for part in name.parts):
            is_plain = fold(part.value) in (MISSING, "unknown") or unknown.is_named(part.value)
            if not is_plain and unknown.holds(part.column, part.value):
                spelled[part.column].add(quoted(part.value))
        for column, values in spelled.items():
            yield (
                f"In column {quoted(column)}, {series(sorted(values), word='or')} is taken to mean "
                "that the group is unknown. If it is a real group, rename it."
            )
        if self._settings.score and self._settings.decision:
            score = quoted(self._settings.score[0])
            yield f"The decisions are compared, so column {score} is not used."
