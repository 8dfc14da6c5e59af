"""What a task supplies to the one pipeline, and what the pipeline hands to it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Generic, TypeVar

from audit.conclude.conclusion import Conclusion
from audit.errors import AuditError
from audit.inputs.open_inputs import Opened
from audit.records.schema import AnyRecord, Approval, Data, Plan, PlannedModel, Provenance, Record
from audit.settings.model import Settings
from audit.tasks.method import CURRENT, Method
from audit.tasks.over_time.look_back import LookBack
from audit.tasks.stated_facts import check_stated
from audit.text import fold, quoted, series
from audit.totals.plan import Draft
from audit.version import VERSION

R = TypeVar("R", bound=Record)
GUESSED = ("passed_over", "model_outputs", "doubts", "unused")


@dataclass(frozen=True)
class Job:
    kind: str  # of the result, and the key of its task in `registry.py`
    settings: Settings
    data: Any
    created: datetime
    validation: Any = None
    join: Any = None
    example: bool = False
    previous: AnyRecord | None = None
    approval: Approval | None = None  # signed on the previous report
    set_aside: Mapping[str, Any] = field(default_factory=dict)  # settings that it has no use for
    repeats: AnyRecord | None = None  # for `verify`: a result whose plan is to be followed
    method: Method = CURRENT


@dataclass(frozen=True)
class Task(Generic[R]):
    """A new task supplies these, a result class in `records/schema` and a line in the registry."""

    # Its folder in templates/messages, and its module in report/summary, which lays out page one.
    name: str
    # Returns the columns that hold what the model said, and refuses settings that make no sense.
    plan_models: Callable[[Job], tuple[PlannedModel, ...]]
    # Says what to sum, and returns the result with its sums, baselines and figures.
    count: Callable[[Job, Opened, Draft], R]
    # Returns the result with its figures worked out again from its stored sums, for `verify`.
    derive: Callable[[R, Settings, Method], R]
    # Its questions, findings and next steps.
    conclusion: Callable[[R, Settings], Conclusion[R]]
    # The pages after the first, each a template in templates/sections.
    sections: tuple[str, ...]
    # How it is held against an earlier report, if it can be.
    look_back: LookBack[R] | None = None
    # Without outcomes, the first model's column takes the label's place in finding the header.
    has_outcomes: bool = True


def common_fields(job: Job, given: Opened, plan: Plan, data: Data, digest: str) -> dict[str, Any]:
    """Returns the fields that every kind of result has. `digest` is a hash of the counts."""
    inputs = given.inputs()
    if job.validation is not None and inputs[0].sha256 and inputs[0].sha256 == inputs[1].sha256:
        chosen = "remedy" if job.settings.amount_prices else "threshold"
        raise AuditError(
            f"--validation holds the same rows as the data, and test rows never choose a {chosen}. "
            "Give other rows, or use --holdout 0.5."
        )
    check_stated(job.settings, given.tables[0], data)
    columns = {fold(part.column) for axis in plan.axes for part in axis}
    columns |= {fold(part.column) for part in (*plan.strata, *plan.controls)}
    columns |= {fold(name) for name in (*(a.axis for a in plan.chances), job.settings.amount or "")}
    idle = [quoted(name) for name in job.settings.names if fold(name) not in columns]
    notes = [f"[names] has {series(idle)}, which no axis holds."] if idle else []
    if job.repeats:  # what was guessed of the columns with no part is not guessed again
        data = data.model_copy(update={key: getattr(job.repeats.data, key) for key in GUESSED})
    notes = [*data.doubts, *data.notes, *notes]
    return {
        "example": job.example,
        "min_n": job.settings.min_n,
        "data": data.model_copy(update={"shaping": given.shaping, "notes": tuple(notes)}),
        "provenance": Provenance(
            report_id="",
            created=job.created,
            tool_version=VERSION,
            method=job.method.version,
            settings=job.settings.model_dump(mode="json"),
            plan=plan,
            inputs=inputs,
            counts_sha256=digest,
        ),
    }
