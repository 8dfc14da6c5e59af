"""Comparing two ratios of sums, such as two groups' total error over their total amount.

The last axis of an array holds the sums named below, so that sets are joined by adding.
"""

from typing import NamedTuple

import numpy as np

from audit.records.schema import Amounts, RatioSums
from audit.stats.change_points import divide
from audit.stats.costs import Floats

TOP, BOTTOM, TOP_SQUARES, BOTTOM_SQUARES, PRODUCTS, WEIGHT, WEIGHT_SQUARES = range(7)


class Contrast(NamedTuple):
    """`error` is the standard error of the difference, and is infinite where there is no test."""

    difference: Floats
    error: Floats
    freedom: Floats

    @property
    def t(self) -> Floats:
        return self.difference / np.maximum(self.error, 1e-300)


def as_array(sums: RatioSums, weight: Amounts) -> Floats:
    return np.array([*dict(sums).values(), weight.total, weight.squares])


def ratio_of(sums: Floats) -> Floats:
    return divide(sums[..., TOP], sums[..., BOTTOM])


def spread_of(sums: Floats) -> tuple[Floats, Floats]:
    """Returns the ratio's variance times its effective number of units, and that number."""
    ratio, units = ratio_of(sums), divide(sums[..., WEIGHT] ** 2, sums[..., WEIGHT_SQUARES])
    squares = sums[..., TOP_SQUARES] - 2 * ratio * sums[..., PRODUCTS]
    squares = (squares + ratio**2 * sums[..., BOTTOM_SQUARES]).clip(0)
    return divide(squares * units**2, sums[..., BOTTOM] ** 2 * (units - 1)), units


def contrast(own: Floats, other: Floats) -> Contrast:
    """Welch's test. A small sample of skewed amounts often lacks the large ones, and then seems
    both off and precise. So the smaller side is given at least the spread of the larger.
    """
    (ours, n), (theirs, m) = spread_of(own), spread_of(other)
    first = divide(np.where(n <= m, np.maximum(ours, theirs), ours), n)
    second = divide(np.where(m <= n, np.maximum(ours, theirs), theirs), m)
    freedom = divide((first + second) ** 2, divide(first**2, n - 1) + divide(second**2, m - 1))
    is_tested = (np.minimum(n, m) >= 2) & (np.minimum(own[..., BOTTOM], other[..., BOTTOM]) > 0)
    error = np.where(is_tested, np.sqrt(first + second), np.inf)
    return Contrast(ratio_of(own) - ratio_of(other), error, np.maximum(freedom, 1))
