"""Testing whether a column follows from a score or a decision, beyond what chance explains."""

import itertools
import math
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

COINCIDENCE = math.log(1e-6)


class ScoreSpan(NamedTuple):
    """The lowest and highest score of the rows that hold one value of a column."""

    low: float
    high: float
    rows: int


def overlap(spans: Iterable[ScoreSpan]) -> bool:
    return any(a.high > b.low for a, b in itertools.pairwise(sorted(spans)))


def are_separated(strata: Collection[Sequence[ScoreSpan]]) -> bool:
    """True if no two intervals overlap within a stratum, and chance can't explain that."""
    chance = 0.0
    for spans in strata:
        for a, b in itertools.pairwise(sorted(spans)):
            # Bands cut before the scores were rounded may share an edge.
            if a.high > b.low or (a.high == b.low and (a.low == a.high or b.low == b.high)):
                return False
        chance += math.lgamma(len(spans) + 1) - _orders([span.rows for span in spans])
    return chance < COINCIDENCE


def too_pure_for_chance(values: int, sides: Collection[int]) -> bool:
    """True if chance can't explain that each value lies on one side. `sides` holds their rows."""
    return values * math.log(max(len(sides), 1)) - _orders(sides) < COINCIDENCE


def _orders(sizes: Collection[int]) -> float:
    """The log of the multinomial coefficient: ways to divide rows into groups of these sizes."""
    return math.lgamma(sum(sizes) + 1) - sum(math.lgamma(size + 1) for size in sizes)
