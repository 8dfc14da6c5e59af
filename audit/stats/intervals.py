"""How sure a gain is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy

from audit.records.schema import Amounts, CountedSaving, Evidence, Sums
from audit.stats.costs import Cost, Floats
from audit.stats.unseen import Unseen, sides_of, weight_of

ALPHA = 0.05
Z = 1.96
NEAR = 0.1  # of what a perfect model would save
SKEW = (2 * Z**2 + 1) / 6  # Cornish–Fisher: a limit of a sum moves by this times ΣX³ / ΣX²
Range = tuple[Floats, Floats]


def clopper_pearson(hits: Floats, trials: Floats) -> Range:
    rest = trials - hits
    low = np.where(hits > 0, scipy.special.betaincinv(hits, rest + 1, ALPHA / 2), 0.0)
    high = np.where(rest > 0, scipy.special.betaincinv(hits + 1, rest, 1 - ALPHA / 2), 1.0)
    return low, high


def holm(p_values: Floats) -> Floats:
    """The i-th smallest of k times (k − i + 1), and never under an earlier one."""
    order = p_values.argsort()
    adjusted = np.empty_like(p_values)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1.0)


def as_equal(sets: Sequence[Amounts], unseen: Floats) -> tuple[Floats, Floats]:
    """Unequal amounts as a count of equal ones: size = (Q + u²) / (S + u), count = S / size.

    u stands for one unit not yet seen.
    """
    total, squares = np.array([(each.total, each.squares) for each in sets]).T
    size = (squares + unseen**2) / (total + unseen)
    return total / size, size


def doubt_of_weights(effective: Floats, units: Floats) -> Floats:
    """exp(1.96 · √(1/effective − 1/units)): how far off the sum of the weights may be."""
    # Under a billionth is rounding, which the root would magnify.
    excess = 1 / effective - 1 / units
    factor: Floats = np.exp(Z * np.sqrt(np.where(excess * units > 1e-9, excess, 0)))
    return factor


def doubt_of_prices(count: Floats, spread: Floats) -> Floats:
    """1 + k(r − 1) / (count + k·r): a sample tends to lack the dearest cases.

    r is how many times its mean price a typical unit's is. For log-normal prices ΣX³/ΣX² is
    r times the size, and the exact limits allow for only one size.
    """
    factor: Floats = 1 + SKEW * (spread - 1) / (count + SKEW * spread)
    return factor


def widened(low: Floats, high: Floats, factor: Floats) -> Range:
    return np.minimum(low * factor, low / factor), np.maximum(high * factor, high / factor)


@dataclass(frozen=True)
class Terms:
    """[term, set]: the savings against the two baselines, the smaller of which is the gain.

    In each, `right` of `n` units save `reward`, and `wrong` of them lose `penalty`.
    """

    right: Floats
    wrong: Floats
    reward: Floats
    penalty: Floats
    n: Floats
    scale: Floats  # from a saving for each of n units to one for each case
    doubt: Floats

    @classmethod
    def alike(cls, tables: Floats, cost: Cost) -> "Terms":
        tp, fp, fn, tn = tables.T
        prices = np.array([[cost.miss], [cost.false_alarm]], dtype=float)
        one = np.ones((2, len(tables)))
        right, wrong, n = np.stack([tp, tn]), np.stack([fp, fn]), one * tables.sum(axis=1)
        return cls(right, wrong, one * prices, one * prices[::-1], n, one, one)

    @classmethod
    def summed(cls, sets: Sequence[Sums], unseen: Unseen) -> "Terms":
        """Where units are alike, this gives what `alike` does."""
        weights = [weight_of(each) for each in sets]
        units, _ = as_equal(weights, unseen.weight)
        sides = list(map(as_equal, zip(*map(sides_of, sets), strict=True), unseen.amounts))
        (right, wrong), (reward, penalty) = np.stack(sides, axis=1).reshape(2, 2, 2, -1)
        spread = unseen.spread.reshape(2, 2, 1).max(axis=0, initial=1)
        n = np.maximum(right + wrong, units)
        doubt = doubt_of_weights(units, np.array([each.units for each in sets], dtype=float))
        scale = n / [weight.total for weight in weights]
        doubt = doubt * doubt_of_prices(right + wrong, spread)
        return cls(right, wrong, reward, penalty, n, scale, doubt)

    @classmethod
    def of_savings(cls, sets: Sequence[CountedSaving]) -> "Terms":
        """One term, from each unit's saving or loss. The unseen unit is like the set's own."""
        weights, sides = [s.weight for s in sets], ([s.saved for s in sets], [s.lost for s in sets])
        total = np.array([s.saved.total + s.lost.total for s in sets])
        squares = np.array([s.saved.squares + s.lost.squares for s in sets])
        unseen = np.where(squares > 0, squares / np.where(squares > 0, total, 1), 1.0)
        (right, reward), (wrong, penalty) = (as_equal(side, unseen) for side in sides)
        units, _ = as_equal(weights, np.zeros(len(sets)))
        n = np.maximum(right + wrong, units)
        doubt = doubt_of_weights(units, np.array([each.size for each in sets], dtype=float))
        decided = np.maximum(right + wrong, 1)
        doubt = doubt * doubt_of_prices(decided, n / np.minimum(decided, n))
        scale = n / [weight.total for weight in weights]
        return cls(*(each[None] for each in (right, wrong, reward, penalty, n, scale, doubt)))

    @classmethod
    def joined(cls, parts: Sequence["Terms"]) -> "Terms":
        arrays = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(*map(np.hstack, arrays))

    def __getitem__(self, sets: object) -> "Terms":
        return Terms(*(array[:, sets] for array in vars(self).values()))

    def times(self, factor: Floats) -> "Terms":
        """The same shares among more units."""
        grown = {name: getattr(self, name) * factor for name in ("right", "wrong", "n")}
        return replace(self, **grown, doubt=self.doubt ** (factor**-0.5))


def p_below(terms: Terms) -> Floats:
    """min(1, 2 · min P[Bin(right + wrong, penalty / (reward + penalty)) ≤ right])"""
    chance_wrong = terms.reward / (terms.reward + terms.penalty)
    tails = np.where(
        terms.wrong > 0, scipy.special.betainc(terms.wrong, terms.right + 1, chance_wrong), 1.0
    )
    p_values: Floats = np.minimum(1.0, 2 * tails.min(axis=0))
    return p_values


def gain_range(terms: Terms) -> Range:
    """The 95% range. A term is a share of the units times the saving on each.

    Both have exact limits, whose effects are added in squares.
    """
    right, wrong, reward, penalty, n, scale, doubt = vars(terms).values()
    decided = right + wrong
    share = decided / n
    share_low, share_high = clopper_pearson(decided, n)
    each_low, each_high = (
        (reward + penalty) * limit - penalty for limit in clopper_pearson(right, decided)
    )
    estimate = (reward * right - penalty * wrong) / n
    fewer, more = share - share_low, share_high - share
    down = np.hypot(estimate - share * each_low, each_low * np.where(each_low > 0, fewer, more))
    up = np.hypot(share * each_high - estimate, each_high * np.where(each_high > 0, more, fewer))
    low, high = widened((estimate - down) * scale, (estimate + up) * scale, doubt)
    return low.min(axis=0), high.min(axis=0)


def rows_to_settle(terms: Terms, n: Floats) -> Floats:
    """About the least n at which the same shares give a range without zero; NaN if none does."""

    def settled(size: Floats) -> Floats:
        low, high = gain_range(terms.times(size / n))
        return np.where((low > 0) | (high < 0), 1.0, 0.0)

    too_few, enough = n, n * 4
    for _ in range(20):
        unsettled = settled(enough) == 0
        if not unsettled.any():
            break
        too_few = np.where(unsettled, enough, too_few)
        enough = np.where(unsettled, enough * 4, enough)
    for _ in range(10):
        middle = np.sqrt(too_few * enough)
        done = settled(middle) == 1
        too_few, enough = np.where(done, too_few, middle), np.where(done, middle, enough)
    return np.where(settled(enough) == 1, np.ceil(enough), np.nan)


def evidence(low: float, high: float, p_adjusted: float) -> Evidence:
    if p_adjusted < ALPHA:
        return "confirmed_below"
    if high < 0:
        return "likely_below"
    return "above" if low > 0 else "unclear"
