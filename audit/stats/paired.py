"""The difference in cost between two rules, from the cases that they decide differently."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
import scipy

from audit.records.schema import Disputes
from audit.stats.costs import Cost, Floats, Ints
from audit.stats.intervals import ALPHA, Range, as_equal, doubt_of_prices, doubt_of_weights, widened
from audit.stats.unseen import Unseen, of_all_disputes

SIGNS = (-1, 1, 1, -1)  # of what each kind of dispute adds to the first rule's cost


def difference(disputes: Disputes, cost: Cost) -> float:
    """The first rule's cost per case minus the second's."""
    if disputes.stakes and disputes.weight:
        totals = [Fraction(each.total) for each in disputes.stakes]
        weight = Fraction(disputes.weight.total)
    else:
        totals = list(map(Fraction.__mul__, _prices(cost), disputes.cases))
        weight = Fraction(disputes.n)
    return float(sum(sign * total for sign, total in zip(SIGNS, totals, strict=True)) / weight)


def paired_range(sets: Sequence[Disputes], cost: Cost, alpha: float = ALPHA) -> Range:
    """The range of each set's difference. The first set holds all the cases."""
    whole = sets[0]
    if not (whole.stakes and whole.weight and whole.units):
        cases, n = np.array([each.cases for each in sets]), np.array([each.n for each in sets])
        return difference_range(cases, n, cost, alpha)
    return unequal_range(sets, of_all_disputes(whole.stakes, whole.weight, cost), alpha)


def unequal_range(sets: Sequence[Disputes], unseen: Unseen, alpha: float = ALPHA) -> Range:
    """The range of each set's difference, where the sets hold stakes and weights."""
    weights = [each.weight for each in sets if each.weight]
    kinds = zip(*(each.stakes or () for each in sets), strict=True)
    counts, sizes = np.transpose(list(map(as_equal, kinds, unseen.amounts)), (1, 2, 0))
    effective, _ = as_equal(weights, unseen.weight)
    doubt = doubt_of_weights(effective, np.array([each.units for each in sets], dtype=float))
    doubt = doubt * doubt_of_prices(counts.sum(axis=1), unseen.spread.max())
    low, high = _total_range(counts, sizes * SIGNS, alpha) / np.array([w.total for w in weights])
    return widened(low, high, doubt)


def difference_range(disputes: Ints, n: Ints, cost: Cost, alpha: float = ALPHA) -> Range:
    """Where cases are alike, no difference can pass max(a, m)."""
    stakes = np.array(_prices(cost), dtype=float) * SIGNS
    low, high = _total_range(disputes.astype(float), stakes, alpha) / n
    return np.maximum(low, -stakes.max()), np.minimum(high, stakes.max())


def _total_range(counts: Floats, stakes: Floats, alpha: float) -> Floats:
    """Each count gets exact Poisson limits, whose distances are added in squares.

    Poisson variance is never under the true one, so it holds for rare and for common disputes.
    """
    fewer = np.where(counts > 0, scipy.special.gammaincinv(counts, alpha / 2), 0.0) - counts
    more = scipy.special.gammaincinv(counts + 1, 1 - alpha / 2) - counts
    down = np.linalg.norm(stakes * np.where(stakes > 0, fewer, more), axis=1)
    up = np.linalg.norm(stakes * np.where(stakes > 0, more, fewer), axis=1)
    total = (counts * stakes).sum(axis=1)
    return np.stack([total - down, total + up])


def _prices(cost: Cost) -> list[Fraction]:
    return [cost.false_alarm, cost.false_alarm, cost.miss, cost.miss]
