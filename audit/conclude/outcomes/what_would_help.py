"""What would help. The sentences are in templates/messages/help.jinja."""

from collections.abc import Iterator

from audit.conclude.outcomes.situation import Situation
from audit.conclude.statements import say
from audit.records.schema import Statement, Structure, TradeOffPoint
from audit.stats.ratios import MATERIAL_RATIO

Statements = Iterator[Statement]
WORTH_A_MENTION = 0.85  # of the present rate
SAME_COST = 0.05


def suggest_help(case: Situation) -> Statements:
    if case.record.assessment.mistakes:
        return
    if case.doubts_data:
        yield say("sound_data_first")
        return
    if case.lead.discovered and case.answers["overall"] != "problem":
        yield say("baseline_in_pocket", (), [0])
    yield _remedy(case)
    if case.gaps and not (case.remedy or case.is_useless):
        yield from list(_recalibration(case)) or _trade_off(case)
    if case.lead.capacity and case.lead.capacity.more:
        yield say("more_capacity")


def _remedy(case: Situation) -> Statement:
    lead = case.lead
    if lead.remedies is None:
        return say("not_looked_for")
    if case.remedy:
        return say("remedy", case.remedy.subgroups)
    if case.shared:
        return say("no_threshold_mends")
    if protected := next((r for r in case.remedies if r.protected), None):
        return say("unlawful_override", protected.subgroups)
    if not lead.sweep and not any(each.kind == "threshold" for each in lead.remedies):
        return say("no_scores")
    if not lead.remedies:
        return say("too_few_to_try")
    codes = {"no_problem_found": "no_change", "not_enough_evidence": "more_evidence"}
    if lead.capacity and any(step.saving > 0 for step in lead.capacity.more):
        return say("no_cheaper_within_capacity")
    return say(codes.get(case.status, "no_cheaper_threshold"))


def _recalibration(case: Situation) -> Statements:
    """Where the scores are off in the very direction that causes the gravest gap."""
    gap = case.gaps[0]
    found = gap.subgroup.calibration
    is_off = found and found.miscalibrated and not found.band and gap.subgroup.ranking == "good"
    if found and is_off and gap.is_flagged_more == (found.expected > found.observed):
        yield say("recalibrate", [gap.subgroup])


def as_cheap(structure: Structure) -> list[TradeOffPoint]:
    """Returns the thresholds that cost about the same as the one in use, or less."""
    cost, points = structure.overall.cost, structure.trade_off.points if structure.trade_off else ()
    return [point for point in points if point.cost <= cost + SAME_COST * abs(cost)]


def _is_even(point: TradeOffPoint) -> bool:
    return _higher(point) < MATERIAL_RATIO * min(point.rate, point.rest_rate)


def _higher(point: TradeOffPoint) -> float:
    return max(point.rate, point.rest_rate)


def _trade_off(case: Situation) -> Statements:
    """A shared threshold moves both groups' rates, and seldom their ratio."""
    gap, trade_off = case.gaps[0], case.lead.trade_off
    if not trade_off or case.shared or case.lead.capacity or gap.subgroup.key != trade_off.key:
        return
    cheap = as_cheap(case.lead)
    even = list(filter(_is_even, cheap))
    best = min(even or cheap, key=_higher, default=None)
    now = max(gap.test.rate, gap.test.rest_rate)
    if best and (even or _higher(best) <= WORTH_A_MENTION * now):
        rates = {"threshold": best.threshold, "rate": best.rate, "rest_rate": best.rest_rate}
        yield say("threshold_narrows_gap" if even else "threshold_lowers_both", **rates)
    elif not case.awaits_evidence:
        yield say("no_even_threshold")
