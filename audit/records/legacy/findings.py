"""The findings of audits and comparisons under methods 1 and 2, in their order, with no text."""

from collections.abc import Iterator

from audit.conclude.outcomes.model_differences import differences, margin
from audit.conclude.statements import finding
from audit.records.legacy.order import below, disparities, standing_out, watched
from audit.records.schema import Audit, Comparison, Data, Finding, PricedRecord, Severity, Structure
from audit.settings.model import Settings
from audit.settings.policy import Policy

Findings = Iterator[Finding]
MISTAKES = "confidence|constant_scores|threshold_outside"
FIRST_CAVEATS = "threshold_at_edge many_uncounted dropped_rows assumptions"
CAVEATS = (
    "other_error unused_weight|unused_decision model_outputs concentrated people_on_both_sides "
    + FIRST_CAVEATS
)
# By method and kind. Codes that are joined by | share a place, and a severity may follow a colon.
ORDER = {
    (1, "audit"): "overall_below|overall_no_better wrong_way confirmed_below likely_below "
    "unclear_below no_subgroups|not_enough_data overall_unclear low_impact_ratio overall_above "
    f"other_costs own_thresholds cost_sensitivity {FIRST_CAVEATS}",
    (1, "comparison"): "tie|clear_lead|unclear_lead worse_off cheapest_against_baseline "
    f"best_worst_subgroup wrong_way not_applied {FIRST_CAVEATS}",
    (2, "audit"): f"{MISTAKES} overall_below|overall_no_better wrong_way "
    "threshold_remedy:critical|threshold_remedy:warning confirmed_below pocket "
    "new_loss|worse_than_before likely_below unequal_errors unclear_below "
    "no_subgroups|not_enough_data overall_unclear low_impact_ratio miscalibrated small_subgroups "
    "overall_above threshold_remedy:info|override_remedy no_worse_than_before "
    f"over_capacity|capacity other_costs own_thresholds cost_sensitivity {CAVEATS}",
    (2, "comparison"): f"wrong_way {MISTAKES} tie|clear_lead|unclear_lead over_capacity worse_off "
    "cheapest_against_baseline unequal_errors small_subgroups best_worst_subgroup not_applied "
    + CAVEATS,
}


def find(record: PricedRecord, settings: Settings) -> tuple[Finding, ...]:
    own = _of_audit(record) if isinstance(record, Audit) else _of_comparison(record, settings)
    found = [*own, *_of_both(record)]
    return tuple(
        each
        for place in ORDER[record.provenance.method, record.kind].split()
        for each in found
        if {each.code, f"{each.code}:{each.severity}"} & set(place.split("|"))
    )


def _overall(lead: Structure) -> tuple[str, Severity]:
    if lead.overall.gain <= 0:
        return "overall_below" if lead.overall.gain else "overall_no_better", "critical"
    is_above = lead.overall.evidence == "above"
    return ("overall_above", "info") if is_above else ("overall_unclear", "warning")


def _capacity(structure: Structure) -> Findings:
    if capacity := structure.capacity:
        shares = {"share": capacity.share, "flagged_share": structure.overall.flagged_share}
        if capacity.baseline_share > capacity.share:
            yield finding("over_capacity", "warning", **shares)
        else:
            yield finding("capacity", "info", **shares)


def _of_audit(record: Audit) -> Findings:
    lead, *others = record.structures
    overall = lead.overall
    yield finding(*_overall(lead), cost=overall.cost, baseline=overall.baseline, gain=overall.gain)
    yield from _losses(lead)
    yield from _remedies(lead)
    yield from _capacity(lead)
    if changes := record.changes:
        kinds = {change.change for change in (changes.overall, *changes.subgroups)}
        level: tuple[str, Severity] = ("no_worse_than_before", "info")
        if "new_loss" in kinds:
            level = ("new_loss", "critical")
        elif "worse" in kinds:
            level = ("worse_than_before", "warning")
        worse = [c for kind in ("new_loss", "worse") for c in changes.subgroups if c.change == kind]
        gains = {"gain_before": changes.overall.gain_before, "gain": changes.overall.gain}
        yield finding(*level, worse, previous_id=changes.previous_id, **gains)
    if not lead.subgroups:
        yield finding("no_subgroups", "warning")
    elif not lead.counted:
        largest = max(subgroup.n for subgroup in lead.subgroups)
        yield finding("not_enough_data", "warning", min_n=record.min_n, largest=largest)
    ratios = {s: s.impact_ratio for s in lead.counted if s.impact_ratio is not None}
    if low := sorted((s for s in ratios if ratios[s] < 0.8), key=ratios.__getitem__):
        yield finding("low_impact_ratio", "warning", low, impact_ratio=ratios[low[0]])
    off = [(s, c) for s in lead.counted if (c := s.calibration) and c.miscalibrated]
    if off := sorted(off, key=lambda pair: -pair[0].n * abs(pair[1].observed - pair[1].expected)):
        shares = {"expected": off[0][1].expected, "observed": off[0][1].observed}
        yield finding("miscalibrated", "warning", [s for s, _ in off], **shares)
    if others:
        yield finding("other_costs", "info", gain=others[0].overall.gain, flips=record.flips[0].n)
    if any(subgroup.extra is not None for subgroup in lead.counted):
        summary = lead.summary
        yield finding("own_thresholds", "info", lower=summary.own_lower, higher=summary.own_higher)
    half, _, twice = lead.sensitivity[2:5]
    yield finding("cost_sensitivity", "caveat", gain_at_half=half.gain, gain_at_twice=twice.gain)


def _losses(lead: Structure) -> Findings:
    levels: dict[str, Severity] = {"confirmed_below": "critical", "likely_below": "warning"}
    for level, severity in levels.items():
        if found := [s for s in below(lead) if s.evidence == level]:
            costs = {name: getattr(found[0], name) for name in ("cost", "baseline", "gain")}
            yield finding(level, severity, found, **costs)
    if found := [s for s in below(lead) if s.evidence == "unclear"]:
        yield finding("unclear_below", "warning", found, gain=found[0].gain)
    for pocket in lead.discovered:
        severity = "warning" if pocket.near_baseline else "critical"
        yield finding("pocket", severity, n=pocket.n, gain=pocket.gain)


def _remedies(lead: Structure) -> Findings:
    advised = (r for r in lead.remedies or () if r.followed_up and r.recommended)
    for remedy in sorted(advised, key=lambda r: (r.kind == "override", -r.saving)):
        severity: Severity = "critical" if remedy.saving_share >= 0.25 else "warning"
        is_minor = remedy.kind == "override" or remedy.saving_share < 0.1
        figures = {
            name: getattr(remedy, name) for name in ("threshold", "saving", "saving_per_year")
        }
        code = f"{remedy.kind}_remedy"
        yield finding(code, "info" if is_minor else severity, remedy.subgroups, **figures)


def _of_comparison(record: Comparison, settings: Settings) -> Findings:
    lead, gap = record.lead, margin(record)
    if gap.high < 0 and gap.difference:
        yield finding("clear_lead", "info", difference=gap.difference)
    else:
        yield finding(
            "unclear_lead" if gap.difference else "tie", "warning", difference=gap.difference
        )
    for model in record.models:
        yield from _capacity(model)
    if record.cheapest != record.champion and lead.counted:
        extra = differences(record, record.cheapest, record.champion)
        worse = [s for s in lead.counted if extra[s.key].difference > 0]
        worse.sort(key=lambda s: (extra[s.key].low <= 0, -extra[s.key].difference))
        yield finding("worse_off", "warning" if worse else "info", worse)
    yield finding(
        "cheapest_against_baseline", _overall(lead)[1], below(lead), gain=lead.overall.gain
    )
    if safest := record.best_worst_subgroup:
        gain = min(subgroup.gain for subgroup in record.named(safest).counted)
        yield finding("best_worst_subgroup", "info", model=safest, gain=gain)
    if len(settings.cost) > 1 or settings.policy != Policy() or settings.volume:
        yield finding("not_applied", "caveat")


def _of_both(record: PricedRecord) -> Findings:
    lead, data, subgroups = record.lead, record.data, watched(record.lead.subgroups)
    yield from (finding(mistake, "critical") for mistake in record.assessment.mistakes)
    protected = disparities(subgroups)
    uneven = protected + [s for s in disparities(lead.subgroups) if s not in protected]
    if uneven and (test := uneven[0].unequal):
        figures = {name: getattr(test, name) for name in ("error", "rate", "rest_rate", "excess")}
        yield finding("unequal_errors", "warning" if protected else "info", uneven, **figures)
    uneven = [subgroups[i] for i in standing_out(subgroups, [s.unequal_other for s in subgroups])]
    if tests := [s.unequal_other for s in uneven if s.unequal_other]:
        test = max(tests, key=lambda test: abs(test.rate - test.rest_rate))
        yield finding("other_error", "caveat", uneven, rate=test.rate, rest_rate=test.rest_rate)
    if small := [s for s in lead.subgroups if (s.people or s.n) < 5]:
        yield finding("small_subgroups", "warning", small, subgroups_shown=len(small))
    yield from unused_columns(data)
    if lead.concentrated:
        yield finding("concentrated", "caveat")
    if data.people_on_both_sides:
        yield finding("people_on_both_sides", "caveat", people=data.people_on_both_sides)
    if lead.threshold.at_edge:
        yield finding("threshold_at_edge", "caveat", threshold=lead.threshold.value)
    axis = max(lead.axes, key=lambda axis: axis.uncounted_share, default=None)
    if lead.counted and axis and axis.uncounted_share >= 0.1:
        n = lead.overall.n - sum(s.n for s in lead.counted if s.axis == axis.axis)
        yield finding("many_uncounted", "caveat", axis=axis.axis, n=n)
    if dropped := data.dropped_rows:
        share = dropped / (dropped + data.test_rows + data.validation_rows)
        yield finding("dropped_rows", "caveat", n=dropped, share=share)
    yield finding("assumptions", "caveat")


def unused_columns(data: Data) -> Findings:
    yield from (finding(f"unused_{u.role}", "caveat", column=u.column) for u in data.unused)
    if data.model_outputs:
        yield finding("model_outputs", "caveat", columns=len(data.model_outputs))
