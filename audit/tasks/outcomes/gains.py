"""Everything that follows from one set's counts and sums, for many sets at once."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from audit.records.schema import Counted, CountedStructure, Named, Sums
from audit.stats import intervals, unseen
from audit.stats.costs import Cost, Floats
from audit.stats.intervals import ALPHA, NEAR, Terms, as_equal, holm
from audit.tasks.criteria import Criteria
from audit.tasks.outcomes import score_quality
from audit.tasks.outcomes.rates import Sets, rates
from audit.totals.confusion_tables import Tables
from audit.totals.exact_costs import Priced, four


@dataclass(frozen=True)
class Pricing:
    """Prices sets of cases that are part of one structure's test cases."""

    cost: Cost
    overall: Counted
    criteria: Criteria
    capacity: float | None = None
    scores_are_chances: bool = False

    @classmethod
    def of(cls, structure: CountedStructure, cost: Cost, criteria: Criteria) -> "Pricing":
        scores, capacity = structure.scores, structure.capacity
        chances = scores is not None and scores.low >= 0 and scores.high <= 1
        share = capacity.baseline_share if capacity else None
        return cls(cost, structure.overall, criteria, share, chances)

    def priced(self, counted: Counted) -> Priced:
        return Priced.of(counted, self.cost).within(self.capacity, counted is not self.overall)

    def figures(self, sets: Sequence[Counted], family: list[bool]) -> list[dict[str, Any]]:
        """The fields that `Figures` adds. Those in the `family` are adjusted together."""
        if not sets:
            return []
        counted = np.array(family)
        prices = list(map(self.priced, sets))
        terms, effective = self._terms(sets, prices)
        low, high = self.criteria.method.gain_range(terms)
        p_below = intervals.p_below(terms)
        # The two agree in exact arithmetic; this keeps them agreeing in the last binary place.
        high = np.where(p_below < ALPHA, np.minimum(high, -1e-100), np.maximum(high, 0.0))
        p_adjusted = np.full(len(sets), np.nan)
        p_adjusted[counted] = holm(p_below[counted])
        unsettled = counted & (low <= 0) & (high >= 0) & [price.gain != 0 for price in prices]
        n = np.array([sum(four(each)) for each in sets], dtype=float)
        to_settle = np.full(len(sets), np.nan)
        to_settle[unsettled] = intervals.rows_to_settle(terms[unsettled], n[unsettled])
        perfect = list(map(self._perfect_gain, sets, prices))
        scores = score_quality.judged(sets, family, self.scores_are_chances, self.criteria)
        return [
            {
                **self._priced(price),
                **of_scores,
                "n": int(n[i]),
                "gain_low": low[i],
                "gain_high": high[i],
                "p_below": p_below[i],
                "p_adjusted": p_adjusted[i] if counted[i] else None,
                "evidence": intervals.evidence(low[i], high[i], p_adjusted[i])
                if counted[i]
                else "too_small",
                "rows_to_settle": None if np.isnan(to_settle[i]) else int(to_settle[i]),
                "rates": of_set,
                "near_baseline": max(-low[i], high[i]) <= NEAR * perfect[i],
                "perfect_gain": perfect[i],
                "effective_n": (effective if sets[i].sums else n)[i],
            }
            for i, (price, of_set, of_scores) in enumerate(
                zip(prices, rates(Sets.of(sets)), scores, strict=True)
            )
        ]

    def sums(self, counted: Counted) -> Sums:
        if counted.sums:
            return counted.sums
        tables = Tables(np.array(four(counted)), None)
        return tables.stored(self.cost, float(self.priced(counted).rival_share))

    def _terms(self, sets: Sequence[Counted], prices: Sequence[Priced]) -> tuple[Terms, Floats]:
        """Returns the terms of the sets' gains, and their effective numbers of units."""
        alike = 0 if self.capacity is not None else sum(each.sums is None for each in sets)
        if alike:  # estimated groups, which never are, come last
            first = Terms.alike(np.array(list(map(four, sets[:alike])), dtype=float), self.cost)
            if alike == len(sets):
                return first, first.n[0]
            rest, sizes = self._terms(sets[alike:], prices[alike:])
            return Terms.joined([first, rest]), np.concatenate([first.n[0], sizes])
        whole, terms, effective = self.sums(self.overall), [], []
        for _, run in itertools.groupby(range(len(sets)), lambda place: _axis_of(sets[place])):
            places = list(run)
            sums = [self.sums(sets[place]) for place in places]
            if sets[places[0]] is self.overall:
                units = unseen.of_whole(whole, self.cost)
            else:
                shares = [float(prices[place].rival_share) for place in places]
                units = self.criteria.method.unseen_units(sums, shares, whole, self.cost)
            terms.append(Terms.summed(sums, units))
            effective.append(as_equal(list(map(unseen.weight_of, sums)), units.weight)[0])
        return Terms.joined(terms), np.concatenate(effective)

    def _perfect_gain(self, counted: Counted, price: Priced) -> float:
        """A subgroup has the room that the model takes there, and at least the usual share."""
        room, cells = None, counted.weights
        if self.capacity is not None and self.criteria.method.limits_perfect_gain:
            room = max(self.capacity, float(price.rival_share))
        return float(price.perfect_gain(room, (cells.tp + cells.fn) / float(price.weight)))

    def _priced(self, price: Priced) -> dict[str, Any]:
        against_none, against_rival = price.margins
        margins = {"false_alarms": against_none, "misses": against_rival}
        if not price.rival_share:  # that rival is "nobody" again
            del margins["misses"]
        rival = "all" if self.capacity is None else "random"
        is_nobody = against_none < against_rival or not price.rival_share
        efficiency = price.efficiency(self.cost)
        ratio = Fraction(1) if self.cost.by_case else self.cost.miss / self.cost.false_alarm
        return {
            "flagged_share": float(price.flagged_share),
            "cost": float(price.cost),
            "baseline": float(price.cost + price.gain),
            "baseline_policy": "none" if is_nobody else rival,
            "gain": float(price.gain),
            "efficiency": None if efficiency is None else float(efficiency),
            "reasons": [reason for reason, margin in margins.items() if margin < 0],
            "break_even": price.break_even(ratio),
        }


def _axis_of(counted: Counted) -> str | None:
    """Pockets have none, and are taken together as if they were one axis."""
    return counted.axis if isinstance(counted, Named) else None
