"""What the reviewer should do next. The sentences are in templates/messages/next_steps.jinja."""

from collections.abc import Iterator, Sequence

from audit.conclude.outcomes.situation import Situation
from audit.conclude.statements import MOST_STEPS, say
from audit.records.schema import Statement, Subgroup

Steps = Iterator[Statement]
MOST_NAMED = 4
MOST_TIMES_MORE = 30  # nobody can be asked for more cases than that
ERRORS_TO_COMPARE = 200  # in each of two groups, to show that equal rates are within 1.5 times
REFUSALS = {"improve_or_withdraw", "waived_not_mended", "mend"}


def plan_steps(case: Situation, first: Sequence[Statement] = ()) -> list[Statement]:
    """Returns at most three steps, the gravest first. `first` is a comparison's choice of model."""
    if mistakes := case.record.assessment.mistakes:
        return [say("send_back", mistake=mistakes[0])]
    whole, losses, gaps = list(_whole_model(case)), list(_losses(case)), list(_gaps(case))
    gap_leads = case.kinds[:1] in (["gap"], ["low_ratio"])
    steps = [*first, *whole, *(gaps + losses if gap_leads else losses + gaps)]
    if alone := [s for s in case.subgroups_of("one_reading") if s not in case.losses]:
        steps.append(say("check_estimate", alone))
    steps += _worse(case)
    if case.is_over_capacity:
        steps.append(say("fit_capacity"))
    if case.awaits_evidence:
        steps.append(_more_evidence(case))
    steps = [*_policy(case, steps), *steps][:MOST_STEPS] or list(_approval(case))
    # The first step says whether approval must wait.
    if steps and case.record.assessment.advice == "not_ready":
        steps[0] = steps[0].model_copy(update={"figures": steps[0].figures | {"opens": 1.0}})
    return steps


def _policy(case: Situation, steps: Sequence[Statement]) -> Steps:
    """Page one gives the policy's outcome anyway, so it takes no graver step's place."""
    outcome = case.record.policy and case.record.policy.outcome
    if len(steps) >= MOST_STEPS or any(step.code in REFUSALS for step in steps):
        return
    if outcome == "fail":
        yield say("refuse_for_policy")
    elif outcome == "inconclusive" and not (case.status == "problems" or case.awaits_evidence):
        yield say("settle_policy")


def _whole_model(case: Situation) -> Steps:
    # A model that loses nearly everywhere needs no list.
    losses, pockets = case.losses, range(len(case.lead.discovered))
    if len(losses) + len(pockets) > MOST_NAMED:
        losses, pockets = [], range(0)
    if case.grounds["overall"] == "own_threshold":
        yield say("name_the_threshold", losses, pockets)
    elif case.threshold_is_off:
        yield say("change_threshold", losses, pockets)
    elif case.is_useless:
        yield say("improve_or_withdraw", losses, pockets)
    elif case.answers["overall"] == "concern":
        yield say("question_worth")


def _losses(case: Situation) -> Steps:
    """A rule for one group is never a step: it is an option under "What would help?"."""
    losses, pockets = case.losses, range(len(case.lead.discovered))
    is_problem = case.answers["subgroups"] == "problem"
    if case.is_misjudged or case.is_useless or not (losses or pockets):
        return
    if case.losses_are_waived:
        yield say("waived_not_mended" if is_problem else "check_waiver", losses)
    elif is_problem or case.must_override:
        yield say("mend", losses, pockets)
    elif case.has_likely_loss:
        code = "check_by_hand" if case.awaits_evidence else "check_until_settled"
        yield say(code, losses, pockets)
    else:
        yield say("accept_slight_loss", losses, pockets)


def _gaps(case: Situation) -> Steps:
    if case.low_ratios:
        yield say("justify_ratio", case.low_ratios)
    if not (uneven := [gap.subgroup for gap in case.gaps]):
        return
    if case.is_misjudged or case.is_useless:
        yield say("answer_for_gap", uneven)
    elif case.record.policy and case.record.policy.outcome == "fail":
        yield say("mend_gap", uneven)
    else:
        yield say("justify_gap", uneven)


def _worse(case: Situation) -> Steps:
    if case.is_worse_overall:
        yield say("explain_decline")
    elif worse := case.subgroups_of("worse"):
        yield say("explain_decline_for", worse)


def _more_evidence(case: Situation) -> Statement:
    """More cases are advised only here, where they are all that the decision waits for."""
    lead, overall = case.lead, case.overall
    if lead.unseen_side:
        return say("fill_in_missing")
    if case.answers["overall"] == "unknown":
        needed = max(overall.rows_to_settle or 0, 2 * overall.n)
        if needed > MOST_TIMES_MORE * overall.n or not overall.gain:
            return say("question_worth")
        return say("larger_audit", cases=_round_up(needed))
    if case.with_certainty("cases_missing"):
        return say("fill_in_missing", case.with_certainty("cases_missing"))
    if case.hidden_pools:
        return say("audit_withheld")
    if not lead.assessed and not case.record.withheld:
        return say("audit_by_groups")
    if lead.counted and "too_few_groups" in case.grounds.values():
        return say("two_large_groups")
    unsettled, factor = _unsettled(case)
    if factor > MOST_TIMES_MORE and lead.counted:
        return say("accept_doubt", unsettled)
    return say("larger_subgroups", cases=_round_up(factor * overall.n))


def _unsettled(case: Situation) -> tuple[list[Subgroup], float]:
    """Returns the unsettled subgroups, and how many times more cases the median case needs."""
    least, overall = case.record.min_n, case.overall
    if case.answers["subgroups"] == "unknown":
        # Twice the size at which the overall range would reach 0, as it narrows with the root of n.
        enough = 2 * overall.n * ((overall.gain - overall.gain_low) / overall.gain) ** 2
        unsure = (s for s in case.lead.assessed if s.evidence != "above" and not s.near_baseline)
        needs = {s: max(s.rows_to_settle or 0, least, round(enough)) for s in unsure}
    else:
        rate = overall.rate_of(case.error)
        least = ERRORS_TO_COMPARE * overall.n // max(rate.count if rate else 0, 1)
        needs = {s: least for s in case.watched if not (s.unequal and s.unequal.close)}
    half, held, factor = sum(subgroup.n for subgroup in needs) / 2, 0, 0.0
    nearest = sorted(needs, key=lambda s: needs[s] / s.n)
    for subgroup in nearest:
        if held < half:
            held, factor = held + subgroup.n, needs[subgroup] / subgroup.n
    return nearest, max(factor, 2)


def _round_up(cases: float) -> int:
    """To one digit, as it is little more than a guess."""
    step: int = 10 ** (len(str(int(cases))) - 1)
    return -(-int(cases) // step) * step


def _approval(case: Situation) -> Steps:
    if case.record.kind == "audit" and case.status == "no_problem_found":
        yield say("check_caution" if case.record.assessment.cautions else "approve")
