"""Adding estimated groups to a structure that was counted without them."""

from collections.abc import Sequence

from audit.conclude.order import error_gaps
from audit.records.schema import CountedRemedy, CountedStructure, CountedSubgroup
from audit.records.schema.subgroup_keys import only_name
from audit.stats.costs import CostSpec
from audit.tasks.outcomes.derive_figures import derive_structure
from audit.tasks.outcomes.estimated_counts import EstimatedAxis
from audit.tasks.outcomes.recount import Recount
from audit.tasks.outcomes.remedy_search import RemedySearch
from audit.tasks.outcomes.thresholds import MISS_FACTORS
from audit.totals.decision_rules import Decisions


class EstimatedGroups:
    """One pass counts them under every rule that the structure tells of."""

    def __init__(self, search: RemedySearch, rows: Recount, found: CountedStructure) -> None:
        self._measure, self._found, self._remedies = search.audited, found, search.decisions
        measure = self._measure
        self._at_factors = {
            f: measure.decide_at(measure.rule.choose(measure.counts, f)) for f in MISS_FACTORS
        }
        rules = [measure.decisions, *self._at_factors.values(), *self._remedies]
        self._axes = EstimatedAxis.count_each(rows, rules)
        self._capacity = found.capacity.baseline_share if found.capacity else None
        self.every = self._subgroups(measure.decisions)

    def added(self, spec: CostSpec, fewest: int) -> CountedStructure:
        """Returns the structure with those of at least `fewest` cases."""
        found, measure = self._found, self._measure
        shown = [subgroup for subgroup in self.every if subgroup.n >= fewest]
        counted = {s.key for s in shown if s.n >= measure.criteria.min_n}
        sensitivity = []
        for point, (factor, rule) in zip(found.sensitivity, self._at_factors.items(), strict=True):
            below = point.below_baseline
            for axis in self._axes:
                losing = axis.tables(rule).losing(measure.cost, factor, self._capacity is not None)
                below += sum(
                    n.key in counted for n, loses in zip(axis.names, losing, strict=True) if loses
                )
            sensitivity.append(point.model_copy(update={"below_baseline": below}))
        remedies = [
            self._followed_up(remedy, rule, spec, counted) if remedy.followed_up else remedy
            for remedy, rule in zip(found.remedies or (), self._remedies, strict=True)
        ]
        update = {"sensitivity": tuple(sensitivity), "remedies": tuple(remedies)}
        return found.model_copy(update={**update, "subgroups": (*found.subgroups, *shown)})

    def _subgroups(self, rule: Decisions) -> Sequence[CountedSubgroup]:
        cost, criteria = self._measure.cost, self._measure.criteria
        return [
            s for axis in self._axes for s in axis.subgroups(rule, cost, self._capacity, criteria)
        ]

    def _followed_up(
        self, remedy: CountedRemedy, rule: Decisions, spec: CostSpec, counted: set[tuple[str, str]]
    ) -> CountedRemedy:
        """Returns it with the estimated groups that it leaves unfixed, by either reading."""
        overall = self._axes[0].everyone(rule, self._measure.cost, self._capacity)
        update = {"overall": overall, "subgroups": self._subgroups(rule), "remedies": None}
        bare = self._found.model_copy(update={**update, "search": None, "missing": ()})
        after = derive_structure(bare, spec, self._measure.criteria).subgroups
        alone = {s.key: s.scaled and s.scaled.alone for s in after if s.key in counted}
        below = [s for s in after if s.key in alone and (s.is_below or alone[s.key] == "loss")]
        uneven = [*error_gaps(after), *(s for s in after if alone.get(s.key) == "gap")]
        still_below = (*remedy.still_below, *map(only_name, below))
        still_unequal = (*remedy.still_unequal, *(only_name(s) for s in uneven if s.key in alone))
        left = {"still_below": still_below, "still_unequal": still_unequal}
        return remedy.model_copy(update=left)
