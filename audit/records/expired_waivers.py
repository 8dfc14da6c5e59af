"""Waivers by the real clock. A report judges them on its own date, which may be long past."""

from datetime import UTC, datetime

from audit.records.schema import AnyRecord
from audit.text import quoted


def lapsed(record: AnyRecord) -> list[str]:
    """A warning for each waiver that the report relies on and that has expired by today."""
    today = datetime.now(UTC).date()
    return [
        f"The waiver for {quoted(f'{waiver.axis} {waiver.group}')} expired on {waiver.until}. "
        f"This report, dated {record.provenance.created.date()}, relies on it. Renew the waiver "
        "or remove it, and audit again."
        for waiver in (record.policy.waivers if record.policy else ())
        if waiver.status == "active" and waiver.until < today
    ]
