"""The policy's rules and its verdict. Missing evidence is never a pass."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from fractions import Fraction
from typing import Any

from audit.conclude import order
from audit.conclude.certainty import WORSE
from audit.conclude.status import MOST, hidden_pools
from audit.records.schema import (
    AmountAudit,
    AmountSubgroup,
    Audit,
    Impact,
    ImpactSubgroup,
    Named,
    Outcome,
    Record,
    Rule,
    RuleName,
    Structure,
    Subgroup,
    Verdict,
    Waiver,
)
from audit.records.schema.subgroup_keys import only_name
from audit.settings.model import Settings
from audit.settings.policy import Policy, WaiverRequest
from audit.stats.ratios import spread
from audit.text import lookup
from audit.totals.exact_costs import Priced

Judged = Sequence[Subgroup | AmountSubgroup]
AT_LEAST = {
    "observed": {"confirmed_below", "likely_below", "unclear"},
    "likely": {"confirmed_below", "likely_below"},
    "confirmed": {"confirmed_below"},
}


def judge_audit(record: Audit, settings: Settings) -> Verdict | None:
    """Returns the verdict on the first cost structure, or None where the policy has no rule."""
    subgroups = record.lead.subgroups
    waivers, waived = stand_waivers(record, settings, subgroups)
    rules = _audit_rules(record.lead, settings, waived)
    if any(subgroup.scaled for subgroup in subgroups):
        scaled = record.lead.model_copy(update={"subgroups": [*map(_scaled, subgroups)]})
        rules = list(map(_by_both_readings, rules, _audit_rules(scaled, settings, waived)))
    return _with_last_rules(record, settings.policy, rules, waivers, waived)


def _scaled(subgroup: Subgroup) -> Subgroup:
    """Returns an estimated group with the figures of its scaled reading."""
    if not (reading := subgroup.scaled):
        return subgroup
    test = subgroup.unequal
    if test and reading.rate is not None and reading.rest_rate is not None:
        test = test.model_copy(update={"rate": reading.rate, "rest_rate": reading.rest_rate})
    update = {"gain": reading.gain, "impact_ratio": reading.impact_ratio, "unequal": test}
    return subgroup.model_copy(update=update)


def _by_both_readings(weighted: Rule, scaled: Rule) -> Rule:
    """A rule on which the two readings differ is inconclusive, with the graver one's figures."""
    if weighted.outcome == scaled.outcome:
        return weighted
    graver = scaled if weighted.outcome == "pass" else weighted
    return graver.model_copy(update={"outcome": "inconclusive"})


def _audit_rules(
    structure: Structure, settings: Settings, waived: set[tuple[str, str]]
) -> list[Rule]:
    policy, cost = settings.policy, settings.cost_specs[0].cost(structure.cost)
    judged = [subgroup for subgroup in structure.counted if subgroup.key not in waived]
    judged.sort(key=lambda subgroup: order.loss_rank(subgroup, structure))
    rules = list(_on_losses(policy, judged, [s for s in judged if s.turns_on_missing]))
    if (least := policy.min_impact_ratio) is not None:
        comparable = {axis.axis for axis in structure.axes if axis.reference is not None}
        compared = (s for s in judged if s.axis in comparable)
        rank = order.ratio_rank(structure, settings.flag_is == "favourable")
        rules.append(_impact_ratio(least, sorted(compared, key=rank)))
    if policy.max_gap is not None:
        share = structure.capacity.baseline_share if structure.capacity else None
        gap = spread(Priced.of(s, cost).within(share, is_subgroup=True).gain for s in judged)
        rules.append(_gap(policy.max_gap, gap, judged))
    if policy.max_error_ratio is not None:
        rules.append(_error_ratio(policy.max_error_ratio, structure, judged))
    return rules


def judge_amounts(record: AmountAudit, settings: Settings) -> Verdict | None:
    policy, structure = settings.policy, record.lead
    waivers, waived = stand_waivers(record, settings, structure.subgroups)
    counted = [subgroup for subgroup in structure.counted if subgroup.key not in waived]
    judged = [subgroup for subgroup in counted if subgroup.evidence != "not_judged"]
    judged.sort(key=lambda subgroup: order.loss_rank(subgroup, structure))
    rules = list(_on_losses(policy, judged))
    if policy.max_gap is not None:
        rules.append(_gap(policy.max_gap, spread(Fraction(s.gain) for s in judged), judged))
    if len(judged) < len(counted):  # no rule can vouch for amounts that are mostly 0
        rules = [
            r if r.outcome == "fail" else make_rule(r.rule, r.limit, None, False) for r in rules
        ]
    return _with_last_rules(record, policy, rules, waivers, waived)


def _with_last_rules(
    record: Audit | AmountAudit,
    policy: Policy,
    rules: list[Rule],
    waivers: tuple[Waiver, ...],
    waived: set[tuple[str, str]],
) -> Verdict | None:
    if policy.max_worse is not None:
        rules.append(_worse(policy.max_worse, record, waived))
    if not rules:
        return None
    overall = record.lead.overall
    shown = overall.gain if policy.evidence == "observed" else overall.gain_low
    rules.append(make_rule("overall_gain", 0, shown, broken=False, unsure=shown <= 0))
    return verdict(policy, rules + _withheld(record), waivers)


def verdict(policy: Policy, rules: list[Rule], waivers: tuple[Waiver, ...]) -> Verdict:
    outcomes = {rule.outcome for rule in rules}
    gravest: tuple[Outcome, ...] = ("fail", "inconclusive", "pass")
    outcome = next(outcome for outcome in gravest if outcome in outcomes)
    return Verdict(outcome=outcome, evidence=policy.evidence, rules=tuple(rules), waivers=waivers)


def _on_losses(policy: Policy, judged: Judged, unsure_ones: Judged = ()) -> Iterator[Rule]:
    if (most := policy.max_below_baseline) is not None:
        below = [s for s in judged if s.gain < 0 or s in unsure_ones]
        shown = [s for s in below if s.is_below and s.evidence in AT_LEAST[policy.evidence]]
        broken, unsure = len(shown) > most, len(below) > most
        value = len(shown) if judged else None
        yield make_rule(
            "max_below_baseline", most, value, broken, unsure, shown if broken else below
        )
    if (least := policy.min_gain) is not None:
        under = [s for s in judged if s.gain < least]
        worst = min((s.gain for s in judged), default=None)
        yield make_rule("min_gain", least, worst, bool(under), named=under)


def _gap(widest: float, gap: float | None, judged: Judged) -> Rule:
    ranked = sorted(judged, key=lambda s: s.gain)
    return make_rule("max_gap", widest, gap, (gap or 0) > widest, named=ranked[:1] + ranked[-1:])


def stand_waivers(
    record: Record, settings: Settings, subgroups: Sequence[Named]
) -> tuple[tuple[Waiver, ...], set[tuple[str, str]]]:
    """Returns each waiver as it stands on the report's date, and the subgroups that are waived."""
    today, version = record.provenance.created.date(), settings.model.version
    waivers = tuple(waiver(asked, subgroups, today, version) for asked in settings.policy.waiver)
    return waivers, {each.key for each in waivers if each.status == "active"}


def judge_impact(impact: Impact, settings: Settings) -> Verdict | None:
    policy = settings.policy
    waivers, waived = stand_waivers(impact, settings, impact.subgroups)
    judged = sorted((s for s in impact.judged if s.key not in waived), key=order.selection_rank)
    rules = []
    if policy.min_impact_ratio is not None:
        scaled = [
            s.model_copy(update={"impact_ratio": s.scaled.impact_ratio})
            if s.scaled and s.scaled.rival
            else s
            for s in judged
        ]
        readings = (_impact_ratio(policy.min_impact_ratio, each) for each in (judged, scaled))
        rules.append(_by_both_readings(*readings))
    if policy.max_worse is not None:
        rules.append(_lower_ratios(policy.max_worse, impact, waived))
    return verdict(policy, rules + _withheld(impact), waivers) if rules else None


def _lower_ratios(most: int, impact: Impact, waived: set[tuple[str, str]]) -> Rule:
    every = impact.changes.subgroups if impact.changes else ()
    changes = [change for change in every if change.key not in waived]
    tested = [change for change in changes if change.p_adjusted is not None]
    tested.sort(key=lambda change: change.p_adjusted or 0)
    worse = [change for change in tested if change.change in WORSE]
    new = {change.key for change in changes if change.change == "new"}
    unseen = Counter[str]()
    for subgroup in impact.subgroups:
        unseen[subgroup.axis] += subgroup.n if subgroup.key in new else 0
    unsure = max(unseen.values(), default=0) >= (1 - MOST) * impact.overall.n
    value = len(worse) if tested else None
    return make_rule("max_worse", most, value, len(worse) > most, unsure, worse)


def _impact_ratio(least: float, judged: Sequence[Subgroup | ImpactSubgroup]) -> Rule:
    ratios = [(s.impact_ratio, s) for s in judged if s.impact_ratio is not None]
    under = [subgroup for ratio, subgroup in ratios if ratio < least]
    unknown = [subgroup for subgroup in judged if subgroup.impact_ratio is None]
    lowest = min((ratio for ratio, _ in ratios), default=None)
    return make_rule(
        "min_impact_ratio", least, lowest, bool(under), bool(unknown), under or unknown
    )


def _error_ratio(most: float, structure: Structure, judged: list[Subgroup]) -> Rule:
    """As with losses, a ratio that is over the limit but not confirmed is no pass."""
    keys, subgroups = {subgroup.key for subgroup in judged}, order.watched(structure.assessed)
    confirmed = {subgroup.key for subgroup in order.error_gaps(subgroups)}
    ratios = []
    for subgroup in subgroups:
        if (test := subgroup.unequal) and subgroup.key in keys:
            is_turned = test.favoured and subgroup.key in confirmed
            own, other = (test.rest_rate, test.rate) if is_turned else (test.rate, test.rest_rate)
            ratios.append((own / other if other else math.inf if own else 1, subgroup))
    ratios.sort(key=lambda pair: order.gap_rank(pair[1], pair[1].unequal))
    over = [pair for pair in ratios if pair[0] > most * (1 + 1e-12)]
    broken = [pair for pair in over if pair[1].key in confirmed]
    found = max((ratio for ratio, _ in broken or ratios), default=math.inf)
    named = [subgroup for _, subgroup in broken or over]
    value = found if math.isfinite(found) else None
    return make_rule("max_error_ratio", most, value, bool(broken), bool(over), named)


def _worse(most: int, record: Any, waived: set[tuple[str, str]]) -> Rule:
    """A decline overall counts as one where no subgroup shows it. New groups may hide one."""
    if record.changes is None:
        return make_rule("max_worse", most, None, broken=False)
    changes = sorted(record.changes.subgroups, key=order.changes_in(record.lead))
    matched = {change.key for change in changes if change.p_adjusted is not None}
    declined = [change for change in changes if change.change in WORSE]
    worse = [change for change in declined if change.key not in waived]
    count = len(worse) if declined else int(record.changes.overall.change in WORSE)
    compared = Counter[str]()
    for subgroup in record.lead.assessed if isinstance(record, Audit) else record.lead.subgroups:
        compared[subgroup.axis] += subgroup.n if subgroup.key in matched else 0
    unsure = any(n <= MOST * record.lead.overall.n for n in compared.values())
    value = count if count or matched - waived else None
    return make_rule("max_worse", most, value, count > most, unsure, worse)


def _withheld(record: Record) -> list[Rule]:
    """No rule can vouch for a pool that is large enough to judge, and is not shown."""
    pools = hidden_pools(record)[:1]
    return [make_rule("withheld", record.min_n, p.n, broken=False, unsure=True) for p in pools]


def require_ready(record: Record, settings: Settings) -> Verdict:
    """Returns the verdict with one more rule, which fails unless the advice so far is `ready`."""
    is_ready, so_far = record.assessment.advice == "ready", record.policy
    rule = make_rule("require_ready", 1, int(is_ready), broken=not is_ready)
    rules, waivers = (so_far.rules, so_far.waivers) if so_far else ((), ())
    return verdict(settings.policy, [*rules, rule], waivers)


def make_rule(
    name: RuleName,
    limit: float,
    value: float | None,
    broken: bool,
    unsure: bool = False,
    named: Iterable[Named] = (),
) -> Rule:
    outcome: Outcome = "fail" if broken else "inconclusive" if unsure or value is None else "pass"
    subgroups = tuple(only_name(s) for s in named if broken or unsure)
    return Rule(rule=name, limit=limit, value=value, outcome=outcome, subgroups=subgroups)


def waiver(
    request: WaiverRequest, subgroups: Sequence[Named], today: date, version: str | None
) -> Waiver:
    axis = lookup(request.axis, (s.axis for s in subgroups))
    groups = {s.group: s for s in subgroups if s.axis == axis}
    if (group := lookup(request.group, groups)) is None:
        return Waiver(**dict(request), status="unmatched")
    subgroup, floor = groups[group], request.min_gain
    lapses = {
        "expired": request.until < today,
        "other_version": request.version is not None and request.version != version,
        "under_floor": floor is not None and getattr(subgroup, "gain", floor) < floor,
    }
    status = next((status for status, applies in lapses.items() if applies), "active")
    return Waiver.model_validate(dict(request) | dict(only_name(subgroup)) | {"status": status})
