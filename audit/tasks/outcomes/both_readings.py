"""An estimated group has two readings, and a claim about it stands only if both make it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from audit.conclude.certainty import is_under
from audit.records.schema import (
    CountedMean,
    CountedScaled,
    CountedSubgroup,
    Scaled,
    Subgroup,
    Unequal,
)
from audit.records.schema.subgroup_keys import fields
from audit.stats import scaled
from audit.stats.intervals import ALPHA, NEAR, Z, holm
from audit.stats.ratios import are_close, complement, differ_on_either_side
from audit.stats.scaled import as_rate
from audit.tasks.criteria import Criteria


def with_both_readings(
    subgroups: Sequence[Subgroup],
    found: Sequence[CountedSubgroup],
    references: Mapping[str, int | None],
    criteria: Criteria,
) -> list[Subgroup]:
    """`subgroups` holds the weighted readings, and `found` what was counted of the scaled ones."""
    readings = {place: each.scaled for place, each in enumerate(found) if each.scaled}
    tested = {place: each for place, each in readings.items() if subgroups[place].counted}
    losses = _adjusted({place: _p_below(each) for place, each in tested.items()})
    means = [{place: getattr(each, e) for place, each in readings.items()} for e in criteria.errors]
    gaps = [
        _adjusted(
            {
                i: scaled.p_value(m.difference)
                for i, m in own.items()
                if i in tested and m and m.difference
            }
        )
        for own in means
    ]
    judged = list(subgroups)
    for place, reading in readings.items():
        subgroup, base = subgroups[place], references[subgroups[place].axis]
        figures = _figures(reading, means[0][place])
        update, lone_loss = _gain(subgroup, figures, losses.get(place, 1) < ALPHA)
        tests = zip((subgroup.unequal, subgroup.unequal_other), means, gaps, strict=True)
        (harmful, lone_gap), (other, _) = (_gap(t, m[place], p.get(place, 1)) for t, m, p in tests)
        ratio, is_low = _ratio(reading, None if base is None else readings[base], criteria)
        is_told = is_under(subgroup.impact_ratio) or bool(harmful and harmful.confirmed)
        lone_ratio = is_low and subgroup.protected and not is_told
        alone = {"loss": lone_loss, "gap": lone_gap, "ratio": lone_ratio and subgroup.counted}
        figures |= {"impact_ratio": ratio, "alone": next(filter(alone.get, alone), None)}
        update |= {"unequal": harmful, "unequal_other": other, "scaled": Scaled(**figures)}
        judged[place] = subgroup.model_copy(update=update)
    return judged


def _adjusted(p_values: dict[int, float]) -> dict[int, float]:
    return dict(zip(p_values, holm(np.array([*p_values.values()], float)).tolist(), strict=True))


def _p_below(reading: CountedScaled) -> float:
    return min((scaled.p_value(each) for each in reading.margins if each.value < 0), default=1)


def _figures(reading: CountedScaled, harmful: CountedMean | None) -> dict[str, Any]:
    alarms, misses = (
        as_rate(each.own).value if each else None for each in (reading.false_alarm, reading.miss)
    )
    return fields(CountedScaled, reading) | {
        "gain": min(each.value for each in reading.margins),
        "gain_low": min(each.value - Z * each.error for each in reading.margins),
        "gain_high": min(each.value + Z * each.error for each in reading.margins),
        "flagged_share": as_rate(reading.flagged).value,
        "false_positive_rate": alarms,
        "true_positive_rate": None if misses is None else 1 - misses,
        "rate": harmful and as_rate(harmful.own).value,
        "rest_rate": harmful and harmful.rival and as_rate(harmful.rival).value,
    }


def _gain(
    weighted: Subgroup, figures: Mapping[str, Any], loses: bool
) -> tuple[dict[str, Any], bool]:
    """Returns the fields to change, and whether just one reading confirms a loss."""
    low, high, evidence = figures["gain_low"], figures["gain_high"], weighted.evidence
    is_near = max(-low, high) <= NEAR * (weighted.perfect_gain or 0)
    is_alone = loses != (evidence == "confirmed_below") and weighted.counted
    if evidence == "confirmed_below" and not loses:
        evidence = "likely_below"
    elif evidence == "above" and low <= 0:
        evidence = "unclear"
    return {"evidence": evidence, "near_baseline": weighted.near_baseline and is_near}, is_alone


def _gap(test: Unequal | None, mean: CountedMean | None, p: float) -> tuple[Unequal | None, bool]:
    """Returns the weighted test with the claims that stand, and whether one reading is alone."""
    if test is None:
        return None, False
    claims = dict.fromkeys(("confirmed", "favoured", "close"), False)
    if mean and mean.rival:
        own, rest = as_rate(mean.own), as_rate(mean.rival)
        differs = p < ALPHA and differ_on_either_side(own.value, rest.value)
        claims = {"confirmed": differs and own > rest, "favoured": differs and own < rest}
        claims["close"] = are_close(own, rest)
    both = {claim: holds and getattr(test, claim) for claim, holds in claims.items()}
    either = any(claims[claim] or getattr(test, claim) for claim in ("confirmed", "favoured"))
    is_alone = either and not (both["confirmed"] or both["favoured"])
    return test.model_copy(update=both | {"close": both["close"] and not is_alone}), is_alone


def _ratio(
    own: CountedScaled, other: CountedScaled | None, criteria: Criteria
) -> tuple[float | None, bool]:
    """Returns the impact ratio, and whether it is under four fifths by more than luck."""
    if other is None:
        return None, False
    ours, theirs = (as_rate(each.flagged) for each in (own, other))
    if criteria.flag_is != "favourable":
        ours, theirs = complement(ours), complement(theirs)
    ratio = ours.value / theirs.value if theirs.value else None
    return ratio, is_under(ratio) and ours.high < theirs.low
