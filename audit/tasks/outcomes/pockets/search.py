"""A greedy search for pockets: conjunctions of conditions under which the model loses."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from audit.records.schema import Condition
from audit.stats.costs import Floats, Ints
from audit.tasks.outcomes.pockets.conditions import Mask, SearchColumn
from audit.text import fold

PAIRS_KEPT = 30  # on each side
MOST_POCKETS = 5
PENALTY = 2  # for each condition
MOSTLY = 0.8
DIGITS = 6  # scores that agree this far are tied, whatever the order of adding
FLAGGED, CLEARED = 0, 1
CASES, MASS, SQUARES = range(3)


@dataclass(frozen=True)
class Outcomes:
    """The label, decision, weight and prices of each searched row."""

    positive: Mask
    flagged: Mask
    cases: Floats
    weight: Floats  # of each of its cases
    false_alarm: Floats
    miss: Floats
    person: Ints | None = None

    @cached_property
    def cells(self) -> Ints:
        """0 to 3 for TP, FP, FN and TN."""
        return 2 * ~self.flagged + ~self.positive

    @cached_property
    def prices(self) -> tuple[float, float]:
        """The prices of a false alarm and of a miss, each summed over all cases by weight."""
        weights = self.cases * self.weight
        return (weights * self.false_alarm).sum(), (weights * self.miss).sum()

    @cached_property
    def amounts(self) -> Floats:
        """[CASES MASS SQUARES, row], or one line where the three are equal.

        A case's mass is its weight times its price over the mean price, so a side loses just when
        its rate by mass is beyond p*. A person's cases are taken to share a pocket.
        """
        (a, m), total = self.prices, (self.cases * self.weight).sum()
        each = self.weight * total * np.where(self.positive, self.miss / m, self.false_alarm / a)
        mass = self.cases * each
        if self.person is not None:
            unit = 2 * self.person + self.flagged
            each = np.bincount(unit, mass)[unit]
        amounts = np.array([self.cases, mass, mass * each])
        return amounts[:1] if np.allclose(amounts, self.cases, 1e-12, 0) else amounts


class Choice(NamedTuple):
    conditions: tuple[Condition, ...]
    repeats: tuple[int, ...]  # the named sets whose loss it merely repeats; everyone is 0


class Candidate(NamedTuple):
    """A possible pocket. The best sorts first; on a tie the simplest, and then by column name."""

    negated: float  # minus its score, so that the best sorts first
    size: int
    conditions: tuple[int, ...]
    side: int


def choose(
    columns: Iterable[SearchColumn],
    outcomes: Outcomes,
    least: float,
    has_capacity: bool = False,
    named: Sequence[Ints] = (),
) -> list[Choice]:
    """Pockets of `least` cases or more. `named` has, for each axis, each row's set or −1."""
    ordered = sorted((c for c in columns if c.conditions), key=lambda column: fold(column.name))
    if not ordered or not all(outcomes.prices):
        return []
    rows = np.arange(len(outcomes.cases))
    whole = Scan(ConditionIndex(ordered), outcomes, rows, least, has_capacity)
    axes = [np.zeros_like(rows), *named]
    return [
        Choice(whole.offer.in_reading_order(found.conditions), tuple(whole.repeated(found, axes)))
        for found in _distinct(whole)
    ]


def _distinct(whole: "Scan") -> list[Candidate]:
    """The best pockets that overlap little. A strong one's rows are removed, to reveal others."""
    scan, kept = whole, dict[Candidate, Ints]()
    for _ in range(MOST_POCKETS):
        for rough in scan.ranked():
            rows = whole.rows_of(rough.conditions)
            if any(whole.overlap(rows, other) >= 0.5 for other in kept.values()):
                continue
            found = scan.refine(rough)
            rows = whole.rows_of(found.conditions)
            if all(whole.overlap(rows, other) < 0.5 for other in kept.values()):
                kept[found] = rows
            if len(kept) == MOST_POCKETS:
                return list(kept)
            if -found.negated > scan.luck(found):
                scan = replace(scan, rows=np.setdiff1d(scan.rows, rows, assume_unique=True))
                break
        else:
            break
    return list(kept)


class ConditionIndex:
    """All columns' levels and conditions, in one numbering."""

    def __init__(self, columns: Sequence[SearchColumn]) -> None:
        self.conditions = [condition for column in columns for condition in column.conditions]
        self.column_of = [place for place, column in enumerate(columns) for _ in column.conditions]
        self.starts = np.cumsum([(0, 0), *(column.meets.shape for column in columns)], axis=0)
        self.levels = np.array([column.levels for column in columns]) + self.starts[:-1, 1:]
        self.meets = np.zeros(self.starts[-1])
        for place, column in enumerate(columns):
            self.meets[self.block(place)] = column.meets

    def in_reading_order(self, conditions: Iterable[int]) -> tuple[Condition, ...]:
        """The conditions in reading order: equalities first, and a lower bound before an upper."""
        chosen = (self.conditions[index] for index in conditions)
        return tuple(sorted(chosen, key=lambda c: (c.op != "=", fold(c.column), c.op == "<")))

    def block(self, place: int) -> tuple[slice, slice]:
        """The slices that hold a column's conditions, and its levels."""
        (condition, level), (conditions, levels) = self.starts[place : place + 2]
        return slice(condition, conditions), slice(level, levels)


@dataclass(frozen=True)
class Scan:
    """A search among some rows. Its sums are [CASES MASS SQUARES, TP FP FN TN, ...]."""

    offer: ConditionIndex
    outcomes: Outcomes
    rows: Ints
    least: float
    has_capacity: bool

    def ranked(self) -> list[Candidate]:
        extended = {self._extended(pair.conditions, pair.side) for pair in self._pairs()}
        return sorted(found for found in extended if found.negated < 0)

    def refine(self, found: Candidate) -> Candidate:
        """The pocket after swapping conditions while it gains, and dropping those luck explains."""
        others = list(itertools.combinations(found.conditions, found.size - 1))
        best = min(self._extended(rest, found.side) for rest in others)
        if best < found:
            return self.refine(best)
        wider = min(self._alone(rest, self.rows_of(rest), found.side) for rest in others)
        adds = wider.negated - found.negated + PENALTY
        is_spare = wider.size and wider.negated < 0 and adds < self.luck(found) - self.luck(wider)
        return self.refine(wider) if is_spare else found

    def rows_of(self, conditions: Iterable[int]) -> Ints:
        rows, offer = self.rows, self.offer
        for index in conditions:
            levels = offer.levels[offer.column_of[index]].take(rows)
            rows = rows.compress((offer.meets[index] > 0).take(levels))
        return rows

    def overlap(self, first: Ints, second: Ints) -> float:
        """The cases in both sets of rows, as a share of the smaller set."""
        cases, both = self.outcomes.cases, np.intersect1d(first, second, assume_unique=True)
        return float(cases[both].sum() / min(cases[first].sum(), cases[second].sum()))

    def luck(self, found: Candidate) -> float:
        """About the highest score that chance gives to any pocket of as many conditions."""
        return found.size * math.log(len(self.offer.conditions) + 1)

    def repeated(self, found: Candidate, axes: Sequence[Ints]) -> Iterator[int]:
        """The named sets that hold most of the pocket, also lose, and are not clearly better."""
        rows, side = self.rows_of(found.conditions), found.side
        own, cases = self._total(rows), self.outcomes.cases[rows]
        for sets in axes:
            held = np.bincount(sets[rows] + 1, cases, 2)[1:]
            if held.max() >= MOSTLY * cases.sum():
                theirs = self._total(np.flatnonzero(sets == held.argmax()))
                worse = _ratio(own, side, _rate(theirs, side))
                if self._loss(theirs, side) > 0 and worse < self.luck(found):
                    yield int(held.argmax())

    def _pairs(self) -> list[Candidate]:
        """The best pairs of conditions, against each side's mean rate: p* could hide a pocket."""
        offer, everyone = self.offer, self._total(self.rows)
        levels, cells = offer.levels.take(self.rows, axis=1), self.outcomes.cells[self.rows]
        amounts, count = self.outcomes.amounts[:, self.rows], offer.meets.shape[1]
        found: list[Candidate] = []
        for place in range(len(levels)):
            own, span = offer.block(place)
            width = span.stop - span.start
            at = (cells * width + levels[place] - span.start) * count + levels[place:]
            by_level = _added(at, amounts, (4, width, count))[..., span.start :]
            sums = offer.meets[own, span] @ by_level @ offer.meets[own.start :, span.start :].T
            sums = np.broadcast_to(sums, (3, *sums.shape[1:]))
            is_large = sums[CASES].sum(axis=0) >= self.least
            for side in (FLAGGED, CLEARED):
                scores = np.triu(_ratio(sums, side, _rate(everyone, side)) * is_large).round(DIGITS)
                for flat in np.argsort(-scores, axis=None, kind="stable")[:PAIRS_KEPT].tolist():
                    pair = tuple(sorted({int(own.start + i) for i in divmod(flat, len(scores[0]))}))
                    found.append(Candidate(-scores.flat[flat], len(pair), pair, side))
        ranked = sorted(pair for pair in found if pair.negated < 0)
        return [
            p for s in (FLAGGED, CLEARED) for p in [r for r in ranked if r.side == s][:PAIRS_KEPT]
        ]

    def _extended(self, conditions: tuple[int, ...], side: int) -> Candidate:
        """The candidate with the best further condition added, or as it is if none helps."""
        rows, offer, size = self.rows_of(conditions), self.offer, len(conditions)
        count = offer.meets.shape[1]
        at = self.outcomes.cells[rows] * count + offer.levels.take(rows, axis=1)
        sums = _added(at, self.outcomes.amounts[:, rows], (4, count)) @ offer.meets.T
        scores = self._score(np.broadcast_to(sums, (3, *sums.shape[1:])), side, size + 1)
        longer = tuple(sorted({*conditions, int(scores.argmax())}))
        best = Candidate(-scores.max(), len(longer), longer, side)
        return min(best, self._alone(conditions, rows, side)) if conditions else best

    def _alone(self, conditions: tuple[int, ...], rows: Ints, side: int) -> Candidate:
        score = self._score(self._total(rows), side, len(conditions))
        return Candidate(-float(score), len(conditions), conditions, side)

    def _score(self, sums: Floats, side: int, size: int) -> Floats:
        is_large = sums[CASES].sum(axis=0) >= self.least
        return np.asarray(self._loss(sums, side) * is_large - PENALTY * size).round(DIGITS)

    def _loss(self, sums: Floats, side: int) -> Floats:
        if side == CLEARED and self.has_capacity:
            # The rival flags as many at random, and wins where the cleared are the riskier.
            pooled = _share(sums[MASS, 0] + sums[MASS, 2], sums[MASS].sum(axis=0))
            return _ratio(sums, CLEARED, pooled) + _ratio(sums, FLAGGED, pooled)
        a, m = self.outcomes.prices
        return _ratio(sums, side, np.asarray(a / (a + m)))

    def _total(self, rows: Ints) -> Floats:
        sums = _added(self.outcomes.cells[rows], self.outcomes.amounts[:, rows], (4,))
        return np.broadcast_to(sums, (3, 4))


def _added(places: Ints, amounts: Floats, shape: tuple[int, ...]) -> Floats:
    """The amounts summed by `places`, as [amount, *shape]. Its last axis runs over the rows."""
    spread = (None if (a == 1).all() else np.broadcast_to(a, places.shape).ravel() for a in amounts)
    totals = [np.bincount(places.ravel(), amount, math.prod(shape)) for amount in spread]
    return np.array(totals, dtype=float).reshape(-1, *shape)


def _share(part: Floats, whole: Floats) -> Floats:
    return np.asarray(part / np.where(whole > 0, whole, 1))


def _rate(sums: Floats, side: int) -> Floats:
    positive, negative = sums[MASS, 2 * side : 2 * side + 2]
    return _share(positive, positive + negative)


def _ratio(sums: Floats, side: int, usual: Floats) -> Floats:
    """The binomial log-likelihood ratio of one side's rate of positives; 0 unless it is worse."""
    _, mass, squares = sums[:, 2 * side : 2 * side + 2].sum(axis=1)
    p, q = (np.clip(rate, 1e-12, 1 - 1e-12) for rate in (_rate(sums, side), usual))
    divergence = p * np.log(p / q) + (1 - p) * np.log((1 - p) / (1 - q))
    is_worse = p > q if side == CLEARED else p < q
    return np.asarray(_share(mass * mass, squares) * divergence * is_worse)
