"""The conclusion of an impact report. Its sentences are in templates/messages/selection.jinja."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from audit.conclude import data_findings, policy
from audit.conclude.advice import Reservations
from audit.conclude.certainty import (
    has_gap_left,
    has_gap_within,
    has_overall_gap,
    is_close,
    is_close_after_controls,
    is_under,
    like_with_like,
    shows_on_adverse_side,
)
from audit.conclude.groups_compared import GroupsConclusion
from audit.conclude.order import has_any_gap, selection_rank
from audit.conclude.statements import finding, say
from audit.conclude.status import Rules
from audit.records.schema import Answer, Finding, Impact, ImpactSubgroup, Statement, Verdict

# By whether the ratio is under four fifths, and whether the difference is confirmed.
GAP_CODES = {
    (True, True): "low_impact_ratio",
    (True, False): "unconfirmed_low_ratio",
    (False, True): "unequal_rates",
    (False, False): "gap_in_one_reading",
}

STEP_BY_STRATA: dict[str | None, str] = {"gone": "weigh_strata", "reversed": "weigh_reversal"}


class SelectionConclusion(GroupsConclusion[Impact]):
    ready_ground = "rates_are_clear"
    cautions = (*GroupsConclusion.cautions, "everybody_selected")

    @property
    def excluded(self) -> list[ImpactSubgroup]:
        return widest([s for s in self.ranked if s.excluded])

    @property
    def too_small(self) -> list[ImpactSubgroup]:
        return widest([s for s in self.ranked if not s.counted and not s.excluded])

    @cached_property
    def gaps(self) -> list[ImpactSubgroup]:
        return sorted(filter(has_any_gap, self.record.judged), key=selection_rank)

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
        return self.axes_short_of(list(filter(is_close, self.record.judged)))

    @property
    def gaps_left(self) -> list[ImpactSubgroup]:
        return list(filter(has_gap_left, self.gaps))

    @property
    def doubtful_after_controls(self) -> list[ImpactSubgroup]:
        return [
            s for s in self.controlled if not is_close_after_controls(s, self.references[s.axis])
        ]

    @property
    def gaps_within(self) -> list[ImpactSubgroup]:
        return list(filter(has_gap_within, self.gaps))

    @property
    def compared_within(self) -> list[ImpactSubgroup]:
        return [s for s in self.ranked if s.counted and s.sums]

    @property
    def doubtful_within(self) -> list[ImpactSubgroup]:
        return [s for s in self.compared_within if like_with_like(s) in ("unclear", None)]

    @property
    def answer_within(self) -> Answer:
        if self.gaps_within:
            return "concern"
        return "unknown" if self.doubtful_within or not self.compared_within else "ok"

    def concerns(self) -> Rules:
        judged = self.record.judged
        yield "under_four_fifths", "concern", any(is_under(s.impact_ratio) for s in judged)
        yield "difference", "concern", any(subgroup.confirmed for subgroup in judged)
        yield "one_reading", "concern", any(subgroup.one_reading for subgroup in judged)
        yield "within", "concern", bool(self.gaps_within)
        yield "gap_left", "concern", bool(self.gaps_left)

    def apply_policy(self) -> Verdict | None:
        return policy.judge_impact(self.record, self.settings)

    def find(self) -> Iterable[Finding]:
        record = self.record
        for code, found in self.overall_gaps.items():
            figures = {"impact_ratio": found[0].impact_ratio, "shortfall": found[0].shortfall}
            yield finding(code, "warning", found, **figures)
        yield from self._find_within()
        yield from self.find_gaps_left()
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
        yield from self.find_caveats()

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

    def reservations(self) -> Reservations:
        yield "justify", bool(self.gaps)
        yield "check_by_hand", any(is_under(s.impact_ratio) for s in self.record.subgroups)

    def summarise(self) -> Iterable[Statement]:
        if self.record.assessment.grounds["impact"] == "like_cases_unclear":
            return [say("like_cases_unclear")]
        if not self.gaps:
            if self.record.assessment.answers["impact"] != "ok":
                wide = list(filter(shows_on_adverse_side, self.doubtful))[:1]
                return [say("rates_unclear"), *([say("adverse_rates", wide)] if wide else [])]
            everywhere = all(s.counted and is_close(s) for s in self.record.subgroups)
            return [say("similar" if everywhere else "larger_similar"), say("none_under")]
        first, view = self.gaps[:1], like_with_like(self.gaps[0])
        if view == "hidden":
            return [say("gap_only_within", first), say("hidden_overall")]
        if not has_overall_gap(first[0]):
            return [say("gap_only_with_controls", first), say("hidden_overall")]
        controls = self.tell_controls(first[0])
        if first[0].scaled:
            return [say("estimated_gap", first), say("readings_agree", first), *controls]
        if view in ("gone", "reversed"):
            return [say(f"gap_{view}_within", first), say("both_ratios", first), *controls]
        sides = [say("adverse_rates", first)] if self.tells_adverse_side(first[0]) else []
        return [
            say("gap_even_within" if view == "remains" else "gap", first),
            *sides,
            *(controls or [say("ratio", first)]),
        ]

    def tells_adverse_side(self, subgroup: ImpactSubgroup) -> bool:
        """True where that side shows the gap, or is the one that a sure gap's data records."""
        is_recorded = self.settings.flag_is == "adverse" and subgroup.confirmed
        return shows_on_adverse_side(subgroup) or (is_recorded and subgroup.adverse_gap)

    def plan_steps(self) -> Iterator[Statement]:
        record = self.record
        if breaks_policy := record.policy is not None and record.policy.outcome != "pass":
            yield say("meet_policy")
        by_step: dict[str, list[ImpactSubgroup]] = {}
        for s in self.gaps:
            is_sure = s.confirmed or (s.within and s.within.confirmed) or has_gap_left(s)
            code = "check_estimate" if s.one_reading else "watch_gap"
            code = self.step_for_sure_gap(s) if is_sure else code
            if not has_gap_left(s):
                code = STEP_BY_STRATA.get(like_with_like(s), code)
            by_step.setdefault(code, []).append(s)
        steps = [
            say(code, self.with_harmed_references(widest(found))) for code, found in by_step.items()
        ]
        yield from steps[: 2 if breaks_policy else 3]
        if self.gaps:
            return
        if record.assessment.answers["impact"] != "ok":
            yield self.more_evidence()
        elif low := [s for s in self.ranked if is_under(s.impact_ratio)]:
            yield say("review_by_hand", widest(low))
        elif not breaks_policy:
            yield say("no_reason_to_wait")


def widest(subgroups: Sequence[ImpactSubgroup]) -> list[ImpactSubgroup]:
    """Returns them without the intersections that lie inside another of them, but for the first."""
    whole = {s.parts[0] for s in subgroups if len(s.parts) == 1}
    rest = (s for s in subgroups[1:] if len(s.parts) == 1 or whole.isdisjoint(s.parts))
    return [*subgroups[:1], *rest]
