"""The conclusion of an impact report on amounts. Its sentences are in messages/amount_gaps."""

from collections.abc import Iterator
from functools import cached_property

from audit.conclude import data_findings
from audit.conclude.advice import Reservations
from audit.conclude.certainty import MATERIAL_DIFFERENCE, has_gap_left
from audit.conclude.groups_compared import GroupsConclusion
from audit.conclude.order import amount_rank
from audit.conclude.statements import finding, say
from audit.conclude.status import Rules
from audit.records.schema import AmountGroup, AmountImpact, Finding, Statement


class AmountGapsConclusion(GroupsConclusion[AmountImpact]):
    ready_ground = "amounts_are_clear"

    @cached_property
    def ranked(self) -> list[AmountGroup]:
        return sorted(self.record.subgroups, key=amount_rank)

    @property
    def overall_gaps(self) -> list[AmountGroup]:
        return [s for s in self.ranked if s.confirmed or s.one_reading]

    @property
    def gaps_left(self) -> list[AmountGroup]:
        """Those that are more than luck, and far from the reference or from another such group."""
        left = [(s, s.controlled.gap_left) for s in self.ranked if s.controlled and has_gap_left(s)]
        return [
            s
            for s, own in left
            if any(
                abs(own - other) >= self._least
                for other in (0, *(gap for t, gap in left if t.axis == s.axis and gap * own < 0))
            )
        ]

    @property
    def doubtful_after_controls(self) -> list[AmountGroup]:
        ends = ((s, s.controlled.low, s.controlled.high) for s in self.controlled)
        return [s for s, low, high in ends if low is None or max(-low, high) >= self._least]

    @property
    def _least(self) -> float:
        return MATERIAL_DIFFERENCE * self.record.overall.deviation

    @property
    def gaps(self) -> list[AmountGroup]:
        return list({s.key: s for s in (*self.overall_gaps, *self.gaps_left)}.values())

    @property
    def doubtful(self) -> list[AmountGroup]:
        return [s for s in self.ranked if s.difference is not None and not s.close]

    @property
    def too_small(self) -> list[AmountGroup]:
        return [s for s in self.ranked if not s.counted]

    @property
    def unsettled_axes(self) -> list[str]:
        return self.axes_short_of([s for s in self.record.judged if s not in self.doubtful])

    def concerns(self) -> Rules:
        yield "difference", "concern", any(s.confirmed for s in self.ranked)
        yield "one_reading", "concern", bool(self.overall_gaps)
        yield "gap_left", "concern", bool(self.gaps_left)

    def find(self) -> Iterator[Finding]:
        for code, is_sure in (("unequal_amounts", True), ("gap_in_one_reading", False)):
            if found := [s for s in self.overall_gaps if s.confirmed == is_sure]:
                figures = {"difference": found[0].difference, "standardised": found[0].standardised}
                yield finding(code, "warning", found, **figures)
        yield from self.find_gaps_left()
        if self.record.assessment.answers["impact"] == "unknown":
            yield finding("unsettled", "warning")
        yield from data_findings.withheld(self.record)
        yield from self.find_caveats()

    def reservations(self) -> Reservations:
        yield "justify", bool(self.gaps)

    def summarise(self) -> list[Statement]:
        if self.record.assessment.grounds["impact"] == "like_cases_unclear":
            return [say("like_cases_unclear")]
        if not (first := self.gaps[:1]):
            if self.record.assessment.answers["impact"] != "ok":
                return [say("unclear"), say("no_pass")]
            return [say("larger_similar" if self.doubtful or self.too_small else "similar")]
        if not self.overall_gaps:
            return [say("gap_only_with_controls", first), say("hidden_overall")]
        size = say("readings_agree" if first[0].scaled else "size", first)
        return [say("gap", first), size, *self.tell_controls(first[0])]

    def plan_steps(self) -> Iterator[Statement]:
        sure = [s for s in self.gaps if s.confirmed or s in self.gaps_left]
        for step in ("find_cause", "weigh_controls"):
            if found := [s for s in sure if self.step_for_sure_gap(s) == step]:
                yield say(step, self.with_harmed_references(found))
        if rest := [s for s in self.gaps if s not in sure]:
            yield say("check_estimate", rest)
        if not self.gaps:
            is_clear = self.record.assessment.answers["impact"] == "ok"
            yield say("no_reason_to_wait") if is_clear else self.more_evidence()
