"""Two rates compared within strata: the Mantel–Haenszel ratio and its test."""

import math
from collections.abc import Iterable

import scipy

from audit.records.schema import StrataSums, Within
from audit.stats.intervals import ALPHA


def strata_sums(tables: Iterable[tuple[int, int, int, int]]) -> StrataSums:
    """Each table is a of n selected in the subgroup, and c of m in the reference."""
    shared = [(a, n, c, m, n + m) for a, n, c, m in tables if n and m]
    return StrataSums(
        strata=len(shared),
        n=sum(n for _, n, *_ in shared),
        own=math.fsum(a * m / both for a, _, _, m, both in shared),
        other=math.fsum(c * n / both for _, n, c, _, both in shared),
        spread=math.fsum((n * m * (a + c) - a * c * both) / both**2 for a, n, c, m, both in shared),
        variance=math.fsum(
            n * m * (a + c) * (both - a - c) / (both**2 * (both - 1)) for a, n, c, m, both in shared
        ),
    )


def within(sums: StrataSums, comparisons: int) -> Within:
    """The ratio is own / other, and its logarithm's variance is spread / (own · other).

    Σ (a − its expectation) is own − other. As in R, the correction of ½ never exceeds it.
    """
    distance = abs(sums.own - sums.other)
    distance -= 0.5 if distance >= 0.5 else 0
    z = distance / math.sqrt(sums.variance) if sums.variance else 0
    p = 2 * float(scipy.special.ndtr(-z))
    value = sums.own / sums.other if sums.other else None
    low = high = None
    if value and sums.spread:
        error = math.sqrt(sums.spread / (sums.own * sums.other))
        reach = math.exp(scipy.special.ndtri(1 - ALPHA / 2) * error)
        low, high = value / reach, value * reach
    adjusted = min(1.0, p * comparisons)
    return Within(
        ratio=value, low=low, high=high, p=p, p_adjusted=adjusted, confirmed=adjusted < ALPHA
    )
