"""Counting each period's cases, at the decisions of the whole audit."""

from typing import Any

import numpy as np

from audit.records.schema import Counted
from audit.stats.change_points import divide
from audit.stats.costs import Cost
from audit.tasks.outcomes.counting import Cases
from audit.tasks.outcomes.measure_model import Measure
from audit.tasks.over_time.period_rows import Counts, fewest_shown, list_periods
from audit.totals.confusion_tables import EVERYONE, STAKE, Bins, round_significant
from audit.totals.period_count import PeriodCount
from audit.totals.subgroups import NO_SUBGROUPS


def count_periods(cases: Cases, measure: Measure) -> Counts:
    threshold, tie = measure.decisions.threshold, measure.decisions.tie
    tenths = _tenths(cases, measure) if measure.rule.ranks else []
    wanted = {*tenths, threshold, tie and tie.beyond}
    edges = [edge for edge in measure.as_scored.thresholds if edge in wanted]
    position = None if threshold is None else edges.index(threshold)
    count = PeriodCount(cases.tally, cases.subgroups, edges)

    weights = count.total("w")
    decision, band = np.indices(weights.shape[2:])
    chance = (decision == 1 if position is None else band > position).astype(float)
    if tie and position is not None:
        chance[:, position + 1] = tie.share
    flagged = divide((weights * chance).sum(axis=(2, 3)), weights.sum(axis=(2, 3)))

    named = {i: name for i, name in enumerate(cases.subgroups.named, 1) if measure.counted[i - 1]}
    own: dict[tuple[int, int], dict[str, Any]] = {}
    for at, (bins, sizes) in enumerate(
        zip(count.bins(0), count.total("n").sum(axis=(2, 3)).T, strict=True)
    ):
        bins = bins.share_out(position, tie.share) if tie and position is not None else bins
        tables = bins.at(position)
        found = measure.count_sets(tables, at) if tables.weights[EVERYONE].any() else {}
        for place in (EVERYONE, *named):
            row = own[place, at] = {"flagged_share": round_significant(flagged[place, at])}
            outcomes = Counted(**found[place]) if place in found else None
            alike = outcomes or measure.sets[place]  # young cases repeat people as the others do
            row["people"] = max(sizes[place] * alike.size / alike.n, 1)
            if outcomes and outcomes.size >= fewest_shown(count):
                row["outcomes"] = outcomes
                row["bands"] = _stakes(bins, place, position, measure.cost) if tenths else ()
        own[EVERYONE, at]["prices"] = count.mean_prices(at)
    starts = [0, *(edges.index(edge) + 1 for edge in tenths)]
    bands = np.add.reduceat(weights[EVERYONE].sum(axis=1), starts, axis=-1)
    return list_periods(count, named, own, bands if tenths else None)


def _tenths(cases: Cases, measure: Measure) -> list[float]:
    """Returns the counted thresholds that come nearest to cutting the first period in tenths."""
    thresholds = measure.as_scored.thresholds
    count = PeriodCount(cases.tally, NO_SUBGROUPS, thresholds, is_reference=True)
    weights = count.total("w")[EVERYONE].sum(axis=(0, 1))
    if not (thresholds and weights.any()):
        return []
    below = weights.cumsum()[:-1] / weights.sum()
    nearest = abs(below[:, None] - np.arange(1, 10) / 10).round(9).argmin(axis=0)
    return [thresholds[place] for place in np.unique(nearest)]


def _stakes(bins: Bins, place: int, position: int | None, cost: Cost) -> list[list[float]]:
    prices = np.array([cost.false_alarm, cost.miss], dtype=float)[:, None, None]
    stakes = bins.cases[place] * prices if bins.sums is None else bins.sums[place, ..., STAKE]
    flags = bins.flags(position)
    (fp, tp), (tn, fn) = ((stakes * side).sum(axis=1) for side in (flags, ~flags))
    return [list(map(round_significant, band)) for band in zip(tp, fp, fn, tn, strict=True)]
