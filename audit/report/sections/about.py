"""The table of "The model and its test data": each group's cases, and its share."""

from collections import Counter
from functools import cached_property

from audit.conclude.order import flow_rank, is_unknown_group
from audit.records.schema import AmountImpact, GroupFlow, Impact, Part
from audit.report.case_flow import case_flow
from audit.report.row_limit import Selection
from audit.report.sections import Section
from audit.text import fold
from audit.totals.subgroups import POOL

MOST_ROWS = 30


class About(Section):
    @cached_property
    def groups(self) -> list[GroupFlow]:
        """The subgroups, with a last one on each axis for the cases and people of no other."""
        by_axis: dict[str, list[GroupFlow]] = {}
        for group in self.context.record.data.flow:
            by_axis.setdefault(group.axis, []).append(group)
        return [group for groups in by_axis.values() for group in (*groups, *self._rest(groups))]

    @property
    def shown(self) -> Selection[GroupFlow]:
        return self.choose(self.groups, MOST_ROWS, flow_rank(self._population))

    def population(self, group: GroupFlow) -> float | None:
        return self._population.get(fold(group.axis), {}).get(fold(group.group))

    @property
    def unknown(self) -> dict[str, int]:
        """By axis, the test cases whose group is not known."""
        record = self.context.record
        if isinstance(record, Impact | AmountImpact):
            return {each.axis: each.n for each in record.unknown}
        cases: Counter[str] = Counter()
        for group in record.data.flow:
            if is_unknown_group(group):
                cases[group.axis] += group.tested
        return +cases

    @cached_property
    def _population(self) -> dict[str, dict[str, float]]:
        return {
            fold(column): {fold(group): share for group, share in shares.items()}
            for column, shares in self.context.settings.population.items()
        }

    def _rest(self, groups: list[GroupFlow]) -> list[GroupFlow]:
        """Returns a row for withheld cases and groups met only in training, if there are any."""
        whole, first = case_flow(self.context.record), groups[0]
        counts = {
            key: getattr(whole, key) - sum(getattr(group, key) for group in groups)
            for key in ("incomplete", "aside", "young", "tested")
        }
        name = "(not shown)" if any(group.group == POOL for group in groups) else POOL
        share = max(1 - sum(group.share or 0 for group in groups), 0)
        rest = GroupFlow(
            axis=first.axis,
            group=name,
            parts=(Part(column=first.axis, value=name),),
            share=round(share, 6) or (0 if name == POOL and not counts["tested"] else None),
            **counts,
        )
        return [rest] if any(counts.values()) or self.population(rest) else []
