"""What every part of a report starts from: the result, its settings, and its words."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from audit.conclude.data_checks import fired
from audit.conclude.over_time import Trends
from audit.records.schema import AnyRecord, Named, OfSet, Statement, Structure
from audit.report.case_flow import case_flow
from audit.report.formatter import Formatter
from audit.report.messages import Messages
from audit.report.names import Names, model_name
from audit.report.protected import Protected
from audit.settings.model import Settings, checked
from audit.tasks.registry import TASKS


class ReportContext:
    """Costs are in the units of `structure`, by default the one that was assessed."""

    def __init__(
        self, record: AnyRecord, settings: Settings, structure: Structure | None = None
    ) -> None:
        self.record, self.settings, self.task = record, settings, TASKS[record.kind]
        self._structure = structure or getattr(record, "lead", None)
        self.names = Names(settings.names, self._subgroups.values(), settings.words.cases)

    @classmethod
    def of(cls, record: AnyRecord) -> "ReportContext":
        return cls(record, checked(Settings, record.provenance.settings))

    @cached_property
    def case(self) -> Any:
        """The task's view of what was concluded, such as its losses and gaps in their order."""
        return self.task.conclusion(self.record, self.settings).case

    @cached_property
    def trends(self) -> Trends:
        return self.task.conclusion(self.record, self.settings).trends

    @cached_property
    def fmt(self) -> Formatter:
        assert self._structure, "this kind of report has no costs"
        return Formatter(self._structure, self.settings.words.unit)

    @cached_property
    def say(self) -> Messages:
        """`say.variables` is all that a template sees."""
        names, words = self.names, self.settings.words
        variables = {
            "record": self.record,
            "settings": self.settings,
            "case": self.case,
            "trends": self.trends,
            "subgroup_of": self.subgroup_of,
            "flow": case_flow(self.record),
            "protected": Protected(self.record, self.settings),
            "noun": words.cases,
            "positive": words.positive,
            "name": names.name,
            "names": names.listed,
            "axis_name": names.axis,
            "group_name": names.group,
            "column_name": names.column,
            "model_name": model_name,
            "equals": names.equals,
            "tell": self._tell,
        }
        if lead := self._structure:
            variables |= {"lead": lead, "overall": lead.overall, "fmt": self.fmt}
            variables["under"] = lambda other: self.under(other).say
        return Messages(self.task.name, variables)

    def under(self, structure: Structure) -> "ReportContext":
        """Returns the same, in the units of another cost structure or model."""
        return ReportContext(self.record, self.settings, structure)

    def word(self, topic: str, statements: Iterable[Statement]) -> str:
        """Returns the sentences of stored statements, from the file of that topic.

        A macro may ask for `groups`, `first` of them, `pockets`, the `statement` itself, and any
        figure by its name.
        """
        said = []
        for statement in statements:
            groups = [self._subgroups.get(name.key, name) for name in statement.subgroups]
            pockets = [self.fmt.structure.discovered[place] for place in statement.pockets]
            first = next(iter(groups), None)
            facts = {"groups": groups, "first": first, "pockets": pockets, "statement": statement}
            said.append(getattr(self.say, topic).fill(statement.code, facts | statement.figures))
        return " ".join(filter(None, said))

    def subgroup_of(self, row: OfSet | Named, group: str | None = None) -> Any:
        """Returns a row's subgroup, or another `group` of its axis; None for everyone."""
        if row.axis is None:
            return None
        name = Named(axis=row.axis, group=group or row.group or "")
        return self._subgroups.get(name.key, name)

    def caption(self, row: OfSet) -> str:
        """Returns the name of a row's subgroup, or the word for everyone."""
        subgroup = self.subgroup_of(row)
        return self.names.name(subgroup, quotes=False) if subgroup else self.say.overview.everyone()

    def _tell(self, check: Statement | str, part: str) -> str:
        """Returns one part of the words of a check that fired, which may be given by its code."""
        if isinstance(check, str):
            check = next(each for each in fired(self.record) if each.code == check)
        return self.word("checks", [check.model_copy(update={"code": f"{check.code}_{part}"})])

    @cached_property
    def _subgroups(self) -> dict[tuple[str, str], Any]:
        holder: Any = self._structure or self.record
        return {subgroup.key: subgroup for subgroup in holder.subgroups}
