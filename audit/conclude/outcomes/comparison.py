"""The conclusion of a comparison: which model is cheapest, and then that model's assessment."""

from collections.abc import Iterable, Iterator

from audit.conclude.advice import Reservations
from audit.conclude.outcomes import answers, findings, headline, next_steps
from audit.conclude.outcomes.audit import PricedConclusion
from audit.conclude.outcomes.model_differences import differences
from audit.conclude.statements import finding, say
from audit.conclude.status import hidden_pools
from audit.records.schema import Assessment, Comparison, Difference, Finding, Severity, Statement
from audit.settings.policy import Policy


class ComparisonConclusion(PricedConclusion[Comparison]):
    applies_policy = False  # a policy is for the audit of the model that is chosen

    def answer(self) -> Assessment:
        record = self.record
        doubts, hidden = bool(record.data.doubts), bool(hidden_pools(record))
        return answers.assess(record.lead, record.models, doubts, hidden)

    def find(self) -> Iterable[Finding]:
        record, settings, case = self.record, self.settings, self.case
        yield from findings.mistakes(case)
        code = _lead_code(case.margin)
        severity: Severity = "info" if code == "clear_lead" else "warning"
        yield finding(code, severity, difference=case.margin.difference)
        for model in record.models:
            yield from findings.capacity(model, model=model.model)
        severity = findings.grade_overall(case.overall)[1]
        yield finding("cheapest_against_baseline", severity, gain=case.overall.gain)
        yield from findings.losses(case)
        yield from findings.unequal_errors(case)
        yield from findings.one_reading(case)
        if case.fairer:
            best = case.fairer[0]
            figures = {"lowest_ratio": best.lowest_ratio, "extra_cost": best.extra_cost}
            yield finding("fairer_alternative", "warning", model=best.model, **figures)
        if case.low_ratios:
            yield from findings.low_impact_ratio(case)
        if record.cheapest != record.champion and case.lead.counted:
            worse = case.worse_off()
            yield finding("worse_off", "warning" if worse else "info", worse)
        if safest := record.best_worst_subgroup:
            gain = record.named(safest).summary.worst_gain
            yield finding("best_worst_subgroup", "info", model=safest, gain=gain)
        if len(settings.cost) > 1 or settings.policy != Policy() or settings.volume:
            yield finding("not_applied", "caveat")
        yield from self.caveats(case)

    def reservations(self) -> Reservations:
        yield "held_back", self.record.assessment.status != "no_problem_found"
        yield "audit_in_full", True

    def summarise(self) -> Iterator[Statement]:
        case = self.case
        if self.record.assessment.mistakes:
            yield from headline.summarise(case)
            return
        loses, is_tie = case.grounds["overall"] == "loses", case.margin.difference == 0
        first = [(kind, case.subgroups_of(kind)[:1]) for kind in case.kinds[:1]]
        if loses or is_tie or not first:
            yield say("cheapest_loses" if loses else "no_winner" if is_tie else "cheapest")
        else:  # the cheapest must not read as the best while it harms a group
            yield say("cheapest_but", first[0][1], kind=first[0][0])
        yield say(_lead_code(case.margin))
        if case.is_over_capacity:
            yield say("but_over_capacity")
        elif case.is_misjudged:
            yield say("but_wrong_threshold")
        elif case.answers["overall"] in ("problem", "concern") and not loses:
            yield say("but_no_improvement")
        if loses or is_tie:
            yield from (say(f"but_{kind}", found) for kind, found in first)

    def plan_steps(self) -> Iterable[Statement]:
        case = self.case
        choice = [say(self._choice())]
        worth = [each for each in case.narrowing if each.seems_cheap and not each.falls]
        if worth and not case.is_useless:  # cost alone must not settle the choice
            choice = [say("weigh_alternative", model=worth[0].model)]
        return next_steps.plan_steps(case, choice)

    def _choice(self) -> str:
        record = self.record
        if self.case.is_useless:
            return "approve_none"
        if record.cheapest == record.champion:
            return "keep_champion"
        extra = differences(record, record.cheapest, record.champion)[None, None]
        if extra.high >= 0:
            return "no_move_on_cost"
        return "audit_either" if self.case.margin.high >= 0 else "audit_cheapest"


def _lead_code(margin: Difference) -> str:
    if not margin.difference:
        return "tie"
    return "clear_lead" if margin.high < 0 else "unclear_lead"
