"""The conclusion of an impact report. Its sentences are in templates/messages/selection.jinja."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Self

from audit.conclude import data_findings, policy
from audit.conclude.advice import Reservations
from audit.conclude.certainty import (
    has_overall_gap,
    is_close,
    is_under,
    like_with_like,
    shows_on_adverse_side,
)
from audit.conclude.conclusion import Conclusion
from audit.conclude.order import selection_gaps, selection_rank
from audit.conclude.statements import finding, say
from audit.conclude.status import MOST, Rules, answered, hidden_pools
from audit.records.schema import (
    Answer,
    Assessment,
    Finding,
    Impact,
    ImpactSubgroup,
    Statement,
    Unknown,
    Verdict,
)
from audit.text import CROSS

# By whether the ratio is under four fifths, and whether the difference is confirmed.
GAP_CODES = {
    (True, True): "low_impact_ratio",
    (True, False): "unconfirmed_low_ratio",
    (False, True): "unequal_rates",
}


class SelectionConclusion(Conclusion[Impact]):
    ready_ground = "rates_are_clear"

    @property
    def case(self) -> Self:
        return self

    @cached_property
    def references(self) -> dict[str, ImpactSubgroup]:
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
    def excluded(self) -> list[ImpactSubgroup]:
        return widest([s for s in self.ranked if s.excluded])

    @property
    def too_small(self) -> list[ImpactSubgroup]:
        return widest([s for s in self.ranked if not s.counted and not s.excluded])

    @cached_property
    def gaps(self) -> list[ImpactSubgroup]:
        return selection_gaps(self.record)

    @cached_property
    def overall_gaps(self) -> dict[str, list[ImpactSubgroup]]:
        """By the code of their finding, gravest first."""
        found: dict[str, list[ImpactSubgroup]] = {}
        for s in filter(has_overall_gap, self.gaps):
            found.setdefault(GAP_CODES[is_under(s.impact_ratio), s.confirmed], []).append(s)
        return found

    @cached_property
    def ranked(self) -> list[ImpactSubgroup]:
        return sorted(self.record.subgroups, key=selection_rank)

    @property
    def doubtful(self) -> list[ImpactSubgroup]:
        """Judged subgroups whose rate is not shown to be close to the reference's."""
        judged = {subgroup.key for subgroup in self.record.judged}
        return [s for s in self.ranked if s.key in judged and not is_close(s)]

    @property
    def unsettled_axes(self) -> list[str]:
        """Those on which under 90% of all cases are in subgroups with a close rate."""
        record = self.record
        hidden = [each.axis for each in record.unknown] + [each.axis for each in record.withheld]
        clear = dict.fromkeys([each.axis for each in record.axes] + hidden, 0)
        for subgroup in filter(is_close, record.judged):
            clear[subgroup.axis] += subgroup.n
        return [axis for axis, n in clear.items() if n < MOST * record.overall.n]

    @property
    def often_unknown(self) -> list[str]:
        """The axes on which too many cases have no known group."""
        return [u.axis for u in self.record.unknown if u.n > (1 - MOST) * self.record.overall.n]

    @property
    def gaps_within(self) -> list[ImpactSubgroup]:
        return [
            s for s in self.gaps if s.within and (s.within.confirmed or is_under(s.within.ratio))
        ]

    @property
    def compared_within(self) -> list[ImpactSubgroup]:
        return [s for s in self.ranked if s.counted and s.sums]

    @property
    def doubtful_within(self) -> list[ImpactSubgroup]:
        return [s for s in self.compared_within if like_with_like(s) in ("unclear", None)]

    @property
    def overall_answer(self) -> Answer:
        """The answer without strata, which page one gives beside the one within them."""
        if self.overall_gaps:
            return "concern"
        is_open = self.unsettled_axes or hidden_pools(self.record) or not self.record.judged
        return "unknown" if is_open else "ok"

    @property
    def answer_within(self) -> Answer:
        if self.gaps_within:
            return "concern"
        return "unknown" if self.doubtful_within or not self.compared_within else "ok"

    def answer(self) -> Assessment:
        return answered({"impact": self._rules()})

    def _rules(self) -> Rules:
        judged = self.record.judged
        yield "under_four_fifths", "concern", any(is_under(s.impact_ratio) for s in judged)
        yield "difference", "concern", any(subgroup.confirmed for subgroup in judged)
        yield "within", "concern", bool(self.gaps_within)
        yield "withheld", "unknown", bool(hidden_pools(self.record))
        yield "too_few_groups", "unknown", not judged
        yield "covered", "ok", not self.unsettled_axes

    def apply_policy(self) -> Verdict | None:
        return policy.judge_impact(self.record, self.settings)

    def mark(self) -> Sequence[ImpactSubgroup]:
        return self.gaps

    def find(self) -> Iterable[Finding]:
        record = self.record
        for code, found in self.overall_gaps.items():
            figures = {"impact_ratio": found[0].impact_ratio, "shortfall": found[0].shortfall}
            yield finding(code, "warning", found, **figures)
        yield from self._find_within()
        if not record.judged:
            yield finding("too_few_groups", "warning")
        elif record.assessment.answers["impact"] == "unknown":
            yield finding("unsettled", "warning")
        elif not self.overall_gaps:
            yield finding("no_low_ratio", "info")
        yield from data_findings.withheld(record)
        yield from data_findings.small_subgroups(record.subgroups)
        if record.overall.selected == record.overall.n:
            yield finding("everybody_selected", "caveat")
        if record.unknown:
            yield finding("unknown_groups", "caveat", n=record.unknown[0].n)
        if excluded := [s for s in record.subgroups if s.excluded]:
            yield finding("excluded_groups", "caveat", excluded)
        yield from data_findings.left_aside(record.data, record.overall.n)
        if record.set_aside:
            yield finding("not_applied", "caveat")
        yield finding("no_outcomes", "caveat")

    def _find_within(self) -> Iterator[Finding]:
        by_code: dict[str, list[ImpactSubgroup]] = {}
        for subgroup in self.gaps:
            view, ratio = like_with_like(subgroup), subgroup.within and subgroup.within.ratio
            is_turned = ((ratio or 0) - 1) * ((subgroup.impact_ratio or 0) - 1) < 0
            if view in ("remains", "hidden"):
                by_code.setdefault("gap_within", []).append(subgroup)
            elif view in ("gone", "reversed"):
                code = "reversal" if is_turned or view == "reversed" else "no_gap_within"
                by_code.setdefault(code, []).append(subgroup)
        for code, found in by_code.items():
            within = found[0].within.ratio if found[0].within else None
            yield finding(
                code, "warning", found, impact_ratio=found[0].impact_ratio, within_ratio=within
            )

    def is_caution(self, finding: Finding) -> bool:
        return finding.code == "everybody_selected" or data_findings.is_caution(
            finding, self.record.data, self.record.overall.n
        )

    def reservations(self) -> Reservations:
        yield "justify", bool(self.gaps)
        yield "check_by_hand", any(is_under(s.impact_ratio) for s in self.record.subgroups)

    def summarise(self) -> Iterable[Statement]:
        if not self.gaps:
            if self.record.assessment.answers["impact"] != "ok":
                wide = list(filter(shows_on_adverse_side, self.doubtful))[:1]
                return [say("rates_unclear"), *([say("adverse_rates", wide)] if wide else [])]
            everywhere = all(s.counted and is_close(s) for s in self.record.subgroups)
            return [say("similar" if everywhere else "larger_similar"), say("none_under")]
        first, view = self.gaps[:1], like_with_like(self.gaps[0])
        if view == "hidden":
            return [say("gap_only_within", first), say("hidden_overall")]
        if view in ("gone", "reversed"):
            return [say(f"gap_{view}_within", first), say("both_ratios", first)]
        sides = [say("adverse_rates", first)] if shows_on_adverse_side(first[0]) else []
        return [
            say("gap_even_within" if view == "remains" else "gap", first),
            *sides,
            say("ratio", first),
        ]

    def plan_steps(self) -> Iterator[Statement]:
        record = self.record
        if breaks_policy := record.policy is not None and record.policy.outcome != "pass":
            yield say("meet_policy")
        by_step: dict[str, list[ImpactSubgroup]] = {}
        for s in self.gaps:
            is_sure = s.confirmed or (s.within and s.within.confirmed)
            code = "find_cause" if is_sure else "watch_gap"
            by_step.setdefault("weigh_strata" if like_with_like(s) == "gone" else code, []).append(
                s
            )
        steps = [say(code, widest(found)) for code, found in by_step.items()]
        yield from steps[: 2 if breaks_policy else 3]
        if self.gaps:
            return
        if record.assessment.answers["impact"] != "ok":
            code = "record_groups" if self.often_unknown else "more_cases"
            yield say("audit_withheld" if hidden_pools(record) else code)
        elif low := [s for s in self.ranked if is_under(s.impact_ratio)]:
            yield say("review_by_hand", widest(low))
        elif not breaks_policy:
            yield say("no_reason_to_wait")


def widest(subgroups: Sequence[ImpactSubgroup]) -> list[ImpactSubgroup]:
    """Returns them without the intersections that lie inside another of them, but for the first."""
    whole = {s.parts[0] for s in subgroups if len(s.parts) == 1}
    rest = (s for s in subgroups[1:] if len(s.parts) == 1 or whole.isdisjoint(s.parts))
    return [*subgroups[:1], *rest]
