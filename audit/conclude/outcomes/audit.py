"""The conclusion of an audit of one model."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from audit.conclude import data_findings, policy
from audit.conclude.advice import Reservations
from audit.conclude.conclusion import Conclusion
from audit.conclude.outcomes import answers, findings, headline, next_steps, what_would_help
from audit.conclude.outcomes.situation import Situation
from audit.conclude.statements import finding
from audit.conclude.status import hidden_pools
from audit.records.schema import Assessment, Audit, Comparison, Finding, Named, Statement, Verdict

R = TypeVar("R", Audit, Comparison)


class PricedConclusion(Conclusion[R]):
    """What an audit and a comparison share."""

    cautions = (
        *Conclusion.cautions,
        "unprotected_gap",
        "concentrated",
        "people_on_both_sides",
        "many_uncounted",
        "not_applied",
    )

    @property
    def case(self) -> Situation:
        return Situation(self.record, self.settings.flag_is)

    @property
    def kept(self) -> int:
        return self.record.data.test_rows + self.record.data.validation_rows

    def mark(self) -> Sequence[Named]:
        return [] if self.record.assessment.mistakes else self.case.subgroups_of()

    def caveats(self, case: Situation) -> Iterable[Finding]:
        yield from data_findings.withheld(self.record)
        yield from data_findings.small_subgroups(case.lead.subgroups)
        yield from findings.caveats(case)
        yield from data_findings.left_aside(self.record.data, self.kept)
        yield finding("assumptions", "caveat")

    def is_caution(self, finding: Finding) -> bool:
        assessment, gain = self.record.assessment, finding.figures.get("gain")
        if assessment.mistakes:
            return False
        if finding.code == "other_costs" and isinstance(gain, float):
            return gain <= 0 and assessment.answers["overall"] != "problem"
        if finding.code == "other_error":
            # A confirmed loss in the same group says more, and the chart marks the gap.
            losing = {each.key for each in self.case.losses if each.evidence == "confirmed_below"}
            return not losing.issuperset(each.key for each in finding.subgroups)
        if finding.code == "over_capacity":  # format 2 had no answer for it
            return "capacity" not in assessment.answers
        return super().is_caution(finding)


class AuditConclusion(PricedConclusion[Audit]):
    tells_changes = True

    def answer(self) -> Assessment:
        record = self.record
        doubts, hidden = bool(record.data.doubts), bool(hidden_pools(record))
        return answers.assess(record.lead, (), doubts, hidden, self.trends.is_worse(record.changes))

    def apply_policy(self) -> Verdict | None:
        return policy.judge_audit(self.record, self.settings)

    def find(self) -> Iterable[Finding]:
        case = self.case
        yield from findings.mistakes(case)
        yield from findings.no_saving(case)
        yield from findings.remedies(case)
        yield from findings.losses(case)
        yield from findings.unequal_errors(case)
        yield from findings.one_reading(case)
        yield from findings.changes(case)
        yield from findings.unclear_losses(case)
        yield from findings.no_subgroups(case)
        yield from findings.saving(case)
        yield from findings.low_impact_ratio(case)
        yield from findings.miscalibrated(case)
        yield from findings.capacity(case.lead)
        yield from findings.other_prices(self.record)
        yield from self.caveats(case)

    def reservations(self) -> Reservations:
        case = self.case
        yield "held_back", case.answers["overall"] != "ok" or case.must_override
        yield "held_back", "capacity" in case.answers
        yield "justify", case.answers["errors"] == "concern"
        yield "explain_change", "changes" in case.answers
        yield "check_by_hand", case.has_likely_loss and not case.losses_are_waived

    def summarise(self) -> Iterable[Statement]:
        return headline.summarise(self.case)

    def plan_steps(self) -> Iterable[Statement]:
        return next_steps.plan_steps(self.case)

    def suggest_help(self) -> Iterable[Statement]:
        return what_would_help.suggest_help(self.case)
