"""What became of each subgroup's cases: left out, set aside or tested."""

from collections import Counter
from collections.abc import Iterator

from audit.records.schema import GroupFlow
from audit.text import fold, is_unknown
from audit.totals.confusion_tables import round_significant
from audit.totals.count_arrays import Tally
from audit.totals.parsed_rows import JOIN
from audit.totals.subgroups import Spelling, Subgroups


def count_flow(tally: Tally, named: Subgroups) -> Iterator[GroupFlow]:
    """Yields the counts of each subgroup that the report may name."""
    meanings = tally.meanings
    # Train rows have no part in naming the groups, and may spell them in other ways.
    places = {_folded(spelling): place for spelling, place in named.places.items()}
    cases: Counter[tuple[int | None, str]] = Counter()
    for cell in meanings.cells:
        if cell.variant == 0 and cell.axis in named.axes:
            is_kept = cell.split in ("train", "young") or meanings.is_used(cell)
            spelling = cell.axis, cell.group
            place = named.places.get(spelling) or places.get(_folded(spelling))
            cases[place, cell.split if is_kept else "incomplete"] += cell.n
    shares = _shares(tally, named)
    for place, name in enumerate(named.named, 1):
        yield GroupFlow(
            **dict(name),
            incomplete=cases[place, "incomplete"],
            aside=cases[place, "train"] + cases[place, "validation"],
            young=cases[place, "young"],
            tested=cases[place, "test"],
            share=shares.get(place),
        )


def _shares(tally: Tally, named: Subgroups) -> dict[int, float]:
    """Returns, by place, each subgroup's share of the test cases whose group is known."""
    every = tally.meanings.subgroups(list(named.axes))
    is_known = [
        not (name.taken_as_unknown or any(is_unknown(part.value) for part in name.parts))
        for name in every.named
    ]
    known = {key for key, place in every.places.items() if is_known[place - 1]}
    axes = Subgroups(named.axes, dict.fromkeys(known, ("",)))  # one set for each axis
    whole, part = (
        tally.total("w", sets, where=lambda cell: (cell.axis, cell.group) in known).sum(axis=1)
        for sets in (axes, named)
    )
    return {
        place: round_significant(part[place] / whole[axes.places[key]])
        for key, place in named.places.items()
        if key in known and whole[axes.places[key]]
    }


def _folded(spelling: Spelling) -> tuple[int | str, ...]:
    return (spelling[0], *map(fold, spelling[1].split(JOIN)))
