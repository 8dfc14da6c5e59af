"""What every impact report concludes alike, whether of decisions or of amounts."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar

from audit.conclude import data_findings
from audit.conclude.certainty import after_controls, has_gap_left
from audit.conclude.conclusion import Conclusion
from audit.conclude.statements import finding, say
from audit.conclude.status import MOST, Rules, answered, hidden_pools
from audit.records.schema import (
    AmountImpact,
    Answer,
    Assessment,
    Finding,
    Impact,
    Statement,
    Unknown,
)
from audit.text import CROSS

R = TypeVar("R", Impact, AmountImpact)


class GroupsConclusion(Conclusion[R]):
    @property
    @abstractmethod
    def ranked(self) -> Sequence[Any]:
        """All subgroups, worst first."""

    @property
    @abstractmethod
    def gaps_left(self) -> Sequence[Any]:
        """Those with a gap at equal controls that is a concern."""

    @property
    @abstractmethod
    def doubtful_after_controls(self) -> Sequence[Any]:
        """Those whose gap at equal controls is not shown to be small."""

    @property
    @abstractmethod
    def overall_gaps(self) -> Collection[Any]:
        """Empty unless there is a gap without strata or controls."""

    @property
    @abstractmethod
    def gaps(self) -> Sequence[Any]:
        """Those with a gap of any kind, worst first."""

    @property
    @abstractmethod
    def unsettled_axes(self) -> list[str]:
        """Those on which too few cases are shown to fare like the reference."""

    @abstractmethod
    def concerns(self) -> Rules:
        """Yields the task's grounds for a concern, gravest first."""

    @property
    def overall_answer(self) -> Answer:
        """The answer without strata, which page one gives beside the one within them."""
        if self.overall_gaps:
            return "concern"
        is_open = self.unsettled_axes or hidden_pools(self.record) or not self.record.judged
        return "unknown" if is_open else "ok"

    def answer(self) -> Assessment:
        return answered({"impact": self._rules()})

    def _rules(self) -> Rules:
        yield from self.concerns()
        yield "withheld", "unknown", bool(hidden_pools(self.record))
        yield "too_few_groups", "unknown", not self.record.judged
        yield "like_cases_unclear", "unknown", self.controls_leave_doubt and not self.unsettled_axes
        yield "covered", "ok", not self.unsettled_axes

    def mark(self) -> Sequence[Any]:
        return self.gaps

    @property
    def controls_leave_doubt(self) -> bool:
        """True if those hold over a tenth of the cases of an axis, which is no pass."""
        cases = Counter[str]()
        for subgroup in self.doubtful_after_controls:
            cases[subgroup.axis] += subgroup.n
        return max(cases.values(), default=0) > (1 - MOST) * self.record.overall.n

    @staticmethod
    def step_for_sure_gap(subgroup: Any) -> str:
        """Nobody is sent to find a cause that the page has just given."""
        left, is_gone = subgroup.controlled, after_controls(subgroup) == "unclear"
        is_explained = is_gone and abs(left.gap_left) < abs(left.raw_gap) / 2
        return "weigh_controls" if is_explained else "find_cause"

    def favoured_after_controls(self, subgroup: Any) -> bool:
        """True if among like cases it is the reference that clearly fares the worse."""
        sign = -1 if self.settings.high_is == "favourable" else 1
        return has_gap_left(subgroup) and sign * subgroup.controlled.gap_left < 0

    def with_harmed_references(self, subgroups: Sequence[Any]) -> list[Any]:
        """Returns them, with each reference that fares worse than one of them among like cases."""
        harmed: list[Any] = [
            self.references[s.axis] for s in subgroups if self.favoured_after_controls(s)
        ]
        return list({s.key: s for s in (*subgroups, *harmed)}.values())

    @property
    def kept(self) -> int:
        return self.record.overall.n

    @cached_property
    def references(self) -> dict[str, Any]:
        return self.record.references

    @property
    def unknown(self) -> list[Unknown]:
        """Without intersections, whose unknown cases follow from their columns'."""
        single = {each.axis for each in self.record.unknown}
        return [
            each
            for each in self.record.unknown
            if CROSS not in each.axis or single.isdisjoint(each.axis.split(CROSS))
        ]

    @property
    def often_unknown(self) -> list[str]:
        """The axes on which too many cases have no known group."""
        return [u.axis for u in self.record.unknown if u.n > (1 - MOST) * self.record.overall.n]

    @property
    def estimated(self) -> list[Any]:
        """The estimated groups that are held against a reference, worst first."""
        return [s for s in self.ranked if s.counted and s.scaled and s.scaled.rival]

    @property
    def controlled(self) -> list[Any]:
        return [s for s in self.ranked if s.controlled]

    def axes_short_of(self, close: Sequence[Any]) -> list[str]:
        """Returns those on which under 90% of all cases are in these subgroups."""
        record = self.record
        hidden = [each.axis for each in record.unknown] + [each.axis for each in record.withheld]
        clear = dict.fromkeys([each.axis for each in record.axes] + hidden, 0)
        for subgroup in close:
            clear[subgroup.axis] += subgroup.n
        return [axis for axis, n in clear.items() if n < MOST * record.overall.n]

    def find_gaps_left(self) -> Iterator[Finding]:
        if left := self.gaps_left:
            first = left[0].controlled
            figures = {"gap_left": first.gap_left, "odds_ratio": first.odds_ratio}
            yield finding("gap_left", "warning", left, **figures)

    def tell_controls(self, first: Any) -> list[Statement]:
        """Returns the sentence under the headline on what the controls make of the gravest gap."""
        is_tested = after_controls(first) in ("remains", "reversed", "unclear")
        return [say("controls_explain", [first])] if is_tested else []

    def more_evidence(self) -> Statement:
        code = "record_groups" if self.often_unknown else "more_cases"
        if self.record.assessment.grounds["impact"] == "like_cases_unclear":
            code = "review_like_cases"
        return say("audit_withheld" if hidden_pools(self.record) else code)

    def find_caveats(self) -> Iterator[Finding]:
        yield from data_findings.left_aside(self.record.data, self.kept)
        if self.record.set_aside:
            yield finding("not_applied", "caveat")
        yield finding("no_outcomes", "caveat")
