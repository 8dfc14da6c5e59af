"""What the core may ask of the rows once thresholds are chosen. Only sums come back."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol

from audit.records.schema import Disputes, Override, Squares, Term
from audit.totals.confusion_tables import Pair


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


class Rows(Protocol):
    """The test rows under one cost structure. Lists run over everyone and each subgroup."""

    @property
    def has_people(self) -> bool: ...

    @property
    def has_repeated_people(self) -> bool: ...

    def pairs(self, pairs: Sequence[tuple[Decisions, Decisions]]) -> list[Pair]:
        """All in one pass, but for those that were asked for before."""

    def people(
        self, decisions: Decisions, capacity: float | None, period: int | None = None
    ) -> dict[int, People]:
        """By place, for the sets that have a case."""

    def disputes(self, first: Decisions, second: Decisions) -> list[Disputes]:
        """By person."""

    def remedy_disputes(self, first: Decisions, second: Decisions, half: bool) -> Disputes:
        """By person, for everyone only; with `half`, in the half that chose nothing."""
