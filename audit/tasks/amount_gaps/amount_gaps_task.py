"""The task of `audit impact --amount`."""

import hashlib

from audit.conclude.amount_gaps import AmountGapsConclusion
from audit.inputs.open_inputs import Opened
from audit.records.schema import AmountImpact, PlannedModel
from audit.settings.model import Settings
from audit.tasks.amount_gaps.counting import GroupAmounts
from audit.tasks.amount_gaps.figures import figures
from audit.tasks.checks import missing_outcomes
from audit.tasks.checks.all_checks import count_rows
from audit.tasks.criteria import Criteria
from audit.tasks.method import Method
from audit.tasks.task import Job, Task, common_fields
from audit.totals.column_layout import RowRules
from audit.totals.plan import Draft


def plan_models(job: Job) -> tuple[PlannedModel, ...]:
    column = job.settings.amount or ""
    return (PlannedModel(name=column, score=column, decision=None, threshold=None),)


def count(job: Job, given: Opened, draft: Draft) -> AmountImpact:
    counted = GroupAmounts(given.tables[0], draft, RowRules.of(job.settings))
    criteria = Criteria.of(job.settings, counted.plan, job.method)
    is_good = job.settings.high_is == "favourable"
    found = counted.subgroups(criteria, is_good)
    digest = hashlib.sha256(repr([(s.key, s.n) for s in found]).encode()).hexdigest()
    return AmountImpact(
        overall=counted.overall,
        unknown=counted.unknown,
        missing=missing_outcomes.count(counted.tally, counted.shown),
        checks=count_rows(counted.tally, counted.plan),
        controls=counted.regressions.describe() if counted.regressions else None,
        set_aside=getattr(job.repeats, "set_aside", tuple(sorted(job.set_aside))),
        withheld=counted.withheld,
        **figures(found, counted.overall, criteria, is_good),
        **common_fields(job, given, counted.plan, counted.describe(), digest),
    )


def derive(record: AmountImpact, settings: Settings, method: Method) -> AmountImpact:
    criteria = Criteria.of(settings, record.provenance.plan, method)
    is_good = settings.high_is == "favourable"
    return record.model_copy(update=figures(record.subgroups, record.overall, criteria, is_good))


AMOUNT_GAPS = Task(
    name="amount_gaps",
    plan_models=plan_models,
    count=count,
    derive=derive,
    conclusion=AmountGapsConclusion,
    sections=("means", "estimated_rates", "controls", "selection_policy", "about", "means_method"),
    has_outcomes=False,
)
