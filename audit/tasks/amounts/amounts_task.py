"""The task of `audit run` and `audit compare` with `--cost over=…,under=…`."""

import hashlib
from collections.abc import Sequence
from typing import Any

import narwhals as nw

from audit.conclude.amounts import AmountsConclusion
from audit.conclude.order import amounts_to_chart
from audit.errors import AuditError
from audit.inputs.open_inputs import Opened
from audit.records.schema import (
    Adjustment,
    AmountAudit,
    AmountPrices,
    AmountStructure,
    CountedSaving,
    PlannedModel,
    Switch,
)
from audit.records.schema.subgroup_keys import only_key
from audit.settings.model import Settings
from audit.settings.named_models import find_champion, name_models
from audit.tasks.amounts import changes, outcome_groups, periods
from audit.tasks.amounts.counting import Estimates
from audit.tasks.amounts.figures import gains, judge
from audit.tasks.amounts.remedy import find_remedy
from audit.tasks.checks import missing_outcomes
from audit.tasks.checks.all_checks import count_rows
from audit.tasks.criteria import Criteria
from audit.tasks.method import Method
from audit.tasks.over_time.look_back import LookBack
from audit.tasks.task import Job, Task, common_fields
from audit.totals.column_layout import RowRules
from audit.totals.confusion_tables import EVERYONE
from audit.totals.plan import Draft


def plan_models(job: Job) -> tuple[PlannedModel, ...]:
    is_comparison = len(job.settings.score) > 1
    if is_comparison and (job.previous or job.settings.amount_prices[1:]):
        raise AuditError(
            "A comparison of amounts takes one --cost and no --previous. Audit the chosen model "
            "with those."
        )
    return name_models(job.settings, is_comparison)


def count(job: Job, given: Opened, draft: Draft) -> AmountAudit:
    settings, models = job.settings, [model.name for model in draft.plan.models]
    champion = find_champion(settings, models) if models[1:] else None
    cases = Estimates(given.tables, draft, RowRules.of(settings))
    outcome_groups.refuse_or_pass_over(cases)
    criteria = Criteria.of(settings, cases.plan, job.method)
    structures = [
        _structure(cases, model, prices, settings, criteria)
        for prices in settings.amount_prices
        for model in range(len(models))
    ]
    if champion:
        structures = [_with_switches(cases, s, models, champion) for s in structures]
    sizes = [(s.key, s.n) for s in structures[0].subgroups], structures[0].overall.n
    digest = hashlib.sha256(repr(sizes).encode()).hexdigest()
    record = AmountAudit(
        structures=tuple(structures),
        champion=champion,
        missing=missing_outcomes.count(cases.tally, cases.shown),
        checks=count_rows(cases.tally, cases.plan),
        withheld=cases.shown.withheld,
        **common_fields(job, given, cases.plan, cases.describe(), digest),
    )
    if not cases.has_periods:
        return record
    counted, lead = periods.count_periods(cases, record.lead), record.lead
    return record.model_copy(update=periods.derive_periods(*counted, lead, settings.min_n))


def _structure(
    cases: Estimates, model: int, prices: AmountPrices, settings: Settings, criteria: Criteria
) -> AmountStructure:
    axes, names = list(cases.axes()), cases.shown.named
    found = {k: v for sets in axes for k, v in cases.errors(sets, model, prices).items()}

    def judged() -> dict[str, Any]:
        overall, *sets = (found[place] for place in range(len(names) + 1))
        pools, is_signed = bool(settings.merge_below), cases.least_truth < 0
        return judge(overall, names, sets, criteria, pools, is_signed)

    charted = {s.key for s in amounts_to_chart(judged()["subgroups"])}
    wanted = {EVERYONE, *(place for place, name in enumerate(names, 1) if name.key in charted)}
    for sets in (sets for sets in axes if wanted & set(sets.places.values())):
        for place, tenths in cases.tenths(sets, model).items():
            found[place] = found[place].model_copy(update={"tenths": tenths * (place in wanted)})
    figures = judged()
    return AmountStructure(
        model=cases.plan.models[model].name,
        cost=prices,
        relative=settings.relative,
        lean_scale=cases.lean_scale,
        remedy=None if figures["overall"].mostly_zero else find_remedy(cases, model, prices),
        **figures,
    )


def _with_switches(
    cases: Estimates, structure: AmountStructure, models: list[str], champion: str
) -> AmountStructure:
    if structure.model == champion:
        return structure
    sums = cases.sums(structure.cost)
    both = [nw.col(f"s{models.index(name)}") for name in (structure.model, champion)]
    found = {k: v for sets in cases.axes() for k, v in sums.against(sets.placed(), *both).items()}
    savings = [found[place] for place in range(len(structure.subgroups) + 1)]
    return structure.model_copy(update={"switches": _switches(structure, savings)})


def _switches(structure: AmountStructure, sets: Sequence[CountedSaving]) -> tuple[Switch, ...]:
    keys = [(None, None), *(subgroup.key for subgroup in structure.subgroups)]
    found = gains(sets[:1], [True]) + gains(sets[1:], [s.counted for s in structure.subgroups])
    return tuple(Switch(axis=a, group=g, **f) for (a, g), f in zip(keys, found, strict=False))


def derive(record: AmountAudit, settings: Settings, method: Method) -> AmountAudit:
    criteria, structures = Criteria.of(settings, record.provenance.plan, method), []
    for each in record.structures:
        names, pools = list(map(only_key, each.subgroups)), bool(settings.merge_below)
        is_signed = each.lean_scale == "amount"
        found = judge(each.overall, names, each.subgroups, criteria, pools, is_signed)
        again = each.model_copy(update=found)
        remedy = each.remedy and Adjustment(**dict(each.remedy) | gains([each.remedy], [True])[0])
        switches = each.switches and _switches(again, each.switches)
        structures.append(again.model_copy(update={"remedy": remedy, "switches": switches}))
    update: dict[str, Any] = {"structures": tuple(structures)}
    for key in ("changes", "since_approval"):
        if stored := getattr(record, key):
            update[key] = changes.again(stored, structures[0])
    if line := record.timeline:
        update |= periods.derive_periods(line, record.periods, structures[0], settings.min_n)
    return record.model_copy(update=update)


AMOUNTS = Task(
    name="amounts",
    plan_models=plan_models,
    count=count,
    derive=derive,
    conclusion=AmountsConclusion,
    look_back=LookBack(changes.changes_since, changes.as_approved),
    sections=(
        "over_time",
        "amount_subgroups",
        "amount_estimates",
        "since_previous",
        "approval",
        "policy",
        "about",
        "amount_method",
    ),
)
