"""Putting scores into bins, inside a query.

A bin's number means nothing in itself. The count returns the lowest and highest score in each bin,
and those place it among whichever thresholds turn out to be needed.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal

import narwhals as nw

EXACT = 2**50  # whole numbers up to here, and their quotients, are the same in every engine


@dataclass(frozen=True)
class Grid:
    """Evenly spaced bin edges, from `first` to `last` steps. A bin is found by arithmetic."""

    first: int
    last: int
    numerator: int
    denominator: int

    @classmethod
    def around(cls, first: Decimal, last: Decimal, step: Decimal) -> "Grid | None":
        """A grid over this range and a margin. It includes the next larger round step's edges."""
        step = step / 2 if step.normalize().as_tuple().digits == (2,) else step
        low, high = int(first / step), int(last / step)
        room = (high - low) // 2 + 1
        grid = cls(low - room, high + room, *step.as_integer_ratio())
        largest = max(-grid.first, grid.last) * grid.numerator
        return grid if max(largest, grid.denominator) < EXACT else None

    def nearest(self, value: float) -> int:
        steps = min(max(value * self.denominator / self.numerator, self.first), self.last)
        return round(steps)

    def edge(self, steps: int) -> float:
        return steps * self.numerator / self.denominator

    def cell(self, value: nw.Expr, narrow: bool, downwards: bool) -> nw.Expr:
        scaled = value * (self.denominator / self.numerator) + 0.5
        steps = scaled.clip(float(self.first), float(self.last)).floor().cast(nw.Float64)
        # Polars would turn dividing by a constant into multiplying, which is not exact.
        edge = steps * float(self.numerator) / (steps * 0.0 + float(self.denominator))
        edge = edge.cast(nw.Float32).cast(nw.Float64) if narrow else edge
        return steps.cast(nw.Int64) + _beyond(value, edge, downwards).cast(nw.Int64)


@dataclass(frozen=True)
class Cuts:
    """Where score bins must be divided: at each of `edges`, and at each line of the grid."""

    edges: tuple[float, ...] = ()
    grid: Grid | None = None

    @classmethod
    def at(cls, edges: Iterable[float], grid: Grid | None) -> "Cuts":
        others = {e for e in edges if grid is None or grid.edge(grid.nearest(e)) != e}
        return cls(tuple(sorted(others)), grid)

    def __len__(self) -> int:
        """About how many cells will hold a score."""
        return len(self.edges) + ((self.grid.last - self.grid.first) // 2 if self.grid else 0) + 1


def edges_passed(value: nw.Expr, edges: Sequence[float | str], downwards: bool = False) -> nw.Expr:
    """How many of the rising edges a value has passed, as a binary search."""

    def search(low: int, high: int) -> nw.Expr:
        if low == high:
            return nw.lit(low)
        middle = (low + high) // 2
        edge = edges[middle]
        beyond = _beyond(value, nw.lit(edge if isinstance(edge, str) else float(edge)), downwards)
        return nw.when(beyond).then(search(middle + 1, high)).otherwise(search(low, middle))

    return search(0, len(edges))


def _beyond(value: nw.Expr, edge: nw.Expr, downwards: bool) -> nw.Expr:
    """Whether a value is past an edge. One that is equal to it goes on the flagged side."""
    return value > edge if downwards else value >= edge
