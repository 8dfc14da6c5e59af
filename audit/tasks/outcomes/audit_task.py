"""The task of `audit run`: one model, under one or more cost structures."""

import itertools
from typing import Any

from audit.conclude.outcomes.audit import AuditConclusion
from audit.inputs.open_inputs import Opened
from audit.records.schema import Audit, PlannedModel
from audit.settings.model import Settings
from audit.settings.named_models import name_models
from audit.tasks.criteria import Criteria
from audit.tasks.method import Method
from audit.tasks.outcomes import changes
from audit.tasks.outcomes.counted_job import CountedJob
from audit.tasks.outcomes.derive_figures import derive_structure
from audit.tasks.outcomes.period_counts import count_periods
from audit.tasks.outcomes.period_figures import derive_periods
from audit.tasks.outcomes.pockets import Wanted, searches
from audit.tasks.outcomes.previous_audit import as_approved, changes_since
from audit.tasks.outcomes.remedy_search import RemedySearch
from audit.tasks.over_time.look_back import LookBack
from audit.tasks.task import Job, Task
from audit.totals.column_layout import Layout, RowRules
from audit.totals.plan import Draft


def plan_models(job: Job) -> tuple[PlannedModel, ...]:
    return name_models(job.settings, comparing=False)


def count(job: Job, given: Opened, draft: Draft) -> Audit:
    settings, (table, *others), wanted = job.settings, given.tables, None
    if settings.discover:  # a wrong name is refused before the count
        layout = Layout(table, draft.plan, RowRules.of(settings))
        wanted = Wanted.of(settings.discover, layout, others)
    counted = CountedJob(job, given, draft)
    measures = [counted.measure(0, place) for place in range(len(settings.cost_specs))]
    pockets = searches(counted.cases, wanted, measures)
    record = Audit(
        structures=tuple(
            counted.structure(RemedySearch(each), i, pockets[i]) for i, each in enumerate(measures)
        ),
        flips=tuple(a.flips(b) for a, b in itertools.combinations(measures, 2)),
        **counted.common_fields(measures),
    )
    if not counted.cases.has_periods:
        return record
    by_period = count_periods(counted.cases, measures[0])
    return record.model_copy(
        update=derive_periods(*by_period, record.lead, settings, counted.criteria)
    )


def derive(record: Audit, settings: Settings, method: Method) -> Audit:
    criteria = Criteria.of(settings, record.provenance.plan, method)
    pairs = zip(record.structures, settings.cost_specs, strict=True)
    structures = tuple(derive_structure(*pair, criteria) for pair in pairs)
    update: dict[str, Any] = {"structures": structures}
    for key in ("changes", "since_approval"):
        if stored := getattr(record, key):
            update[key] = changes.again(stored, structures[0], criteria)
    if record.timeline:
        update |= derive_periods(record.timeline, record.periods, structures[0], settings, criteria)
    return record.model_copy(update=update)


AUDIT = Task(
    name="outcomes",
    plan_models=plan_models,
    count=count,
    derive=derive,
    conclusion=AuditConclusion,
    look_back=LookBack(changes_since, as_approved),
    sections=(
        "over_time",
        "losses",
        "subgroups",
        "errors",
        "estimated",
        "flagged",
        "scores",
        "threshold",
        "remedies",
        "costs",
        "changes",
        "approval",
        "policy",
        "about",
        "method",
        "checklist",
    ),
)
