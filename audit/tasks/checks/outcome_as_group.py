"""`outcome_as_group`: an axis that all but gives the outcome has unbeatable baselines."""

from collections.abc import Iterator, Sequence

import numpy as np

from audit.conclude.statements import say
from audit.records.schema import CountedStructure, Data, Keyed, Statement, Structure
from audit.records.schema.subgroup_keys import members
from audit.stats.costs import CostSpec, Floats
from audit.tasks.criteria import Criteria
from audit.totals.exact_costs import Priced

LEAST_LEFT = 0.1  # of the cost of one shared baseline's mistakes
REASON = "all but gives the outcome"


def find_axes(
    subgroups: Sequence[Keyed], sizes: Sequence[int], stakes: Floats, criteria: Criteria
) -> frozenset[str]:
    """Returns such axes. `stakes` is [subgroup, label]: the cost of getting them all wrong."""
    found = set()
    for axis, places in members(subgroups).items():
        counted = stakes[[place for place in places if sizes[place] >= criteria.min_n]]
        own, shared = counted.min(axis=1).sum(), counted.sum(axis=0).min()
        if own < LEAST_LEFT * shared * (1 - 1e-9) and not criteria.protects(subgroups[places[0]]):
            found.add(axis)
    return frozenset(found)


def stored_axes(found: CountedStructure, spec: CostSpec, criteria: Criteria) -> frozenset[str]:
    """Returns the same from a stored structure, or none by a method that had no checks."""
    if not criteria.method.checks_data:
        return frozenset()
    prices = [Priced.of(subgroup, spec.cost(found.cost)) for subgroup in found.subgroups]
    stakes = np.array([(p.fp + p.tn, p.tp + p.fn) for p in prices], dtype=float).reshape(-1, 2)
    return find_axes(found.subgroups, [s.size for s in found.subgroups], stakes, criteria)


def check(structure: Structure, data: Data) -> Iterator[Statement]:
    for axis in structure.axes:
        if axis.gives_outcome:
            yield say("outcome_as_group", axis=axis.axis, use="shown")
    for passed in data.passed_over:
        if passed.reason == REASON:
            yield say("outcome_as_group", axis=passed.column, use="passed_over")
