"""`--within`: each subgroup beside its reference, one stratum at a time."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from audit.limits import FEWEST_SHOWN
from audit.records.schema import CountedSelection, Stratum
from audit.records.schema.subgroup_keys import members
from audit.stats.strata import strata_sums

MOST_STRATA_SHOWN = 20
Strata = dict[int, dict[str, tuple[int, int]]]  # (selected, cases), by place and then by stratum


def with_strata(
    found: Sequence[CountedSelection], strata: Strata, references: Mapping[str, int], least: int
) -> Iterator[CountedSelection]:
    """Yields each subgroup with the strata to show, and its sums. `least` is --merge-below."""
    for axis, places in members(found).items():
        sizes: Counter[str] = Counter()
        for place in places:
            sizes.update({stratum: n for stratum, (_, n) in strata[place].items()})
        largest = dict(sizes.most_common(MOST_STRATA_SHOWN))
        base = references.get(axis)
        for place in places:
            own, update = strata[place], dict[str, Any]()
            update["strata"] = tuple(
                Stratum(stratum=stratum, n=n, selected=selected)
                for stratum, (selected, n) in own.items()
                if stratum in largest and n >= max(FEWEST_SHOWN, least)
            )
            if own and base not in (None, place):
                other = strata[base or 0]
                tables = [(*pair, *other[name]) for name, pair in own.items() if name in other]
                sides = (sum(table[side] for table in tables) for side in (1, 3))
                if not tables or min(sides) >= least:
                    update["sums"] = strata_sums(tables)
            yield found[place].model_copy(update=update)
