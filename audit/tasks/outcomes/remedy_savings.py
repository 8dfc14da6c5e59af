"""What a remedy saves, and whether it is recommended. `remedy_search.py` finds them."""

from audit.records.schema import CountedRemedy, CountedStructure, Disputes, Remedy
from audit.records.schema.subgroup_keys import fields
from audit.stats.costs import Cost
from audit.stats.intervals import ALPHA
from audit.stats.paired import difference, paired_range
from audit.tasks.criteria import Criteria
from audit.totals.exact_costs import Priced

SHARED_IS_ENOUGH = 0.8  # of an override's saving


def saving(disputes: Disputes, tried: int, cost: Cost) -> tuple[float, ...]:
    """The saving and its range, which is at 1 − 0.05 / (the number of remedies of its kind)."""
    (low,), (high,) = paired_range([disputes], cost, ALPHA / tried)
    return difference(disputes, cost), float(low), float(high)


def is_worthwhile(saved: float, low: float, shared: float | None) -> bool:
    return low > 0 and (shared is None or shared < SHARED_IS_ENOUGH * saved)


def judged(found: CountedStructure, cost: Cost, criteria: Criteria) -> list[Remedy] | None:
    if found.remedies is None:
        return None
    mistakes = float(Priced.of(found.overall, cost).mistakes)
    shared = [difference(r.disputes, cost) for r in found.remedies if r.kind == "threshold"]
    remedies = []
    for remedy in found.remedies:
        saved, low, high = saving(remedy.disputes, remedy.tried, cost)
        rival = shared[0] if shared and remedy.kind == "override" else None
        protected = any(map(criteria.protects, remedy.subgroups))
        remedies.append(
            Remedy(
                **fields(CountedRemedy, remedy),
                saving=saved,
                saving_low=low,
                saving_high=high,
                saving_share=min(saved / mistakes, 1) if mistakes else 0,
                saving_per_year=criteria.volume and saved * criteria.volume,
                shared_saving=rival,
                below_baseline=len(remedy.still_below) if remedy.followed_up else None,
                protected=protected,
                recommended=is_worthwhile(saved, low, rival) and not protected,
            )
        )
    return remedies
