"""From a count by period to the stored rows, and those rows as arrays again."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from audit.records.schema import CountedPeriod, CountedTimeline, Named, Period
from audit.records.schema.subgroup_keys import fields
from audit.stats.costs import Floats
from audit.stats.intervals import clopper_pearson
from audit.totals.confusion_tables import EVERYONE, round_significant
from audit.totals.count_columns import whole
from audit.totals.period_count import PeriodCount

SetKey = tuple[str | None, str | None]
ALL: SetKey = (None, None)
Counts = tuple[CountedTimeline, list[CountedPeriod]]


def fewest_shown(count: PeriodCount) -> int:
    return count.row_rules.fewest_shown


def list_periods(
    count: PeriodCount,
    named: Mapping[int, Named],
    own: Mapping[tuple[int, int], Mapping[str, Any]],
    score_bands: Floats | None,
) -> Counts:
    """Returns the rows of everyone and of the `named` sets, but for any with too few cases to show.

    `own` has the task's fields by set and period, with `people` where cases are not independent.
    """
    calendar, fewest = count.calendar, fewest_shown(count)
    cases, weights, squares = (count.total(n).sum(axis=(2, 3)) for n in ("n", "w", "w_squared"))
    names = list(calendar.starts)

    def rows() -> Iterator[CountedPeriod]:
        for at, period in enumerate(names):
            for place, name in {EVERYONE: None, **named}.items():
                n, weight = int(whole(cases[place, at])), weights[place, at]
                more = dict(own.get((place, at), {}))
                people = more.pop("people", None)
                if (people or n) >= fewest and weight:
                    effective = weight**2 / squares[place, at]
                    yield CountedPeriod(
                        axis=name.axis if name else None,
                        group=name.group if name else None,
                        period=period,
                        n=n,
                        weight=round_significant(weight),
                        effective_n=round_significant(effective * min((people or n) / n, 1)),
                        **more,
                    )

    bands = [] if score_bands is None else score_bands * (cases[EVERYONE] >= fewest)[:, None]
    timeline = CountedTimeline(
        unit=calendar.unit,
        periods=tuple(names),
        last_day=calendar.last_day,
        mature_until=calendar.mature_until,
        undated=count.undated,
        reference=names[calendar.reference],
        score_bands=tuple(tuple(map(round_significant, each)) for each in bands),
    )
    return timeline, list(rows())


def add_shares(rows: Sequence[CountedPeriod]) -> list[Period]:
    """Returns the rows with their share of the period, and the range of their flagged share."""
    everyone = {row.period: row.weight for row in rows if row.key == ALL}
    trials = np.array([max(round(row.effective_n), 1) for row in rows], dtype=float)
    hits = np.rint(trials * [row.flagged_share or 0 for row in rows])
    return [
        Period(
            **fields(CountedPeriod, row),
            share=row.weight / everyone[row.period],
            flagged_low=None if row.flagged_share is None else low,
            flagged_high=None if row.flagged_share is None else high,
        )
        for row, low, high in zip(rows, *clopper_pearson(hits, trials), strict=True)
    ]


def by_set(rows: Sequence[Period], periods: Sequence[str]) -> dict[SetKey, dict[int, Period]]:
    """Returns each set's rows, by the place of their period."""
    places = {name: place for place, name in enumerate(periods)}
    found: dict[SetKey, dict[int, Period]] = {}
    for row in rows:
        found.setdefault(row.key, {})[places[row.period]] = row
    return found


def as_array(values: Mapping[int, Any], periods: int) -> Floats:
    """Returns them along a last axis, with zeros for the periods that have none."""
    found = np.zeros((*np.shape(next(iter(values.values()))), periods))
    for place, value in values.items():
        found[..., place] = value
    return found
