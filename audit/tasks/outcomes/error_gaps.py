"""Unequal errors: does the model wrong one subgroup more often than the rest?"""

from collections.abc import Sequence

import numpy as np

from audit.records.schema import Error, Named, Unequal
from audit.stats import exact
from audit.stats.intervals import ALPHA, clopper_pearson, holm
from audit.stats.ratios import Estimate, complement, differ_materially, ratio
from audit.tasks.criteria import Criteria
from audit.tasks.outcomes.rates import Sets
from audit.totals.confusion_tables import EVERYONE

AT_RISK = {"false_alarm": ([1], "negative"), "miss": ([2], "positive")}


def unequal(
    sets: Sets, subgroups: Sequence[Named], counted: list[bool], error: Error, criteria: Criteria
) -> list[Unequal | None]:
    """Each counted subgroup against the rest of its axis, or its reference, with Holm over all.

    `sets` holds everyone, and then the subgroups. The excess is k − n · (the other rate).
    """
    references = criteria.named_references(subgroups, counted)
    rivals = np.array([EVERYONE, *(references.get(s.axis, -1) + 1 for s in subgroups)])
    own = sets.shares(*AT_RISK[error])
    rest = sets.rest(rivals, (rivals == EVERYONE).astype(np.int64)).shares(*AT_RISK[error])
    testable = np.array([False, *counted]) & (rivals != np.arange(len(rivals)))
    tested = np.flatnonzero(testable & (own.trials > 0) & (rest.trials > 0))
    tables = np.stack([own.hits, own.trials, rest.hits, rest.trials], axis=1)[tested]
    p_values = [exact.two_rates(*table) for table in tables.astype(int).tolist()]
    low, high = clopper_pearson(own.hits, own.trials)
    rest_low, rest_high = clopper_pearson(rest.hits, rest.trials)
    found: list[Unequal | None] = [None] * len(subgroups)
    for i, p_adjusted in zip(tested, holm(np.array(p_values)), strict=True):
        rate, other = float(own.value[i]), float(rest.value[i])
        differs = bool(p_adjusted < ALPHA and criteria.method.is_material(rate, other))
        sides = Estimate(rate, low[i], high[i]), Estimate(other, rest_low[i], rest_high[i])
        is_good_side = differs and not differ_materially(rate, other)
        shown = map(complement, sides) if is_good_side else iter(sides)
        found[i - 1] = Unequal(
            error=error,
            wronged=int(own.count[i]),
            at_risk=int(own.of[i]),
            rate=rate,
            rest_wronged=int(rest.count[i]),
            rest_at_risk=int(rest.of[i]),
            rest_rate=other,
            reference=subgroups[rivals[i] - 1].group if rivals[i] else None,
            excess=int(own.of[i]) * (rate - other),
            p_adjusted=p_adjusted,
            confirmed=differs and rate > other,
            favoured=differs and rate < other,
            close=criteria.method.are_close(*sides),
            side="good" if is_good_side else "bad",
            times_low=ratio(*sorted(shown, reverse=True)).low,
        )
    return found
