"""Selection rates and impact ratios, where there are decisions and no outcomes."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from audit.conclude.certainty import is_similar
from audit.errors import AuditError
from audit.records.schema import CountedSelection, ImpactAxis, ImpactSubgroup
from audit.records.schema.subgroup_keys import fields, members
from audit.stats.exact import fisher
from audit.stats.intervals import ALPHA
from audit.stats.ratios import (
    CLOSE_RATIO,
    are_negligible,
    complement,
    differ_materially,
    rate,
    ratio,
)
from audit.stats.strata import within
from audit.tasks.criteria import Criteria
from audit.text import plural, quoted


class Standing:
    """Which subgroups are excluded, which count, and which is each axis's reference."""

    def __init__(
        self, found: Sequence[CountedSelection], n: int, criteria: Criteria, least: float | None
    ) -> None:
        self.excluded = [each.n < Fraction(str(least or 0)) * n for each in found]
        large = [each.n >= criteria.min_n for each in found]
        self.counted = [big and not out for big, out in zip(large, self.excluded, strict=True)]
        self.named = criteria.named_references(found, large)
        for place in self.named.values():
            self._check(found[place], self.excluded[place])
        shares = [(Fraction(each.selected, each.n), each.n) for each in found]
        self.references = criteria.choose_references(found, shares, self.counted) | self.named

    @staticmethod
    def _check(reference: CountedSelection, is_excluded: bool) -> None:
        name = quoted("=".join(reference.key))
        if is_excluded:
            raise AuditError(f"--exclude-under leaves out --reference {name}. Name a larger group.")
        if not reference.selected:
            raise AuditError(
                f"Nobody was selected among the {plural(reference.n, 'case')} of --reference "
                f"{name}, so no ratio can be taken to it. Name another group, or remove "
                "--reference to take the one with the highest rate."
            )


def figures(
    found: Sequence[CountedSelection], n: int, criteria: Criteria, exclude_under: float | None
) -> tuple[tuple[ImpactAxis, ...], tuple[ImpactSubgroup, ...]]:
    """A reference that the data picked might have been any group, so every pair is allowed for."""
    standing = Standing(found, n, criteria, exclude_under)
    axes, subgroups = [], []
    for axis, places in members(found).items():
        size, base = sum(standing.counted[i] for i in places), standing.references.get(axis)
        is_named = axis in standing.named
        comparisons = size - 1 if is_named else math.comb(size, 2)
        group = None if base is None else found[base].group
        axes.append(ImpactAxis(axis=axis, reference=group, named=is_named, comparisons=comparisons))
        for place in places:
            each, counted = found[place], standing.counted[place]
            own = fields(CountedSelection, each)
            own |= zip(("rate", "rate_low", "rate_high"), rate(each.selected, each.n), strict=True)
            if base is not None and found[base].selected and not standing.excluded[place]:
                own |= _against(each, found[base], comparisons if counted else 0)
            subgroups.append(
                ImpactSubgroup(
                    **own,
                    excluded=standing.excluded[place],
                    counted=counted,
                    protected=criteria.protects(each),
                )
            )
    return tuple(axes), tuple(subgroups)


def _against(own: CountedSelection, other: CountedSelection, comparisons: int) -> dict[str, Any]:
    if own is other:
        return {"impact_ratio": 1, "ratio_low": 1, "ratio_high": 1, "shortfall": 0, "close": True}
    rates = rate(own.selected, own.n), rate(other.selected, other.n)
    _, low, high = ratio(*rates)
    ours, theirs = map(complement, rates)
    adverse = ratio(ours, theirs)
    is_close = is_similar(low, high) and 1 / CLOSE_RATIO < adverse.low <= adverse.high < CLOSE_RATIO
    found: dict[str, Any] = {
        # Exact, so that rounding never decides whether it is under four fifths.
        "impact_ratio": float(Fraction(own.selected * other.n, own.n * other.selected)),
        "ratio_low": low,
        "ratio_high": high,
        "close": is_close or are_negligible(ours, theirs),
        "adverse_gap": ours.value > theirs.value and differ_materially(ours.value, theirs.value),
        "shortfall": max(0, own.n * other.selected - own.selected * other.n) / other.n,
    }
    if comparisons:
        p = min(1.0, comparisons * fisher(own.selected, own.n, other.selected, other.n))
        found |= {"p_adjusted": p, "confirmed": p < ALPHA}
        found["within"] = within(own.sums, comparisons) if own.sums and own.sums.strata else None
    return found
