"""Who was selected in each period, and since when a group's impact ratio has been lower."""

from collections.abc import Sequence
from typing import Any

from audit.records.schema import CountedPeriod, CountedTimeline, Impact
from audit.settings.model import Settings
from audit.stats.change_points import least_z
from audit.tasks.over_time import drift
from audit.tasks.over_time.period_rows import Counts, add_shares, list_periods
from audit.tasks.selection.counting import Selections
from audit.totals.confusion_tables import EVERYONE
from audit.totals.count_columns import whole


def count_periods(counted: Selections, record: Impact, settings: Settings) -> Counts:
    count = counted.count_by_period()
    by_band, is_adverse = count.total("n"), settings.flag_is == "adverse"
    cases = whole(by_band.sum(axis=(2, 3)))
    if record.selection.source == "decisions":
        chosen = whole(by_band[:, :, int(not is_adverse)].sum(axis=2))
    else:
        chosen = whole(count.total("selected").sum(axis=(2, 3)))
        chosen = cases - chosen if is_adverse and settings.selected else chosen
    flagged = cases - chosen if is_adverse else chosen
    own = {
        (place, at): {"selected": int(chosen[place, at]), "flagged_share": flagged[place, at] / n}
        for place, sizes in enumerate(cases)
        for at, n in enumerate(sizes)
        if n
    }
    named = {place: s for place, s in enumerate(record.subgroups, 1) if s.counted}
    bands = by_band[EVERYONE].sum(axis=1)
    return list_periods(count, named, own, bands if bands.shape[1] > 1 else None)


def derive_periods(
    counted: CountedTimeline, stored: Sequence[CountedPeriod], record: Impact, settings: Settings
) -> dict[str, Any]:
    """Returns the result's `periods` and `timeline`."""
    is_good, references = settings.flag_is != "adverse", record.references
    rows = list(drift.add_ratios(add_shares(stored), references, is_good))
    scan = drift.RatioScan(
        counted.periods, rows, record.judged, references, is_good, settings.min_n, 1, {}
    )
    return drift.with_timeline(counted, rows, scan.find_shifts(least_z(scan.tests)))
