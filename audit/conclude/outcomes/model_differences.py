"""One model of a comparison against another."""

from collections.abc import Sequence

from audit.conclude.order import Rank, cheapest_first
from audit.records.schema import Comparison, Difference, Model, Subgroup

Differences = dict[tuple[str | None, str | None], Difference]  # everyone is (None, None)


def differences(comparison: Comparison, first: str, second: str) -> Differences:
    """Returns the first model's cost minus the second's, whichever way round it is stored."""
    turned = {"between": (first, second), "disputes": None}
    flipped = [
        d.model_copy(update=turned | {"difference": -d.difference, "low": -d.high, "high": -d.low})
        for d in comparison.differences
        if d.between == (second, first)
    ]
    found = flipped or [d for d in comparison.differences if d.between == (first, second)]
    return {(d.axis, d.group): d for d in found}


def margin(comparison: Comparison) -> Difference:
    """Returns the cheapest model's cost minus the runner-up's."""
    cheapest, runner_up, *_ = cheapest_first(comparison.models)
    return differences(comparison, cheapest.model, runner_up.model)[None, None]


def best_worst_subgroup(models: Sequence[Model]) -> str | None:
    """Returns the model whose lowest gain in a subgroup is the highest."""
    if not models[0].summary.counted:
        return None
    return max(cheapest_first(models), key=lambda m: m.summary.worst_gain or 0).model


def switch_rank(extra_cost: Difference, subgroup: Subgroup) -> Rank:
    """A sort key, with the subgroup that most surely pays more after a switch first."""
    is_sure = extra_cost.low > 0
    return not is_sure, not (is_sure and subgroup.protected), -extra_cost.low, *subgroup.key


def worse_off(comparison: Comparison, sure: bool = False) -> list[Subgroup]:
    """Returns the subgroups in which the cheapest model costs more than the champion."""
    if comparison.cheapest == comparison.champion:
        return []
    extra = differences(comparison, comparison.cheapest, comparison.champion)
    worse = (
        subgroup
        for subgroup in comparison.lead.counted
        if (extra[subgroup.key].low if sure else extra[subgroup.key].difference) > 0
    )
    return sorted(worse, key=lambda subgroup: switch_rank(extra[subgroup.key], subgroup))
