"""Comparing two rates by their ratio."""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from audit.stats.intervals import clopper_pearson

MATERIAL_RATIO = 1.25
CLOSE_RATIO = 1.5  # of two rates of a bad outcome
NEGLIGIBLE_RATE = 0.01


class Estimate(NamedTuple):
    """A figure and its 95% range."""

    value: float
    low: float
    high: float


def rate(hits: int, trials: int) -> Estimate:
    """Returns hits / trials, with its Clopper–Pearson range."""
    low, high = clopper_pearson(np.array(float(hits)), np.array(float(trials)))
    return Estimate(hits / trials, float(low), float(high))


def ratio(own: Estimate, other: Estimate) -> Estimate:
    """Returns own / other, with its MOVER range (method of variance estimates recovery).

    On the log scale, each end lies the hypot of the two rates' facing half-widths away. A rate of
    0 has no logarithm, so its upper limit stands in for it.
    """
    if not own.value:
        return Estimate(0, 0, own.high / other.low if other.low else math.inf)
    if not other.value:
        return Estimate(math.inf, own.low / other.high, math.inf)
    value = own.value / other.value
    down = math.hypot(_log_ratio(own.value, own.low), _log_ratio(other.high, other.value))
    up = math.hypot(_log_ratio(own.high, own.value), _log_ratio(other.value, other.low))
    return Estimate(value, value * math.exp(-down), value * math.exp(up))


def complement(found: Estimate) -> Estimate:
    """Returns the other side of a rate: 4% reached, for 96% missed."""
    return Estimate(1 - found.value, 1 - found.high, 1 - found.low)


def differ_materially(first: float, second: float) -> bool:
    """True if one rate is at least 1.25 times the other."""
    low, high = sorted([first, second])
    return high >= MATERIAL_RATIO * low * (1 - 1e-12)


def differ_on_either_side(first: float, second: float) -> bool:
    """True if two rates differ materially, or their complements do."""
    return differ_materially(first, second) or differ_materially(1 - first, 1 - second)


def are_within(first: Estimate, second: Estimate, times: float) -> bool:
    """True if each upper limit is under `times` the other's lower limit."""
    return bool(first.high < times * second.low and second.high < times * first.low)


def are_negligible(first: Estimate, second: Estimate) -> bool:
    return bool(max(first.high, second.high) < NEGLIGIBLE_RATE)


def are_close(first: Estimate, second: Estimate) -> bool:
    """True if two rates of a bad outcome are shown to be close, and their complements too."""
    good = are_within(complement(first), complement(second), MATERIAL_RATIO)
    return are_negligible(first, second) or (good and are_within(first, second, CLOSE_RATIO))


def are_selected_alike(own: Estimate, other: Estimate) -> bool:
    """True if the ratio of two selection rates is shown to be near 1, on both of their sides."""
    good, bad = ratio(own, other), ratio(complement(own), complement(other))
    is_near = 1 / MATERIAL_RATIO < good.low <= good.high < MATERIAL_RATIO
    is_near = is_near and 1 / CLOSE_RATIO < bad.low <= bad.high < CLOSE_RATIO
    return is_near or are_negligible(complement(own), complement(other))


def _log_ratio(higher: float, lower: float) -> float:
    return math.log(higher / lower) if lower else math.inf


def spread(values: Iterable[Fraction]) -> float | None:
    """Largest minus smallest. One value has no spread, which is not a spread of 0."""
    known = list(values)
    return float(max(known) - min(known)) if len(known) > 1 else None
