"""Which subgroups methods 1 and 2 named, and in what order."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from audit.records.schema import CountedSelection, Keyed, Named, Structure, Subgroup, Unequal


def standing_out(subgroups: Sequence[Named], tests: Sequence[Unequal | None]) -> list[int]:
    """The places of those to name, by excess. A favoured one only where none is harmed."""
    known = {place: test for place, test in enumerate(tests) if test}
    harmed = {subgroups[place].axis for place, test in known.items() if test.confirmed}
    named = [
        place
        for place, test in known.items()
        if test.confirmed or (test.favoured and subgroups[place].axis not in harmed)
    ]
    named.sort(key=lambda place: subgroups[place].axis)  # so that the axes' order settles no tie
    return sorted(named, key=lambda place: (known[place].favoured, -abs(known[place].excess)))


def disparities(subgroups: Sequence[Subgroup]) -> list[Subgroup]:
    """Those to name for the harmful error, gravest first."""
    return [subgroups[i] for i in standing_out(subgroups, [s.unequal for s in subgroups])]


def watched(subgroups: Sequence[Subgroup]) -> list[Subgroup]:
    return [subgroup for subgroup in subgroups if subgroup.protected] or list(subgroups)


def below(structure: Structure) -> list[Subgroup]:
    """Counted subgroups below baseline: the surest first, then by gain."""
    levels = ["confirmed_below", "likely_below", "unclear"]
    losing = (subgroup for subgroup in structure.counted if subgroup.gain < 0)
    return sorted(losing, key=lambda subgroup: (levels.index(subgroup.evidence), subgroup.gain))


def reference_rank(subgroup: Keyed, favourable_share: Fraction, n: int) -> Any:
    return favourable_share, n if isinstance(subgroup, CountedSelection) else 0
