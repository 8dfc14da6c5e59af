"""Selection rates of estimated groups, by the weighted and by the scaled reading."""

import math
from typing import Any

from audit.records.schema import CountedMean, CountedSelection, ScaledSelection
from audit.records.schema.subgroup_keys import fields
from audit.stats import scaled
from audit.stats.intervals import ALPHA
from audit.stats.ratios import are_selected_alike, ratio
from audit.stats.scaled import as_rate


def with_both_readings(
    own: CountedSelection, found: dict[str, Any], comparisons: int
) -> dict[str, Any]:
    """Returns the weighted reading's figures, less each claim that the scaled one doesn't share."""
    if not own.scaled:
        return found
    mean, ours = own.scaled, as_rate(own.scaled.own)
    figures: dict[str, Any] = fields(CountedMean, mean) | {"rate": ours.value}
    if mean.rival and mean.difference and "impact_ratio" in found:
        theirs = as_rate(mean.rival)
        p = min(1.0, comparisons * scaled.p_value(mean.difference)) if comparisons else None
        ends = (each if math.isfinite(each) else None for each in ratio(ours, theirs))
        figures |= zip(("impact_ratio", "ratio_low", "ratio_high"), ends, strict=True)
        figures |= {"rival_rate": theirs.value, "p_adjusted": p}
        figures["confirmed"] = p is not None and p < ALPHA
        readings = found.get("confirmed", False) + figures["confirmed"]
        is_close = found["close"] and are_selected_alike(ours, theirs)
        found = found | {
            "confirmed": readings == 2,
            "one_reading": readings == 1,
            "close": is_close,
        }
    return found | {"scaled": ScaledSelection(**figures)}
