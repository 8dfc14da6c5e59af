"""The two ways in which estimates get worse: their errors cost more, or they lean further.

Sums are arrays of [set, cut, COST or LEAN, sum]. Everyone is the first set.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from audit.records.schema import CountedErrors
from audit.stats.change_points import divide
from audit.stats.costs import Floats
from audit.stats.intervals import NEAR
from audit.stats.sum_ratios import BOTTOM, TOP, as_array, contrast, ratio_of
from audit.tasks.amounts.figures import MATERIAL_LEAN

COST, LEAN = range(2)
MOST_Z = 37  # beyond which a p-value is 0


class Declines(NamedTuple):
    """[set, cut, COST or LEAN]. `z` is 0 where there is no decline that is large enough to tell."""

    z: Floats
    extra: Floats  # the rise, summed over the later cases


def sums_of(errors: CountedErrors) -> Floats:
    return np.stack([as_array(s, errors.weight) for s in (errors.cost_sums, errors.lean_sums)])


def find_declines(
    before: Floats,
    after: Floats,
    axes: Sequence[Sequence[int]],
    lean_unit: float,
    by_cost: Sequence[bool],
) -> Declines:
    """`axes` has the places of each axis's subgroups. `by_cost` says which sets costs can judge."""
    test, then, now = contrast(after, before), ratio_of(before), ratio_of(after)
    z = -scipy.special.ndtri(scipy.special.stdtr(test.freedom, -abs(test.t)))
    way = np.stack([np.ones_like(now[..., COST]), np.sign(now[..., LEAN])], axis=-1)
    rise, least = way * test.difference, np.array([NEAR, MATERIAL_LEAN * lean_unit])
    is_worse = rise > least
    # The baseline's cost falls where amounts grow more alike, which is no fault of the model.
    old, new = (divide(s[..., COST, TOP], s[..., LEAN, BOTTOM]) for s in (before, after))
    is_priced = np.array(by_cost)[:, None]
    is_worse[..., COST] &= (new > (1 + NEAR) * old) & is_priced
    is_worse[..., LEAN] &= (new > old) | ~is_priced  # unequal prices call for some lean
    is_worse[..., LEAN] &= abs(now[..., LEAN]) > abs(then[..., LEAN])
    for own in map(list, axes):  # nor is a new mix of unchanged subgroups
        stakes = after[own, ..., BOTTOM] * (before[own, ..., BOTTOM] > 0)
        within = divide((stakes * test.difference[own]).sum(axis=0), stakes.sum(axis=0))
        is_worse[0] &= (way[0] * within > least / 2) | (stakes.sum(axis=0) == 0)
    return Declines(np.where(is_worse, z.clip(0, MOST_Z), 0.0), rise * after[..., BOTTOM])
