"""Audits of generated cases by the product's core, without the query engine's start-up time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from audit.records.schema import Keyed, Part, Scores, Structure
from audit.stats.costs import Cost, Floats, Ints
from audit.stats.grids import ScoreRange
from audit.tasks.criteria import Criteria
from audit.tasks.outcomes.derive_figures import Derivation
from audit.tasks.outcomes.measure_model import Measure
from audit.tasks.outcomes.remedy_search import RemedySearch
from audit.tasks.outcomes.thresholds import ThresholdRule
from audit.totals.confusion_tables import Bins, Counts, Pair
from audit.totals.decision_rules import Decisions

CHANCES = ScoreRange(0, 1, whole=False)


@dataclass(frozen=True)
class Sample:
    label: Ints
    score: Floats
    groups: Ints  # [axis, case], each numbered from 0
    is_test: Ints

    has_people = has_repeated_people = False

    def audited(self, cost: Cost, threshold: float) -> Structure:
        rule = ThresholdRule(threshold, None, False, CHANCES, None)
        coarse = rule.to_count_at([cost])
        edges = tuple(sorted({*coarse, *rule.fine_candidates()}))
        bins, shape = np.searchsorted(edges, self.score, side="right"), (1, len(edges) + 1)
        test, validation = (
            Bins(self._added(bins, shape, rows).astype(int), None)
            for rows in (self.is_test, 1 - self.is_test)
        )
        scores = self._added(bins, shape, self.score * self.is_test).sum(axis=(1, 2))
        counts = Counts(cost, edges, self._names(), test, validation, None, scores, coarse)
        measure = Measure(0, counts, rule, self, Criteria())
        found = measure.structure(Scores(low=0, high=1), remedies=RemedySearch(measure).found())
        return Derivation(found, cost, Criteria()).structure()

    def flags(self, decisions: Decisions) -> Ints:
        flags = self.score >= decisions.threshold
        for each in decisions.overrides:
            own = each.rule == "all" if each.threshold is None else self.score >= each.threshold
            flags = np.where(self.groups[int(each.axis)] == int(each.group), own, flags)
        return flags

    def pairs(self, pairs: Sequence[tuple[Decisions, Decisions]]) -> list[Pair]:
        codes = (2 * self.flags(first) + self.flags(second) for first, second in pairs)
        return [Pair(self._added(code, (2, 2), self.is_test).astype(int), None) for code in codes]

    def _names(self) -> tuple[Keyed, ...]:
        return tuple(
            Keyed(axis=str(axis), group=str(g), parts=(Part(column=str(axis), value=str(g)),))
            for axis, groups in enumerate(self.groups)
            for g in range(groups.max() + 1)
        )

    def _added(self, place: Ints, shape: tuple[int, int], amount: Floats) -> Floats:
        inner = shape[0] * shape[1]
        totals = [
            np.bincount((2 * g + self.label) * inner + place, amount, (g.max() + 1) * 2 * inner)
            for g in [np.zeros_like(self.label), *self.groups]
        ]
        return np.concatenate(totals).reshape(-1, 2, *shape)


def calibrated(random: np.random.Generator, n: int, layout: Sequence[int], test: float) -> Sample:
    """A sound model with a base rate of 20%. `n` cases are tested, a share `test` of them all."""
    size = round(n / test)
    chance = random.beta(0.6, 2.4, size)
    label = (random.random(size) < chance).astype(int)
    groups = np.array([random.permutation(size) % count for count in layout])
    return Sample(label, chance, groups, (np.arange(size) < n).astype(int))
