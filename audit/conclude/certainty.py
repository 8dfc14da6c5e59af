"""How sure one figure is, as a code. Each such question is settled here, and only here."""

from typing import Literal

from audit.records.schema import (
    AmountFigures,
    AmountGroup,
    AmountSubgroup,
    Change,
    Difference,
    Figures,
    ImpactSubgroup,
    Structure,
    Subgroup,
    Unequal,
)
from audit.stats.intervals import ALPHA, Z
from audit.stats.ratios import Estimate, are_selected_alike

FOUR_FIFTHS = 0.8
MATERIAL_DIFFERENCE = 0.2  # of the standard deviation of an amount
WORSE = ("new_loss", "worse")  # kinds of change
COIN_TOSS = 0.5  # the AUC of a score that says nothing

Certainty = Literal[
    "too_small",
    "not_judged",
    "cases_missing",
    "clearly_worse",
    "slightly_worse",
    "likely_worse",
    "no_better",
    "about_the_same",
    "better",
    "looks_worse",
    "worse_by_one_reading",
    "cannot_tell",
]
LikeWithLike = Literal["remains", "hidden", "reversed", "gone", "even", "unclear"]


def certainty(figures: Figures | AmountFigures) -> Certainty:
    """Returns how the model does against the baseline, and how sure that is."""
    if figures.evidence in ("too_small", "not_judged"):
        return figures.evidence
    if isinstance(figures, Subgroup) and figures.turns_on_missing:
        return "cases_missing"
    if isinstance(figures, Subgroup) and figures.scaled and figures.scaled.alone == "loss":
        return "likely_worse" if figures.evidence == "likely_below" else "worse_by_one_reading"
    if figures.evidence == "confirmed_below":
        return "slightly_worse" if figures.near_baseline else "clearly_worse"
    if figures.evidence == "likely_below":
        return "likely_worse"
    if figures.is_baseline:
        return "no_better"
    if figures.near_baseline:
        return "about_the_same"
    if figures.evidence == "above":
        return "better"
    return "looks_worse" if figures.gain < 0 else "cannot_tell"


def is_usual_by_luck(structure: Structure) -> bool:
    """True if a model that works equally well everywhere often has this many subgroups below."""
    return (structure.chance.below_p or 0) >= ALPHA


def luck_explains(structure: Structure) -> bool:
    """Luck is never offered beside a confirmed loss, nor for a model that loses overall."""
    confirmed = any(subgroup.evidence == "confirmed_below" for subgroup in structure.subgroups)
    is_sound = structure.overall.gain > 0 and not confirmed and not structure.discovered
    return is_sound and is_usual_by_luck(structure)


def runs_backwards(figures: Figures) -> bool:
    return figures.auc_high is not None and figures.auc_high < COIN_TOSS


def is_under(ratio: float | None) -> bool:
    """True if an impact ratio is under four fifths."""
    return ratio is not None and ratio < FOUR_FIFTHS


def is_similar(low: float | None, high: float | None) -> bool:
    """True if a ratio's range rules out four fifths either way: a named reference may be lower."""
    return low is not None and high is not None and FOUR_FIFTHS < low <= high < 1 / FOUR_FIFTHS


def highest_ratio(own: Subgroup, reference: Subgroup, flag_is_good: bool) -> float:
    """Returns the highest impact ratio that the ranges of the two flagged shares allow."""
    ours, theirs = own.rates.flagged_share, reference.rates.flagged_share
    assert ours and theirs
    most, least = (ours.high, theirs.low) if flag_is_good else (1 - ours.low, 1 - theirs.high)
    return most / least if least else float("inf")


def has_overall_gap(subgroup: ImpactSubgroup) -> bool:
    """True if its selection rate, over all strata, is clearly different or under four fifths."""
    return subgroup.confirmed or subgroup.one_reading or is_under(subgroup.impact_ratio)


def is_close(subgroup: ImpactSubgroup) -> bool:
    """True if its selection rate is shown to be close to the reference's."""
    if subgroup.close is None:  # format 2 looked at one side only
        return is_similar(subgroup.ratio_low, subgroup.ratio_high)
    return subgroup.close


def shows_on_adverse_side(subgroup: ImpactSubgroup) -> bool:
    """True if the share not selected shows a gap that the impact ratio makes little of."""
    return subgroup.adverse_gap and not is_under(subgroup.impact_ratio)


def selection_certainty(subgroup: ImpactSubgroup) -> str:
    """Returns how its selection rate compares with the reference's, and how sure that is."""
    if subgroup.one_reading:
        return "one_reading"
    if subgroup.confirmed and shows_on_adverse_side(subgroup):
        return "clearly_lower"
    return _ratio_certainty(subgroup.impact_ratio, is_close(subgroup), subgroup.confirmed)


def within_certainty(subgroup: ImpactSubgroup) -> str:
    """Returns the same within strata."""
    within = subgroup.within
    assert within
    close = like_with_like(subgroup) != "unclear" and is_similar(within.low, within.high)
    return _ratio_certainty(within.ratio, close, within.confirmed)


def _ratio_certainty(ratio: float | None, close: bool, confirmed: bool) -> str:
    if confirmed:
        if ratio is None or ratio > 1:
            return "clearly_higher"
        return "clearly_lower" if is_under(ratio) else "slightly_lower"
    return "looks_lower" if is_under(ratio) else "similar" if close else "cannot_tell"


def like_with_like(subgroup: ImpactSubgroup) -> LikeWithLike | None:
    """Returns what comparing within strata makes of the overall gap, or None without strata."""
    if not (within := subgroup.within):
        return None
    was_lower, is_lower = (r is not None and r < 1 for r in (subgroup.impact_ratio, within.ratio))
    if not has_overall_gap(subgroup):
        if has_gap_within(subgroup):
            return "hidden"
        return "even" if is_similar(within.low, within.high) else "unclear"
    if within.confirmed:
        return "remains" if was_lower == is_lower else "reversed"
    overall, low, high = subgroup.impact_ratio or 0, within.low or 0, within.high or 1
    is_close = low > FOUR_FIFTHS and (
        overall < low if was_lower else is_similar(low, high) and high < overall
    )
    is_covered = subgroup.sums and subgroup.sums.n >= subgroup.n / 2
    return "gone" if is_close and is_covered else "unclear"


def after_controls(subgroup: ImpactSubgroup | AmountGroup) -> str | None:
    """Returns what the controls make of its gap, or None without them. They never clear one."""
    if not (left := subgroup.controlled):
        return None
    if left.trouble or not left.confirmed:
        return left.trouble or "unclear"
    if isinstance(subgroup, ImpactSubgroup):
        was_seen = has_overall_gap(subgroup)
    else:
        was_seen = subgroup.confirmed or subgroup.one_reading
    if not was_seen:
        return "hidden"
    return "remains" if left.gap_left * left.raw_gap > 0 else "reversed"


def has_gap_left(subgroup: ImpactSubgroup | AmountGroup) -> bool:
    return bool(subgroup.controlled and subgroup.controlled.confirmed)


def is_close_after_controls(subgroup: ImpactSubgroup, reference: ImpactSubgroup) -> bool:
    """True unless controls were given, and the gap that they leave could be a wide one."""
    if not (left := subgroup.controlled):
        return True
    rate, reach = reference.rate - left.gap_left, Z * left.gap_left_error
    own = Estimate(*(min(max(end, 0), 1) for end in (rate, rate - reach, rate + reach)))
    return not left.trouble and are_selected_alike(own, Estimate(*[reference.rate] * 3))


def amount_certainty(group: AmountGroup) -> str:
    """Returns how its mean compares with the reference's, and how sure that is."""
    if group.one_reading:
        return "one_reading"
    if group.confirmed:
        return "clearly_higher" if (group.difference or 0) > 0 else "clearly_lower"
    return "similar" if group.close else "cannot_tell"


def is_solid_loss(figures: Figures | AmountFigures) -> bool:
    """True if the model is likely or confirmed to be below baseline."""
    return figures.evidence in ("likely_below", "confirmed_below")


def error_certainty(test: Unequal) -> str:
    """Returns how a subgroup's rate of an error compares with its rival's, and how sure that is."""
    if test.confirmed or test.favoured:
        return "clearly_more" if test.confirmed else "clearly_fewer"
    if test.p_adjusted < ALPHA:
        return "a_little_more" if test.rate > test.rest_rate else "a_little_fewer"
    return "close" if test.close else "cannot_tell"


def leans(subgroup: AmountSubgroup) -> bool:
    """True if its errors clearly lean otherwise than its rival's, on its own account."""
    return bool(subgroup.uneven and subgroup.uneven.confirmed and not subgroup.uneven.is_echo)


def saving_certainty(saving: Difference) -> str:
    """Returns whether a switch from one model to another surely lowers the cost or raises it."""
    if saving.low > 0 or saving.high < 0:
        return "cheaper" if saving.low > 0 else "dearer"
    return "cannot_tell" if saving.difference else "same"


def has_low_ratio(subgroup: Subgroup | ImpactSubgroup) -> bool:
    """True if it is large enough to count, and its impact ratio is under four fifths."""
    return subgroup.counted and is_under(subgroup.impact_ratio)


def has_gap_within(subgroup: ImpactSubgroup) -> bool:
    """True if its selection rate, within strata, is clearly different or under four fifths."""
    within = subgroup.within
    return within is not None and (within.confirmed or is_under(within.ratio))


def is_clear_change(change: Change) -> bool:
    return is_worse(change) or change.change in ("mended", "better")


def is_worse(change: Change) -> bool:
    """True if the model does clearly worse than at the previous audit."""
    return change.change in WORSE
