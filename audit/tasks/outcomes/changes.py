"""What has changed since an earlier audit."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import scipy

from audit.records.schema import (
    Amounts,
    Cells,
    Change,
    ChangeKind,
    Changes,
    Figures,
    Keyed,
    Structure,
    SubgroupChange,
)
from audit.records.schema.subgroup_keys import identity, members, only_key
from audit.stats import exact
from audit.stats.extra_cost import AtRisk, ExtraCost, extra_cost
from audit.stats.intervals import ALPHA, NEAR, Z, holm
from audit.tasks.criteria import Criteria
from audit.tasks.outcomes.error_gaps import AT_RISK
from audit.tasks.outcomes.rates import RATES, Sets
from audit.totals.confusion_tables import round_significant
from audit.totals.exact_costs import four

Identity = frozenset[tuple[str, str]]
SHARES = {
    "base_rate": RATES["base_rate"],
    "false_alarms": AT_RISK["false_alarm"],
    "misses": AT_RISK["miss"],
}


def compared(
    overall: Figures,
    earlier: Mapping[Keyed, Figures],
    now: Structure,
    threshold_before: float | None,
    criteria: Criteria,
) -> dict[str, Any]:
    """The fields of `Changes` that follow from the earlier figures, which are at today's costs."""
    before = {identity(name.parts): figures for name, figures in earlier.items()}
    today = {identity(subgroup.parts): subgroup for subgroup in now.counted}
    matched = [key for key in today if key in before]
    pairs = {key: (before[key], today[key]) for key in matched}
    by_gain = _holm({key: _p_value(*pair) for key, pair in pairs.items()})
    extras = {key: _extra_cost(*pair, now) for key, pair in pairs.items()}
    by_extra = _holm({key: extra.p for key, extra in extras.items()})
    shifted = threshold_before != now.threshold.value

    def change(
        then: Figures, since: Figures, p_adjusted: float, extra: ExtraCost, p_extra: float
    ) -> dict[str, Any]:
        kind = _kind(then, since) if p_adjusted < ALPHA else "same"
        is_unavoidable = now.capacity is not None and kind == "new_loss" and extra.total <= 0
        if criteria.method.tests_extra_cost and (
            kind not in ("new_loss", "mended") or is_unavoidable
        ):
            kind, p_adjusted = _kind_by_extra_cost(since, extra, p_extra), p_extra
            if since is now.overall and not _holds_within_axes(kind, overall, before, now):
                kind = "same"
        moved = list(_moved(then, since, overall, now.overall)) if kind != "same" else []
        return {
            "change": kind,
            "before": then,
            "gain_before": then.gain,
            "gain": since.gain,
            "p_adjusted": p_adjusted,
            "extra_cost": round_significant(extra.total / since.total_weight),
            "moved": [*moved, "threshold"] if shifted and kind != "same" else moved,
        }

    unmatched = dict.fromkeys(["before", "gain_before", "gain", "p_adjusted"])
    subgroups = [
        dict(only_key(subgroup))
        | (
            change(*pairs[key], by_gain[key], extras[key], by_extra[key])
            if key in before
            else unmatched | {"change": "new", "gain": subgroup.gain}
        )
        for key, subgroup in today.items()
    ]
    subgroups += [
        dict(name) | unmatched | {"change": "gone", "before": then, "gain_before": then.gain}
        for name, then in earlier.items()
        if identity(name.parts) not in today
    ]
    extra = _extra_cost(overall, now.overall, now)
    return {
        "threshold_before": threshold_before,
        "overall": Change(
            **change(overall, now.overall, _p_value(overall, now.overall), extra, extra.p)
        ),
        "subgroups": tuple(SubgroupChange(**subgroup) for subgroup in subgroups),
    }


def again(stored: Changes, now: Structure, criteria: Criteria) -> Changes:
    """From the earlier figures that a result carries."""
    assert stored.overall.before
    earlier = {only_key(each): each.before for each in stored.subgroups if each.before}
    found = compared(stored.overall.before, earlier, now, stored.threshold_before, criteria)
    return stored.model_copy(update=found)


def _holm(p_values: Mapping[Identity, float]) -> dict[Identity, float]:
    return dict(zip(p_values, holm(np.array(list(p_values.values()))).tolist(), strict=True))


def _kind_by_extra_cost(now: Figures, extra: ExtraCost, p_value: float) -> ChangeKind:
    """A change must be clear, and over a tenth of what a perfect model would save."""
    if p_value >= ALPHA or abs(extra.total) <= NEAR * (now.perfect_gain or 0) * now.total_weight:
        return "same"
    return "worse" if extra.total > 0 else "better"


def _holds_within_axes(
    kind: ChangeKind, overall: Figures, before: Mapping[Identity, Figures], now: Structure
) -> bool:
    """True unless a new mix of unchanged subgroups explains the overall change."""
    for places in members(now.subgroups).values() if kind != "same" else ():
        subgroups = (now.subgroups[place] for place in places)
        extras = [_extra_cost(before.get(identity(s.parts), overall), s, now) for s in subgroups]
        summed = ExtraCost(*map(sum, zip(*extras, strict=True)))
        if _kind_by_extra_cost(now.overall, summed, summed.p) != kind:
            return False
    return True


def _extra_cost(then: Figures, now: Figures, structure: Structure) -> ExtraCost:
    """Under a capacity, a perfect model is given the room that this one took."""
    rooms: list[float | None] = [None, None]
    if structure.capacity:
        usual = min(then.flagged_share, now.rates.base_rate.value if now.rates.base_rate else 0)
        has_stopped = now is structure.overall and now.flagged_share < usual / 2  # no lack of room
        rooms = [then.flagged_share, usual if has_stopped else now.flagged_share]
    earlier, later = map(at_risk, (then, now), [structure.cost] * 2, rooms)
    found = extra_cost(zip(earlier, later, strict=True))
    return found if abs(found.total) > 1e-9 * sum(each.stake for each in later) else ExtraCost(0, 0)


def at_risk(figures: Figures, prices: Cells, room: float | None) -> list[AtRisk]:
    """Returns the negatives, who risk a false alarm, and the positives, who risk a miss."""
    sums, weights = figures.sums, figures.weights
    a, m = prices.fp - prices.tn, prices.fn - prices.tp
    tp, fp, fn, tn = four(sums.stake) if sums else np.multiply(four(figures), [m, a, m, a]).tolist()
    base = (weights.tp + weights.fn) / figures.total_weight
    spare = 0.0 if room is None else room - base
    unavoidable = [max(spare, 0) / (1 - base or 1), max(-spare, 0) / (base or 1)]
    sides: list[list[Amounts]] = [[], []]
    trials = [float(figures.fp + figures.tn), float(figures.tp + figures.fn)]
    if sums:  # under a capacity, the second term mixes the two kinds of case
        sets = Sets.of([figures])
        trials = [float(sets.shares([0], kind).trials[0]) for kind in ("negative", "positive")]
        sides = [[sums.against_none.wrong], [sums.against_none.right]]
        if room is None:
            sides = [[*sides[0], sums.against_all.right], [*sides[1], sums.against_all.wrong]]
    found = []
    for i, (wrong, right) in enumerate([(fp, tn), (fn, tp)]):
        stake, n = wrong + right, trials[i]
        if squares := sum(side.squares for side in sides[i]):  # uneven prices count for fewer
            n = min(n, stake * sum(side.total for side in sides[i]) / squares)
        found.append(
            AtRisk(stake, wrong / stake, n, unavoidable[i]) if stake > 0 else AtRisk(0, 0, 0)
        )
    return found


def _p_value(then: Figures, now: Figures) -> float:
    """z is the difference over the hypot of the two ranges' facing half-widths / 1.96."""
    lower, higher = sorted([then, now], key=lambda figures: figures.gain)
    spread = np.hypot(lower.gain_high - lower.gain, higher.gain - higher.gain_low) / Z
    return float(2 * scipy.special.ndtr((lower.gain - higher.gain) / spread)) if spread else 1.0


def _kind(then: Figures, now: Figures) -> ChangeKind:
    lost, loses = (figures.gain_high < 0 for figures in (then, now))
    if now.gain < then.gain:
        return "new_loss" if loses and not lost else "worse"
    return "mended" if lost and not loses else "better"


def _moved(then: Figures, now: Figures, all_then: Figures, all_now: Figures) -> Iterator[str]:
    sides: Sequence[Sets] = [Sets.of([then]), Sets.of([now])]
    tables = {
        name: [int(x[0]) for side in sides for x in side.shares(*share)[-2:]]
        for name, share in SHARES.items()
    }
    tables["share"] = [round(each.effective_n) for each in (then, all_then, now, all_now)]
    for name, (hits, trials, new_hits, new_trials) in tables.items():
        if trials and new_trials:
            table = min(hits, trials), trials, min(new_hits, new_trials), new_trials
            if exact.two_rates(*table) < ALPHA / len(tables):
                yield name
