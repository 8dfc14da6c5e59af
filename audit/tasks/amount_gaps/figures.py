"""Each group's mean amount against its reference's, by Welch's test."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
import scipy

from audit.conclude.certainty import MATERIAL_DIFFERENCE
from audit.records.schema import (
    AmountGroup,
    CountedAmountGroup,
    CountedMean,
    MeanAmount,
    ScaledAmount,
)
from audit.records.schema.subgroup_keys import fields
from audit.stats import scaled
from audit.stats.intervals import ALPHA, Z
from audit.stats.sum_ratios import contrast
from audit.tasks.criteria import Criteria
from audit.tasks.selection import controls
from audit.tasks.selection.comparisons import Standing


def find_standing(
    found: Sequence[CountedAmountGroup], criteria: Criteria, high_is_good: bool
) -> Standing:
    sign = 1 if high_is_good else -1
    return Standing(found, [sign * Fraction(_beyond(each)) for each in found], criteria)


def figures(
    found: Sequence[CountedAmountGroup], overall: MeanAmount, criteria: Criteria, high_is_good: bool
) -> dict[str, Any]:
    """Returns the result's `axes` and `subgroups`. Each p allows for every pair, as with rates."""
    standing = find_standing(found, criteria, high_is_good)
    axes, counted = standing.axes, standing.counted
    tests, subgroups = controls.judge([each.controlled for each in found], standing.allowances), []
    for place, each in enumerate(found):
        base, comparisons = standing.references.get(each.axis), axes[each.axis].comparisons
        own = fields(CountedAmountGroup, each) | {"mean": overall.mean + _beyond(each)}
        if base is not None and base != place and counted[place]:
            own |= _against(each, found[base], comparisons, overall.deviation)
        if each.scaled:
            own |= _with_scaled(each.scaled, own, comparisons, overall)
        own |= {"counted": counted[place], "protected": criteria.protects(each)}
        subgroups.append(AmountGroup.model_validate(own | {"controlled": tests[place]}))
    return {"axes": tuple(axes.values()), "subgroups": tuple(subgroups)}


def _beyond(group: CountedAmountGroup) -> float:
    return group.sums.top / group.sums.bottom


def _against(
    own: CountedAmountGroup, other: CountedAmountGroup, comparisons: int, deviation: float
) -> dict[str, Any]:
    sums = (each.sums for each in (own, other))
    test = contrast(*(np.array([*dict(s).values(), s.bottom, s.bottom_squares]) for s in sums))
    difference, least = float(test.difference), MATERIAL_DIFFERENCE * deviation
    found: dict[str, Any] = {"difference": difference, "standardised": difference / deviation}
    if not np.isfinite(test.error):
        return found
    reach = float(scipy.special.stdtrit(test.freedom, 1 - ALPHA / 2) * test.error)
    p = min(1.0, comparisons * 2 * float(scipy.special.stdtr(test.freedom, -abs(test.t))))
    return found | {
        "low": difference - reach,
        "high": difference + reach,
        "p_adjusted": p,
        "confirmed": p < ALPHA and abs(difference) >= least,
        "close": abs(difference) + reach < least,
    }


def _with_scaled(
    mean: CountedMean, weighted: dict[str, Any], comparisons: int, overall: MeanAmount
) -> dict[str, Any]:
    """Returns the scaled reading, and the claims that both readings make."""
    own, both = fields(CountedMean, mean) | {"mean": overall.mean + mean.own.value}, {}
    if mean.rival and (gap := mean.difference) and "close" in weighted:
        least = MATERIAL_DIFFERENCE * overall.deviation
        confirmed = comparisons * scaled.p_value(gap) < ALPHA and abs(gap.value) >= least
        own |= {"rival_mean": overall.mean + mean.rival.value, "confirmed": confirmed}
        own["standardised"] = gap.value / overall.deviation
        both = {
            "confirmed": confirmed and weighted["confirmed"],
            "one_reading": confirmed != weighted["confirmed"],
            "close": weighted["close"] and abs(gap.value) + Z * gap.error < least,
        }
    return {**both, "scaled": ScaledAmount.model_validate(own)}
