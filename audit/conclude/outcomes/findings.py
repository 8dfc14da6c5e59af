"""When each finding of an audit is made. Its sentence is in templates/messages/findings.jinja."""

from collections.abc import Iterator

from audit.conclude import order
from audit.conclude.outcomes import score_faults
from audit.conclude.outcomes.answers import MUCH_SAVING, SOME_SAVING
from audit.conclude.outcomes.situation import Situation
from audit.conclude.statements import finding
from audit.records.schema import Audit, Figures, Finding, Severity, Structure
from audit.records.schema.subgroup_keys import members

Findings = Iterator[Finding]
MANY_UNCOUNTED = 0.1  # of an axis's cases


def mistakes(case: Situation) -> Findings:
    return (finding(mistake, "critical") for mistake in case.record.assessment.mistakes)


def grade_overall(overall: Figures) -> tuple[str, Severity]:
    if overall.gain < 0:
        return "overall_below", "critical"
    if overall.gain == 0:
        return "overall_no_better", "critical"
    if overall.evidence == "above":
        return "overall_above", "info"
    return "overall_unclear", "warning"


def no_saving(case: Situation) -> Findings:
    if case.overall.gain <= 0 and not case.lead.unseen_side:
        yield finding(*grade_overall(case.overall), **_costs(case.overall))


def saving(case: Situation) -> Findings:
    if case.overall.gain > 0:
        yield finding(*grade_overall(case.overall), **_costs(case.overall))


def _costs(figures: Figures) -> dict[str, float]:
    return {"cost": figures.cost, "baseline": figures.baseline, "gain": figures.gain}


def remedies(case: Situation) -> Findings:
    """A better threshold is grave where the model wastes much without it."""
    for remedy in (remedy for remedy in case.remedies if remedy.recommended):
        severity: Severity = "critical" if remedy.saving_share >= MUCH_SAVING else "warning"
        is_minor = remedy.kind == "override" or remedy.saving_share < SOME_SAVING
        yield finding(
            f"{remedy.kind}_remedy",
            "info" if is_minor else severity,
            remedy.subgroups,
            threshold=remedy.threshold,
            saving=remedy.saving,
            saving_per_year=remedy.saving_per_year,
        )


def losses(case: Situation) -> Findings:
    for level in ("confirmed_below", "likely_below"):
        if found := [s for s in case.below if s.evidence == level]:
            severity: Severity = "critical" if order.is_problem(found[0]) else "warning"
            yield finding(level, severity, found, **_costs(found[0]))
    for place, pocket in enumerate(case.lead.discovered):
        severity = "critical" if order.is_problem(pocket) else "warning"
        yield finding("pocket", severity, (), [place], n=pocket.n, gain=pocket.gain)


def unclear_losses(case: Situation) -> Findings:
    if found := [s for s in case.below if s.evidence == "unclear"]:
        yield finding("unclear_below", "warning", found, gain=found[0].gain)


def unequal_errors(case: Situation) -> Findings:
    if gaps := case.gaps + [gap for gap in case.all_gaps if gap not in case.gaps]:
        test = gaps[0].test
        yield finding(
            "unequal_errors",
            "warning" if case.gaps else "info",
            [gap.subgroup for gap in gaps],
            error=test.error,
            rate=test.rate,
            rest_rate=test.rest_rate,
            excess=test.excess,
        )


def one_reading(case: Situation) -> Findings:
    if found := case.subgroups_of("one_reading"):
        yield finding("one_reading", "warning", found)


def changes(case: Situation) -> Findings:
    if not (found := case.changes):
        return
    kinds = {change.change for change in (found.overall, *found.subgroups)}
    keys = {change.key for change in case.changed("new_loss", "worse")}
    worse = [subgroup for subgroup in case.subgroups_of() if subgroup.key in keys]
    code = "worse_than_before" if "worse" in kinds else "no_worse_than_before"
    severity: Severity = "warning" if kinds & {"worse", "new_loss"} else "info"
    if "new_loss" in kinds:
        code = "new_loss"
        severity = "critical" if not worse or order.is_problem(worse[0]) else "warning"
    figures = {"gain_before": found.overall.gain_before, "gain": found.overall.gain}
    yield finding(code, severity, worse, previous_id=found.previous_id, **figures)


def no_subgroups(case: Situation) -> Findings:
    if not case.lead.assessed:
        yield finding("no_subgroups", "warning")
    elif not case.lead.counted:
        largest = max(subgroup.n for subgroup in case.lead.assessed)
        yield finding("not_enough_data", "warning", min_n=case.record.min_n, largest=largest)


def low_impact_ratio(case: Situation) -> Findings:
    if low := case.low_ratios + [s for s in case.all_low_ratios if s not in case.low_ratios]:
        named = order.each_axis_first(low)
        yield finding("low_impact_ratio", "warning", named, impact_ratio=low[0].impact_ratio)


def miscalibrated(case: Situation) -> Findings:
    off = score_faults.miscalibrated(case.lead)
    if off and (worst := off[0].calibration):
        figures = {"expected": worst.expected, "observed": worst.observed}
        yield finding("miscalibrated", "warning", off, **figures)


def capacity(structure: Structure, **figures: str) -> Findings:
    if found := structure.capacity:
        shares = {"share": found.share, "flagged_share": structure.overall.flagged_share}
        if found.is_exceeded:
            yield finding("over_capacity", "warning", **shares, **figures)
        elif not figures:
            yield finding("capacity", "info", **shares)


def other_prices(record: Audit) -> Findings:
    """How the model fares under a second cost structure, own thresholds and other prices."""
    lead, *others = record.structures
    if others:
        yield finding("other_costs", "info", gain=others[0].overall.gain, flips=record.flips[0].n)
    has_own = any(subgroup.extra is not None for subgroup in lead.counted)
    if has_own and record.assessment.answers.get("data") != "concern":
        summary = lead.summary
        yield finding("own_thresholds", "info", lower=summary.own_lower, higher=summary.own_higher)
    half, _, twice = lead.sensitivity[2:5]
    yield finding("cost_sensitivity", "caveat", gain_at_half=half.gain, gain_at_twice=twice.gain)


def often_unknown(case: Situation) -> Findings:
    """By protected column: the cases of no known group, and their rate of the harmful error."""
    unknown = [s for s in case.lead.subgroups if s.protected and order.is_unknown_group(s)]
    wrong, right = ("fn", "tp") if case.flag_is_good else ("fp", "tn")
    for axis, places in members(unknown).items():
        found = [unknown[place] for place in places]
        n = sum(subgroup.n for subgroup in found)
        if n > MANY_UNCOUNTED * case.overall.n and len(found[0].parts) == 1:
            wronged, spared = (sum(getattr(s, cell) for s in found) for cell in (wrong, right))
            weights = [sum(getattr(s.weights, cell) for s in found) for cell in (wrong, right)]
            rate = weights[0] / (sum(weights) or 1)
            figures = {"n": n, "wronged": wronged, "at_risk": wronged + spared, "rate": rate}
            yield finding("often_unknown", "caveat", found, axis=axis, **figures)


def caveats(case: Situation) -> Findings:
    lead, data = case.lead, case.record.data
    if gaps := case.other_gaps:
        rates = {"rate": gaps[0].test.rate, "rest_rate": gaps[0].test.rest_rate}
        yield finding("other_error", "caveat", [gap.subgroup for gap in gaps], **rates)
    if elsewhere := [gap.subgroup for gap in case.all_gaps if not case.gaps]:
        yield finding("unprotected_gap", "caveat", elsewhere)
    if lead.concentrated:
        yield finding("concentrated", "caveat")
    if data.people_on_both_sides:
        yield finding("people_on_both_sides", "caveat", people=data.people_on_both_sides)
    if lead.threshold.at_edge:
        yield finding("threshold_at_edge", "caveat", threshold=lead.threshold.value)
    yield from often_unknown(case)
    axes = (axis for axis in lead.axes if not axis.gives_outcome)
    axis = max(axes, key=lambda axis: axis.uncounted_share, default=None)
    if lead.counted and axis and axis.uncounted_share >= MANY_UNCOUNTED:
        n = lead.overall.n - sum(s.n for s in lead.counted if s.axis == axis.axis)
        yield finding("many_uncounted", "caveat", axis=axis.axis, n=n)
