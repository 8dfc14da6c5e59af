"""Choosing remedies on some cases, and counting on others what they would change."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from audit.conclude.order import watched
from audit.records.schema import (
    CountedRemedy,
    Disputes,
    Named,
    Override,
    Structure,
    TradeOff,
    TradeOffPoint,
)
from audit.records.schema.subgroup_keys import members, only_name
from audit.stats.costs import Ints
from audit.stats.paired import difference
from audit.tasks.outcomes import remedy_savings
from audit.tasks.outcomes.error_gaps import AT_RISK, unequal
from audit.tasks.outcomes.measure_model import Measure
from audit.tasks.outcomes.rates import Sets
from audit.totals.confusion_tables import EVERYONE, KINDS, Bins, Tables, round_significant
from audit.totals.decision_rules import Decisions

MOST_TRADE_OFF_POINTS = 40


class Tried(NamedTuple):
    decisions: Decisions
    disputes: Disputes
    among: int  # remedies of its kind
    flagged_share: float


@dataclass(frozen=True)
class RemedySearch:
    audited: Measure

    def found(self) -> list[CountedRemedy]:
        """The best shared threshold, and an override for each axis on which a subgroup loses."""
        audited, found = self.audited, []
        if self._shared:
            after = audited.counts.test.at(audited.position(self._shared.decisions.threshold))
            found.append(self._remedy(self._shared, after))
        pairs = zip(self.to_recount, audited.rows.pairs(self.to_recount), strict=True)
        recounted = {remedy: pair.second(audited.tables) for (_, remedy), pair in pairs}
        return found + [self._remedy(o, recounted.get(o.decisions)) for o in self._overrides]

    @property
    def decisions(self) -> list[Decisions]:
        """Those of each remedy that is found."""
        return [tried.decisions for tried in (self._shared, *self._overrides) if tried]

    @cached_property
    def to_recount(self) -> list[tuple[Decisions, Decisions]]:
        """What an override does on the other axes takes a count, spent only on the worthwhile."""
        audited, cost = self.audited, self.audited.cost
        shared = difference(self._shared.disputes, cost) if self._shared else None
        return [
            (audited.decisions, tried.decisions)
            for tried in self._overrides
            for saved, low, _ in [remedy_savings.saving(tried.disputes, tried.among, cost)]
            if remedy_savings.is_worthwhile(saved, low, shared)
        ]

    @cached_property
    def _shared(self) -> Tried | None:
        audited, counts = self.audited, self.audited.counts
        if not (audited.rule.ranks and self._can_choose):
            return None
        best = audited.rule.best(self._sides[0], counts, audited.decisions.threshold)
        remedy = audited.decide_at(best)
        return self._tried(remedy, [EVERYONE], counts.positions([best]), 1)

    @property
    def _can_choose(self) -> bool:
        return all(bins.weights[EVERYONE].any() for bins in self._sides)

    @cached_property
    def _sides(self) -> tuple[Bins, Bins]:
        """The cases that choose, and those that price."""
        counts, criteria = self.audited.counts, self.audited.criteria
        if counts.has_validation:
            return counts.validation, counts.test
        half = counts.half
        if half is None:  # only a person's cases must be divided by the query, to stay together
            half = criteria.method.random_half(counts, criteria.is_mirrored)
        return half, counts.test.without(half)

    @property
    def _position(self) -> int | None:
        return self.audited.position(self.audited.decisions.threshold)

    def _tried(self, remedy: Decisions, sets: list[int], positions: Ints, among: int) -> Tried:
        """The remedy gives each of these sets the threshold at its position."""
        audited, pricing = self.audited, self._sides[1]
        if audited.rows.has_repeated_people:
            half = not audited.counts.has_validation
            disputes = audited.rows.remedy_disputes(audited.decisions, remedy, half)
        else:
            disputes = pricing[sets].pair(self._position, positions).disputes(pricing[EVERYONE])
        pair = audited.counts.test[sets].pair(self._position, positions)
        weights, after = audited.tables.weights, pair.second(audited.tables[sets]).weights
        flagged = weights[EVERYONE, :2].sum() + (after - weights[sets])[:, :2].sum()
        return Tried(remedy, disputes, among, round_significant(flagged / weights[EVERYONE].sum()))

    @cached_property
    def _overrides(self) -> list[Tried]:
        """Under a capacity there are none, as they could flag too many."""
        audited, cost, criteria = self.audited, self.audited.cost, self.audited.criteria
        if audited.rule.capacity is not None or not self._can_choose:
            return []
        tables = self._sides[0].at(self._position)
        losing = tables.losing(cost) & (tables.cases.sum(axis=1) >= criteria.min_n)
        axes = [
            sets
            for places in members(audited.counts.subgroups).values()
            if audited.counts.subgroups[places[0]].axis not in criteria.outcome_axes
            if len(places) > 1 and (sets := [place + 1 for place in places if losing[place + 1]])
        ]
        found = []
        for sets in axes:
            overrides, positions = zip(*map(self._override, sets), strict=True)
            remedy = audited.decisions._replace(overrides=overrides)
            found.append(self._tried(remedy, sets, np.array(positions), len(axes)))
        return sorted(found, key=lambda tried: tried.decisions.overrides[0].axis)

    def _override(self, place: int) -> tuple[Override, int]:
        """The subgroup's baseline rule, unless a threshold of its own is clearly cheaper.

        Among 200 candidates one always looks a little cheaper on the cases that chose it.
        """
        audited, counts = self.audited, self.audited.counts
        own, name = self._sides[0][place : place + 1], dict(counts.subgroups[place - 1])
        nobody, everybody = len(counts.thresholds), -1
        errors = [own.at(position).errors(audited.cost)[0] for position in (nobody, everybody)]
        rule: Literal["none", "all"] = "none" if errors[0] < errors[1] else "all"
        baseline = nobody if rule == "none" else everybody
        if audited.rule.ranks:
            best = audited.rule.best(own, counts, None)
            disputes = own.pair(baseline, counts.positions([best])).disputes(own)
            if remedy_savings.saving(disputes, 1, audited.cost)[1] > 0:
                return Override(**name, rule="threshold", threshold=best), counts.position[best]
        return Override(**name, rule=rule, threshold=None), baseline

    def _remedy(self, tried: Tried, after: Tables | None) -> CountedRemedy:
        audited, (_, threshold, overrides, _) = self.audited, tried.decisions
        before = self._sides[1][:1].at(self._position)[EVERYONE].priced(audited.cost).cost
        return CountedRemedy(
            kind="override" if overrides else "threshold",
            threshold=None if overrides and audited.rule.source == "decisions" else threshold,
            subgroups=overrides,
            chosen_on="validation" if audited.counts.has_validation else "half",
            tried=tried.among,
            disputes=tried.disputes,
            cost=float(before) - difference(tried.disputes, audited.cost),
            flagged_share=tried.flagged_share,
            followed_up=after is not None,
            still_below=() if after is None else self._below(after),
            still_unequal=() if after is None else self._unequal(after),
        )

    def _below(self, after: Tables) -> tuple[Named, ...]:
        audited = self.audited
        losing = after[1:].losing(audited.cost, capacity=audited.rule.capacity is not None)
        named = zip(audited.counts.subgroups, losing, audited.counted, strict=True)
        below = (only_name(name) for name, loses, counts in named if loses and counts)
        return tuple(sorted(below, key=lambda name: name.axis))

    def _unequal(self, after: Tables) -> tuple[Named, ...]:
        audited, names = self.audited, self.audited.counts.subgroups
        # Who is at risk of an error does not depend on the decisions.
        sets = replace(Sets.of(audited.sets), cases=after.cases, weights=after.weights)
        tests = unequal(sets, names, audited.counted, audited.criteria.errors[0], audited.criteria)
        return tuple(
            only_name(names[place]) for place in audited.criteria.method.standing_out(names, tests)
        )


def trade_off(audited: Measure, structure: Structure) -> TradeOff | None:
    """For the gravest disparity: both rates and the cost, at thresholds across the scores."""
    gravest = [
        among[place]
        for among in (watched(structure.subgroups), structure.subgroups)
        for place in audited.criteria.method.standing_out(among, [s.unequal for s in among])
        if not among[place].scaled  # which is not counted by threshold
    ]
    if not (audited.rule.ranks and gravest and (test := gravest[0].unequal)):
        return None
    counts, keys = audited.counts, [subgroup.key for subgroup in structure.subgroups]
    rival = keys.index((gravest[0].axis, test.reference)) + 1 if test.reference else EVERYONE
    sweep = counts.test[[EVERYONE, keys.index(gravest[0].key) + 1, rival]].sweep
    everyone, own, rest = sweep.weights
    rest = rest if test.reference else np.maximum(everyone - own, 0)
    [wronged], kind = AT_RISK[test.error]
    at_risk = KINDS[kind]
    # One threshold for each fortieth of the cases flagged, so that the points are spread evenly.
    candidates = audited.rule.fine_candidates()
    shares = sweep[EVERYONE].flagged_share[counts.positions(candidates)]
    shown = {
        np.ceil(share * MOST_TRADE_OFF_POINTS): threshold
        for threshold, share in zip(candidates, shares, strict=True)
        if 0 < share < 1
    }
    marked = [audited.decisions.threshold, *(r.threshold for r in structure.remedies or ())]
    points = []
    for threshold in sorted({*shown.values(), *(t for t in marked if t is not None)}):
        at = counts.position[threshold]
        rate, rest_rate = (
            round_significant(side[at, wronged] / side[at, at_risk].sum()) for side in (own, rest)
        )
        cost = float(sweep[EVERYONE, at].priced(audited.cost).cost)
        points.append(TradeOffPoint(threshold=threshold, cost=cost, rate=rate, rest_rate=rest_rate))
    return TradeOff(**dict(only_name(gravest[0])), error=test.error, points=tuple(points))
