"""In methods 1 and 2, a subgroup's unseen unit was one that is typical of the whole audit."""

from collections.abc import Sequence

from audit.records.schema import Disputes, Sums
from audit.stats import unseen
from audit.stats.costs import Cost
from audit.stats.unseen import Unseen


def unseen_units(
    sets: Sequence[Sums], rival_shares: Sequence[float], whole: Sums, cost: Cost
) -> Unseen:
    return unseen.of_whole(whole, cost)


def unseen_disputes(
    disputes: Sequence[Disputes], sets: Sequence[Sums], whole: Disputes, cost: Cost
) -> Unseen:
    assert whole.stakes and whole.weight
    return unseen.of_all_disputes(whole.stakes, whole.weight, cost)
