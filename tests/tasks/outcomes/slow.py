"""The method, row by row, in the most obvious way. It shares no code with the product."""

from fractions import Fraction
from math import comb, hypot
from typing import NamedTuple

from scipy.stats import beta


class Row(NamedTuple):
    split: str
    label: int
    score: float
    a: str
    b: str


class Slow(NamedTuple):
    """Prices by cell, and which side of a threshold is flagged."""

    prices: dict
    lower_is_flagged: bool = False

    @property
    def errors(self):
        return self.prices["fp"] - self.prices["tn"], self.prices["fn"] - self.prices["tp"]

    def flags(self, rows, threshold):
        return [
            r.score <= threshold if self.lower_is_flagged else r.score >= threshold for r in rows
        ]

    def cost(self, rows, flags):
        return Fraction(sum(self.prices[name] for name in outcomes(rows, flags)), len(rows))

    def cost_at(self, rows, threshold):
        return self.cost(rows, self.flags(rows, threshold))

    def gain(self, rows, threshold):
        baseline = min(self.cost(rows, [flag] * len(rows)) for flag in (False, True))
        return baseline - self.cost_at(rows, threshold)

    def cheapest(self, rows, candidates):
        costs = {threshold: self.cost_at(rows, threshold) for threshold in candidates}
        tied = [threshold for threshold, cost in costs.items() if cost == min(costs.values())]
        return max(tied) if self.lower_is_flagged else min(tied)

    def figures(self, rows, threshold):
        flags = self.flags(rows, threshold)
        tp, fp, fn, tn = map(outcomes(rows, flags).count, ["tp", "fp", "fn", "tn"])
        cost = self.cost(rows, flags)
        nobody, everybody = (self.cost(rows, [flag] * len(rows)) for flag in (False, True))
        perfect = self.cost(rows, [row.label for row in rows])
        has_efficiency = perfect > 0 and min(self.prices.values()) >= 0
        low, high = gain_range(tp, fp, fn, tn, *self.errors)
        return {
            "n": len(rows),
            **{"tp": tp, "fp": fp, "fn": fn, "tn": tn},
            "flagged_share": Fraction(sum(flags), len(rows)),
            "cost": cost,
            "baseline": min(nobody, everybody),
            "baseline_policy": "none" if nobody < everybody else "all",
            "gain": self.gain(rows, threshold),
            "efficiency": perfect / cost if has_efficiency else None,
            "reasons": ["false_alarms"] * (nobody < cost) + ["misses"] * (everybody < cost),
            "gain_low": low,
            "gain_high": high,
            "p_below": float(p_below(tp, fp, fn, tn, *self.errors)),
        }


def outcomes(rows, flags):
    return [
        ("tp" if row.label else "fp") if flagged else ("fn" if row.label else "tn")
        for row, flagged in zip(rows, flags, strict=True)
    ]


def p_below(tp, fp, fn, tn, false_alarm, miss):
    p = Fraction(false_alarm) / (false_alarm + miss)

    def chance(n, hits):
        return sum(comb(n, k) * p**k * (1 - p) ** (n - k) for k in hits)

    few, many = chance(tp + fp, range(tp + 1)), chance(fn + tn, range(fn, fn + tn + 1))
    return min(1, 2 * min(few, many))


def holm(p_values):
    ranked = sorted(p_values)
    scaled = [(len(ranked) - rank) * p for rank, p in enumerate(ranked)]
    return [min(1, max(scaled[: ranked.index(p) + 1])) for p in p_values]


def clopper_pearson(hits, trials):
    low = beta.ppf(0.025, hits, trials - hits + 1) if hits else 0
    high = beta.ppf(0.975, hits + 1, trials - hits) if hits < trials else 1
    return low, high


def term_range(right, wrong, w_right, w_wrong, n):
    k = right + wrong
    s, e = k / n, (w_right * right - w_wrong * wrong) / n
    s_lo, s_hi = clopper_pearson(k, n)
    d_lo, d_hi = ((w_right + w_wrong) * p - w_wrong for p in clopper_pearson(right, k))
    low = e - hypot(e - s * d_lo, d_lo * (s - s_lo if d_lo > 0 else s_hi - s))
    return low, e + hypot(s * d_hi - e, d_hi * (s_hi - s if d_hi > 0 else s - s_lo))


def gain_range(tp, fp, fn, tn, false_alarm, miss):
    n, a, m = tp + fp + fn + tn, float(false_alarm), float(miss)
    lows, highs = zip(term_range(tp, fp, m, a, n), term_range(tn, fn, a, m, n), strict=True)
    return min(lows), min(highs)


def level(figures, p_adjusted):
    if p_adjusted is None:
        return "too_small"
    if figures["p_below"] < 0.05:
        return "confirmed_below" if p_adjusted < 0.05 else "likely_below"
    return "above" if figures["gain_low"] > 0 else "unclear"
