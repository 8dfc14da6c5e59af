"""The decisions of a model once its threshold is chosen, as a second count applies them."""

from itertools import pairwise
from typing import NamedTuple

from audit.records.schema import Override, Squares, Term


class Tie(NamedTuple):
    """Cases with one score, of which a capacity has room for only a share."""

    score: float
    beyond: float  # a threshold that flags none of them, but all who score past them
    share: float


class Decisions(NamedTuple):
    """A model at a threshold or, with None, its given decisions; some subgroups aside."""

    model: int
    threshold: float | None
    overrides: tuple[Override, ...] = ()
    tie: Tie | None = None  # at the threshold

    def settle(self, lot: float) -> "Decisions":
        """Returns the decisions for tied cases that draw this lot, from 0 to 1."""
        if self.tie is None:
            return self
        threshold = self.tie.score if lot < self.tie.share else self.tie.beyond
        return Decisions(self.model, threshold, self.overrides)


def lots(*rules: Decisions) -> list[tuple[float, float]]:
    """Returns a lot for each way in which these rules can settle their ties, and its chance."""
    edges = sorted({0.0, 1.0, *(rule.tie.share for rule in rules if rule.tie)})
    return [(start, end - start) for start, end in pairwise(edges)]


class People(NamedTuple):
    """The sums of one set that take each person's cases together."""

    units: int
    squares: Squares
    against_none: Term
    against_all: Term
