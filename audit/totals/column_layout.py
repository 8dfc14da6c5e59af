"""Where in one table the plan's columns are, and how their numbers are written."""

from dataclasses import dataclass, replace
from functools import cached_property

import narwhals as nw
import numpy as np

from audit.errors import AuditError
from audit.inputs.first_rows import Notation, notation
from audit.inputs.label_values import SPLITS, canonical
from audit.inputs.money_notation import money_notation
from audit.inputs.periods import Calendar
from audit.inputs.sources import DEFAULT_LABELS, default_label
from audit.inputs.table import Frame, Table, text
from audit.inputs.unknown_groups import UnknownValues
from audit.limits import FEWEST_SHOWN
from audit.records.schema import AmountPrices, PeriodUnit, Plan, PlannedColumn
from audit.settings.model import NO_OUTCOMES, Settings
from audit.stats.costs import CostSpec, Floats
from audit.text import CROSS, fold, quoted, series
from audit.totals.count_columns import CountColumn, survey_counts

MOST_SPLITS = 1000  # spellings; the count refuses a column with so many
Axis = tuple[PlannedColumn, ...]  # one column, or several crossed


def name_of(axis: Axis) -> str:
    return CROSS.join(part.column for part in axis)


@dataclass(frozen=True)
class RowRules:
    """The settings that decide how rows become cases."""

    cost_specs: tuple[CostSpec, ...]
    positive: str | None
    flagged: str | None
    holdout: float | None
    drop_incomplete: bool
    lower_is_flagged: bool
    merge_below: int | None
    unknown: tuple[str, ...]
    period: PeriodUnit | None
    matures: str | None
    amount_prices: tuple[AmountPrices, ...]
    relative: bool
    amount: str | None

    @classmethod
    def of(cls, settings: Settings) -> "RowRules":
        rules = cls(**{name: getattr(settings, name) for name in cls.__annotations__})
        if rules.amount or rules.amount_prices:  # the mean of a few all but gives theirs away
            return replace(rules, merge_below=rules.fewest_shown)
        return rules

    @property
    def fewest_shown(self) -> int:
        return max(FEWEST_SHOWN, self.merge_below or 0)


class Layout:
    def __init__(self, table: Table, plan: Plan, row_rules: RowRules) -> None:
        self.table, self.plan, self.row_rules = table, plan, row_rules
        self._columns: dict[str, str] = {}
        self._notations: dict[str, Notation] = {}
        self._options: dict[str, str] = {}
        named = frozenset(map(canonical, row_rules.unknown))
        self.unknown = UnknownValues(named, frozenset(plan.personal))
        self.label = self._label() if row_rules.cost_specs else None  # no costs, no outcomes
        self.truth = self._label() if row_rules.amount_prices else None  # a label that is a number
        self.selected = plan.selected and self._take(plan.selected, "selected")
        self.scores = [
            m.score and self._take(m.score, "amount" if row_rules.amount else "score")
            for m in plan.models
        ]
        self.decisions = [m.decision and self._take(m.decision, "decision") for m in plan.models]
        self.count = plan.count and self._take(plan.count, "count")
        self.weight = plan.weight and self._take(plan.weight, "weight")
        self.id = plan.id and self._take(plan.id, "id")
        self.date = plan.date and self._take(plan.date, "date")
        taken = {a: [self._take(g.column, "chances") for g in a.groups] for a in plan.chances}
        self.chances = [taken[axis] for axis in plan.estimated]
        split = plan.split or "split"
        self.split = self._take(split, "split") if table.matches(split) else None
        priced = (name for spec in row_rules.cost_specs for name in spec.column_names)
        self.prices = {name: self.column(name, "cost") for name in priced}
        self.taken = [*self._options, *self.prices.values()]
        few_valued = ("split", "decision") if self.truth else ("label", "split", "decision")
        self.worded = {c: option for c, option in self._options.items() if option in few_valued}

    @cached_property
    def counts(self) -> dict[str, CountColumn]:
        """What --count and --selected hold."""
        columns = filter(None, [self.count, self.selected])
        return {c: survey_counts(self.table, c, self.notation(c)) for c in columns}

    @property
    def cases(self) -> nw.Expr:
        """How many cases a parsed row stands for."""
        return nw.col("n" if self.count else "rows")

    @property
    def calendar(self) -> Calendar | None:
        return self.survey_dates() if self.date else None

    def survey_dates(self, parsed: Frame | None = None) -> Calendar:
        """Returns the periods of --date, but for those of train rows.

        `parsed` is a stored copy of the rows, which is quicker to read than the table.
        """
        table, rules, column = self.table, self.row_rules, self.date or ""
        if ("calendar", column) not in table.surveyed:
            rows, split = (table.frame, self.split) if parsed is None else (parsed, "split")
            if self.split and split:
                spellings = rows.select(split=text(split)).group_by("split").agg(nw.len())
                seen = table.fetch(spellings.head(MOST_SPLITS))
                train = [each for each, _ in seen if SPLITS.get(fold(each)) == "train"]
                rows = rows.filter(~text(split).is_in(train)) if train else rows
            found = Calendar.survey(table, rows, column, rules.period, rules.matures)
            table.surveyed["calendar", column] = found
        calendar: Calendar = table.surveyed["calendar", column]
        return calendar

    @cached_property
    def has_fractions(self) -> bool:
        """True if some row stands for a part of a case."""
        found = bool(self.count and self.counts[self.count].has_fractions)
        if found and self.id:
            raise AuditError(
                f"Column {quoted(self.plan.count or '')} holds fractions, but with --id each "
                "person's --count is whole. If they are sampling weights, use --weight."
            )
        return found

    def _label(self) -> str:
        table, label = self.table, self.plan.label or DEFAULT_LABELS[0]
        if label in DEFAULT_LABELS and not table.matches(label):
            label = default_label(table)
        try:
            return self._take(label, "label")
        except AuditError as error:
            if table.matches(label):
                raise
            raise AuditError(f"{error} {NO_OUTCOMES}") from None

    def _take(self, name: str, option: str) -> str:
        column = self.column(name, option)
        if (self._options.get(column), option) == ("label", "decision"):
            if "," in (self.row_rules.positive or "") and self.row_rules.flagged:
                return column  # such as TP, FP, FN and TN, each of which tells both
            raise AuditError(
                f"Column {quoted(self.table.header[column])} is named twice among --label and "
                "--decision. Each needs a column of its own, unless its values tell both, as in "
                "--positive TP,FN --flagged TP,FP."
            )
        if column in self._options:
            options = series([f"--{each}" for each in {self._options[column]: 0, option: 0}])
            raise AuditError(
                f"Column {quoted(self.table.header[column])} is named twice among {options}. "
                "Each needs a column of its own."
            )
        self._options[column] = option
        return column

    def column(self, name: str, option: str = "group") -> str:
        if name not in self._columns:
            self._columns[name] = self.table.find(name, option)
        return self._columns[name]

    def notation(self, column: str) -> Notation:
        if column not in self._notations:
            written = notation(self.table, column)
            if self.label:
                written = written.of_class(self.table, self.label, self.row_rules.positive)
            elif (self.truth or self.row_rules.amount) and column in (self.truth, *self.scores):
                written = money_notation(self.table, column, written)
            self._notations[column] = written
        return self._notations[column]

    def is_narrow(self, column: str | None) -> bool:
        return bool(column and self.table.types[column] == nw.Float32)

    def as_stored(self, column: str | None, values: list[float]) -> Floats:
        """The values at the column's precision, so that a 32-bit 0.35 equals 0.35."""
        with np.errstate(over="ignore"):
            return np.array(values, np.float32 if self.is_narrow(column) else float).astype(float)

    def as_text(self, column: str, value: float) -> str:
        """A value in its shortest form, so that a 32-bit 0.35 is written as 0.35."""
        return str(np.float32(value) if self.is_narrow(column) else float(value))
