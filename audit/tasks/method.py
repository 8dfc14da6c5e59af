"""The parts of the method that have differed between releases.

The defaults are today's. `records/legacy` fills in those of earlier versions, so that `verify`
can derive an old report again. Before you change how any stored figure is found, make that step a
field here, and move the old code there.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from audit.conclude import order
from audit.records.schema import Disputes, Keyed, Sums, Unequal
from audit.settings.model import Settings
from audit.stats import intervals, ratios, unseen
from audit.stats.costs import Cost
from audit.stats.intervals import Range, Terms
from audit.stats.unseen import Unseen
from audit.totals import halves
from audit.totals.confusion_tables import Bins, Counts


def reference_rank(subgroup: Keyed, favourable_share: Fraction, n: int) -> Any:
    """The highest is the default reference. A group that is not known never is."""
    return not order.is_unknown_group(subgroup), favourable_share, n


@dataclass(frozen=True)
class Method:
    version: int = 3
    checks_data: bool = True
    gain_range: Callable[[Terms], Range] = intervals.gain_range
    unseen_units: Callable[[Sequence[Sums], Sequence[float], Sums, Cost], Unseen] = (
        unseen.of_subgroups
    )
    unseen_disputes: Callable[[Sequence[Disputes], Sequence[Sums], Disputes, Cost], Unseen] = (
        unseen.of_subgroup_disputes
    )
    standing_out: Callable[[Sequence[Keyed], Sequence[Unequal | None]], list[int]] = (
        order.standing_out
    )
    reference_rank: Callable[[Keyed, Fraction, int], Any] = reference_rank
    is_material: Callable[[float, float], bool] = ratios.differ_on_either_side
    are_close: Callable[[ratios.Estimate, ratios.Estimate], bool] = ratios.are_close
    is_miscalibrated: Callable[[float, float], bool] = ratios.differ_on_either_side
    random_half: Callable[[Counts, bool], Bins] = halves.random_half
    # Steps that earlier methods did not take.
    halves_after_count: bool = True  # also with weights or prices, unless people repeat
    sorts_numbers_by_value: bool = True
    mirrors_draws: bool = True
    cuts_by_rank: bool = True  # and shares out a tie, and prefers clearly cheaper fine candidates
    limits_perfect_gain: bool = True  # by the capacity
    tests_score_bands: bool = True
    tests_extra_cost: bool = True
    rescues_candidates: bool = True  # default candidates that all miss give way to fine ones
    counts_withheld_unknowns: bool = True  # an unknown group counts though its total is withheld
    hides_gone_groups: bool = True  # with --merge-below, as one may now be in a pool
    conclude: Callable[[Any, Settings], Any] | None = None  # in place of the task's conclusion


CURRENT = Method()
