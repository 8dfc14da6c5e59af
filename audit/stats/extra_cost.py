"""What later cases cost beyond what earlier error rates would give on those same cases."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import scipy


class AtRisk(NamedTuple):
    """The cases that risk one error."""

    stake: float  # what it would cost to get them all wrong
    rate: float  # of the error, weighted by that cost
    n: float  # their effective number
    unavoidable: float = 0  # the rate that a perfect model would have


class ExtraCost(NamedTuple):
    total: float
    variance: float

    @property
    def p(self) -> float:
        """The two-sided p-value of a z-test against 0."""
        if not self.variance:
            return 1.0
        return float(2 * scipy.special.ndtr(-abs(self.total) / math.sqrt(self.variance)))


def extra_cost(pairs: Iterable[tuple[AtRisk, AtRisk]]) -> ExtraCost:
    """Returns Σ stake₁ · (rate₁ − rate₀) over earlier and later cases, less a perfect model's.

    The variance is Σ stake₁² · p(1 − p) · (1/n₀ + 1/n₁), with p pooled, as in a two-sample test of
    proportions. An error that either side had no case at risk of adds nothing.
    """
    total = variance = 0.0
    for then, now in pairs:
        if then.n and now.n:
            pooled = (then.rate * then.n + now.rate * now.n) / (then.n + now.n)
            total += now.stake * ((now.rate - now.unavoidable) - (then.rate - then.unavoidable))
            variance += now.stake**2 * pooled * (1 - pooled) * (1 / then.n + 1 / now.n)
    return ExtraCost(total, max(variance, 0.0))
