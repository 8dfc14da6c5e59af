"""The range of a score, and grids of round numbers across it."""

import math
from dataclasses import dataclass
from decimal import Decimal


@dataclass(frozen=True)
class ScoreRange:
    low: float
    high: float
    whole: bool

    @property
    def in_unit_interval(self) -> bool:
        return self.low >= 0 and self.high <= 1

    @property
    def binary(self) -> bool:
        return self.whole and self.in_unit_interval

    def holds(self, value: float) -> bool:
        return self.low <= value <= self.high

    def round_steps(self, most: int) -> tuple[Decimal, Decimal, Decimal]:
        """First, last and step of a grid of round numbers across the range."""
        low, high = Decimal(repr(self.low)), Decimal(repr(self.high))
        least = max((high - low) / most, Decimal(self.whole)) or Decimal(1)
        sizes = (Decimal(digit).scaleb(least.adjusted()) for digit in (1, 2, 5, 10))
        step = next(size for size in sizes if size >= least)
        return math.floor(low / step) * step, math.ceil(high / step) * step, step


BINARY = ScoreRange(0, 1, whole=True)


def grid(first: Decimal, last: Decimal, step: Decimal) -> tuple[float, ...]:
    return tuple(float(first + index * step) for index in range(int((last - first) / step) + 1))
