"""Everything that follows from the sums of errors: gains, their ranges, and each group's lean."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy

from audit.conclude.order import lean_rank
from audit.records.schema import (
    AmountFigures,
    AmountSubgroup,
    CountedErrors,
    CountedSaving,
    Keyed,
    LeanTest,
)
from audit.records.schema.subgroup_keys import fields, members
from audit.stats import intervals
from audit.stats.costs import Floats
from audit.stats.intervals import ALPHA, NEAR, Terms, Z, holm
from audit.stats.sum_ratios import as_array, contrast, ratio_of
from audit.tasks.criteria import Criteria

MATERIAL_LEAN, CLOSE_LEAN = 0.2, 0.4  # of the mean error
ZEROS_ALPHA = 0.0005  # where a few large amounts carry the total, a test is far from exact


def gains(sets: Sequence[CountedSaving], family: Sequence[bool]) -> list[dict[str, Any]]:
    """Returns the fields of `Saving`. Those in the `family` are adjusted together."""
    if not sets:
        return []
    terms, counted = Terms.of_savings(sets), np.array(family)
    (low, high), p_adjusted = intervals.gain_range(terms), np.ones(len(sets))
    p_adjusted[counted] = holm(intervals.p_below(terms)[counted])
    return [
        fields(CountedSaving, each)
        | {
            "gain": (each.saved.total - each.lost.total) / each.weight.total,
            "gain_low": low[i] if each.saved.total or each.lost.total else 0,
            "gain_high": high[i] if each.saved.total or each.lost.total else 0,
            "p_adjusted": p_adjusted[i] if counted[i] else None,
            "evidence": intervals.evidence(low[i], high[i], p_adjusted[i])
            if counted[i]
            else "too_small",
        }
        for i, each in enumerate(sets)
    ]


def figures(
    sets: Sequence[CountedErrors], family: Sequence[bool], overall: CountedErrors, is_signed: bool
) -> list[AmountFigures]:
    found = []
    for each, gain in zip(sets, gains(sets, family), strict=True):
        weight, lean = each.weight.total, each.lean_sums
        baseline = each.cost_sums.bottom / weight
        mostly_zero = _is_zero(each, is_signed) or _is_zero(overall, is_signed)
        if mostly_zero and gain["evidence"] not in ("above", "too_small"):
            gain["evidence"] = "not_judged"
        reach = max(-gain["gain_low"], gain["gain_high"])
        found.append(
            AmountFigures(
                **fields(CountedErrors, each) | gain,
                cost=each.cost_sums.top / weight,
                baseline=baseline,
                near_baseline=not mostly_zero and reach <= NEAR * baseline,
                mostly_zero=mostly_zero,
                bias=lean.top / weight,
                mean_error=(each.too_high + each.too_low) / weight,
                lean=lean.top / lean.bottom if lean.bottom else None,
            )
        )
    return found


def _is_zero(each: CountedErrors, is_signed: bool) -> bool:
    """True if half of the amounts are 0, within luck, or the baseline is 0 and none is less."""
    luck = Z * each.weight.squares**0.5 / 2
    is_half = each.zeros >= max(each.weight.total / 2 - luck, each.weight.total / 4)
    return is_half or (each.baseline_value == 0 and not is_signed)


def level_for(figures: AmountFigures) -> float:
    """Returns the level at which to test its lean."""
    return ZEROS_ALPHA if figures.mostly_zero else ALPHA


def lean_unit(overall: CountedErrors) -> float:
    """Returns the mean error, on the scale of the lean."""
    return (overall.too_high + overall.too_low) / (overall.lean_sums.bottom or 1)


def judge(
    overall: CountedErrors,
    names: Sequence[Keyed],
    sets: Sequence[CountedErrors],
    criteria: Criteria,
    judges_pools: bool,
    is_signed: bool,
) -> dict[str, Any]:
    """Returns a structure's `overall` and `subgroups`."""
    counted = [
        criteria.judges(name, each.size) and (judges_pools or not name.is_pool)
        for name, each in zip(names, sets, strict=True)
    ]
    found = figures(sets, counted, overall, is_signed)
    subgroups = [
        AmountSubgroup(**dict(name), **dict(each), counted=c, protected=criteria.protects(name))
        for name, each, c in zip(names, found, counted, strict=True)
    ]
    references = criteria.named_references(names, counted)
    return {
        "overall": figures([overall], [True], overall, is_signed)[0],
        "subgroups": tuple(_with_leans(subgroups, references, lean_unit(overall))),
    }


def _with_leans(
    subgroups: list[AmountSubgroup], references: dict[str, int], unit: float
) -> list[AmountSubgroup]:
    sums, axes = np.array([as_array(s.lean_sums, s.weight) for s in subgroups]), members(subgroups)
    rivals = np.zeros_like(sums)
    for axis, own in axes.items():
        reference = references.get(axis)
        rivals[own] = sums[own].sum(axis=0) - sums[own] if reference is None else sums[reference]
    if not subgroups:
        return []
    test = contrast(sums, rivals)
    tested = [
        i
        for i, s in enumerate(subgroups)
        if s.counted and references.get(s.axis) != i and np.isfinite(test.error[i])
    ]
    p_values = holm(2 * scipy.special.stdtr(test.freedom, -abs(test.t))[tested])
    reach = scipy.special.stdtrit(test.freedom, 1 - ALPHA / 2) * test.error
    for i, p in zip(tested, p_values, strict=True):
        difference, reference = test.difference[i], references.get(subgroups[i].axis)
        confirmed = p < level_for(subgroups[i]) and abs(difference) >= MATERIAL_LEAN * unit > 0
        uneven = LeanTest(
            reference=None if reference is None else subgroups[reference].group,
            rest_lean=float(ratio_of(rivals[i])),
            low=difference - reach[i],
            high=difference + reach[i],
            p_adjusted=p,
            confirmed=confirmed,
            close=not confirmed and abs(difference) + reach[i] <= CLOSE_LEAN * unit,
            is_echo=False,
        )
        subgroups[i] = subgroups[i].model_copy(update={"uneven": uneven})
    for own in (own for axis, own in axes.items() if axis not in references):
        _mark_echoes(subgroups, own, sums, unit)
    return subgroups


def _mark_echoes(
    subgroups: list[AmountSubgroup], axis: list[int], sums: Floats, unit: float
) -> None:
    """One group that runs high makes the others seem low. Each is held against those still left,
    without any that is far off on too few cases to be sure.
    """
    usual = np.median([subgroups[i].lean or 0 for i in axis])
    unsure = [i for i in axis if not ((test := subgroups[i].uneven) and test.confirmed)]
    leans = {i: subgroups[i].lean for i in unsure}
    odd = [i for i, lean in leans.items() if lean is None or abs(lean - usual) > CLOSE_LEAN * unit]
    taken = set(odd if len(axis) - len(odd) > 1 else ())
    left = sums[[i for i in axis if i not in taken]].sum(axis=0)
    for i in sorted(axis, key=lambda i: lean_rank(subgroups[i], by_size=True)):
        if (uneven := subgroups[i].uneven) and uneven.confirmed:
            again = contrast(sums[i], left - sums[i])
            if not taken or (abs(again.difference) >= MATERIAL_LEAN * unit and abs(again.t) > Z):
                left, taken = left - sums[i], taken | {i}
            else:
                echo = uneven.model_copy(update={"is_echo": True})
                subgroups[i] = subgroups[i].model_copy(update={"uneven": echo})
