"""The task of `audit impact`: who was selected, and how the groups' rates compare."""

import hashlib

from audit.conclude.selection import SelectionConclusion
from audit.inputs.open_inputs import Opened
from audit.records.schema import Impact, PlannedModel
from audit.settings import command_checks
from audit.settings.model import Settings
from audit.tasks.checks import missing_outcomes
from audit.tasks.checks.all_checks import count_rows
from audit.tasks.criteria import Criteria
from audit.tasks.method import Method
from audit.tasks.over_time.look_back import LookBack
from audit.tasks.selection import periods, ratio_changes, ratios
from audit.tasks.selection.counting import Selections
from audit.tasks.task import Job, Task, common_fields
from audit.totals.plan import Draft


def plan_models(job: Job) -> tuple[PlannedModel, ...]:
    return (command_checks.selector(job.settings),)


def count(job: Job, given: Opened, draft: Draft) -> Impact:
    settings, checks_data = job.settings, job.method.checks_data
    counted = Selections(given.tables[0], draft, settings, job.set_aside, job.method)
    criteria = Criteria.of(settings, counted.plan, job.method)
    n, digest = counted.overall.n, hashlib.sha256(counted.fingerprint()).hexdigest()
    axes, subgroups = ratios.figures(counted.subgroups, n, criteria, settings.exclude_under)
    record = Impact(
        selection=counted.selection,
        overall=counted.overall,
        unknown=counted.unknown,
        missing=missing_outcomes.count(counted.tally, counted.shown) if checks_data else (),
        checks=count_rows(counted.tally, counted.plan) if checks_data else None,
        axes=axes,
        controls=counted.regressions.describe() if counted.regressions else None,
        subgroups=subgroups,
        set_aside=getattr(job.repeats, "set_aside", tuple(sorted(job.set_aside))),
        withheld=counted.withheld,
        **common_fields(job, given, counted.plan, counted.describe(), digest),
    )
    if not counted.has_periods:
        return record
    by_period = periods.count_periods(counted, record, settings)
    return record.model_copy(update=periods.derive_periods(*by_period, record, settings))


def derive(record: Impact, settings: Settings, method: Method) -> Impact:
    criteria, n = Criteria.of(settings, record.provenance.plan, method), record.overall.n
    axes, subgroups = ratios.figures(record.subgroups, n, criteria, settings.exclude_under)
    record = record.model_copy(update={"axes": axes, "subgroups": subgroups})
    update = {
        key: ratio_changes.again(stored, record)
        for key in ("changes", "since_approval")
        if (stored := getattr(record, key))
    }
    if record.timeline:
        update |= periods.derive_periods(record.timeline, record.periods, record, settings)
    return record.model_copy(update=update)


IMPACT = Task(
    name="selection",
    plan_models=plan_models,
    count=count,
    derive=derive,
    conclusion=SelectionConclusion,
    look_back=LookBack(ratio_changes.changes_since, ratio_changes.as_approved),
    sections=(
        "rates",
        "estimated_rates",
        "controls",
        "within",
        "over_time",
        "since_previous",
        "approval",
        "selection_policy",
        "about",
        "selection_method",
    ),
    has_outcomes=False,
)
