"""Which subgroup each spelling of a group belongs to, and pooling those too small to show."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from audit.inputs.unknown_groups import UnknownValues
from audit.records.schema import POOL_NAMES, Keyed, Part, Withheld
from audit.records.schema.subgroup_keys import joined
from audit.totals.column_layout import Axis

NUMBER = re.compile(r"[-−]?\d+(\.\d+)?")
POOL, SPARE_POOL = POOL_NAMES
Spelling = tuple[int, str]  # an axis's place in the query, and a group as it came from there
Values = tuple[str, ...]  # one for each column of an axis


@dataclass(frozen=True)
class Subgroups:
    axes: Mapping[int, Axis]
    values: Mapping[Spelling, Values]  # in reading order
    withheld: tuple[Withheld, ...] = ()
    unknown: UnknownValues = field(default_factory=UnknownValues)

    @cached_property
    def named(self) -> tuple[Keyed, ...]:
        found = []
        for (index, axis), name in zip(self.axes.items(), self._axis_names, strict=True):
            groups = [values for place, values in self._distinct if place == index]
            shown = joined(values[:1] if set(values) == {POOL} else values for values in groups)
            for values, group in zip(groups, shown, strict=True):
                pairs = zip(axis, values, strict=True)
                parts = tuple(Part(column=part.column, value=value) for part, value in pairs)
                taken = any(self.unknown.adds(part.column, part.value) for part in parts)
                found.append(Keyed(axis=name, group=group, parts=parts, taken_as_unknown=taken))
        return tuple(found)

    @cached_property
    def places(self) -> dict[Spelling, int]:
        """Each spelling's index among the sets of cases. Index 0 is everyone."""
        places = {key: place for place, key in enumerate(self._distinct, 1)}
        return {spelling: places[spelling[0], values] for spelling, values in self.values.items()}

    @property
    def set_count(self) -> int:
        """The number of subgroups, plus one for everyone."""
        return len(self._distinct) + 1

    def only(self, places: Iterable[int]) -> "Subgroups":
        kept = set(places)
        values = {key: value for key, value in self.values.items() if self.places[key] in kept}
        return replace(self, values=values)

    def by_value(self) -> "Subgroups":
        """Returns them with numbers in rising order: −10 before −2, and 0.25 before 0.5."""
        ranks: dict[tuple[int, int, str], float] = {}
        for index, axis in self.axes.items():
            for at in range(len(axis)):
                seen = list(dict.fromkeys(v[at] for (i, _), v in self.values.items() if i == index))
                numbers = [value for value in seen if NUMBER.fullmatch(value)]
                rising = sorted(numbers, key=lambda value: float(value.replace("−", "-")))
                if numbers != rising:
                    seen = list(dict.fromkeys([*rising, *seen]))
                if numbers != rising or at == 0:
                    ranks |= {(index, at, value): rank for rank, value in enumerate(seen)}

        def rank(item: tuple[Spelling, Values]) -> list[float]:
            (index, _), values = item
            own = [ranks.get((index, at, value), 0) for at, value in enumerate(values)]
            return [list(self.axes).index(index), *own]

        return replace(self, values=dict(sorted(self.values.items(), key=rank)))

    def pooled(self, least: int, sizes: Callable[["Subgroups"], Sequence[int]]) -> "Subgroups":
        """With groups of under `least` people pooled by axis. `sizes` counts each set's people."""
        before = sizes(self)
        small = {key for key, place in self.places.items() if before[place] < least}
        if not small:
            return self
        large = {key: value for key, value in self.values.items() if key not in small}
        taken = {(axis, values) for (axis, _), values in large.items()}
        pools = {index: (POOL,) * len(axis) for index, axis in self.axes.items()}
        pools |= {i: (SPARE_POOL,) * len(v) for i, v in pools.items() if (i, v) in taken}
        values = large | {key: pools[key[0]] for key in self.values if key in small}
        pooled = Subgroups(self.axes, dict(sorted(values.items(), key=lambda item: item[0][0])))
        after = sizes(pooled)
        shown = pooled.only(place for place, size in enumerate(after) if size >= least)
        hidden = zip(pooled.named, after[1:], strict=True)
        withheld = tuple(Withheld(axis=name.axis, n=size) for name, size in hidden if size < least)
        return replace(self, values=shown.values, withheld=withheld)

    @cached_property
    def _axis_names(self) -> list[str]:
        return joined([part.column for part in axis] for axis in self.axes.values())

    @cached_property
    def _distinct(self) -> list[tuple[int, Values]]:
        return list(dict.fromkeys((axis, values) for (axis, _), values in self.values.items()))


NO_SUBGROUPS = Subgroups({}, {})  # for sums over everyone only
