"""A subgroup that lost many cases is judged only as far as they could not change the verdict."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from audit.records.schema import Counted, CountedStructure, Missing, Subgroup, Sums, Unequal
from audit.stats.costs import CELLS, Floats
from audit.tasks.checks.missing_outcomes import clearly_many
from audit.tasks.outcomes.error_gaps import unequal
from audit.tasks.outcomes.gains import Pricing
from audit.tasks.outcomes.rates import Sets
from audit.totals.confusion_tables import Tables
from audit.totals.exact_costs import four

C = TypeVar("C", bound=Counted)
# What the complete cases alone can't show, once the missing ones could overturn it.
UNCLAIMED = dict.fromkeys(["rows_to_settle", "own_threshold", "own_cost", "extra", "shared_cost"])
STANDS_WITH = {"likely_below": {"likely_below", "confirmed_below"}}


def allow_for_missing(
    subgroups: Sequence[Subgroup], found: CountedStructure, pricing: Pricing
) -> list[Subgroup]:
    """Returns the subgroups, less each claim on one that lost clearly over a tenth that does not
    stand both when all its missing decisions were right and when all were wrong.
    """
    criteria, counted = pricing.criteria, [subgroup.counted for subgroup in subgroups]
    many = {(m.axis, m.group) for m in clearly_many(found.missing, criteria.min_n)}
    places = [
        i for i, subgroup in enumerate(subgroups) if subgroup.counted and subgroup.key in many
    ]
    judged, missing = list(subgroups), {(m.axis, m.group): m for m in found.missing}
    for are_right in (True, False) if places else ():
        overall = _completed(found.overall, missing[None, None], are_right, pricing)
        sets = [_completed(s, missing.get(s.key), are_right, pricing) for s in found.subgroups]
        figures = pricing.figures(sets, counted)
        harmful, other = (
            unequal(Sets.of([overall, *sets]), sets, counted, error, criteria)
            for error in criteria.errors
        )
        axes = {subgroups[i].axis for i in places}
        for i, subgroup in enumerate(judged):
            update: dict[str, Any] = _standing(subgroup, figures[i]) if i in places else {}
            if subgroup.axis in axes:  # the others there are measured against it
                update["unequal"] = _standing_gap(subgroup.unequal, harmful[i])
                update["unequal_other"] = _standing_gap(subgroup.unequal_other, other[i])
            judged[i] = subgroup.model_copy(update=update)
    return judged


def _standing(seen: Subgroup, bound: dict[str, Any]) -> dict[str, Any]:
    """Returns the fields to change. Nothing bounds the missing cases' calibration or ranking."""
    update = {
        "near_baseline": seen.near_baseline and bool(bound["near_baseline"]),
        "calibration": None,
        "ranking": seen.ranking and "unclear",
    }
    stands = bound["evidence"] in STANDS_WITH.get(seen.evidence, {seen.evidence})
    if stands and seen.evidence != "unclear":
        return update
    return update | UNCLAIMED | {"evidence": "unclear", "turns_on_missing": True}


def _standing_gap(seen: Unequal | None, bound: Unequal | None) -> Unequal | None:
    claims = ("confirmed", "favoured", "close")
    return seen and seen.model_copy(
        update={c: bool(bound and getattr(seen, c) and getattr(bound, c)) for c in claims}
    )


def _completed(found: C, missing: Missing | None, are_right: bool, pricing: Pricing) -> C:
    """Returns the set with its missing cases, each at the mean weight and price of its outcome.

    A case of which nothing is known counts on both sides, since either may be the one that tells.
    """
    if missing is None:
        return found
    flagged, cleared = missing.flagged + missing.blank, missing.cleared + missing.blank
    if are_right:
        cases = np.array([flagged + missing.positive, 0, 0, cleared + missing.negative])
    else:
        cases = np.array([0, flagged + missing.negative, cleared + missing.positive, 0])
    update: dict[str, Any] = dict(zip(CELLS, (cases + four(found)).tolist(), strict=True))
    update["n"] = found.n + int(cases.sum())
    if sums := found.sums:
        cost, usual = pricing.cost, np.full(2, sum(four(sums.weight)) / found.n)
        prices = np.array([cost.miss, cost.false_alarm], dtype=float)
        weight = _means(found, four(sums.weight), usual)
        stake = _means(found, four(sums.stake), usual * prices)
        each = np.stack([weight, weight**2, stake, stake**2, 0 * stake], axis=1)
        rival = float(pricing.priced(found).rival_share)
        more = Tables(cases, each * cases[:, None]).stored(cost, rival)
        update["sums"] = Sums.model_validate(_added(sums.model_dump(), more.model_dump()))
    return found.model_copy(update=update)


def _means(found: Counted, totals: list[float], otherwise: Floats) -> Floats:
    """For each of the four cells, the mean over the cases with its outcome."""
    total, cases = (np.reshape(cells, (2, 2)).sum(axis=0) for cells in (totals, four(found)))
    return np.tile(np.where(cases > 0, total / np.maximum(cases, 1), otherwise), 2)


def _added(first: Any, second: Any) -> Any:
    if isinstance(first, dict):
        return {key: _added(value, second[key]) for key, value in first.items()}
    return first + second
