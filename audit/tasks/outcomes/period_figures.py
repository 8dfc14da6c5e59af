"""Each period's gain, and what has shifted, from the stored sums by period."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from audit.conclude.certainty import FOUR_FIFTHS
from audit.records.schema import (
    Counted,
    CountedPeriod,
    CountedTimeline,
    Fall,
    Figures,
    Named,
    Shift,
    Structure,
    Timeline,
)
from audit.records.schema.subgroup_keys import fields, members
from audit.settings.model import Settings
from audit.stats.change_points import least_z
from audit.stats.costs import CostSpec
from audit.stats.ratios import MATERIAL_RATIO
from audit.tasks.criteria import Criteria
from audit.tasks.outcomes.gains import Pricing
from audit.tasks.outcomes.worse_since import History, holds_within, price_within
from audit.tasks.over_time import drift
from audit.tasks.over_time.period_rows import ALL, SetKey, add_shares, by_set


class NamedSet(Counted, Named):
    """Ranges take the shape of unequal cases from a subgroup's axis."""


def derive_periods(
    counted: CountedTimeline,
    stored: Sequence[CountedPeriod],
    lead: Structure,
    settings: Settings,
    criteria: Criteria,
) -> dict[str, Any]:
    """Returns the result's `periods` and `timeline`."""
    pricing = Pricing(settings.cost_specs[0].cost(lead.cost), lead.overall, criteria)
    figures = dict(_price_periods(stored, pricing, lead, settings.cost_specs[0]))
    is_good = criteria.flag_is == "favourable"
    rows = [
        row.model_copy(update=found.model_dump(include={"gain", "gain_low", "gain_high"}))
        if (found := figures.get((row.period, row.key)))
        else row
        for row in drift.add_ratios(add_shares(stored), lead.references, is_good)
    ]
    wholes: dict[SetKey, Figures] = {ALL: lead.overall, **{s.key: s for s in lead.counted}}
    histories = {
        key: History(key, counted.periods, own, known, wholes[key], lead, pricing)
        for key, own in by_set(rows, counted.periods).items()
        if (known := {at: figures[r.period, key] for at, r in own.items() if r.outcomes})
    }
    protected = [subgroup for subgroup in lead.counted if subgroup.protected]
    effects = {key: history.design_effect for key, history in histories.items()}
    ratios = drift.RatioScan(
        counted.periods,
        rows,
        protected,
        lead.references,
        is_good,
        criteria.min_n,
        FOUR_FIFTHS,
        effects,
    )
    may_be_late = ALL in histories and not settings.matures
    fall = _find_late_outcomes(histories[ALL]) if may_be_late else None
    shifts = _find_shifts(histories, ratios, lead)
    timeline = Timeline(
        **fields(CountedTimeline, counted),
        stability=tuple(drift.measure_stability(counted, rows)),
        shifts=tuple(_excuse_late(shift, fall, counted.periods) for shift in shifts),
        outcomes_fall=fall,
    )
    return {"periods": tuple(rows), "timeline": timeline}


def _price_periods(
    rows: Sequence[CountedPeriod], pricing: Pricing, lead: Structure, prices: CostSpec
) -> Iterator[tuple[tuple[str, SetKey], Figures]]:
    """Each period is priced as an audit of its own cases would be."""
    # Where cases are alike, no set's figures turn on the others, and one call is much quicker.
    is_alike = lead.overall.sums is None and not lead.capacity
    for _, run in groupby((row for row in rows if row.outcomes), lambda r: is_alike or r.period):
        everyone, *others = run
        overall = everyone.outcomes
        assert overall
        cost = prices.cost(everyone.prices or lead.cost)
        own = price_within(replace(pricing, overall=overall, cost=cost), lead)
        sets = [
            NamedSet(axis=row.axis or "", group=row.group or "", **dict(row.outcomes or ()))
            for row in others
        ]
        found = [*own.figures([overall], [False]), *own.figures(sets, [False] * len(sets))]
        for row, each, more in zip([everyone, *others], [overall, *sets], found, strict=True):
            yield (row.period, row.key), Figures(**fields(Counted, each) | more)


def _find_shifts(
    histories: dict[SetKey, History], ratios: drift.RatioScan, lead: Structure
) -> Iterator[Shift]:
    guarded = [histories[s.key] for s in ratios.subgroups if s.key in histories]
    tests = sum(int(each.can_start.sum()) for each in (*histories.values(), *guarded))
    limit = least_z(tests + ratios.tests)
    keys = [subgroup.key for subgroup in lead.subgroups]
    axes = [
        [histories[keys[place]] for place in places if keys[place] in histories]
        for places in members(lead.subgroups).values()
    ]
    for key, history in histories.items():
        if shift := history.find_extra_cost(limit, len(histories)):
            cut = history.cut_of(shift)
            if key != ALL or shift.is_loss or all(holds_within(history, a, cut) for a in axes):
                yield shift
            else:  # a new mix of unchanged subgroups
                yield shift.model_copy(update={"cause": "cases"})
    yield from filter(None, (history.find_rise_in_error(limit) for history in guarded))
    for shift in ratios.find_shifts(limit):
        pair = [histories.get(key) for key in (shift.key, (shift.axis, shift.rival))]
        by_cases = all(each and each.fares_as_before(shift) for each in pair)
        yield shift.model_copy(update={"cause": "cases"}) if by_cases else shift


def _find_late_outcomes(everyone: History) -> Fall | None:
    """Returns a clear fall in the share of positives, if it starts in the last third."""
    rise, before, after = everyone.compare_rate("base_rate")
    last = everyone.figures[max(everyone.figures)].rates.base_rate
    is_late = np.arange(len(before))[::-1] < max(len(everyone.periods) // 3, 1)
    is_lower = MATERIAL_RATIO * np.maximum(after, last.value if last else 0) < before
    z = -rise.z * (is_late & is_lower & everyone.can_start)
    if z[cut := int(z.argmax())] <= least_z(int(is_late.sum())):
        return None
    return Fall(since=everyone.periods[cut + 1], before=before[cut], after=after[cut])


def _excuse_late(shift: Shift, fall: Fall | None, periods: Sequence[str]) -> Shift:
    """Positives that are not yet known look like false alarms, but never like misses."""
    if not fall or shift.measure == "impact_ratio":
        return shift
    misses = shift.moved.get("miss")
    misses_more = misses and misses.is_clear and misses.after > misses.before
    if misses_more or periods.index(shift.since) < periods.index(fall.since) - 2:
        return shift
    return shift.model_copy(update={"cause": "late_outcomes", "is_loss": False})
