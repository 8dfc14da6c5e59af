"""An earlier audit, priced at today's costs and set beside this one."""

from fractions import Fraction
from typing import Any

from audit.errors import AuditError
from audit.inputs.label_values import meaning
from audit.records.schema import (
    Amounts,
    Audit,
    Cells,
    Changes,
    Counted,
    CountedSubgroup,
    Earlier,
    Structure,
    Term,
)
from audit.records.schema.subgroup_keys import fields, identity, only_key
from audit.settings.model import Settings, checked
from audit.stats.costs import CELLS, Cost
from audit.tasks.criteria import Criteria
from audit.tasks.method import Method
from audit.tasks.outcomes import changes
from audit.tasks.outcomes.derive_figures import Derivation
from audit.tasks.over_time.look_back import describe_previous
from audit.text import fold, quoted

MOST_HISTORY = 12


def changes_since(before: Audit, now: Audit, settings: Settings, method: Method) -> Changes:
    criteria = Criteria.of(settings, now.provenance.plan, method)
    lead = now.structures[0]
    then = _priced_today(before, now, settings, criteria)
    shown = (s for s in then.counted if (s.people or s.n) >= (settings.merge_below or 0))
    unjudged = {identity(s.parts) for s in lead.subgroups if s.evidence == "not_judged"}
    earlier = {only_key(s): s for s in shown if identity(s.parts) not in unjudged}
    if settings.merge_below and criteria.method.hides_gone_groups:
        today = {identity(subgroup.parts) for subgroup in lead.subgroups}
        earlier = {name: each for name, each in earlier.items() if identity(name.parts) in today}
    found = changes.compared(then.overall, earlier, lead, then.threshold.value, criteria)
    old = before.provenance
    last = Earlier(report_id=old.report_id, created=old.created, gain=then.overall.gain)
    # Of older audits only a gain is known, and it holds only while the prices stay.
    same_prices = _cost_spec(before.structures[0]) == _cost_spec(lead)
    history = before.changes.history if before.changes and same_prices else ()
    return Changes(
        history=(*history, last)[-MOST_HISTORY:],
        **describe_previous(before, now, _stakes(then) == _stakes(lead)),
        **found,
    )


def as_approved(record: Audit) -> Audit:
    since, lead = record.since_approval, record.lead
    assert since and since.overall.before
    overall = since.overall.before
    no_threshold: dict[str, Any] = dict.fromkeys(["own_threshold", "own_cost", "extra"])
    subgroups = [
        CountedSubgroup(**fields(Counted, each.before), **dict(only_key(each)), **no_threshold)
        for each in sorted(since.subgroups, key=lambda each: each.axis)
        if each.before
    ]
    update = {"overall": overall, "subgroups": tuple(subgroups), "missing": ()}
    update["threshold"] = lead.threshold.model_copy(update={"value": since.threshold_before})
    if lead.capacity:
        share = max(lead.capacity.share, overall.flagged_share)
        update["capacity"] = lead.capacity.model_copy(update={"baseline_share": share})
    return record.model_copy(
        update={"structures": (lead.model_copy(update=update),), "changes": None}
    )


def _stakes(structure: Structure) -> list[str]:
    """The same counts may come with other weights or prices."""
    sums = structure.overall.sums
    return [f"{stake:.6g}" for _, stake in sums.stake] if sums else []


def _priced_today(before: Audit, now: Audit, settings: Settings, criteria: Criteria) -> Structure:
    lead, cost_spec = now.structures[0], settings.cost_specs[0]
    then = next(
        (s for s in before.structures if _cost_spec(s) == _cost_spec(lead)), before.structures[0]
    )
    earlier = checked(Settings, before.provenance.settings)
    has_other_prices = _cost_spec(then) != _cost_spec(lead)
    repeats = then.overall.sums is not None and then.overall.sums.units < then.overall.n
    differences = {
        f"its positive label is {quoted(before.data.positive)}, not {quoted(now.data.positive)}": (
            meaning(before.data.positive) != meaning(now.data.positive)
        ),
        "it has other price columns (--cost)": (
            has_other_prices and bool(then.cost_columns or lead.cost_columns)
        ),
        "its sums by person (--id) hold only at its own --cost": has_other_prices and repeats,
        "only one of the two has --weight": bool(earlier.weight) != bool(settings.weight),
        "only one of the two has --capacity": bool(earlier.capacity) != bool(settings.capacity),
        "it weighs a capacity at its own --cost": (
            has_other_prices and bool(then.capacity and then.overall.sums)
        ),
    }
    if cause := next((cause for cause, applies in differences.items() if applies), None):
        raise AuditError(
            f"--previous can't be compared with this audit: {cause}. Audit the earlier data again "
            "with today's settings, or leave --previous out."
        )
    cost = cost_spec.cost(then.cost)
    update = {"remedies": None, "search": None}
    if has_other_prices:
        subgroups = tuple(_repriced(subgroup, then.cost, cost) for subgroup in then.subgroups)
        then = then.model_copy(
            update={"overall": _repriced(then.overall, then.cost, cost), "subgroups": subgroups}
        )
    plain = Criteria(min_n=criteria.min_n, flag_is="adverse", method=criteria.method)
    return Derivation(then.model_copy(update=update), cost, plain).structure()


def _cost_spec(structure: Structure) -> dict[str, object]:
    columns = {
        price.cell: ({fold(price.column), fold(price.second_column or "")}, price.factor)
        for price in structure.cost_columns or ()
    }
    return dict(structure.cost) | columns


def _repriced(counted: Counted, old: Cells, cost: Cost) -> Counted:
    """With weights alone, each side of a term holds one kind of case, and scales with its price."""
    if not (sums := counted.sums):
        return counted
    a = float(cost.false_alarm / Fraction(old.fp - old.tn))
    m = float(cost.miss / Fraction(old.fn - old.tp))

    def term(old: Term, right: float, wrong: float) -> Term:
        sides = [(old.right, right), (old.wrong, wrong)]
        new = [Amounts(total=s.total * by, squares=s.squares * by**2) for s, by in sides]
        return Term(right=new[0], wrong=new[1])

    weight = sums.weight
    stakes = {
        cell: getattr(sums.stake, cell) * by for cell, by in zip(CELLS, [m, a] * 2, strict=True)
    }
    update = {
        "stake": Cells(**stakes),
        "least": float(cost.tp) * (weight.tp + weight.fn)
        + float(cost.tn) * (weight.fp + weight.tn),
        "against_none": term(sums.against_none, m, a),
        "against_all": term(sums.against_all, a, m),
    }
    return counted.model_copy(update={"sums": sums.model_copy(update=update)})
