"""How large a unit that has not been seen may be, where cases are unequal.

Every range allows for one such unit on each side, since a sample may lack the large ones.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from audit.records.schema import Amounts, Disputes, Sums
from audit.stats.costs import Cost, Floats

Z = 1.96
MISS, FALSE_ALARM = 0, 1
SIDES = [MISS, FALSE_ALARM, FALSE_ALARM, MISS]  # the error that each of `sides_of` is about
DISPUTES = [FALSE_ALARM, FALSE_ALARM, MISS, MISS]


@dataclass(frozen=True)
class Unseen:
    """The last axis of each array is the set of cases, or has one entry for them all."""

    weight: Floats
    amounts: Floats  # [side of a term, or kind of dispute]
    spread: Floats  # the same: how many times its mean price a typical unit's is


def weight_of(sums: Sums) -> Amounts:
    cells = sums.weight
    return Amounts(total=sum((cells.tp, cells.fp, cells.fn, cells.tn)), squares=sums.squares.all)


def sides_of(sums: Sums) -> list[Amounts]:
    """Returns the right side of both terms, and then the wrong side of both."""
    none, everybody = sums.against_none, sums.against_all
    return [none.right, everybody.right, none.wrong, everybody.wrong]


def typical(whole: Amounts, usual: float) -> float:
    """Q/S, or `usual` where there is nothing to sum."""
    return whole.squares / whole.total if whole.total > usual * 1e-9 else usual


def of_whole(whole: Sums, cost: Cost) -> Unseen:
    """Returns the units that are typical of all test cases."""
    weight, mean = typical(weight_of(whole), 0), weight_of(whole).total / whole.units
    usual = _mean_prices(cost)[SIDES] * mean
    amounts = np.array([list(map(typical, sides_of(whole), usual[:, 0]))]).T
    return Unseen(np.array([weight]), amounts, amounts / (usual * weight / mean))


def of_all_disputes(stakes: Sequence[Amounts], weight: Amounts, cost: Cost) -> Unseen:
    """Returns the units that are typical of all disputed cases.

    Few cases may be disputed, so none is smaller than an ordinary unit. Their range takes no
    further allowance for the spread of prices.
    """
    ordinary = _mean_prices(cost)[DISPUTES] * typical(weight, 0)
    amounts = np.maximum(np.array([list(map(typical, stakes, ordinary[:, 0]))]).T, ordinary)
    return Unseen(np.array([typical(weight, 0)]), amounts, np.ones_like(amounts))


def of_subgroups(
    sets: Sequence[Sums], rival_shares: Sequence[float], whole: Sums, cost: Cost
) -> Unseen:
    """Returns units on each subgroup's own scale, with the shape that the subgroups share.

    `sets` are the subgroups of one axis. Only earlier methods use `whole`.
    """
    mean, weight_shape = _weights(sets)
    miss, false_alarm = _own_prices(sets, cost)
    # A rival that flags a share of the cases puts both kinds of case on each side.
    flags = np.array(rival_shares)
    right = np.maximum(false_alarm * flags, miss * (1 - flags))
    wrong = np.maximum(miss * flags, false_alarm * (1 - flags))
    scales = np.stack([miss, right, false_alarm, wrong]) * mean
    shapes = _shapes([sides_of(each) for each in sets], scales)
    if flags.min() < 1:  # the next case on a mixed side may be of its dearer kind
        shapes[1::2] = np.maximum(shapes[1::2], shapes[::2].min())
    spread = shapes / weight_shape
    amounts = scales * shapes * _allowance(sets, spread.max(), weight_shape, cost)[SIDES]
    return Unseen(mean * weight_shape, amounts, spread)


def of_subgroup_disputes(
    disputes: Sequence[Disputes], sets: Sequence[Sums], whole: Disputes, cost: Cost
) -> Unseen:
    """Returns the same for the kinds of dispute. None is smaller than an ordinary unit."""
    mean, weight_shape = _weights(sets)
    scales = _own_prices(sets, cost)[DISPUTES] * mean
    shapes = np.maximum(_shapes([each.stakes or () for each in disputes], scales), weight_shape)
    spread = shapes / weight_shape
    amounts = scales * shapes * _allowance(sets, spread.max(), weight_shape, cost)[DISPUTES]
    return Unseen(mean * weight_shape, amounts, spread)


def _mean_prices(cost: Cost) -> Floats:
    return np.array([[cost.miss], [cost.false_alarm]], dtype=float)


def _weights(sets: Sequence[Sums]) -> tuple[Floats, float]:
    """Returns each set's mean weight of a unit, and the shape of the weights."""
    weights = [weight_of(each) for each in sets]
    mean = np.array([weight.total / s.units for weight, s in zip(weights, sets, strict=True)])
    return mean, _shapes([[weight] for weight in weights], mean[None]).item()


def _shapes(sets: Sequence[Sequence[Amounts]], scales: Floats) -> Floats:
    """Returns [side, 1]: Q/S over all the sets, once each is divided by its own scale."""
    totals, squares = np.array([[(a.total, a.squares) for a in each] for each in sets]).T
    pooled = (
        Amounts(total=math.fsum(total / scale), squares=math.fsum(square / scale**2))
        for total, square, scale in zip(totals, squares, scales, strict=True)
    )
    return np.array([[typical(each, 1)] for each in pooled])


def _own_prices(sets: Sequence[Sums], cost: Cost) -> Floats:
    """Returns [error, set]: the mean price among the set's cases that risk that error.

    A set with no price for one error takes its other price times the usual ratio of the two.
    With neither, it has no scale of its own, and takes the audit's.
    """
    means = _mean_prices(cost)
    if not cost.by_case:
        return means.repeat(len(sets), axis=1)
    stakes = np.array([(s.stake.tp + s.stake.fn, s.stake.fp + s.stake.tn) for s in sets]).T
    known = stakes > 0
    own = stakes / np.where(known, _weights_at_risk(sets), 1)
    both = known.all(axis=0)
    ratios = own[:, both] / own[::-1, both] if both.any() else means / means[::-1]
    from_other = own[::-1] * np.exp(np.median(np.log(ratios), axis=1, keepdims=True))
    return np.where(known, own, np.where(known[::-1], from_other, means))


def _weights_at_risk(sets: Sequence[Sums]) -> Floats:
    return np.array([(s.weight.tp + s.weight.fn, s.weight.fp + s.weight.tn) for s in sets]).T


def _allowance(sets: Sequence[Sums], prices: float, weights: float, cost: Cost) -> Floats:
    """Returns [error, set]: how many times too low a set's own scale may be.

    `prices` and `weights` are the spreads of each. Fixed prices are known exactly.
    """
    squares = np.array([(s.squares.positive, s.squares.negative) for s in sets]).T
    at_risk = np.maximum(_weights_at_risk(sets) ** 2 / np.where(squares > 0, squares, 1), 1)
    variance = _variance_of_mean(prices if cost.by_case else 1, at_risk)
    variance += _variance_of_mean(weights, np.array([each.units for each in sets], dtype=float))
    factor: Floats = np.exp(Z * np.sqrt(np.log1p(variance)))
    return factor


def _variance_of_mean(spread: float, n: Floats) -> Floats:
    """Returns (r − 1)(1/n − 1/N): of each set's mean, as a share of the mean of them all."""
    # Under a billionth is rounding, which the root would magnify.
    excess = spread - 1 if spread > 1 + 1e-9 else 0
    variance: Floats = excess * (1 / n - 1 / n.sum(axis=-1, keepdims=True))
    return variance
