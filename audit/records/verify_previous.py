"""Are the earlier figures in a report those of the earlier report?"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from audit.errors import AuditError
from audit.records import embedded_result, identity, stored
from audit.records.result_diff import Differences
from audit.records.schema import AnyRecord, Approval
from audit.records.signatures import find_approval
from audit.records.verify_output import IMPOSSIBLE, Check
from audit.settings.model import Settings
from audit.tasks.method import Method
from audit.tasks.registry import TASKS
from audit.text import quoted, series


def check(
    record: AnyRecord,
    document: dict[str, Any],
    settings: Settings,
    method: Method,
    previous: Path | None,
) -> Iterator[Check]:
    """Yields one check if the report was held against an earlier one. `document` is its JSON."""
    look_back, changes = TASKS[record.kind].look_back, getattr(record, "changes", None)
    if not (look_back and changes):
        if previous:
            raise AuditError("This report was not compared with an earlier one. Omit --previous.")
        return
    wanted = changes.previous_id
    if not previous:
        detail = f"give report {quoted(wanted)} with --previous to check the figures taken from it"
        yield Check("Earlier", "not checked", detail, "the earlier report's figures")
        return
    file = embedded_result.read_report(previous)
    content = embedded_result.result_of(file, previous.name)
    before = stored.from_bytes(content, previous.name)
    # The same audit may have been run on another day, as its id leaves the date out.
    dated = before.provenance.model_copy(update={"created": changes.previous_created})
    if not identity.is_sealed(json.loads(content)):
        fault = f"the result in {previous.name} was changed after it was given its id"
    elif before.provenance.report_id != wanted:
        fault = f"{previous.name} is report {before.provenance.report_id}, not {quoted(wanted)}"
    else:
        try:
            then = before.model_copy(update={"provenance": dated})
            signed = _approval_of(record, find_approval(file, previous.name, then), wanted)
            again = look_back.find(then, signed, record, settings, method)
        except (AuditError, *IMPOSSIBLE):
            fault = f"{previous.name} can't be compared with this report"
        else:
            if method.version < 3:  # it made these two remarks by other rules; they are no figures
                remarks = changes.model_dump(include={"same_data", "other_settings"})
                again = {"changes": again["changes"].model_copy(update=remarks)}
            now = document | {k: v and json.loads(v.model_dump_json()) for k, v in again.items()}
            wrong = series(Differences.between(document, now).figures, 3)
            fault = wrong and f"{previous.name} gives other values for {wrong}"
    if fault:
        yield Check("Earlier", "MISMATCH", fault)
        return
    detail = f"the earlier figures are those of {previous.name}, report {wanted}"
    if (day := before.provenance.created.date()) == dated.created.date():
        yield Check("Earlier", "ok", detail)
    else:
        detail += f", but it is dated {day}, not {dated.created.date()}"
        yield Check("Earlier", "not checked", detail, "the earlier report's date")


def _approval_of(record: AnyRecord, signed: Approval | None, previous_id: str) -> Approval | None:
    """The earlier report may have been signed since, or be checked with other packages now."""
    claimed = record.approval
    if not (signed and claimed and claimed.report_id == previous_id):
        return None
    is_alike = "unchecked" in (signed.signature, claimed.signature)
    return signed.model_copy(update={"signature": claimed.signature}) if is_alike else signed
