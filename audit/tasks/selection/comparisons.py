"""How many comparisons each axis of an impact report allows for."""

import math
from collections.abc import Collection, Mapping, Sequence

from audit.records.schema import ImpactAxis, Named
from audit.records.schema.subgroup_keys import members


def describe_axes(
    found: Sequence[Named],
    counted: Sequence[bool],
    references: Mapping[str, int],
    named: Collection[str],
) -> tuple[dict[str, ImpactAxis], list[float]]:
    """Returns each axis by its name, and each subgroup's allowance for `controls.judge`.

    A reference that the data picked might have been any group, so every pair is allowed for.
    """
    axes, allowances = {}, list[float]()
    for axis, places in members(found).items():
        size, base, is_named = sum(counted[i] for i in places), references.get(axis), axis in named
        axes[axis] = ImpactAxis(
            axis=axis,
            reference=None if base is None else found[base].group,
            named=is_named,
            comparisons=size - 1 if is_named else math.comb(size, 2),
        )
        allowances += [1 if is_named else max(size / 2, 1)] * len(places)
    return axes, allowances
