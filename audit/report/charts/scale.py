"""From a figure to its place along an axis."""

import math
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    logarithmic: bool = False

    @classmethod
    def over(cls, values: Iterable[float], margin: float = 0) -> "Scale":
        """`margin` is a share of the values' spread, added at each end."""
        low, *_, high = sorted([*values] * 2)
        if math.isclose(low, high):
            return cls(low - (abs(low) or 1) / 2, high + (abs(high) or 1) / 2)
        return cls(low - margin * (high - low), high + margin * (high - low))

    def place(self, value: float, start: float, end: float) -> float:
        """Returns where it lies on a linear scale. Values beyond the scale stop at its ends."""
        at = min(max(value, self.low), self.high)
        return round(start + (end - start) * (at - self.low) / (self.high - self.low), 1)

    def rounded(self) -> "Scale":
        """Returns it widened to the nearest round values."""
        step = self._step(5)
        ends = math.floor(self.low / step + 1e-9), math.ceil(self.high / step - 1e-9)
        return Scale(step * ends[0], step * ends[1])

    def ticks(self, most: int) -> list[float]:
        """Round values, at most about this many."""
        if self.logarithmic:
            powers = range(math.ceil(math.log10(self.low)), math.floor(math.log10(self.high)) + 1)
            return [10.0**power for power in powers[:: -(-len(powers) // most)]]
        step = self._step(most)
        steps = range(math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9) + 1)
        return [step * number for number in steps]

    def _step(self, most: int) -> float:
        least = (self.high - self.low) / most * (1 - 1e-9)
        power = 10.0 ** math.floor(math.log10(least))
        return next(power * factor for factor in (1, 2, 2.5, 5, 10) if power * factor >= least)
