"""The small tables of counts and sums from which every figure follows.

Along the first axis lie the sets of cases: everyone, and then each subgroup.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np
from pydantic import BaseModel

from audit.records.schema import Amounts, Cells, Disputes, Keyed, Squares, Sums, Term
from audit.stats.costs import Cost, Floats, Ints
from audit.totals.exact_costs import Priced, four

WEIGHT, WEIGHT_SQUARED, STAKE, STAKE_SQUARED, LEAST = range(5)  # the last axis of `sums`
EVERYONE = 0
M = TypeVar("M", bound=BaseModel)


def round_significant(value: float, digits: int = 11) -> float:
    """Without the last digits, which depend on the order in which an engine added.

    The first rounding settles values that lie exactly half way in the second.
    """
    return float(f"{float(f'{value:.13g}'):.{digits}g}")


def rounded(kind: type[M], values: Iterable[float]) -> M:
    """Sums as they are stored, given in the order of the fields."""
    return kind(**dict(zip(kind.model_fields, map(round_significant, values), strict=True)))


def amounts(total: float, squares: float) -> Amounts:
    return rounded(Amounts, (total, squares))


def opposed(totals: Floats, squares: Floats) -> list[Amounts]:
    """Two sums that pull opposite ways, neither of them negative.

    Where an error is the cheaper, a sum can be under 0. It then counts for the other side.
    """
    sides = np.where(totals < 0, [1, 0], [0, 1])
    return list(map(amounts, np.bincount(sides, abs(totals), 2), np.bincount(sides, squares, 2)))


@dataclass(frozen=True)
class Additive:
    """Cases and, unless they are all alike, their sums, which have one more axis."""

    cases: Ints
    sums: Floats | None

    def mapped(self, change: Callable[[Any], Any]) -> tuple[Ints, Floats | None]:
        """`change` must leave the axes after those of `cases` alone."""
        return change(self.cases), None if self.sums is None else change(self.sums)

    def __getitem__(self, index: Any) -> Self:
        return type(self)(*self.mapped(lambda array: array[index]))

    @property
    def weights(self) -> Floats:
        return self.cases.astype(float) if self.sums is None else self.sums[..., WEIGHT]


class Tables(Additive):
    """[..., TP FP FN TN]"""

    def stakes(self, cost: Cost, factor: Fraction = Fraction(1)) -> Any:
        """For comparing only, with a miss `factor` times as dear. Exact where cases are alike."""
        if self.sums is None:
            return cost.with_miss_times(factor).whole_stakes(self.cases)
        return self.sums[..., STAKE] * ([float(factor), 1] * 2)

    def errors(self, cost: Cost, factor: Fraction = Fraction(1)) -> Any:
        stakes = self.stakes(cost, factor)
        return stakes[..., 1] + stakes[..., 2]

    def losing(self, cost: Cost, factor: Fraction = Fraction(1), capacity: bool = False) -> Any:
        """Which sets are below baseline. With a capacity, a rival flags what each set does."""
        tp, fp, fn, tn = np.moveaxis(self.stakes(cost, factor), -1, 0)
        flagged, cleared = (self.weights[..., part].sum(axis=-1) for part in np.s_[:2, 2:])
        rival = cleared * (tp - fp) + flagged * (tn - fn) if capacity else tn - fn
        return np.asarray((tp < fp) | (rival < 0), dtype=bool)

    @property
    def flagged_share(self) -> Floats:
        share: Floats = self.weights[..., :2].sum(axis=-1) / self.weights.sum(axis=-1)
        return share

    def priced(self, cost: Cost) -> Priced:
        """Of one table."""
        if self.sums is None:
            return Priced.alike(self.cases.tolist(), cost)
        weights, stakes = (four(rounded(Cells, self.sums[:, kind])) for kind in (WEIGHT, STAKE))
        return Priced.summed(weights, stakes, round_significant(self.sums[:, LEAST].sum()))

    def stored(self, cost: Cost, rival_share: float) -> Sums:
        """Of one table, with each case as a unit.

        Against a rival that flags a share c, a case saves its stake times (flagged − c).
        """
        sums = self.sums
        if sums is None:
            risked = np.array([cost.miss, cost.false_alarm] * 2, dtype=float)
            right = np.array([cost.tp, cost.tn] * 2, dtype=float)
            sums = (self.cases * np.array([[1] * 4, [1] * 4, risked, risked**2, right])).T
        weight, squared, stake, stake_squared, least = sums.T

        def term(share: float) -> Term:
            sides = np.array([[1 - share, 0, 0, share], [0, 1 - share, share, 0]])
            right, wrong = opposed(sides @ stake, sides**2 @ stake_squared)
            return Term(right=right, wrong=wrong)

        return Sums(
            units=int(self.cases.sum()),
            weight=rounded(Cells, weight),
            stake=rounded(Cells, stake),
            least=round_significant(least.sum()),
            squares=rounded(Squares, (squared[cells].sum() for cells in KINDS.values())),
            against_none=term(0),
            against_all=term(rival_share),
        )


# Which of TP, FP, FN and TN make each kind of case.
KINDS = {
    "all": [0, 1, 2, 3],
    "positive": [0, 2],
    "negative": [1, 3],
    "flagged": [0, 1],
    "cleared": [2, 3],
}


def _tables(flagged: Any, cleared: Any, axis: int) -> Any:
    """From two arrays of [set, label, ...], with the four cells at `axis`."""
    return np.stack([flagged[:, 1], flagged[:, 0], cleared[:, 1], cleared[:, 0]], axis=axis)


class Pair(Additive):
    """[set, label, whether the first rule flags, whether the second does]

    Only the cases on which the two differ are sure to be in it.
    """

    def second(self, first: Tables) -> Tables:
        """The tables under the second rule, from those under the first."""

        def moved(array: Any) -> Any:
            flagged = array[:, :, 0, 1] - array[:, :, 1, 0]
            return _tables(flagged, -flagged, 1)

        cases, sums = self.mapped(moved)
        cases = np.maximum(first.cases + cases, 0)  # each may have been rounded
        if sums is None or first.sums is None:
            return Tables(cases, None)
        return Tables(cases, (first.sums + sums) * (cases > 0)[..., None])

    def disputes(self, among: Additive) -> Disputes:
        """Of all these sets together, as a share of the cases in `among`."""
        cases, sums = self.mapped(lambda a: a.sum(axis=0)[[0, 0, 1, 1], [0, 1] * 2, [1, 0] * 2])
        stored: dict[str, Any] = {"n": int(among.cases.sum()), "cases": cases.tolist()}
        if sums is not None and among.sums is not None:
            stakes, squares = sums[:, STAKE], sums[:, STAKE_SQUARED]
            stored["stakes"] = opposed(stakes[:2], squares[:2]) + opposed(stakes[2:], squares[2:])
            stored["weight"] = amounts(among.weights.sum(), among.sums[..., WEIGHT_SQUARED].sum())
            stored["units"] = stored["n"]
        return Disputes(**stored)


class Bins(Additive):
    """[set, label, given decision, score bin]. A score's bin is how many thresholds it meets.

    So the threshold at position i flags the bins after i. Without given decisions, that axis has
    one entry.
    """

    @cached_property
    def sweep(self) -> Tables:
        """[set, threshold]"""

        def at_each(array: Any) -> Any:
            bins = array.sum(axis=2)
            # Adding from both ends leaves an empty cell exactly 0, which subtracting would not.
            flagged = bins[:, :, ::-1].cumsum(axis=2)[:, :, ::-1]
            return _tables(flagged[:, :, 1:], bins.cumsum(axis=2)[:, :, :-1], 2)

        return Tables(*self.mapped(at_each))

    def at(self, position: int | None) -> Tables:
        """At one threshold or, with None, under the given decisions."""
        flags = self.flags(position)
        return Tables(
            *self.mapped(lambda a: _tables(a[:, :, flags].sum(2), a[:, :, ~flags].sum(2), 1))
        )

    def pair(self, first: int | None, seconds: Ints) -> Pair:
        """One rule for all against a threshold for each set; −1 flags everybody."""
        flags = self.flags(first)
        own = np.arange(flags.shape[1]) > seconds[:, None]
        sides = np.stack([~flags, flags]).astype(int), np.stack([~own, own]).astype(int)
        return Pair(*self.mapped(lambda a: np.einsum("sldb...,fdb,tsb->slft...", a, *sides)))

    def flags(self, position: int | None) -> Any:
        decisions, bins = np.indices(self.cases.shape[2:])
        return decisions == 1 if position is None else bins > position

    def share_out(self, position: int, share: float) -> "Bins":
        """Returns the bins with all but `share` of those at a threshold moved just short of it.

        Whole cases are kept in proportion to the labels, and never more than that share of them.
        """
        cases, sums = self.mapped(np.copy)
        tied = self.cases[..., position + 1]
        room = np.floor(share * tied.sum(axis=1) + 1e-6)
        positives = np.minimum(np.rint(share * tied[:, 1]), room)
        kept = np.stack([np.minimum(room - positives, tied[:, 0]), positives], axis=1)
        cases[..., position + 1] = kept
        cases[..., position] += tied - cases[..., position + 1]
        if sums is not None:
            sums[..., position, :] += (1 - share) * sums[..., position + 1, :]
            sums[..., position + 1, :] *= share
        return Bins(cases, sums)

    def without(self, part: "Bins") -> "Bins":
        sums = None if self.sums is None or part.sums is None else self.sums - part.sums
        cases = np.maximum(self.cases - part.cases, 0)  # each may have been rounded
        return Bins(cases, None if sums is None else sums * (cases > 0)[..., None])


@dataclass(frozen=True)
class Counts:
    """One model's cases under one cost structure."""

    cost: Cost
    thresholds: tuple[float, ...]  # from the one that flags most to the one that flags least
    subgroups: tuple[Keyed, ...]
    test: Bins
    validation: Bins
    half: Bins | None  # of the test cases, where their sums could not be divided afterwards
    scores: Floats  # [set, bin]: weight times score, over the test cases
    coarse: tuple[float, ...] = ()  # the thresholds that the audit's own figures can ask for

    @cached_property
    def position(self) -> dict[float, int]:
        return {threshold: index for index, threshold in enumerate(self.thresholds)}

    def share_out(self, score: float, share: float) -> "Counts":
        """Returns the counts in which a threshold at `score` flags `share` of those who have it."""
        position = self.position[score]
        test = self.test.share_out(position, share)
        validation = self.validation.share_out(position, share)
        half = self.half and self.half.share_out(position, share)
        half = half and Bins(np.minimum(half.cases, test.cases), half.sums)
        return replace(self, test=test, validation=validation, half=half)

    def positions(self, thresholds: list[float]) -> Ints:
        return np.array([self.position[threshold] for threshold in thresholds], dtype=np.int64)

    def coarsely(self, cases: Ints) -> Ints:
        """In the bins of the `coarse` thresholds."""
        return np.add.reduceat(cases, [0, *self.positions(list(self.coarse)) + 1], axis=-1)

    @property
    def has_validation(self) -> bool:
        return bool(self.validation.weights[EVERYONE].any())
