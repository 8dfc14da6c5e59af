"""How methods 1 and 2 applied a policy."""

import math
from collections.abc import Iterator, Sequence

from audit.conclude.policy import AT_LEAST, make_rule, stand_waivers, verdict
from audit.records.legacy.order import disparities, watched
from audit.records.schema import (
    Audit,
    Changes,
    Impact,
    ImpactSubgroup,
    Rule,
    Structure,
    Subgroup,
    Verdict,
)
from audit.settings.model import Settings
from audit.settings.policy import Policy
from audit.stats.costs import Cost
from audit.stats.ratios import spread
from audit.totals.exact_costs import Priced


def judge_audit(record: Audit, settings: Settings) -> Verdict | None:
    policy, structure, changes = settings.policy, record.lead, record.changes
    cost = settings.cost_specs[0].cost(structure.cost)
    waivers, waived = stand_waivers(record, settings, structure.subgroups)
    judged = [subgroup for subgroup in structure.counted if subgroup.key not in waived]
    rules = list(_rules(policy, structure, cost, judged))
    if policy.max_error_ratio is not None:
        rules.append(_error_ratio(policy.max_error_ratio, structure, judged))
    if policy.max_worse is not None:
        rules.append(_worse(policy.max_worse, changes, waived))
    if not rules:
        return None
    overall = structure.overall
    shown = overall.gain if policy.evidence == "observed" else overall.gain_low
    rules.append(make_rule("overall_gain", 0, shown, broken=False, unsure=shown <= 0))
    return verdict(policy, rules, waivers)


def _rules(
    policy: Policy, structure: Structure, cost: Cost, judged: list[Subgroup]
) -> Iterator[Rule]:
    if (most := policy.max_below_baseline) is not None:
        below = sorted((s for s in judged if s.gain < 0), key=lambda s: s.gain)
        shown = [s for s in below if s.evidence in AT_LEAST[policy.evidence]]
        broken, unsure = len(shown) > most, len(below) > most
        value = len(shown) if judged else None
        yield make_rule(
            "max_below_baseline", most, value, broken, unsure, shown if broken else below
        )
    if (least := policy.min_gain) is not None:
        under = sorted((s for s in judged if s.gain < least), key=lambda s: s.gain)
        worst = min((s.gain for s in judged), default=None)
        yield make_rule("min_gain", least, worst, bool(under), named=under)
    if (least := policy.min_impact_ratio) is not None:
        comparable = {axis.axis for axis in structure.axes if axis.reference is not None}
        yield _impact_ratio(least, [s for s in judged if s.axis in comparable])
    if (widest := policy.max_gap) is not None:
        share = structure.capacity.baseline_share if structure.capacity else None
        gap = spread(Priced.of(s, cost).within(share, is_subgroup=True).gain for s in judged)
        ranked = sorted(judged, key=lambda s: s.gain)
        yield make_rule("max_gap", widest, gap, (gap or 0) > widest, named=ranked[:1] + ranked[-1:])


def judge_impact(impact: Impact, settings: Settings) -> Verdict | None:
    policy = settings.policy
    if policy.min_impact_ratio is None:
        return None
    waivers, waived = stand_waivers(impact, settings, impact.subgroups)
    judged = [subgroup for subgroup in impact.judged if subgroup.key not in waived]
    return verdict(policy, [_impact_ratio(policy.min_impact_ratio, judged)], waivers)


def _impact_ratio(least: float, judged: Sequence[Subgroup | ImpactSubgroup]) -> Rule:
    ratios = sorted(
        ((s.impact_ratio, s) for s in judged if s.impact_ratio is not None),
        key=lambda pair: pair[0],
    )
    under = [subgroup for ratio, subgroup in ratios if ratio < least]
    unknown = [subgroup for subgroup in judged if subgroup.impact_ratio is None]
    lowest = ratios[0][0] if ratios else None
    return make_rule(
        "min_impact_ratio", least, lowest, bool(under), bool(unknown), under or unknown
    )


def _error_ratio(most: float, structure: Structure, judged: list[Subgroup]) -> Rule:
    """As with losses, a ratio that is over the limit but not confirmed is no pass."""
    keys, subgroups = {subgroup.key for subgroup in judged}, watched(structure.subgroups)
    confirmed = {subgroup.key for subgroup in disparities(subgroups)}
    ratios = []
    for subgroup in subgroups:
        if (test := subgroup.unequal) and subgroup.key in keys:
            is_turned = test.favoured and subgroup.key in confirmed
            own, other = (test.rest_rate, test.rate) if is_turned else (test.rate, test.rest_rate)
            ratios.append((own / other if other else math.inf if own else 1, subgroup))
    ratios.sort(key=lambda pair: -pair[0])
    over = [pair for pair in ratios if pair[0] > most * (1 + 1e-12)]
    broken = [pair for pair in over if pair[1].key in confirmed]
    found = next((ratio for ratio, _ in broken or ratios), math.inf)
    named = [subgroup for _, subgroup in broken or over]
    value = found if math.isfinite(found) else None
    return make_rule("max_error_ratio", most, value, bool(broken), bool(over), named)


def _worse(most: int, changes: Changes | None, waived: set[tuple[str, str]]) -> Rule:
    subgroups = changes.subgroups if changes else ()
    matched = [s for s in subgroups if s.p_adjusted is not None and s.key not in waived]
    worse = [subgroup for subgroup in matched if subgroup.change in ("worse", "new_loss")]
    return make_rule(
        "max_worse", most, len(worse) if matched else None, len(worse) > most, named=worse
    )
