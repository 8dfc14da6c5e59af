"""Running every check on a result's stored sums. `audit verify` does this again."""

from collections.abc import Iterator

from audit.conclude.data_checks import concerns
from audit.records.schema import (
    AmountAudit,
    AmountImpact,
    AnyRecord,
    Audit,
    Checks,
    Comparison,
    Impact,
    Plan,
    Statement,
    Structure,
)
from audit.settings.model import Settings
from audit.tasks.checks import (
    copied_rows,
    missing_outcomes,
    outcome_as_group,
    outcome_jump,
    repeated_people,
    too_good,
    unmatched_outcomes,
)
from audit.totals.count_arrays import Tally


def count_rows(tally: Tally, plan: Plan) -> Checks:
    """Returns what the two checks that look at whole rows found."""
    ids = tuple(repeated_people.count(tally, plan))
    return Checks(repeated_ids=ids, copies=copied_rows.count(tally))


def add_checks(record: AnyRecord, settings: Settings) -> AnyRecord:
    """Returns the result with the checks that fire and, if one is a concern, with no remedies."""
    counted = record.checks or Checks()
    checks = counted.model_copy(update={"fired": tuple(_fired(record, counted))})
    record = record.model_copy(update={"checks": checks})
    if isinstance(record, Impact | AmountImpact) or not concerns(record, settings):
        return record
    key = "models" if isinstance(record, Comparison) else "structures"
    remedies = ["remedy"] if isinstance(record, AmountAudit) else ["remedies", "trade_off"]
    bare = (each.model_copy(update=dict.fromkeys(remedies)) for each in getattr(record, key))
    return record.model_copy(update={key: tuple(bare)})


def _fired(record: AnyRecord, counted: Checks) -> Iterator[Statement]:
    if isinstance(record, AmountAudit):
        yield from too_good.check_amounts(record)
    if isinstance(record, Impact | AmountImpact | AmountAudit):
        yield from missing_outcomes.check(record.missing, record.min_n)
    else:
        lead = record.lead
        models: dict[str | None, Structure] = {None: lead}
        if isinstance(record, Comparison):
            models = {model.model: model for model in record.models}
        yield from list(too_good.check(models)) or outcome_jump.check(models)
        yield from missing_outcomes.check(lead.missing, record.min_n, lead.unseen_side)
    yield from unmatched_outcomes.check(record.data.shaping)
    yield from copied_rows.check(counted.copies)
    yield from repeated_people.check(counted.repeated_ids)
    if isinstance(record, Audit | Comparison):
        yield from outcome_as_group.check(record.lead, record.data)
