"""How often the ranges hold the truth, where cases are alike."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from audit.settings.option_syntax import parse_cost
from audit.stats import intervals
from audit.stats.costs import Cost, Floats
from audit.stats.paired import difference_range

Rates = Iterator[tuple[str, float]]  # a scenario, and the share of its draws

LEAST_COVERAGE, MOST_FALSE_CONFIRMATIONS = 0.93, 0.05
SIZES = (25, 60, 250, 1000, 5000)
COSTS = tuple(map(parse_cost, ["2,1", "1,1", "1,4", "1,20"]))
BASE_RATES = (0.002, 0.02, 0.2, 0.6)
# The shares of positive and of negative cases that are flagged.
MODELS = {
    "good": (0.85, 0.1),
    "weak": (0.55, 0.45),
    "cautious": (0.3, 0.01),
    "eager": (0.98, 0.7),
    "reversed": (0.2, 0.7),
}
# The shares flagged by the second model alone and the first alone: of negatives, of positives.
DISPUTES = {
    "near copies": (0.005, 0.005, 0.01, 0.01),
    "unrelated": (0.25, 0.25, 0.25, 0.25),
    "first is better": (0.15, 0.03, 0.03, 0.2),
    "second flags more": (0.3, 0, 0.3, 0),
    "opposite": (0.9, 0.1, 0.1, 0.9),
}
# How far the odds of being positive lie from break-even, among flagged and among cleared cases.
MARGINS = {"barely above": (1.001, 1.001), "barely above one": (1.001, 5), "well above": (2, 2)}
LAYOUTS = ((1,), (2, 2, 3, 5), (40,))  # the number of groups on each axis


def gain_coverage(draws: int, sizes: Sequence[int] = SIZES) -> Rates:
    """How often the range holds the true gain."""
    random = np.random.RandomState(1)
    for cost, (model, (caught, alarmed)), n in product(COSTS, MODELS.items(), sizes):
        # At the break-even base rate the two baselines cost the same, which is the hardest case.
        for base in dict.fromkeys([*BASE_RATES, float(cost.break_even_chance)]):
            tp, fp = base * caught, (1 - base) * alarmed
            fn, tn = base - tp, 1 - base - fp
            a, m = float(cost.false_alarm), float(cost.miss)
            truth = min(m * base, a * (1 - base)) - (a * fp + m * fn)
            tables = random.multinomial(n, [tp, fp, fn, tn], draws)
            held = _held(
                truth, *intervals.gain_range(intervals.Terms.alike(tables.astype(float), cost))
            )
            yield f"{model} model, base rate {base:.3g}, n {n}, cost {cost.name}", held


def difference_coverage(draws: int, sizes: Sequence[int] = SIZES) -> Rates:
    """How often the range holds the true difference in cost between two models."""
    random = np.random.RandomState(2)
    for cost, (pair, alone), base, n in product(COSTS, DISPUTES.items(), BASE_RATES, sizes):
        shares = np.multiply(alone, [1 - base, 1 - base, base, base])
        alarms, misses = shares[1] - shares[0], shares[2] - shares[3]
        truth = float(cost.false_alarm) * alarms + float(cost.miss) * misses
        disputes = random.multinomial(n, [*shares, max(0, 1 - shares.sum())], draws)[:, :4]
        held = _held(truth, *difference_range(disputes, np.full(draws, n), cost))
        yield f"{pair}, base rate {base}, n {n}, cost {cost.name}", held


def false_confirmations(draws: int, sizes: Sequence[int] = SIZES) -> Rates:
    """How often a model that is above baseline in every subgroup has a loss confirmed in any."""
    random = np.random.RandomState(3)
    for cost, (margin, odds), layout, n in product(COSTS, MARGINS.items(), LAYOUTS, sizes):
        # Every case is on every axis, so subgroups overlap. The smallest has about n cases.
        per_cell = -(-n * max(layout) // int(np.prod(layout)))
        cells = random.multinomial(per_cell, _above_baseline(cost, *odds), (draws, *layout))
        axes = set(range(1, len(layout) + 1))
        tables = np.concatenate([cells.sum(axis=tuple(axes - {axis})) for axis in axes], axis=1)
        terms = intervals.Terms.alike(tables.reshape(-1, 4).astype(float), cost)
        p_below = intervals.p_below(terms).reshape(draws, -1)
        suspects = p_below[p_below.min(axis=1) < intervals.ALPHA]
        confirmed = sum(intervals.holm(audit).min() < intervals.ALPHA for audit in suspects)
        yield f"{margin}, {sum(layout)} subgroups, n {n}, cost {cost.name}", confirmed / draws


def _above_baseline(cost: Cost, flagged: float, cleared: float) -> list[float]:
    """The shares of TP, FP, FN and TN for a model that flags 30% of the cases."""
    odds = float(cost.false_alarm / cost.miss)
    right, missed = (value / (1 + value) for value in (odds * flagged, odds / cleared))
    return [0.3 * right, 0.3 * (1 - right), 0.7 * missed, 0.7 * (1 - missed)]


def _held(truth: float, low: Floats, high: Floats) -> float:
    return float(np.mean((low <= truth) & (truth <= high)))


CHECKS = [
    ("The range holds the true gain", gain_coverage, 10_000, LEAST_COVERAGE, 1),
    ("The range holds the true difference", difference_coverage, 10_000, LEAST_COVERAGE, 1),
    ("A loss is falsely confirmed", false_confirmations, 20_000, 0, MOST_FALSE_CONFIRMATIONS),
]
