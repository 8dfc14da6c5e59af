"""The errors in each period, and since when they have cost more or leaned further."""

from collections.abc import Iterator, Sequence
from typing import Any

import narwhals as nw
import numpy as np

from audit.records.schema import (
    Amounts,
    AmountStructure,
    CountedPeriod,
    CountedSaving,
    CountedTimeline,
    Moved,
    Period,
    Shift,
)
from audit.records.schema.subgroup_keys import members
from audit.stats.change_points import divide, least_z, split
from audit.stats.costs import Floats
from audit.stats.intervals import NEAR, Z
from audit.stats.sum_ratios import PRODUCTS, TOP_SQUARES, WEIGHT, ratio_of, spread_of
from audit.tasks.amounts.counting import Estimates
from audit.tasks.amounts.declines import COST, LEAN, find_declines, sums_of
from audit.tasks.amounts.figures import figures, gains, lean_unit
from audit.tasks.over_time import drift
from audit.tasks.over_time.period_rows import ALL, Counts, add_shares, by_set, list_periods
from audit.totals.confusion_tables import EVERYONE, round_significant
from audit.totals.error_sums import CASES
from audit.totals.histograms import histograms, tenths
from audit.totals.period_count import PeriodCount
from audit.totals.row_sets import RowSets


def count_periods(cases: Estimates, lead: AmountStructure) -> Counts:
    layout = cases.tally.layout
    calendar = layout.survey_dates()
    first = RowSets.whole(layout.table, cases.rows.filter(calendar.is_reference))
    cells = histograms(first, nw.col("s0"), n=CASES).get(EVERYONE)
    edges = [cells["low"][run.start] for run in tenths(cells, 1)[1:]] if cells else []
    count, periods = PeriodCount(cases.tally, cases.shown, edges), len(calendar.starts)
    own: dict[tuple[int, int], dict[str, Any]] = {}
    for sets in cases.axes():
        for key, errors in cases.errors(sets.by_period(periods), 0, lead.cost).items():
            own[divmod(key, periods)] = {"errors": errors, "people": errors.size}
    named = {place: s for place, s in enumerate(lead.subgroups, 1) if s.counted}
    return list_periods(count, named, own, count.total("w")[EVERYONE].sum(axis=1))


def derive_periods(
    counted: CountedTimeline, stored: Sequence[CountedPeriod], lead: AmountStructure, min_n: int
) -> dict[str, Any]:
    """Returns the result's `periods` and `timeline`."""
    errors = [row.errors for row in stored if row.errors]
    found = figures(errors, [False] * len(errors), lead.overall, lead.lean_scale == "amount")
    keys = {"gain", "gain_low", "gain_high", "lean"}
    rows = [
        row.model_copy(update=each.model_dump(include=keys))
        for row, each in zip(add_shares(stored), found, strict=True)
    ]
    return drift.with_timeline(counted, rows, _find_shifts(counted.periods, rows, lead, min_n))


def _find_shifts(
    periods: Sequence[str], rows: Sequence[Period], lead: AmountStructure, min_n: int
) -> Iterator[Shift]:
    known, wholes = by_set(rows, periods), [lead.overall, *lead.counted]
    keys = [ALL, *(subgroup.key for subgroup in lead.counted)]
    sums, sizes = np.zeros((len(keys), 2, 7, len(periods))), np.zeros((len(keys), len(periods)))
    for place, key in enumerate(keys):
        for at, row in known.get(key, {}).items():
            assert row.errors
            sums[place, ..., at], sizes[place, at] = sums_of(row.errors), row.errors.size
    if lead.overall.people:
        sums[..., TOP_SQUARES : PRODUCTS + 1, :] *= _design_effect(sums[0], lead)[:, None, None]
    before, after = (np.moveaxis(side, -1, 1) for side in split(sums))
    axes = [[place + 1 for place in own] for own in members(lead.counted).values()]
    by_cost = [not each.mostly_zero for each in wholes]
    found = find_declines(before, after, axes, lean_unit(lead.overall), by_cost)
    z = found.z * (np.minimum(*split(sizes)) >= min_n)[..., None]
    passes = z > least_z(z.size)
    # A failure also widens the spread, so the largest z tends to come early. Least squares don't.
    balance = divide(before * after, before + after)[..., WEIGHT]
    fit = passes * balance * (ratio_of(after) - ratio_of(before)) ** 2
    for place, measure in np.argwhere(passes.any(axis=1)).tolist():
        cut, own = int(fit[place, :, measure].argmax()), known[keys[place]]
        start = min(at for at in own if at > cut)
        earlier, later = ([r for at, r in own.items() if (at > cut) == s] for s in (False, True))
        (then, cost_then), (now, cost) = _gain(earlier), _gain(later)
        ratios, leans = ratio_of(np.stack([before[place, cut], after[place, cut]])).T.tolist()
        is_loss = now["gain_high"] < 0 and -now["gain_low"] > NEAR * cost
        figures: dict[str, Any] = {"measure": "lean", "before": leans[0], "after": leans[1]}
        if measure == COST:
            figures = {"measure": "cost", "before": then["gain"], "after": now["gain"]}
            figures |= {"low": now["gain_low"], "high": now["gain_high"], "is_loss": is_loss}
        yield Shift(
            axis=keys[place][0],
            group=keys[place][1],
            since=periods[start],
            z=round_significant(z[place, cut, measure], 4),
            n=now["n"],
            extra_cost=found.extra[place, cut, measure] / now["weight"].total,
            moved={
                "lean": Moved(before=leans[0], after=leans[1], is_clear=z[place, cut, LEAN] > Z),
                "cost": Moved(before=ratios[0], after=ratios[1]),
                "baseline": Moved(before=cost_then, after=cost),
            },
            **figures,
        )


def _design_effect(by_period: Floats, lead: AmountStructure) -> Floats:
    """Returns how many times larger each variance is, as people come back in other periods."""
    (whole, n), (apart, m) = spread_of(sums_of(lead.overall)), spread_of(by_period.sum(axis=-1))
    return np.maximum(divide(whole * m, apart * n), 1)


def _gain(rows: Sequence[Period]) -> tuple[dict[str, Any], float]:
    """Returns the saving over those periods, each against its own baseline, and that one's cost."""
    sets = [row.errors for row in rows if row.errors]

    def added(name: str) -> Amounts:
        parts = [getattr(each, name) for each in sets]
        return Amounts(total=sum(p.total for p in parts), squares=sum(p.squares for p in parts))

    sums = {name: added(name) for name in ("weight", "saved", "lost")}
    whole = CountedSaving(n=sum(each.n for each in sets), people=None, **sums)
    return gains([whole], [True])[0], sum(e.cost_sums.bottom for e in sets) / whole.weight.total
