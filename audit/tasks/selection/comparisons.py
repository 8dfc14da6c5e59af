"""Which groups of an impact report are compared, and with whom."""

import math
from collections.abc import Sequence
from fractions import Fraction

from audit.records.schema import CountedAmountGroup, CountedSelection, ImpactAxis
from audit.records.schema.subgroup_keys import members
from audit.tasks.criteria import Criteria


class Standing:
    """The group that `fares` best is its axis's reference, unless the user has named one.

    A reference that the data picked might have been any group, so every pair is allowed for.
    """

    def __init__(
        self,
        found: Sequence[CountedSelection | CountedAmountGroup],
        fares: Sequence[Fraction],
        criteria: Criteria,
        least: Fraction = Fraction(0),
    ) -> None:
        self.excluded = [each.n < least for each in found]
        large = [each.n >= criteria.min_n for each in found]
        self.counted = [big and not out for big, out in zip(large, self.excluded, strict=True)]
        self.named = criteria.named_references(found, large)
        ranks = [(fare, each.n) for fare, each in zip(fares, found, strict=True)]
        self.references = criteria.choose_references(found, ranks, self.counted) | self.named
        self.axes: dict[str, ImpactAxis] = {}
        self.allowances: list[float] = []  # each subgroup's, for `controls.judge`
        for axis, places in members(found).items():
            size, base = sum(self.counted[i] for i in places), self.references.get(axis)
            self.axes[axis] = ImpactAxis(
                axis=axis,
                reference=None if base is None else found[base].group,
                named=axis in self.named,
                comparisons=size - 1 if axis in self.named else math.comb(size, 2),
            )
            self.allowances += [1 if axis in self.named else max(size / 2, 1)] * len(places)
