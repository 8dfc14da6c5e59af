"""The scaled reading of estimated groups: least squares on the chances, with no intercept.

With p a case's chances and w its weight, a group's mean of y is its entry of
(Σ w·p·pᵀ)⁻¹ · Σ w·y·p. Every argument here is a matrix Σ amount · p · pᵀ.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from audit.records.schema import CountedMean, Measured
from audit.stats.costs import Floats
from audit.stats.intervals import Z
from audit.stats.ratios import Estimate

READINGS = 2  # either may raise a concern, so each p allows for both


@dataclass(frozen=True)
class GroupMeans:
    """Each group's mean of some y, among the cases of one kind, such as the negatives.

    Errors are robust (sandwich) ones. Residuals are taken from the mean of all groups, which needs
    no second pass and can only widen them. None is under the error that equal spreads would give,
    as a small group may by luck show no spread at all.
    """

    levers: Floats  # a row for each group, by which to multiply the chances
    sizes: Floats  # each group's weight
    totals: Floats  # Σ w·y·p
    among: Floats  # Σ w·p over that kind
    spread: Floats
    even_spread: Floats

    @classmethod
    def of(cls, everyone: Floats, kind: Floats, y: Floats, squares: list[Floats]) -> "GroupMeans":
        """The amounts are w over all cases, and then over the kind: w, w·y, and for `squares`
        w², w²·y and w²·y².
        """
        sizes, mean = everyone.sum(axis=1), y.sum() / (kind.sum() or 1)
        spread = squares[2] - 2 * mean * squares[1] + mean**2 * squares[0]
        even = squares[0] * spread.sum() / (squares[0].sum() or 1)
        return cls(levers_of(everyone), sizes, y.sum(axis=1), kind.sum(axis=1), spread, even)

    def against(self, groups: list[int], others: list[int]) -> CountedMean | None:
        """Returns their mean, beside that of the `others` if those have one."""
        if (own := self._lever(groups)) is None:
            return None
        if (other := self._lever(others)) is None:
            return CountedMean(own=self._measure(own))
        ours, theirs, difference = map(self._measure, (own, other, own - other))
        return CountedMean(own=ours, rival=theirs, difference=difference)

    def _lever(self, groups: list[int]) -> Floats | None:
        """For these groups together, or None if they seem to hold no case of the kind."""
        lever: Floats = self.sizes[groups] @ self.levers[groups]
        size = lever @ self.among
        return lever / size if size > 1e-9 * self.sizes.sum() else None

    def _measure(self, lever: Floats) -> Measured:
        return measure(lever, self.totals, self.spread, self.even_spread)


def measure(lever: Floats, totals: Floats, *spreads: Floats) -> Measured:
    """Returns lever · totals, with the largest error that any of the spreads gives."""
    variance = max(0, *(float(lever @ spread @ lever) for spread in spreads))
    return Measured(value=_short(float(lever @ totals)), error=_short(variance**0.5))


def as_rate(found: Measured) -> Estimate:
    """Returns a share with its range. This reading can stray past 0 or 1, where it is held."""
    value, reach = min(max(found.value, 0), 1), Z * found.error
    return Estimate(value, max(value - reach, 0), min(value + reach, 1))


def p_value(found: Measured) -> float:
    """Two-sided, against 0, and allowing for the two readings."""
    z = abs(found.value) / found.error if found.error else 0
    return min(1.0, READINGS * 2 * float(scipy.special.ndtr(-z)))


def levers_of(matrix: Floats) -> Floats:
    """Returns its inverse, with zeros for the groups that hold no case."""
    held, inverse = np.ix_(*[np.flatnonzero(matrix.diagonal())] * 2), np.zeros_like(matrix)
    inverse[held] = np.linalg.inv(matrix[held])
    return inverse


def _short(value: float) -> float:
    """Without the digits that depend on the order in which an engine added."""
    return float(f"{value:.10g}")
