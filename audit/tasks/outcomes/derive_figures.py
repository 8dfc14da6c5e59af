"""From what was counted to every figure that follows. `audit verify` does this again."""

import itertools
import zlib
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from audit.records.schema import (
    Axis,
    Chance,
    Counted,
    CountedPocket,
    CountedStructure,
    CountedSubgroup,
    Evidence,
    Figures,
    Pocket,
    Remedy,
    Structure,
    Subgroup,
    Summary,
    Unequal,
)
from audit.records.schema.subgroup_keys import fields, members
from audit.stats import permutation
from audit.stats.costs import Cost, CostSpec
from audit.stats.ratios import spread
from audit.tasks.checks import missing_bounds, outcome_as_group
from audit.tasks.criteria import Criteria
from audit.tasks.outcomes import rates, remedy_savings
from audit.tasks.outcomes.both_readings import with_both_readings
from audit.tasks.outcomes.error_gaps import unequal
from audit.tasks.outcomes.gains import Pricing
from audit.text import fold
from audit.totals.exact_costs import Priced

FEW_UNITS = 20


def derive_structure(found: CountedStructure, spec: CostSpec, criteria: Criteria) -> Structure:
    """Returns every figure that follows from what was counted under one cost structure."""
    counted = found.model_copy(update={"cost_columns": spec.columns})
    criteria = replace(criteria, outcome_axes=outcome_as_group.stored_axes(found, spec, criteria))
    return Derivation(counted, spec.cost(found.cost), criteria).structure()


@dataclass(frozen=True)
class Derivation:
    found: CountedStructure
    cost: Cost
    criteria: Criteria

    def structure(self) -> Structure:
        found = self.found
        # The overall row is one test, and is judged however few cases it has.
        [overall] = self._pricing.figures([found.overall], [True])
        draws = {axis: self._draws(axis, places) for axis, places in self._members.items()}
        derived: dict[str, Any] = {
            "name": self.cost.name,
            "cost": self.cost.cells,
            "overall": Figures(**fields(Counted, found.overall) | overall),
            "subgroups": self._subgroups,
            "summary": self._summary(),
            "axes": [self._axis(axis, draws[axis]) for axis in draws],
            "chance": _chance(list(draws.values())),
            "remedies": self._remedies(),
            "discovered": self._pockets(overall["evidence"]),
            "concentrated": _is_concentrated(found.overall),
        }
        return Structure(**fields(CountedStructure, found) | derived)

    @cached_property
    def _pricing(self) -> Pricing:
        return Pricing.of(self.found, self.cost, self.criteria)

    @cached_property
    def _counted(self) -> list[bool]:
        return [self.criteria.judges(subgroup, subgroup.size) for subgroup in self.found.subgroups]

    @cached_property
    def _prices(self) -> list[Priced]:
        return list(map(self._pricing.priced, self.found.subgroups))

    @cached_property
    def _members(self) -> dict[str, list[int]]:
        return members(self.found.subgroups)

    @cached_property
    def _sets(self) -> rates.Sets:
        return rates.Sets.of([self.found.overall, *self.found.subgroups])

    @cached_property
    def _subgroups(self) -> list[Subgroup]:
        found, criteria = self.found.subgroups, self.criteria
        harmful, other = criteria.errors
        tests = unequal(self._sets, found, self._counted, harmful, criteria)
        others: list[Unequal | None] = [None] * len(found)
        if criteria.flag_is is None:
            others = unequal(self._sets, found, self._counted, other, criteria)
        unjudged: dict[str, Any] = {a: {"evidence": "not_judged"} for a in criteria.outcome_axes}
        unscaled: dict[str, Any] = {"scaled": None}
        subgroups = [
            Subgroup(
                **fields(CountedSubgroup, subgroup)
                | figures
                | unjudged.get(subgroup.axis, {})
                | unscaled,
                counted=self._counted[i],
                impact_ratio=self._impact_ratio(i, self._references[subgroup.axis]),
                protected=criteria.protects(subgroup),
                unequal=tests[i],
                unequal_other=others[i],
            )
            for i, (subgroup, figures) in enumerate(
                zip(found, self._pricing.figures(found, self._counted), strict=True)
            )
        ]
        subgroups = missing_bounds.allow_for_missing(subgroups, self.found, self._pricing)
        return with_both_readings(subgroups, found, self._references, criteria)

    def _remedies(self) -> list[Remedy] | None:
        remedies = remedy_savings.judged(self.found, self.cost, self.criteria)
        unsure = {subgroup.key for subgroup in self._subgroups if subgroup.turns_on_missing}
        return remedies and [r for r in remedies if unsure.isdisjoint(s.key for s in r.subgroups)]

    def _pockets(self, overall: Evidence) -> list[Pocket]:
        chosen = self.found.search.chosen if self.found.search else ()
        family = [pocket.size >= self.criteria.min_n for pocket in chosen]
        return [
            Pocket(**fields(CountedPocket, pocket) | figures)
            for pocket, figures in zip(chosen, self._pricing.figures(chosen, family), strict=True)
            if figures["evidence"] == "confirmed_below" and not self._is_told(pocket, overall)
        ]

    def _is_told(self, pocket: CountedPocket, overall: Evidence) -> bool:
        """Whether it repeats a confirmed loss, or is no narrower than a likely one."""
        repeated = {name.key for name in pocket.repeats}
        return (pocket.repeats_overall and overall == "confirmed_below") or any(
            s.evidence == "confirmed_below"
            or (s.evidence == "likely_below" and len(pocket.conditions) <= len(s.parts))
            for s in self._subgroups
            if s.key in repeated
        )

    def _favourable_share(self, place: int) -> Fraction:
        flagged = self._prices[place].flagged_share
        return flagged if self.criteria.flag_is == "favourable" else 1 - flagged

    @cached_property
    def _references(self) -> dict[str, int | None]:
        named = self.criteria.named_references(self.found.subgroups, self._counted)
        shares = [(self._favourable_share(i), s.n) for i, s in enumerate(self.found.subgroups)]
        chosen = (
            self.criteria.choose_references(self.found.subgroups, shares, self._counted) | named
        )
        return {
            axis: chosen[axis] if sum(self._counted[place] for place in places) > 1 else None
            for axis, places in self._members.items()
        }

    def _impact_ratio(self, place: int, reference: int | None) -> float | None:
        if reference is None or not self._favourable_share(reference):
            return None
        return float(self._favourable_share(place) / self._favourable_share(reference))

    def _draws(self, axis: str, places: list[int]) -> permutation.Draws | None:
        """The permutation test needs equal weights and prices, known groups and no capacity."""
        if self.found.overall.sums or self.found.capacity or self.criteria.axes:
            return None
        sizes = self._sets.cases[[place + 1 for place in places if self._counted[place]]]
        seed = zlib.crc32(fold(axis).encode())  # the order of the axes changes nothing
        return permutation.Draws.for_axis(
            self._sets.cases[0], sizes, self.cost, seed, self.criteria.is_mirrored
        )

    def _axis(self, axis: str, draws: permutation.Draws | None) -> Axis:
        counted = [place for place in self._members[axis] if self._counted[place]]
        subgroups, n, reference = self._subgroups, self.found.overall.n, self._references[axis]
        return Axis(
            axis=axis,
            gap=spread(self._prices[place].gain for place in counted),
            chance=_chance([draws]),
            uncounted_share=(n - sum(subgroups[place].n for place in counted)) / n,
            reference=None if reference is None else subgroups[reference].group,
            protected=subgroups[self._members[axis][0]].protected,
            gives_outcome=axis in self.criteria.outcome_axes,
            **rates.measures(self._sets.weights[1:][counted]),
        )

    def _summary(self) -> Summary:
        prices = list(itertools.compress(self._prices, self._counted))
        gains = [price.gain for price in prices]
        extras = [s.extra for s in self._subgroups if s.counted and s.extra is not None]
        perfect = [] if self.found.capacity else [price.perfect.gain for price in prices]
        return Summary(
            counted=len(gains),
            below_baseline=sum(s.counted and s.is_below for s in self._subgroups),
            best_gain=float(max(gains)) if gains else None,
            worst_gain=float(min(gains)) if gains else None,
            gap=spread(gains),
            perfect_gap=spread(perfect),
            own_lower=sum(extra > 0 for extra in extras),
            own_same=sum(extra == 0 for extra in extras),
            own_higher=sum(extra < 0 for extra in extras),
        )


def _chance(draws: list[permutation.Draws | None]) -> Chance:
    return permutation.summarise([each for each in draws if each])


def _is_concentrated(overall: Counted) -> bool:
    """Whether a term's (Σ|X|)² / ΣX² is under 20, and under a quarter of the units in it."""
    if not (sums := overall.sums):
        return False
    flagged = overall.tp + overall.fp
    for term, cases in [(sums.against_none, flagged), (sums.against_all, overall.n - flagged)]:
        total = term.right.total + term.wrong.total
        squares = term.right.squares + term.wrong.squares
        if total**2 < squares * min(FEW_UNITS, cases * sums.units / overall.n / 4):
            return True
    return False
