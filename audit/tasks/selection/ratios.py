"""Selection rates and impact ratios, where there are decisions and no outcomes."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from audit.errors import AuditError
from audit.records.schema import CountedSelection, ImpactAxis, ImpactSubgroup
from audit.records.schema.subgroup_keys import fields
from audit.stats.exact import fisher
from audit.stats.intervals import ALPHA
from audit.stats.ratios import (
    Estimate,
    are_selected_alike,
    complement,
    differ_materially,
    rate,
    ratio,
)
from audit.stats.strata import within
from audit.tasks.criteria import Criteria
from audit.tasks.selection import controls
from audit.tasks.selection.comparisons import Standing
from audit.tasks.selection.estimated import with_both_readings
from audit.text import plural, quoted


def find_standing(
    found: Sequence[CountedSelection], n: int, criteria: Criteria, exclude_under: float | None
) -> Standing:
    least = Fraction(str(exclude_under or 0)) * n
    standing = Standing(found, [each.share for each in found], criteria, least)
    for place in standing.named.values():
        name = quoted("=".join(found[place].key))
        if standing.excluded[place]:
            raise AuditError(f"--exclude-under leaves out --reference {name}. Name a larger group.")
        if not found[place].selected:
            raise AuditError(
                f"Nobody was selected among the {plural(found[place].n, 'case')} of --reference "
                f"{name}, so no ratio can be taken to it. Name another group, or remove "
                "--reference to take the one with the highest rate."
            )
    return standing


def figures(
    found: Sequence[CountedSelection], n: int, criteria: Criteria, exclude_under: float | None
) -> tuple[tuple[ImpactAxis, ...], tuple[ImpactSubgroup, ...]]:
    standing = find_standing(found, n, criteria, exclude_under)
    tests, subgroups = controls.judge([each.controlled for each in found], standing.allowances), []
    for place, each in enumerate(found):
        base, counted = standing.references.get(each.axis), standing.counted[place]
        comparisons = standing.axes[each.axis].comparisons if counted else 0
        own = fields(CountedSelection, each)
        own |= zip(("rate", "rate_low", "rate_high"), _rate(each), strict=True)
        own["controlled"] = tests[place]
        if base is not None and found[base].selected and not standing.excluded[place]:
            own |= _against(each, found[base], comparisons)
        subgroups.append(
            ImpactSubgroup(
                **with_both_readings(each, own, comparisons),
                excluded=standing.excluded[place],
                counted=counted,
                protected=criteria.protects(each),
            )
        )
    return tuple(standing.axes.values()), tuple(subgroups)


def _trials(each: CountedSelection) -> tuple[int, int]:
    """Returns its selected and its cases. An estimated group's are effective numbers."""
    if not each.weighted:
        return each.selected, each.n
    trials = max(round(each.weighted.total**2 / each.weighted.squares), 1)
    return round(each.share * trials), trials


def _rate(each: CountedSelection) -> Estimate:
    share, (_, low, high) = float(each.share), rate(*_trials(each))
    return Estimate(share, min(low, share), max(high, share))


def _against(own: CountedSelection, other: CountedSelection, comparisons: int) -> dict[str, Any]:
    if own is other:
        return {"impact_ratio": 1, "ratio_low": 1, "ratio_high": 1, "shortfall": 0, "close": True}
    rates = _rate(own), _rate(other)
    _, low, high = ratio(*rates)
    ours, theirs = map(complement, rates)
    found: dict[str, Any] = {
        # Exact, so that rounding never decides whether it is under four fifths.
        "impact_ratio": float(own.share / other.share),
        "ratio_low": low,
        "ratio_high": high,
        "close": are_selected_alike(*rates),
        "adverse_gap": ours.value > theirs.value and differ_materially(ours.value, theirs.value),
        "shortfall": max(0.0, float(own.n * (other.share - own.share))),
    }
    if comparisons:
        p = min(1.0, comparisons * fisher(*_trials(own), *_trials(other)))
        found |= {"p_adjusted": p, "confirmed": p < ALPHA}
        found["within"] = within(own.sums, comparisons) if own.sums and own.sums.strata else None
    return found
