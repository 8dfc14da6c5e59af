"""What is to be said of each remedy that was tried, as codes."""

from typing import Literal

from audit.conclude.order import Rank
from audit.conclude.outcomes.situation import Situation
from audit.conclude.outcomes.what_would_help import as_cheap
from audit.records.schema import Remedy, Structure, Subgroup

RemedyVerdict = Literal[
    "no_change", "only_cheaper", "recommended", "no_clear_saving", "not_recommended"
]


def judge_remedies(case: Situation) -> list[tuple[Remedy, RemedyVerdict]]:
    """Returns the remedies that are worth showing, the recommended first, each with its verdict."""

    def judge(remedy: Remedy) -> RemedyVerdict:
        if remedy.kind == "threshold" and remedy.threshold == case.lead.threshold.value:
            return "no_change"
        if not remedy.recommended:
            return "no_clear_saving" if remedy.saving_low <= 0 else "not_recommended"
        return (
            "recommended" if remedy.kind == "override" or case.threshold_mends else "only_cheaper"
        )

    ranked = sorted(case.remedies, key=lambda remedy: not remedy.recommended)
    return [(remedy, judge(remedy)) for remedy in ranked]


def lasting_gap(structure: Structure) -> tuple[Literal["higher", "lower"] | None, bool]:
    """Returns the side that the trade-off's subgroup is on at every affordable threshold, if one.

    Flagging everybody or nobody evens the rates, but is no use of the model. The second value
    says whether such a threshold was set aside.
    """
    affordable = as_cheap(structure)
    telling = [p for p in affordable if (p.rate, p.rest_rate) not in ((0, 0), (1, 1))]
    sides = {(p.rate > p.rest_rate) - (p.rate < p.rest_rate) for p in telling}
    return "higher" if sides == {1} else "lower" if sides == {-1} else None, telling != affordable


def own_saving(subgroup: Subgroup) -> float:
    """Returns what its own threshold saves beyond the one in use and the best shared one."""
    without = min(cost for cost in (subgroup.cost, subgroup.shared_cost) if cost is not None)
    return round(without - (subgroup.own_cost or 0), 12)


def own_threshold_rank(subgroup: Subgroup) -> Rank:
    """A sort key: those below baseline, and then those whose own threshold saves most."""
    return subgroup.gain >= 0, -own_saving(subgroup)
