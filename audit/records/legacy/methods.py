"""Methods 1 and 2, as the steps in which each differs from today's."""

from dataclasses import replace

from audit.conclude.advice import ADVICE
from audit.conclude.outcomes.situation import Situation
from audit.conclude.status import answered
from audit.records.legacy import answers, findings, impact, order, policy, ranges, statistics
from audit.records.schema import AnyRecord, Audit, Impact, PricedRecord
from audit.report.context import ReportContext
from audit.report.stored_text import add_headline
from audit.settings.model import Settings
from audit.tasks.method import Method
from audit.tasks.registry import TASKS


def conclude(record: PricedRecord | Impact, settings: Settings) -> AnyRecord:
    """Returns the result with its own method's answers, policy and findings."""
    if isinstance(record, Impact):
        verdict = policy.judge_impact(record, settings)
        assessment = answered({"impact": impact.rules(record)})
    else:
        verdict = policy.judge_audit(record, settings) if isinstance(record, Audit) else None
        rivals = () if isinstance(record, Audit) else record.models
        assessment = answers.assess(record.lead, rivals, bool(record.data.doubts))
    record = record.model_copy(update={"assessment": assessment, "policy": verdict})
    found = impact.find(record) if isinstance(record, Impact) else findings.find(record, settings)
    advised = add_advice(record.model_copy(update={"findings": tuple(found)}), settings)
    return add_headline(ReportContext(advised, settings))


def add_advice(record: AnyRecord, settings: Settings) -> AnyRecord:
    """Returns the result with the advice and steps that its answers led to, but it didn't store."""
    advised: AnyRecord = TASKS[record.kind].conclusion(record, settings).recommend()
    if not isinstance(advised, Audit):
        return advised
    ground = _advice_ground(Situation(advised, settings.flag_is))
    update = {"advice": ADVICE[ground], "advice_ground": ground}
    return advised.model_copy(update={"assessment": advised.assessment.model_copy(update=update)})


def _advice_ground(case: Situation) -> str:
    """Returns the ground of the advice that release 2 printed on an audit."""
    policy, answers = case.record.policy, case.answers
    is_held_back = (
        case.status not in ("closer_look", "no_problem_found")
        or "unknown" in answers.values()
        or (policy is not None and policy.outcome != "pass")
    )
    grounds = {
        "held_back": is_held_back or answers["overall"] != "ok" or case.must_override,
        "check_by_hand": case.has_likely_loss and not case.losses_are_waived,
        "justify": case.status == "closer_look",
        "explain_change": case.is_worse_overall or "worse" in case.kinds,
        "check_caution": bool(case.record.assessment.cautions),
    }
    return next((ground for ground, applies in grounds.items() if applies), "clear")


SECOND = Method(
    version=2,
    unseen_units=ranges.unseen_units,
    unseen_disputes=ranges.unseen_disputes,
    counts_withheld_unknowns=False,
    checks_data=False,
    hides_gone_groups=False,
    standing_out=order.standing_out,
    reference_rank=order.reference_rank,
    is_material=statistics.is_material,
    are_close=statistics.are_close,
    is_miscalibrated=statistics.is_miscalibrated,
    random_half=statistics.random_half,
    halves_after_count=False,
    sorts_numbers_by_value=False,
    mirrors_draws=False,
    cuts_by_rank=False,
    limits_perfect_gain=False,
    tests_score_bands=False,
    tests_extra_cost=False,
    conclude=conclude,
)
METHODS = {1: replace(SECOND, version=1, rescues_candidates=False), 2: SECOND}
