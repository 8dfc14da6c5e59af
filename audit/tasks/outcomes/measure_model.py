"""One model under one cost structure: choosing its threshold, and reading off what is stored."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from audit.records.schema import (
    Capacity,
    Counted,
    CountedStructure,
    CountedSubgroup,
    Flips,
    MoreCapacity,
    Scores,
    Sensitivity,
    SubgroupFlips,
    SweepPoint,
    Threshold,
)
from audit.stats.costs import CELLS, Cost
from audit.tasks.criteria import Criteria
from audit.tasks.outcomes import score_quality
from audit.tasks.outcomes.recount import Recount
from audit.tasks.outcomes.thresholds import MISS_FACTORS, ThresholdRule
from audit.totals.confusion_tables import EVERYONE, Counts, Tables, round_significant
from audit.totals.decision_rules import Decisions, Tie
from audit.totals.exact_costs import Priced


def share_out(counts: Counts, tie: Tie | None) -> Counts:
    return counts.share_out(tie.score, tie.share) if tie else counts


@dataclass(frozen=True)
class Measure:
    model: int
    as_scored: Counts
    rule: ThresholdRule
    rows: Recount
    criteria: Criteria

    @property
    def cost(self) -> Cost:
        return self.as_scored.cost

    @property
    def tie(self) -> Tie | None:
        """The tie at the capacity's limit, if the audit chooses the threshold."""
        return (
            self.rule.ties.get(self.rule.capacity or 0) if self.rule.source == "capacity" else None
        )

    @cached_property
    def counts(self) -> Counts:
        """With that tie shared out."""
        return share_out(self.as_scored, self.tie)

    def decide_at(self, threshold: float | None) -> Decisions:
        tie = self.tie
        return Decisions(self.model, threshold, (), tie if tie and tie.score == threshold else None)

    @cached_property
    def decisions(self) -> Decisions:
        return self.decide_at(self.rule.choose(self.counts))

    def position(self, threshold: float | None) -> int | None:
        return None if threshold is None else self.counts.position[threshold]

    @cached_property
    def tables(self) -> Tables:
        return self.counts.test.at(self.position(self.decisions.threshold))

    @cached_property
    def sets(self) -> list[Counted]:
        """Everyone, and each subgroup."""
        found = list(self.count_sets(self.tables).values())
        if self.rule.ranks:
            is_turned = self.rule.lower_is_flagged and self.rule.everywhere.in_unit_interval
            scores = score_quality.measured(self.as_scored, self.criteria.min_n, is_turned)
            found = [counted | more for counted, more in zip(found, scores, strict=True)]
        return [Counted(**counted) for counted in found]

    @property
    def price(self) -> Priced:
        """Everyone's, from the sums as they are stored."""
        return Priced.of(self.sets[EVERYONE], self.cost).within(self._capacity, False)

    def count_sets(self, tables: Tables, period: int | None = None) -> dict[int, dict[str, Any]]:
        """Returns the fields of `Counted`, by place, for each set that has a case."""
        rows, capacity = self.rows, self._baseline_share(tables)
        people = rows.people(self.decisions, capacity, period) if rows.has_repeated_people else {}
        found: dict[int, dict[str, Any]] = {
            place: dict(zip(CELLS, cases, strict=True), n=sum(cases))
            for place, cases in enumerate(tables.cases.tolist())
            if sum(cases) and tables.weights[place].any()
        }
        for place, counted in found.items():
            if tables.sums is not None or people:
                price = tables[place].priced(self.cost).within(capacity, place != EVERYONE)
                sums = tables[place].stored(self.cost, float(price.rival_share))
                counted["sums"] = sums.model_copy(update=people[place]._asdict() if people else {})
            if rows.has_people:
                counted["people"] = people[place].units if people else counted["n"]
        return found

    @cached_property
    def counted(self) -> list[bool]:
        named = zip(self.counts.subgroups, self.sets[1:], strict=True)
        return [self.criteria.judges(name, subgroup.size) for name, subgroup in named]

    def structure(self, scores: Scores | None, **more: Any) -> CountedStructure:
        overall, *subgroups = self.sets
        named = zip(self.counts.subgroups, subgroups, self._own_thresholds(), strict=True)
        return CountedStructure(
            name=self.cost.name,
            cost=self.cost.cells,
            threshold=self._threshold(),
            scores=scores,
            wrong_way=self._runs_wrong_way(),
            sweep=tuple(self._sweep()),
            overall=overall,
            subgroups=tuple(CountedSubgroup(**dict(a), **dict(b), **own) for a, b, own in named),
            sensitivity=tuple(self._sensitivity()),
            capacity=self._more_capacity(),
            **more,
        )

    def flips(self, other: "Measure") -> Flips:
        """Thresholds on one score nest, so the cases that flip are the difference in flags."""
        flipped = np.abs(self.tables.cases - other.tables.cases)[:, :2]
        n, *sizes = flipped.sum(axis=1).tolist()
        subgroups = zip(self.counts.subgroups, sizes, self.sets[1:], strict=True)
        return Flips(
            between=(self.cost.name, other.cost.name),
            n=n,
            positive=int(flipped[EVERYONE, 0]),
            subgroups=tuple(
                SubgroupFlips(**dict(name), n=n, share=n / counted.n)
                for name, n, counted in subgroups
            ),
        )

    @cached_property
    def _capacity(self) -> float | None:
        return self._baseline_share(self.tables)

    def _baseline_share(self, tables: Tables) -> float | None:
        """A rule that was given may flag more than the capacity. Its rival then does too."""
        if self.rule.capacity is None or (self.rule.source == "capacity" and tables is self.tables):
            return self.rule.capacity
        return max(self.rule.capacity, round_significant(float(tables[EVERYONE].flagged_share)))

    def _threshold(self) -> Threshold:
        rule, value = self.rule, self.decisions.threshold
        assert rule.source is not None
        at_edge, finer = False, None
        if rule.source == "validation" and value is not None:
            candidates = rule.candidates(self.cost)
            ends = candidates[0], candidates[-1]
            if at_edge := value in ends or self.sets[EVERYONE].flags_all_or_none:
                finer = rule.finer_candidates(self.cost, value)
        return Threshold(
            value=None if rule.source == "decisions" else value,
            source=rule.source,
            at_edge=at_edge,
            try_candidates=finer,
            tie_share=self.decisions.tie.share if self.decisions.tie else None,
        )

    def _runs_wrong_way(self) -> bool:
        """Judged on the audit's own thresholds, and on any given decisions."""
        overall, bins = self.sets[EVERYONE], self.as_scored.test.cases[EVERYONE]
        views = [self.counts.coarsely(bins.sum(axis=1)), bins.sum(axis=2)]
        return any(score_quality.runs_wrong_way(view, overall.size / overall.n) for view in views)

    def _sweep(self) -> Iterator[SweepPoint]:
        counts = self.counts
        test, validation = (bins[:1].sweep[EVERYONE] for bins in (counts.test, counts.validation))
        for threshold in sorted(self.rule.candidates(self.cost)):
            at = counts.position[threshold]
            priced = test[at].priced(self.cost)
            held = float(validation[at].priced(self.cost).cost) if counts.has_validation else None
            yield SweepPoint(
                threshold=threshold,
                validation_cost=held,
                test_cost=float(priced.cost),
                flagged_share=float(priced.flagged_share),
            )

    def _own_thresholds(self) -> Iterator[dict[str, Any]]:
        """Under a capacity there are none: together they could flag too many."""
        counts, cost, rule = self.counts, self.cost, self.rule
        candidates = rule.candidates(cost) if rule.capacity is None else []
        can_choose = np.asarray(counts.validation.weights.any(axis=(1, 2, 3))) & bool(candidates)
        if can_choose[EVERYONE]:
            cheapest = rule.cheapest(counts.validation, candidates, counts)
            chosen = counts.positions(candidates)[cheapest]
            in_use = self.decisions.threshold
            best = rule.best(counts.validation, counts, in_use) if rule.ranks else in_use
            shared = counts.test.at(self.position(best))
        for place in range(1, len(can_choose)):
            if not can_choose[place]:
                yield dict.fromkeys(["own_threshold", "own_cost", "extra"])
                continue
            own_cost = counts.test.sweep[place, chosen[place]].priced(cost).cost
            yield {
                "own_threshold": counts.thresholds[chosen[place]],
                "own_cost": float(own_cost),
                "extra": float(self.tables[place].priced(cost).cost - own_cost),
                "shared_cost": float(shared[place].priced(cost).cost),
            }

    def _sensitivity(self) -> Iterator[Sensitivity]:
        for factor in MISS_FACTORS:
            threshold = self.rule.choose(self.counts, factor)
            tables = self.counts.test.at(self.position(threshold))
            overall = tables[EVERYONE].priced(self.cost).within(self._capacity, False)
            losing = tables[1:].losing(self.cost, factor, self._capacity is not None)
            yield Sensitivity(
                ratio=float(self.cost.miss * factor / self.cost.false_alarm),
                threshold=None if self.rule.source == "decisions" else threshold,
                gain=float(overall.with_miss_times(factor).gain),
                below_baseline=int(losing[self.counted].sum()),
            )

    def _more_capacity(self) -> Capacity | None:
        if self.rule.capacity is None or self._capacity is None:
            return None

        def within(share: float) -> tuple[float, Fraction]:
            counts = share_out(self.as_scored, self.rule.ties.get(share))
            threshold = self.rule.within(share, counts, Fraction(1))
            tables = counts.test[:1].at(counts.position[threshold])
            return threshold, tables[EVERYONE].priced(self.cost).cost

        more = []
        if self.rule.ranks:
            # Against the best use of today's room, which a given threshold may not be.
            _, today = within(self.rule.capacity)
            for share in self.rule.capacities[1:]:
                threshold, cost = within(share)
                saving = float(today - cost)
                more.append(MoreCapacity(share=share, threshold=threshold, saving=saving))
        return Capacity(share=self.rule.capacity, baseline_share=self._capacity, more=tuple(more))
