"""`--id` in an impact report: the stages of each application, made into one row."""

from dataclasses import replace
from functools import cached_property

import narwhals as nw

from audit.errors import AuditError
from audit.inputs.first_rows import number
from audit.inputs.table import Frame, Row, Table, count_of, plain_text, text, trimmed
from audit.records.schema import PassedOver
from audit.settings.model import Settings
from audit.stats.costs import Floats
from audit.tasks.selection.selection_rule import selection_rule
from audit.text import plural, quoted
from audit.totals.column_layout import Layout, RowRules, name_of
from audit.totals.counting import Counting
from audit.totals.data_checks import refuse_values
from audit.totals.parsed_rows import ParsedRows, is_empty, without_minus_zero
from audit.totals.plan import Draft
from audit.totals.score_bins import Cuts

VARIES = "differs between the stages of one application"


class Stages(Counting):
    """A count of the rows as they are, which checks their values and finds what they mean."""

    def __init__(self, table: Table, draft: Draft, settings: Settings) -> None:
        plan = draft.plan.model_copy(update={"axes": (), "id": None, "date": None})
        # Whether a stage with no decision matters depends on the application's other stages.
        super().__init__([table], Draft(plan), replace(RowRules.of(settings), drop_incomplete=True))
        self.layout, self.key = self._main, table.find(draft.plan.id or "", "id")
        self._flag_selects = settings.flag_is == "favourable"
        self.date = draft.plan.date and table.find(draft.plan.date, "date")
        dated = Layout(table, plan.model_copy(update={"date": draft.plan.date}), self._row_rules)
        self.calendar = dated.calendar
        self.tally = self._tally([Cuts()], None)
        nameless = table.commonest(self.key, table.frame.filter(is_empty(self.key)))
        why = ", but each row needs its application's id. Fill them in, or use --where."
        refuse_values(self.layout, self.key, dict(nameless), why)

    @cached_property
    def deciding(self) -> tuple[str, nw.Expr, nw.Expr] | None:
        """The column that decides a stage, its value, and whether that is favourable.

        Both are null with no decision. A median is of applications, so it decides no stage.
        """
        [score], [decision] = self.layout.scores, self.layout.decisions
        if decision:
            flags, cell = self.tally.meanings.flags[0], text(decision)
            is_flag = cell.is_in([value for value, flag in flags.items() if flag])
            flag = nw.when(cell.is_in(list(flags))).then(is_flag.cast(nw.Int32))
            return decision, flag, flag == int(self._flag_selects)
        rule, passes = selection_rule(self.layout, self._flag_selects)
        if not score or rule.source == "median":
            return None
        is_scored = ~number(score).is_null()
        return score, nw.col(score), nw.when(is_scored).then(passes == 1)


class Applications(Table):
    """One row for each application. A cell that is empty at some stages is taken from the rest."""

    def __init__(self, stages: Stages) -> None:
        self.stages, self._base = stages, stages.layout.table
        base = self._base
        super().__init__(base.name, list(base.header.values()), self._one_row_each().to_native())
        self.notes = [*base.notes, *stages.tally.meanings.notes([], may_name=lambda *_: False)]
        self.empty_cell_hint = base.empty_cell_hint
        self._varying: dict[str, int] = {}

    def fetch(self, query: Frame) -> list[Row]:
        return self._base.fetch(query)

    def fetch_floats(self, query: Frame) -> list[Floats]:
        return self._base.fetch_floats(query)

    def materialize(self, query: Frame) -> Frame:
        return self._base.materialize(query)

    def parse_numbers(self, frame: Frame, column: str) -> Frame:
        return self._base.parse_numbers(frame, column)

    def expects_comma(self, column: str) -> bool:
        return self._base.expects_comma(column)

    def first(self, rows: int) -> Frame:
        """The first stages, as the order of grouped rows differs from run to run."""
        return self._base.first(rows)

    def with_row_numbers(self) -> Frame:
        return self.frame.with_row_index("row", order_by=self.stages.key)

    def check(self, column: str, option: str) -> None:
        self._base.check(column, option)
        deciding = self.stages.deciding
        if column in (self.stages.key, self.stages.date) or (deciding and column == deciding[0]):
            return
        if varying := self._count_varying(column):
            fix = "Correct it, or name a column that holds for the whole application."
            if option == "score":
                fix = "Stages have no one median: give the score that passes with --threshold."
            raise AuditError(
                f"Column {quoted(self.header[column])} of {self.name}, for --{option}, differs "
                f"between the rows of {plural(varying, 'application')}. {fix} In `audit impact`, "
                f"--id {quoted(self.header[self.stages.key])} names one application, and never a "
                "person who may apply again."
            )

    def without_varying(self, draft: Draft) -> Draft:
        """Returns the draft without the default axes, such as the stage, that vary by row."""
        varying = [a for a in draft.unnamed if self._count_varying(self.matches(name_of(a))[0])]
        axes = tuple(axis for axis in draft.plan.axes if axis not in varying)
        passed_over = (PassedOver(column=name_of(axis), reason=VARIES) for axis in varying)
        return draft._replace(
            plan=draft.plan.model_copy(update={"axes": axes}),
            passed_over=(*draft.passed_over, *passed_over),
        )

    def _count_varying(self, column: str) -> int:
        """Returns how many applications have two values in the column."""
        if column not in self._varying:
            rows = without_minus_zero(self._base, self._base.frame, [self.stages.key, column])
            rows = rows.filter(~is_empty(column))
            rows = rows.select(key=trimmed(self.stages.key), value=plain_text(column))
            ends = rows.group_by("key").agg(low=nw.col("value").min(), high=nw.col("value").max())
            [(found,)] = self.fetch(ends.select(n=count_of(nw.col("low") != nw.col("high"))))
            self._varying[column] = int(found or 0)
        return self._varying[column]

    def _one_row_each(self) -> Frame:
        base, key, deciding = self._base, self.stages.key, self.stages.deciding
        cells: dict[str, nw.Expr] = {
            column: nw.when(~is_empty(column)).then(
                text(column) if base.types[column].is_nested() else nw.col(column)
            )
            for column in base.header
            if column != key
        }
        if (date := self.stages.date) and (calendar := self.stages.calendar):
            cells[date] = nw.when(calendar.day != "").then(calendar.day)  # so the first stage's
        settled = {}
        if deciding:
            column, value, passed = deciding
            cells[column] = value
            cells["failed"] = nw.when(~passed).then(value)
            cells["decided"] = (~passed.is_null()).cast(nw.Int32)
            # One unfavourable stage settles it, even if another has no decision.
            all_passed = nw.when(nw.col("decided") == 1).then(nw.col(column))
            settled[column] = nw.coalesce(nw.col("failed"), all_passed)
        rows = without_minus_zero(base, ParsedRows(self.stages.layout, (), None).read, [key])
        rows = rows.select(**cells, **{key: trimmed(key)})
        grouped = rows.group_by(key).agg(nw.col(name).min() for name in cells)
        return grouped.select(**({column: nw.col(column) for column in base.header} | settled))
