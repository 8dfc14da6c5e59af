"""What an impact report confirms, and how often its ranges hold, where the truth is known."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from audit.records.schema import CountedSelection, ImpactSubgroup
from audit.stats.ratios import rate as rate_of
from audit.stats.ratios import ratio
from audit.stats.strata import strata_sums, within
from audit.tasks.criteria import Criteria
from audit.tasks.selection import ratios

Rates = Iterator[tuple[str, float]]
SEXES, RACES = (54, 46), (48, 18, 17, 10, 4, 2, 1)
SHARES = {2: SEXES, 7: RACES, 14: [sex * race for sex, race in product(SEXES, RACES)]}


def _judged(
    sizes: Sequence[int], selected: Sequence[int], criteria: Criteria | None = None
) -> tuple[ImpactSubgroup, ...]:
    found = [
        CountedSelection(axis="a", group=str(group), n=n, selected=k)
        for group, (n, k) in enumerate(zip(sizes, selected, strict=True))
    ]
    return ratios.figures(found, sum(sizes), criteria or Criteria(), None)[1]


def _sizes(shares: Sequence[float], n: int) -> list[int]:
    return [max(1, round(n * share / sum(shares))) for share in shares]


def false_differences(draws: int) -> Rates:
    random = np.random.default_rng(16)
    for groups, rate, n in product(SHARES, (0.05, 0.4), (500, 5000)):
        sizes = _sizes(SHARES[groups], n)
        drawn = random.binomial(sizes, rate, (draws, groups)).tolist()
        found = sum(any(s.confirmed for s in _judged(sizes, each)) for each in drawn)
        yield f"{groups} groups, rate {rate}, {n} cases", found / draws


def false_differences_on_three_axes(draws: int) -> Rates:
    """Sex, race and both together. Each axis allows only for its own comparisons."""
    random = np.random.default_rng(17)
    for rate, n in product((0.05, 0.4), (500, 5000)):
        sizes, found = np.reshape(_sizes(SHARES[14], n), (2, 7)), 0
        for selected in random.binomial(sizes, rate, (draws, 2, 7)):
            axes = [(sizes.sum(axis), selected.sum(axis)) for axis in (0, 1)]
            axes.append((sizes.ravel(), selected.ravel()))
            found += any(s.confirmed for n, k in axes for s in _judged(n.tolist(), k.tolist()))
        yield f"rate {rate}, {n} cases", found / draws


def planted_ratios(draws: int) -> Rates:
    """The third largest group (of two, the smaller) is selected at 0.6 of the others' 40%."""
    random = np.random.default_rng(18)
    for groups, n in [(2, 500), (7, 2000), (14, 2000)]:
        sizes = sorted(_sizes(SHARES[groups], n), reverse=True)
        place = min(2, groups - 1)
        rates = [0.24 if group == place else 0.4 for group in range(groups)]
        drawn = random.binomial(sizes, rates, (draws, groups)).tolist()
        found = sum(_judged(sizes, each)[place].confirmed for each in drawn)
        yield f"{groups} groups, {n} cases", found / draws


def ratio_coverage(draws: int) -> Rates:
    """Against a reference that is fixed beforehand, and in which somebody is selected."""
    random = np.random.default_rng(19)
    for n, m, rate, truth in product((25, 200, 2000), (100, 2000), (0.05, 0.5), (0.5, 0.8, 1)):
        drawn = random.binomial([n, m], [rate * truth, rate], (draws, 2)).tolist()
        ranges = [ratio(rate_of(a, n), rate_of(c, m)) for a, c in drawn if c]
        held = sum(found.low <= truth <= found.high for found in ranges)
        yield f"{n} against {m}, rate {rate}, ratio {truth}", held / len(ranges)


def _within(draws: int, truth: float, sizes: Sequence[tuple[int, int]]) -> Rates:
    """One group is mostly in the strata where few are selected."""
    random = np.random.default_rng(20)
    for strata, n in sizes:
        lean, rates = np.linspace(0.8, 0.2, strata), np.linspace(0.1, 0.7, strata)
        own, other = (np.rint(n / strata * share).astype(int) for share in (lean, 1 - lean))
        found = 0
        for _ in range(draws):
            columns = random.binomial(own, rates * truth), own, random.binomial(other, rates), other
            tables = zip(*(column.tolist() for column in columns), strict=True)
            found += within(strata_sums(tables), 1).confirmed
        yield f"{strata} strata, {n} cases", found / draws


def false_gaps_within(draws: int) -> Rates:
    return _within(draws, 1, [(2, 200), (6, 2000), (50, 500)])


def planted_gaps_within(draws: int) -> Rates:
    return _within(draws, 0.6, [(6, 2000), (50, 2000)])


CHECKS = [
    ("Equal selection rates, a difference confirmed", false_differences, 2000, 0, 0.05),
    ("The same, on any of three axes", false_differences_on_three_axes, 1000, 0, 0.10),
    ("A ratio of 0.6, confirmed", planted_ratios, 1000, 0.6, 1),
    ("The ratio's range holds the truth", ratio_coverage, 2000, 0.95, 1),
    ("Equal rates within strata, a gap confirmed", false_gaps_within, 4000, 0, 0.05),
    ("A ratio of 0.6 within strata, confirmed", planted_gaps_within, 1000, 0.9, 1),
]
