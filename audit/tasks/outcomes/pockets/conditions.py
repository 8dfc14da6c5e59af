"""The conditions, such as age < 30, that a search can set on a column, and who meets them."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from audit.records.schema import Condition
from audit.stats.costs import Floats, Ints
from audit.text import MISSING, fold

Mask = NDArray[np.bool_]
MOST_OFFERED = 30  # of a column of words, the commonest
FEW_NUMBERS = 20  # up to this many may be codes, so each value is a condition too


def value_key(spelling: str) -> str:
    """A key that is equal for all spellings of one value."""
    return fold(spelling) or MISSING


def numbered(values: Sequence[str]) -> tuple[list[str], Ints]:
    """The distinct values, and for each row the place of its own."""
    places = {value: place for place, value in enumerate(dict.fromkeys(values))}
    return list(places), np.fromiter(map(places.__getitem__, values), np.int64, len(values))


@dataclass(frozen=True)
class SearchColumn:
    """A column's conditions. Rows of one level meet the same ones; the last level meets none."""

    name: str
    levels: Ints  # for each row
    conditions: tuple[Condition, ...]
    meets: Mask  # [condition, level]

    @classmethod
    def of_words(
        cls, name: str, values: Sequence[str], cases: Floats, least: int
    ) -> "SearchColumn":
        """One condition for each value that `least` cases share, under its commonest spelling."""
        spellings, places = numbered(values)
        keys = list(map(value_key, spellings))
        forms: dict[str, Counter[str]] = defaultdict(Counter)
        for spelling, key, n in sorted(
            zip(spellings, keys, np.bincount(places, cases), strict=True)
        ):
            forms[key][spelling.strip()] += n
        common = sorted((-form.total(), key) for key, form in forms.items())[:MOST_OFFERED]
        kept = sorted(key for n, key in common if -n >= least and len(forms) > 1)
        level = {key: place for place, key in enumerate(kept)}
        shown = (key if key == MISSING else forms[key].most_common(1)[0][0] for key in kept)
        return cls(
            name,
            np.array([level.get(key, len(kept)) for key in keys], np.int64)[places],
            tuple(Condition(column=name, op="=", value=value) for value in shown),
            np.eye(len(kept), len(kept) + 1, dtype=bool),
        )

    @classmethod
    def of_numbers(cls, name: str, values: Floats, cases: Floats, least: int) -> "SearchColumn":
        """Conditions at the deciles, or on values. NaN is missing, and infinity is unreadable."""
        known = np.isfinite(values)
        distinct, places = np.unique(values[known] + 0.0, return_inverse=True)
        of_each = np.bincount(places, cases[known]).astype(float)
        cuts = _deciles(distinct, of_each) if len(distinct) > 2 else []
        are_few = len(distinct) <= FEW_NUMBERS
        starts = distinct if are_few else np.array([distinct[0], *cuts])
        levels = np.where(np.isnan(values), len(starts), len(starts) + 1)
        levels[known] = np.searchsorted(starts, values[known], side="right") - 1
        lowest = np.append(starts, [np.nan, np.nan])  # of each level
        offered = [
            (Condition(column=name, op="=", value=repr(value).removesuffix(".0")), lowest == value)
            for value in (distinct.tolist() if are_few else ())
        ]
        is_missing = np.arange(len(lowest)) == len(starts)
        offered.append((Condition(column=name, op="=", value=MISSING), is_missing))
        for cut in cuts:
            offered.append((Condition(column=name, op="<", value=cut), lowest < cut))
            offered.append((Condition(column=name, op=">=", value=cut), lowest >= cut))
        sizes = np.bincount(levels, cases, len(lowest))
        kept = [each for each in offered if least <= sizes[each[1]].sum() < sizes.sum()]
        meets = np.array([meets for _, meets in kept], bool).reshape(len(kept), len(lowest))
        return cls(name, levels, tuple(condition for condition, _ in kept), meets)


def _deciles(distinct: Floats, cases: Floats) -> list[float]:
    """The deciles, each rounded at the first digit of its distance from the nearest other."""
    places = np.searchsorted(cases.cumsum() * 10, cases.sum() * np.arange(1, 10), side="right")
    points = distinct[np.unique([0, *np.maximum(places, 1)])]  # nothing lies under the lowest
    gaps = np.diff(points)
    nearest = np.minimum(gaps, np.append(gaps[1:], np.inf))
    rounded = (
        round(point, -math.floor(math.log10(gap) + 1e-9)) + 0.0
        for point, gap in zip(points[1:].tolist(), nearest.tolist(), strict=True)
    )
    return sorted({cut for cut in rounded if distinct[0] < cut <= distinct[-1]})
