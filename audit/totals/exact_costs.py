"""The price of one set of cases, in exact arithmetic, so that rounding never decides a sign."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from audit.records.schema import BreakEven, Counted, Sums
from audit.stats.costs import CELLS, Cost

EVERYBODY = Fraction(1)


def four(cells: object) -> list[float]:
    return [getattr(cells, name) for name in CELLS]


@dataclass(frozen=True)
class Priced:
    """`tp` to `tn` are stakes: weight times the extra cost of the error that those cases risk."""

    tp: Fraction
    fp: Fraction
    fn: Fraction
    tn: Fraction
    least: Fraction  # what the right decisions would cost
    weight: Fraction
    flagged_share: Fraction
    rival_share: Fraction = EVERYBODY  # what the second baseline flags, at random

    @classmethod
    def alike(cls, cases: Sequence[float], cost: Cost) -> "Priced":
        """From TP, FP, FN and TN, or their weights, at one set of prices."""
        tp, fp, fn, tn = map(Fraction, cases)
        a, m, n = cost.false_alarm, cost.miss, tp + fp + fn + tn
        least = cost.tp * (tp + fn) + cost.tn * (fp + tn)
        return cls(m * tp, a * fp, m * fn, a * tn, least, n, (tp + fp) / n)

    @classmethod
    def summed(cls, weights: Sequence[float], stakes: Sequence[float], least: float) -> "Priced":
        exact = list(map(Fraction, weights))
        tp, fp, fn, tn = map(Fraction, stakes)
        weight = sum(exact, Fraction())
        return cls(tp, fp, fn, tn, Fraction(least), weight, (exact[0] + exact[1]) / weight)

    @classmethod
    def of(cls, counted: Counted, cost: Cost) -> "Priced":
        sums: Sums | None = counted.sums
        if sums is None:
            return cls.alike(four(counted), cost)
        return cls.summed(four(sums.weight), four(sums.stake), sums.least)

    def within(self, capacity: float | None, is_subgroup: bool) -> "Priced":
        """With a capacity, a subgroup's rival flags as many as the model does there."""
        if capacity is None:
            return self
        share = self.flagged_share if is_subgroup else Fraction(repr(capacity))
        return replace(self, rival_share=share)

    def with_miss_times(self, factor: Fraction) -> "Priced":
        return replace(self, tp=self.tp * factor, fn=self.fn * factor)

    @property
    def perfect(self) -> "Priced":
        zero = Fraction()
        return replace(self, tp=self.tp + self.fn, fp=zero, fn=zero, tn=self.tn + self.fp)

    @cached_property
    def mistakes(self) -> Fraction:
        """(a·FP + m·FN) / n"""
        return (self.fp + self.fn) / self.weight

    @cached_property
    def cost(self) -> Fraction:
        return self.mistakes + self.least / self.weight

    @cached_property
    def margins(self) -> tuple[Fraction, Fraction]:
        """The savings against flagging nobody, m·TP − a·FP, and against the rival.

        A rival that flags a share c is everybody's rule, a·TN − m·FN, in c of the cases.
        """
        share, against_none = self.rival_share, self.tp - self.fp
        return against_none, (1 - share) * against_none + share * (self.tn - self.fn)

    @cached_property
    def gain(self) -> Fraction:
        return min(self.margins) / self.weight

    def perfect_gain(self, capacity: float | None, positive_share: float) -> Fraction:
        """Returns what a perfect model would save if it could flag only `capacity` of them."""
        missed = 0.0 if capacity is None or not positive_share else 1 - capacity / positive_share
        unavoidable = Fraction(max(missed, 0.0)) * (self.tp + self.fn) / self.weight
        return max(self.mistakes + self.gain - unavoidable, Fraction())

    def efficiency(self, prices: Cost) -> Fraction | None:
        """The cost of a perfect classifier over the model's, where that means something."""
        if self.least <= 0 or min(prices.tp, prices.tn, self.fp, self.fn) < 0:
            return None
        return self.least / self.weight / self.cost

    def break_even(self, ratio: Fraction) -> BreakEven | None:
        """Each margin is `slope` · f − `toll` at f times the misses' price; both must be over 0.

        The factors are given times `ratio`, so with m/a they run from FP/TP to TN/FN.
        """
        c = self.rival_share
        rival = ((1 - c) * self.tp - c * self.fn, (1 - c) * self.fp - c * self.tn)
        margins = [(self.tp, self.fp), rival]
        if any(slope == 0 and toll >= 0 for slope, toll in margins):
            return None
        low = max([Fraction(), *(toll / slope for slope, toll in margins if slope > 0)])
        high = min((toll / slope for slope, toll in margins if slope < 0), default=None)
        if high is not None and high <= low:
            return None
        return BreakEven(low=float(low * ratio), high=None if high is None else float(high * ratio))
