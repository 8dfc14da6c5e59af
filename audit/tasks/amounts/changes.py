"""How the errors have changed since an earlier audit of amounts."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import scipy

from audit.errors import AuditError
from audit.records.schema import (
    AmountAudit,
    AmountChange,
    AmountChanges,
    AmountFigures,
    AmountStructure,
    AmountSubgroup,
    AmountSubgroupChange,
    Keyed,
)
from audit.records.schema.subgroup_keys import fields, identity, members, only_key
from audit.settings.model import Settings
from audit.stats.intervals import holm
from audit.tasks.amounts.declines import find_declines, sums_of
from audit.tasks.amounts.figures import lean_unit, level_for
from audit.tasks.method import Method
from audit.tasks.over_time.look_back import describe_previous


def changes_since(
    before: AmountAudit, now: AmountAudit, settings: Settings, _: Method
) -> AmountChanges:
    then, lead = before.lead, now.lead
    terms = [(s.cost.over, s.cost.under, s.relative, s.lean_scale) for s in (then, lead)]
    if terms[0] != terms[1] or before.champion:
        raise AuditError(
            "--previous must audit one model on the same terms: the same first prices and "
            "--relative, and negative amounts in both or in neither. Audit the earlier data again."
        )
    today = {identity(subgroup.parts) for subgroup in lead.subgroups}
    least = settings.merge_below or 0
    earlier = {
        only_key(each): _bare(each)
        for each in then.counted  # one that is gone may now be in a pool, and so not be named
        if each.size >= least and (identity(each.parts) in today or not least)
    }
    has_same_sums = then.overall.cost_sums == lead.overall.cost_sums
    found = _compare(_bare(then.overall), earlier, lead)
    return AmountChanges(**describe_previous(before, now, has_same_sums), **found)


def again(stored: AmountChanges, lead: AmountStructure) -> AmountChanges:
    """From the earlier sums that a result carries."""
    assert stored.overall.before
    earlier = {only_key(each): each.before for each in stored.subgroups if each.before}
    return stored.model_copy(update=_compare(stored.overall.before, earlier, lead))


def as_approved(record: AmountAudit) -> AmountAudit:
    since, lead = record.since_approval, record.lead
    assert since
    subgroups = (
        AmountSubgroup(**dict(only_key(s)), **dict(s.before), counted=True, protected=False)
        for s in since.subgroups
        if s.before
    )
    lead = lead.model_copy(update={"overall": since.overall.before, "subgroups": tuple(subgroups)})
    return record.model_copy(update={"structures": (lead,)})


def _bare(figures: AmountFigures) -> AmountFigures:
    return AmountFigures(**fields(AmountFigures, figures)).model_copy(update={"tenths": ()})


def _compare(
    overall: AmountFigures, earlier: Mapping[Keyed, AmountFigures], lead: AmountStructure
) -> dict[str, Any]:
    before = {identity(name.parts): each for name, each in earlier.items()}
    matched = [s for s in lead.counted if identity(s.parts) in before]
    pairs = [(overall, lead.overall), *((before[identity(s.parts)], s) for s in matched)]
    then, now = (np.array([[sums_of(each)] for each in side]) for side in zip(*pairs, strict=True))
    axes = [[place + 1 for place in own] for own in members(matched).values()]
    unit = lean_unit(lead.overall)
    by_cost = [not (old.mostly_zero or new.mostly_zero) for old, new in pairs]
    sides = (then, now), (now, then)
    z = np.array([find_declines(*s, axes, unit, by_cost).z[:, 0] for s in sides])
    p_values = np.minimum(4 * scipy.special.ndtr(-z.max(axis=2)), 1)  # two measures, each way
    worse, better = (np.array([p[0], *holm(p[1:])]) for p in p_values)

    def change(at: int) -> dict[str, Any]:
        old, new = pairs[at]
        level = level_for(new)
        kind = "worse" if worse[at] < level else "better" if better[at] < level else "same"
        is_new_loss = kind == "worse" and new.evidence == "confirmed_below" and old.gain >= 0
        return _row("new_loss" if is_new_loss else kind, old, new, min(worse[at], better[at]))

    found = {only_key(s): _row("new", None, s) for s in lead.counted}
    found |= {only_key(s): change(at) for at, s in enumerate(matched, 1)}
    today = {identity(s.parts) for s in lead.counted}
    gone = [name for name in earlier if identity(name.parts) not in today]
    found |= {name: _row("gone", earlier[name], None) for name in gone}
    subgroups = (AmountSubgroupChange(**dict(name), **row) for name, row in found.items())
    return {"overall": AmountChange(**change(0)), "subgroups": tuple(subgroups)}


def _row(
    kind: str, old: AmountFigures | None, new: AmountFigures | None, p: float | None = None
) -> dict[str, Any]:
    now = {"gain": new and new.gain, "lean": new and new.lean, "p_adjusted": p}
    return {"change": kind, "before": old, "gain_before": old and old.gain, **now}
