"""Thresholds cut by rank, so that the scale of the scores doesn't matter."""

import bisect
import math
from collections.abc import Iterable, Mapping
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from typing import NamedTuple

import narwhals as nw
import numpy as np

from audit.totals import person_sums
from audit.totals.column_layout import Layout
from audit.totals.count_arrays import Tally
from audit.totals.decision_rules import Decisions, Tie

STEPS, TAIL_STEPS = 175, 10_000  # with the tails and the capacities, under 200 thresholds
_TAIL = [rung / TAIL_STEPS for rung in (1, 2, 5, 10, 20, 30)]  # where rare events lie
SHARES = sorted({*(step / STEPS for step in range(STEPS)), *_TAIL, *(1 - each for each in _TAIL)})
CROWDED = 0.1  # of the cases, between two neighbouring round thresholds
SLACK = 1e-11  # of a share, for the order in which an engine adds


class RankCuts(NamedTuple):
    thresholds: tuple[float, ...]
    ties: Mapping[float, Tie]  # by the capacity at whose limit it lies


class Step(NamedTuple):
    """One distinct score, with signs such that higher is flagged. Shares are of the weight."""

    above: float  # the share that scores higher
    share: float
    cases: int
    score: float
    higher: float | None  # the next score on each side
    lower: float | None


def is_crowded(tally: Tally, model: int, split: str, thresholds: Iterable[float]) -> bool:
    """True if many cases with unlike scores lie between two of the thresholds."""
    low, high, weight = (tally.overall(name, model, split) for name in ("low", "high", "w"))
    edges = tally.layout.as_stored(tally.layout.scores[model], sorted(thresholds))
    bins = np.searchsorted(
        edges, low, "left" if tally.layout.row_rules.lower_is_flagged else "right"
    )
    crowded = np.flatnonzero(np.bincount(bins, weight) > CROWDED * weight.sum())
    return any(low[bins == at].min() < high[bins == at].max() for at in crowded)


def cut_by_rank(tally: Tally, model: int, split: str, capacities: list[float]) -> RankCuts:
    """Returns thresholds that flag about each of `SHARES` and `capacities` of one split's cases.

    Each is the roundest number between two neighbouring scores, so rounding moves none of them.
    """
    layout, steps = tally.layout, _steps(tally, model, split, capacities)
    at = {capacity: _step_at(steps, capacity + SLACK) for capacity in capacities}
    heavy = {step for step in steps if step.cases > 1 and step.share * STEPS >= 2}
    cut_above, cut_below = {steps[0], *at.values(), *heavy}, {steps[-1], *heavy}
    for share in SHARES[1:]:
        # Towards the nearer end, so that swapping flag and clear gives the same cuts.
        step = _step_at(steps, share - SLACK)
        ends_there = step.above + step.share <= share + SLACK
        (cut_below if share > 0.5 or ends_there else cut_above).add(step)
    cuts = {_between(layout, model, step.score, step.higher) for step in cut_above}
    cuts |= {_between(layout, model, step.lower, step.score) for step in cut_below}
    ties = {c: tie for c in capacities if (tie := _tie(layout, model, at[c], c))}
    return RankCuts(tuple(sorted(cuts | {tie.score for tie in ties.values()})), ties)


def cut_at(tally: Tally, model: int, split: str, share: float) -> Decisions:
    """Returns the rule that flags this share of one split's cases, and shares out a tie."""
    step = _step_at(_steps(tally, model, split, [share]), share + SLACK)
    if tie := _tie(tally.layout, model, step, share):
        return Decisions(model, tie.score, (), tie)
    return Decisions(model, _between(tally.layout, model, step.score, step.higher))


def _step_at(steps: list[Step], share: float) -> Step:
    """Returns the first score whose cases don't all fit in the share, or else the last."""
    return steps[bisect.bisect_right(steps, share, key=lambda step: step.above) - 1]


def _between(layout: Layout, model: int, lower: float | None, higher: float | None) -> float:
    column, sign = layout.scores[model], -1 if layout.row_rules.lower_is_flagged else 1
    assert column
    return sign * _roundest(lower, higher, layout.is_narrow(column)) + 0.0


def _tie(layout: Layout, model: int, step: Step, capacity: float) -> Tie | None:
    column, sign = layout.scores[model], -1 if layout.row_rules.lower_is_flagged else 1
    assert column
    share = (capacity - step.above) / step.share
    if step.cases <= 1 or share * step.cases < 1 - 1e-6:
        return None
    kind = np.float32 if layout.is_narrow(column) else np.float64
    beyond = sign * float(np.nextafter(kind(step.score), kind(math.inf)))
    score = float(layout.as_text(column, sign * step.score)) + 0.0
    return Tie(score, beyond, float(f"{share:.11g}"))


def _steps(tally: Tally, model: int, split: str, capacities: list[float]) -> list[Step]:
    """Returns, from the highest down, the scores at which the running share passes a mark."""
    part = tally.parts[-1] if split == "validation" else tally.main
    layout, total = part.query.parsed.layout, float(tally.overall("w", model, split).sum())
    cases, score = layout.cases, nw.col(f"s{model}")
    weight = cases.cast(nw.Float64) * nw.col("w") if layout.weight else cases.cast(nw.Float64)
    falling = nw.col("falling")
    scores = (
        person_sums.rows_of(tally, part, split)
        .select(
            falling=score if layout.row_rules.lower_is_flagged else score * -1, w=weight, n=cases
        )
        .filter(nw.col("w") > 0)
        .group_by("falling")
        .agg(nw.col("w", "n").sum())
        .with_columns(
            through=nw.col("w").cum_sum().over(order_by="falling"),
            higher=falling.shift(1).over(order_by="falling"),
            lower=falling.shift(-1).over(order_by="falling"),
        )
    )
    start = (nw.col("through") - nw.col("w")) / total + SLACK
    end = nw.col("through") / total + SLACK

    def passes(steps: int) -> nw.Expr:
        return (start * steps).floor() < (end * steps).floor()

    in_tail = (start < 1 / STEPS) | (end > 1 - 1 / STEPS)
    is_outermost = nw.col("higher").is_null() | nw.col("lower").is_null()
    wanted = [passes(STEPS), in_tail & passes(TAIL_STEPS), is_outermost]
    wanted += [(start <= c + 3 * SLACK) & (end > c) for c in capacities]
    marked = scores.filter(nw.any_horizontal(*wanted, ignore_nulls=True))
    rows = layout.table.fetch(marked.select("falling", "through", "w", "n", "higher", "lower"))
    return [
        Step((through - w) / total, w / total, int(n), -value, higher and -higher, lower and -lower)
        for value, through, w, n, higher, lower in sorted(rows, key=lambda row: row[0])
    ]


def _roundest(lower: float | None, higher: float | None, is_narrow: bool) -> float:
    """Returns the number with the fewest digits that is above `lower`, and at most `higher`."""
    known = next(end for end in (lower, higher) if end is not None)
    low = known - (abs(known) or 1) / 4 if lower is None else lower
    high = known + (abs(known) or 1) / 4 if higher is None else higher
    middle = Decimal(low) / 2 + Decimal(high) / 2
    first = Decimal(max(abs(low), abs(high))).adjusted() + 1
    for exponent in range(first, first - 19, -1):
        step = Decimal(1).scaleb(exponent)
        nearby = (middle.quantize(step, way) for way in (ROUND_FLOOR, ROUND_CEILING))
        for value in map(float, sorted(nearby, key=lambda value: abs(value - middle))):
            if low < (float(np.float32(value)) if is_narrow else value) <= high:
                return value
    return high
