"""Every task's way from data to a sealed result: open, plan, count, conclude, word and seal."""

import os
from datetime import UTC, datetime

from audit.errors import AuditError
from audit.inputs.group_chances import settle_chances
from audit.inputs.open_inputs import opened
from audit.records import stored
from audit.records.schema import AnyRecord
from audit.report.stored_text import add_text
from audit.settings.command_checks import check_estimated
from audit.settings.model import Settings
from audit.tasks.checks.all_checks import add_checks
from audit.tasks.method import Method
from audit.tasks.over_time.look_back import KEYS
from audit.tasks.registry import TASKS
from audit.tasks.task import Job
from audit.totals import plan


def run_job(job: Job) -> AnyRecord:
    task, settings = TASKS[job.kind], job.settings
    models = task.plan_models(job)
    needs_previous = task.look_back and not models[1:] and settings.policy.max_worse is not None
    if needs_previous and not (job.previous or job.repeats):
        raise AuditError(
            "The policy has max_worse, which needs an earlier audit. Name it with --previous."
        )
    reading = (
        settings if task.has_outcomes else settings.model_copy(update={"label": models[0].name})
    )
    recorded = job.repeats and job.repeats.provenance.plan
    with opened(job.data, job.validation, job.join, reading) as given:
        given, chances = settle_chances(given, settings.chance_axes)
        for axis in (axis for axis in chances if axis.estimated):
            check_estimated(settings, axis.axis, job.previous is not None)
        draft = (
            plan.Draft(recorded)
            if recorded
            else plan.draft(given.tables, models, chances, settings)
        )
        record = task.count(job, given, draft)
    if task.look_back and job.repeats:
        record = record.model_copy(update={key: getattr(job.repeats, key) for key in KEYS})
    elif task.look_back and job.previous:
        found = task.look_back.find(job.previous, job.approval, record, settings, job.method)
        record = record.model_copy(update=found)
    return stored.sealed(_conclude(record, settings, job.method))


def rederive(record: AnyRecord, settings: Settings, method: Method) -> AnyRecord:
    """Returns the result with all its figures and conclusions found again from its stored sums."""
    record = record.model_copy(update={"min_n": settings.min_n})
    return _conclude(TASKS[record.kind].derive(record, settings, method), settings, method)


def _conclude(record: AnyRecord, settings: Settings, method: Method) -> AnyRecord:
    if method.conclude:
        earlier: AnyRecord = method.conclude(record, settings)
        return earlier
    record = add_checks(record, settings) if method.checks_data else record
    return add_text(TASKS[record.kind].conclusion(record, settings).conclude(), settings)


def now() -> datetime:
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        moment = datetime.fromtimestamp(int(epoch), UTC) if epoch else datetime.now(UTC)
    except (ValueError, OverflowError, OSError):
        raise AuditError("SOURCE_DATE_EPOCH must be whole seconds since 1970. Unset it.") from None
    return moment.replace(microsecond=0)
