"""Tests of the cases from each period on, against those before: a scan for one change point.

The last axis of an array is the period or, once it is split, the cut. Cut k puts period k + 1
first among the later ones.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy

from audit.stats.costs import Floats

ALPHA = 0.005  # one-sided, over all tests, so that a year of monthly reports rarely cries wolf
RECOVERY_Z = 3
STAKE, WRONG, SQUARES, UNAVOIDABLE = range(4)  # the first axis of a risk; SQUARES is stake² / n


class Rise(NamedTuple):
    """How much more the later cases came to than the earlier ones foretold."""

    total: Floats
    variance: Floats

    @property
    def z(self) -> Floats:
        return divide(self.total, np.sqrt(self.variance))


def divide(top: Floats, bottom: Floats) -> Floats:
    """Returns 0 where there is nothing to divide by."""
    quotient: Floats = np.where(bottom > 0, top / np.where(bottom > 0, bottom, 1), 0.0)
    return quotient


def least_z(tests: int) -> float:
    """Returns the z that passes, by Bonferroni's rule."""
    return -float(scipy.special.ndtri(ALPHA / max(tests, 1)))


def split(by_period: Floats) -> tuple[Floats, Floats]:
    """Returns the sums before each cut, and those after it."""
    later = by_period[..., ::-1].cumsum(axis=-1)[..., ::-1]
    return by_period.cumsum(axis=-1)[..., :-1], later[..., 1:]


def clustering(design_effect: float, periods: int) -> tuple[Floats, Floats]:
    """Returns how many times larger each side's variance may be, where people come back.

    That is at most the design effect over all periods, and at most the side's number of periods.
    """
    before, after = split(np.ones(periods))
    return np.minimum(before, design_effect), np.minimum(after, design_effect)


def split_risks(risks: Floats, design_effect: float) -> tuple[Floats, Floats]:
    sides = split(risks)
    for side, factor in zip(sides, clustering(design_effect, risks.shape[-1]), strict=True):
        side[SQUARES] *= factor
    return sides


def extra_costs(before: Floats, after: Floats) -> Rise:
    """Returns `extra_cost` at every cut, from arrays of [STAKE to UNAVOIDABLE, error, cut].

    A long past would set the pooled rate, which understates the variance of a short stretch that
    is unlike it. So p is the rate nearest to a half between the pooled and the later one.
    """
    then, now = (divide(side, side[STAKE]) for side in (before, after))
    n_then, n_now = (divide(side[STAKE] ** 2, side[SQUARES]) for side in (before, after))
    pooled = divide(then[WRONG] * n_then + now[WRONG] * n_now, n_then + n_now)
    p = np.clip(0.5, np.minimum(pooled, now[WRONG]), np.maximum(pooled, now[WRONG])).clip(0, 1)
    stake = after[STAKE] * (n_then > 0)
    rise = (now[WRONG] - now[UNAVOIDABLE]) - (then[WRONG] - then[UNAVOIDABLE])
    variance = stake**2 * p * (1 - p) * divide(n_then + n_now, n_then * n_now)
    return Rise((stake * rise).sum(axis=0), variance.sum(axis=0))


def find_recovery(
    before: Floats, after: Floats, cut: int, rise: Callable[[Floats, Floats], Floats]
) -> int | None:
    """Returns a later cut from which the cases are clearly better than those since `cut`, and
    much as they were before it. `rise` gives the z of a change for the worse between two sums.
    """
    first = np.broadcast_to(before[..., cut, None], before.shape)
    z = rise(after, (before - first).clip(0)) * (rise(first, after) < 2)
    z[: cut + 1] = 0
    return int(z.argmax()) if z.max() > RECOVERY_Z else None


def ratio_fall(hits: Floats, trials: Floats) -> Floats:
    """Returns the z of a fall in a ratio of two rates, from arrays of [then or now, own or other].

    It is the weaker of Wald's tests of the log ratio and of the log odds ratio, as a change in
    everybody's rate moves one of the two. Half a case is added to each cell.
    """
    hits, misses = hits + 0.5, trials - hits + 0.5
    signs = np.array([[1, -1], [-1, 1]]).reshape(2, 2, *[1] * (hits.ndim - 2))
    tests = [
        (np.log(hits / (trials + 1)), 1 / hits - 1 / (trials + 1)),
        (np.log(hits / misses), 1 / hits + 1 / misses),
    ]
    first, second = (
        (signs * logs).sum(axis=(0, 1)) / np.sqrt(variances.sum(axis=(0, 1)))
        for logs, variances in tests
    )
    return np.where(first * second <= 0, 0.0, np.where(abs(first) < abs(second), first, second))


def stability_index(first: Floats, later: Floats, tests: int) -> tuple[float, float]:
    """Returns the population stability index, Σ (q − p) · ln(q / p), of two counts by band, and
    the part of it that is clear.

    By luck alone it is (1/n₀ + 1/n₁) times a chi-squared variable. The clear part is 0 unless that
    test passes, and otherwise leaves out the variable's mean.
    """
    used = first + later > 0
    p, q = ((counts[used] + 0.5) / (counts[used] + 0.5).sum() for counts in (first, later))
    index, luck = float(((q - p) * np.log(q / p)).sum()), 1 / first.sum() + 1 / later.sum()
    freedom = int(used.sum()) - 1
    is_clear = freedom and scipy.special.chdtrc(freedom, index / luck) < ALPHA / tests
    return index, float(index - freedom * luck) if is_clear else 0.0
