"""Two models side by side: the cases that they decide differently, and what that costs."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from audit.records.schema import CountedStructure, Difference, Disputes, Fold
from audit.records.schema.subgroup_keys import members
from audit.stats.costs import Cost
from audit.stats.intervals import Range
from audit.stats.paired import difference, paired_range, unequal_range
from audit.tasks.criteria import Criteria
from audit.tasks.outcomes.estimated_counts import EstimatedAxis
from audit.tasks.outcomes.gains import Pricing
from audit.tasks.outcomes.measure_model import Measure, share_out
from audit.tasks.outcomes.recount import Recount
from audit.totals.confusion_tables import Counts
from audit.totals.decision_rules import Decisions


def pairs(models: Mapping[str, Measure], champion: str) -> list[tuple[str, str]]:
    """The champion against each other model, and the cheapest against the runner-up."""
    prices = {name: measure.price for name, measure in models.items()}
    # As `cheapest_first` will order them, since the conclusion looks the lead up.
    ranks = {name: (float(price.cost), -float(price.gain)) for name, price in prices.items()}
    cheapest, runner_up, *_ = sorted(ranks, key=ranks.__getitem__)
    lead = [] if champion in (cheapest, runner_up) else [(cheapest, runner_up)]
    return [(champion, name) for name in models if name != champion] + lead


def disputes(
    pairs: Sequence[tuple[Measure, Measure]], beside: Sequence[tuple[Decisions, Decisions]]
) -> list[list[Disputes]]:
    """For each pair, among everyone and in each subgroup. `beside` is counted in the same pass."""
    rows, rules = pairs[0][0].rows, [(first.decisions, second.decisions) for first, second in pairs]
    if rows.has_repeated_people:
        return [rows.disputes(*pair) for pair in rules]
    tables = pairs[0][0].tables
    return [
        [pair[place : place + 1].disputes(tables[place]) for place in range(len(pair.cases))]
        for pair in rows.pairs([*rules, *beside])[: len(rules)]
    ]


def estimated_disputes(
    rows: Recount, first: Measure, second: Measure, structure: CountedStructure
) -> Iterator[Disputes]:
    """The same in each estimated group of the structure, by the weighted reading."""
    rules, shown = (first.decisions, second.decisions), {s.key for s in structure.subgroups}
    for axis in EstimatedAxis.count_each(rows, rules):
        pair, tables = axis.pair(*rules), axis.tables(rules[0])
        for k in (k for k, name in enumerate(axis.names) if name.key in shown):
            yield pair[k : k + 1].disputes(tables[k])


def differences(
    between: tuple[str, str],
    sets: Sequence[Disputes],
    structure: CountedStructure,
    cost: Cost,
    criteria: Criteria,
) -> Iterator[Difference]:
    """`structure` is any model's: it gives the subgroups' names, weights and prices."""
    lows, highs = _ranges(sets, structure, Pricing.of(structure, cost, criteria))
    names = [(None, None), *(subgroup.key for subgroup in structure.subgroups)]
    for (axis, group), found, low, high in zip(names, sets, lows, highs, strict=True):
        yield Difference(
            between=between,
            axis=axis,
            group=group,
            disputes=found,
            difference=difference(found, cost),
            low=low,
            high=high,
        )


def _ranges(sets: Sequence[Disputes], structure: CountedStructure, pricing: Pricing) -> Range:
    """Returns the ranges among everyone and then in each subgroup, each on its own scale."""
    (whole, *parts), cost = sets, pricing.cost
    ranges = [paired_range([whole], cost)]
    for places in members(structure.subgroups).values():
        own = [parts[place] for place in places]
        if not own[0].stakes:
            ranges.append(paired_range(own, cost))
            continue
        sums = [pricing.sums(structure.subgroups[place]) for place in places]
        unseen = pricing.criteria.method.unseen_disputes(own, sums, whole, cost)
        ranges.append(unequal_range(own, unseen))
    low, high = np.concatenate(ranges, axis=1)
    return low, high


def folds(model: str, audited: Measure, by_fold: Counts) -> Iterator[Fold]:
    tables = share_out(by_fold, audited.tie).test.at(audited.position(audited.decisions.threshold))
    capacity = audited.rule.capacity
    for place, fold in enumerate(by_fold.subgroups, 1):
        priced = tables[place].priced(audited.cost).within(capacity, is_subgroup=True)
        efficiency = priced.efficiency(audited.cost)
        yield Fold(
            model=model,
            fold=fold.group,
            n=int(tables.cases[place].sum()),
            cost=float(priced.cost),
            gain=float(priced.gain),
            efficiency=None if efficiency is None else float(efficiency),
        )
