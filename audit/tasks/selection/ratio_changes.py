"""How each impact ratio has changed since an earlier impact report."""

from collections.abc import Iterable, Mapping

import numpy as np
import scipy

from audit.records.schema import (
    CountedSelection,
    Impact,
    Keyed,
    RatioChange,
    RatioChanges,
    Selected,
)
from audit.records.schema.subgroup_keys import fields, identity, only_key
from audit.settings.model import Settings
from audit.stats.change_points import ratio_fall
from audit.stats.intervals import ALPHA, holm
from audit.tasks.method import Method
from audit.tasks.over_time.drift import is_material_fall
from audit.tasks.over_time.look_back import describe_previous


def changes_since(before: Impact, now: Impact, settings: Settings, _: Method) -> RatioChanges:
    least = max(settings.min_n, settings.merge_below or 0)
    today = {identity(subgroup.parts) for subgroup in now.subgroups}
    earlier = {
        only_key(each): Selected(**fields(Selected, each))
        for each in before.subgroups  # one that is gone may now be in a pool, and so not be named
        if each.n >= least and (identity(each.parts) in today or not settings.merge_below)
    }
    return RatioChanges(**describe_previous(before, now), subgroups=tuple(_compare(earlier, now)))


def again(stored: RatioChanges, now: Impact) -> RatioChanges:
    """From the earlier counts that a result carries."""
    earlier = {only_key(each): each.before for each in stored.subgroups if each.before}
    return stored.model_copy(update={"subgroups": tuple(_compare(earlier, now))})


def as_approved(record: Impact) -> Impact:
    assert record.since_approval
    subgroups = (  # only their names and their counts are read
        CountedSelection(**dict(only_key(each)), **dict(each.before))
        for each in record.since_approval.subgroups
        if each.before
    )
    return record.model_copy(update={"subgroups": tuple(subgroups)})


def _compare(earlier: Mapping[Keyed, Selected], now: Impact) -> Iterable[RatioChange]:
    """Both ratios are to today's reference, and the tests are adjusted together, by Holm."""
    before = {identity(name.parts): cases for name, cases in earlier.items()}
    found, tables = {}, {}
    for own in now.judged:
        key, other = identity(own.parts), now.references[own.axis]
        then, other_then = before.get(key), before.get(identity(other.parts))
        found[key] = RatioChange(
            **dict(only_key(own)), change="new", before=then, ratio=own.impact_ratio
        )
        if then and other_then and other_then.selected and other.selected:
            ratio = then.selected * other_then.n / (then.n * other_then.selected)
            found[key] = found[key].model_copy(update={"change": "same", "ratio_before": ratio})
            sides = [(then, other_then), (own, other)]
            if own is not other:
                tables[key] = np.array([[(s.selected, s.n) for s in side] for side in sides], float)
    z = np.array([ratio_fall(table[..., 0], table[..., 1]) for table in tables.values()])
    p_values = holm(2 * scipy.special.ndtr(-abs(z)))
    for (key, table), fall, p in zip(tables.items(), z, p_values.tolist(), strict=True):
        rates = table[..., 0] / table[..., 1]
        is_clear = p < ALPHA and is_material_fall(rates if fall > 0 else rates[::-1], 1)
        change = "same" if not is_clear else "worse" if fall > 0 else "better"
        found[key] = found[key].model_copy(update={"change": change, "p_adjusted": p})
    yield from found.values()
    for name, cases in earlier.items():
        if identity(name.parts) not in found:
            yield RatioChange(**dict(name), change="gone", before=cases)
