"""Where the threshold comes from, and the candidates it is chosen among."""

import bisect
import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from typing import Literal

from audit.errors import AuditError
from audit.records.schema import ThresholdSource
from audit.stats.costs import Cost, Ints
from audit.stats.grids import ScoreRange, grid
from audit.stats.paired import difference, paired_range
from audit.totals.confusion_tables import EVERYONE, Bins, Counts, round_significant
from audit.totals.decision_rules import Tie

MISS_FACTORS = tuple(Fraction(2) ** power for power in range(-3, 4))
DECISION_CUT = 0.5  # parts the 0s from the 1s
FINE = "fine"
FEWEST_RUNGS = 20
MORE_CAPACITY = (1.25, 1.5, 2)
A_TENTH = 0.1
# Fine candidates for chances, in ten-thousandths: closest near 0 and 1, where rare events lie.
_RUNGS = [1, 2, 5, 10, 20, 30, *range(50, 4001, 50), *range(4100, 5001, 100)]
LADDER = sorted({end / 10_000 for rung in _RUNGS for end in (rung, 10_000 - rung)})
LADDER_STEP = Decimal("0.005")


@dataclass(frozen=True)
class ThresholdRule:
    """What the user asked for, together with what the scores turned out to be."""

    fixed: float | None
    given_candidates: tuple[float, ...] | Literal["fine"] | None
    lower_is_flagged: bool
    everywhere: ScoreRange
    validation: ScoreRange | None
    capacity: float | None = None
    decided: bool = False  # the decisions are given, in a column of their own
    rescues: bool = True  # default candidates that all miss the scores give way to fine ones
    rank_cuts: tuple[float, ...] = ()
    ties: Mapping[float, Tie] = field(default_factory=dict)  # by capacity
    adds_fine: bool = False  # to the default candidates

    @property
    def needs_ranks(self) -> bool:
        """True if the audit's own candidates are the fine ones, which no scale may then change."""
        return self.given_candidates == FINE or self.capacity is not None

    @property
    def capacities(self) -> list[float]:
        """The capacity, and the larger ones that are priced beside it."""
        if self.capacity is None:
            return []
        more = (round_significant(self.capacity * factor) for factor in MORE_CAPACITY)
        return [self.capacity, *(share for share in more if share < 1)]

    @property
    def scores(self) -> ScoreRange:
        """Test scores shape the grid only where it chooses nothing."""
        return self.validation or self.everywhere

    @property
    def ranks(self) -> bool:
        """Whether there is a score that is more than a decision."""
        return not self.everywhere.binary

    @property
    def source(self) -> ThresholdSource | None:
        if self.fixed is not None:
            return "fixed"
        if self.decided or self.everywhere.binary:
            return "decisions"
        if self.capacity is not None:
            return "capacity"
        if self.validation:
            return "validation"
        return "costs" if self.everywhere.in_unit_interval else None

    def candidates(self, cost: Cost) -> list[float]:
        """In the order in which ties are settled."""
        if self.source == "decisions" and not self.ranks:
            return []
        if isinstance(self.given_candidates, tuple):
            return self._ordered(self.given_candidates)
        if self.needs_ranks:
            return self.fine_candidates()
        default = self._default_candidates(cost)
        return self._ordered([*default, *self.fine_candidates()]) if self.adds_fine else default

    def _default_candidates(self, cost: Cost) -> list[float]:
        scores = self.scores
        if not scores.in_unit_interval:
            return self._ordered(grid(*scores.round_steps(100)))
        ideal = self._calibrated(cost)
        tenths = (Fraction(odd, 20) for odd in range(1, 20, 2))
        ends = [*_towards_zero(ideal), *(1 - step for step in _towards_zero(1 - ideal))]
        usual = self._ordered(map(float, [*tenths, *ends]))
        all_miss = scores.low < scores.high and not any(map(scores.holds, usual))
        return self.fine_candidates() if all_miss and self.rescues else usual

    def fine_candidates(self) -> list[float]:
        """Those cut by rank, the round ones, or both where the round ones leave cases crowded."""
        if self.rank_cuts and self.needs_ranks:
            return self._ordered(self.rank_cuts)
        return self._ordered([*self.round_candidates(), *self.rank_cuts])

    def prefer_fine(self, counts: Counts) -> "ThresholdRule":
        """Returns the rule with the fine candidates too, if one of them is clearly, and by a
        tenth, cheaper on the validation rows. The audit's own grid must not fail a model.
        """
        if self.source != "validation" or self.given_candidates is not None:
            return self
        rows, default = counts.validation[:1], self.choose(counts)
        assert default is not None
        usual, best = counts.position[default], counts.positions([self.best(rows, counts, default)])
        disputes = rows.pair(usual, best).disputes(rows)
        (low,), _ = paired_range([disputes], counts.cost)
        mistakes = float(rows.at(usual)[EVERYONE].priced(counts.cost).mistakes)
        is_cheaper = low > 0 and difference(disputes, counts.cost) >= A_TENTH * mistakes
        return replace(self, adds_fine=bool(is_cheaper))

    def round_candidates(self) -> list[float]:
        """Up to 200 round values across the scores. The last flags none of them."""
        scores = self.scores
        first, last, step = self.fine_steps()
        values = grid(first - step, last + step, step)
        if self._has_ladder:
            values = (-float(step), 0.0, *LADDER, 1.0, 1 + float(step))
        start = bisect.bisect_left(values, scores.low) - 1
        end = bisect.bisect_right(values, scores.high) + 1
        across = self._ordered(values[max(start, 0) : end])
        # Where the lowest score is itself round, the value before it flags no more.
        return across[1:] if across[1:] and across[1] in (scores.low, scores.high) else across

    def fine_steps(self) -> tuple[Decimal, Decimal, Decimal]:
        """A regular grid on which most fine candidates lie."""
        if self._has_ladder:
            return Decimal(0), Decimal(1), LADDER_STEP
        return self.scores.round_steps(196)

    @property
    def _has_ladder(self) -> bool:
        scores = self.scores
        return scores.in_unit_interval and sum(map(scores.holds, LADDER)) >= FEWEST_RUNGS

    def to_count_at(self, costs: Iterable[Cost]) -> tuple[float, ...]:
        """Every threshold that the audit's own figures under these costs can ask for."""
        if self.source == "decisions" and not self.ranks:
            return () if self.decided else (DECISION_CUT,)
        needed = set() if self.fixed is None else {self.fixed}
        for cost, factor in itertools.product(costs, MISS_FACTORS):
            varied = cost.with_miss_times(factor)
            needed.update(self.candidates(varied))
            if self.source == "costs" or self._might_use_costs(cost):
                needed.add(float(self._calibrated(varied)))
        return tuple(self._ordered(needed))

    def _might_use_costs(self, cost: Cost) -> bool:
        """Counted anyway, so that finding no validation rows costs no second pass."""
        return self.source == "validation" and self.scores.in_unit_interval and not cost.by_case

    def choose(self, counts: Counts, factor: Fraction = Fraction(1)) -> float | None:
        """With a miss `factor` times as dear. None stands for the given decisions."""
        cost = counts.cost.with_miss_times(factor)
        if self.fixed is not None or self.decided:
            return self.fixed
        if self.source == "decisions":
            return DECISION_CUT
        if self.source == "costs":
            return float(self._calibrated(cost))
        if self.capacity is not None:
            return self.within(self.capacity, counts, factor)
        return self._cheapest_overall(counts.validation, self.candidates(cost), counts, factor)

    def within(self, share: float, counts: Counts, factor: Fraction) -> float:
        """The cheapest that flags at most `share`; with no validation rows, the fullest."""
        candidates = self._allowed(self.candidates(counts.cost), share, counts)
        if not counts.has_validation:
            return candidates[0]
        return self._cheapest_overall(counts.validation, candidates, counts, factor)

    def best(self, choosing: Bins, counts: Counts, in_use: float | None) -> float:
        """The cheapest of all candidates for the first set. In a tie, the one in use stays."""
        candidates = self._ordered([*self.fine_candidates(), *self.candidates(counts.cost)])
        candidates = candidates if in_use is None else [in_use, *candidates]
        if self.capacity is not None:
            candidates = self._allowed(candidates, self.capacity, counts)
        return self._cheapest_overall(choosing, candidates, counts, Fraction(1))

    def cheapest(
        self,
        choosing: Bins,
        candidates: list[float],
        counts: Counts,
        factor: Fraction = Fraction(1),
    ) -> Ints:
        """For each set, the place of the first candidate that costs least."""
        errors = choosing.sweep[:, counts.positions(candidates)].errors(counts.cost, factor)
        if choosing.sums is not None:  # sums that differ only by rounding are a tie
            errors = errors > errors.min(axis=-1, keepdims=True) * (1 + 1e-11)
        places: Ints = errors.argmin(axis=-1)
        return places

    def _cheapest_overall(
        self, choosing: Bins, candidates: list[float], counts: Counts, factor: Fraction
    ) -> float:
        return candidates[int(self.cheapest(choosing[:1], candidates, counts, factor)[0])]

    def _allowed(self, candidates: list[float], share: float, counts: Counts) -> list[float]:
        bins = counts.validation if counts.has_validation else counts.test
        flagged = bins[:1].sweep[EVERYONE].flagged_share[counts.positions(candidates)]
        if allowed := list(itertools.compress(candidates, flagged <= share * (1 + 1e-10))):
            return allowed
        raise AuditError(
            f"Every one of --candidates flags more than the --capacity of {share:.4g} of the "
            "cases. Add stricter candidates, or leave --candidates out."
        )

    def finer_candidates(self, cost: Cost, chosen: float) -> str | None:
        """A `--candidates` range that could find what the present ones hide."""
        present, scores = sorted(self.candidates(cost)), self.scores
        if self.rank_cuts and self.rank_cuts[0] in present:  # they already cover every rank
            return None
        step = scores.round_steps(500)[2]
        # Where the grid's end is already finer than that, look only at the scores around it.
        if len(present) > 1 and scores.low < chosen < scores.high:
            if chosen == present[0] and present[1] - chosen <= step:
                scores = replace(scores, high=present[1])
            elif chosen == present[-1] and chosen - present[-2] <= step:
                scores = replace(scores, low=present[-2])
        steps = scores.round_steps(500)
        if set(grid(*steps)) <= set(present):
            return None
        return ":".join(f"{part.normalize():f}" for part in steps)

    def _calibrated(self, cost: Cost) -> Fraction:
        return 1 - cost.break_even_chance if self.lower_is_flagged else cost.break_even_chance

    def _ordered(self, values: Iterable[float]) -> list[float]:
        return sorted(set(values), reverse=self.lower_is_flagged)


def _towards_zero(ideal: Fraction) -> Iterator[Fraction]:
    """0.02, 0.01, 0.005, ... down to a tenth of an ideal threshold that lies under the grid."""
    if ideal < Fraction(1, 20):
        steps = (Fraction(1, d * 10**power) for power in itertools.count(1) for d in (5, 10, 20))
        yield from itertools.takewhile(lambda step: step >= ideal / 10, steps)
