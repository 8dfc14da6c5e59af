"""Measures of association between two columns of a sample."""

import math
from typing import NamedTuple

import numpy as np

from audit.inputs.first_rows import PAIR_ROUNDING
from audit.inputs.guess.sampled_rows import Floats, SampleColumn
from audit.inputs.guess.score_separation import ScoreSpan, are_separated

CLEAR = 4.0  # standard errors; it is high because a wide file has many pairs to test


class Link(NamedTuple):
    """How well a number separates a two-valued column: the AUC, and its z-score."""

    auc: float
    z: float

    @property
    def strength(self) -> float:
        """The AUC in whichever direction it runs, or 0.5 where chance could explain it."""
        return max(self.auc, 1 - self.auc) if abs(self.z) >= CLEAR else 0.5


def _both(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    known = ~(np.isnan(a) | np.isnan(b))
    return a[known], b[known]


def link(number: SampleColumn, binary: SampleColumn) -> Link:
    ranks, side = _both(number.ranks, binary.side)
    ones, spread = side.sum(), ranks.std() if len(side) else 0
    if not 0 < ones < len(side) or not spread:
        return Link(0.5, 0)
    gap = ranks @ side / ones - ranks @ (1 - side) / (len(side) - ones)
    return Link(0.5 + float(gap), float(gap / spread * math.sqrt(ones * (1 - ones / len(side)))))


def spans(number: SampleColumn, binary: SampleColumn) -> list[ScoreSpan]:
    """The range of the number, for each of the two values that has any."""
    numbers, side = _both(number.numbers, binary.side)
    parts = [numbers[side == 0], numbers[side == 1]]
    return [ScoreSpan(part.min(), part.max(), len(part)) for part in parts if len(part)]


def cuts(number: SampleColumn, binary: SampleColumn) -> bool:
    """True if a threshold on the number gives the two-valued column without error."""
    return len(found := spans(number, binary)) == 2 and are_separated([found])


def fits(score: SampleColumn, binary: SampleColumn) -> bool:
    """True if, in each band of the score, one of the values comes about as often as it says."""
    z = link(score, binary).z if score.within(0, 1) else 0
    if abs(z) < CLEAR or cuts(score, binary):
        return False
    chances, side = _both(score.numbers, binary.side if z > 0 else 1 - binary.side)
    edges = np.unique([*np.quantile(chances, [0.2, 0.4, 0.6, 0.8]), 0.3, 0.7])
    band = np.searchsorted(edges, chances)
    rows, said, came, variance = (
        np.bincount(band, weights) for weights in (None, chances, side, chances * (1 - chances))
    )
    allowed = 0.15 * np.minimum(said, rows - said)  # no real model is exact
    excess = np.maximum(np.abs(came - said) - allowed, 0)
    return bool((excess**2 / (variance + 0.5)).sum() < 9)


def complements(a: SampleColumn, b: SampleColumn) -> bool:
    if min(abs((a.numbers[0] + b.numbers[0]) / whole - 1) for whole in (1, 100)) > 0.1:
        return False  # the first row rules out nearly every pair of a wide file
    x, y = _both(a.numbers, b.numbers)
    return len(x) > 2 and any(
        a.within(0, whole)
        and b.within(0, whole)
        and np.abs((x + y) / whole - 1).max() < PAIR_ROUNDING
        for whole in (1, 100)
    )


def are_monotone(a: SampleColumn, b: SampleColumn) -> bool:
    """True if one column is a monotone function of the other: rescaled, banded or reversed."""
    x, y = _both(a.numbers, b.numbers)
    return any((np.diff(z[np.lexsort((z, x))]) >= 0).all() for z in (y, -y)) or complements(a, b)


def agreement(a: SampleColumn, b: SampleColumn) -> float:
    """The correlation of two two-valued columns."""
    x, y = _both(a.side, b.side)
    return float(np.corrcoef(x, y)[0, 1]) if len(x) and x.std() and y.std() else 0.0


def alike(a: SampleColumn, b: SampleColumn) -> bool:
    """True if two two-valued columns divide the rows in the same way."""
    return abs(agreement(a, b)) > 1 - 1e-9
