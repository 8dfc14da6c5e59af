"""Who signed a PDF, what they decided, and whether it has changed since."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, Literal

from audit.records import embedded_result, signing_dependency
from audit.records.reviewer_decision import DECISIONS, from_reason
from audit.records.schema import Approval, Record
from audit.records.time_stamp import TimeStamp
from audit.text import quoted

BYTE_RANGE = re.compile(rb"/ByteRange\s*\[([\d\s]+)\]")


def when(time: datetime) -> str:
    return f"on {time.astimezone(UTC):%Y-%m-%d at %H:%M} UTC"


@dataclass(frozen=True)
class Signature:
    """`state` is "unchecked" without the extra `sign`; the rest is then only what the PDF says."""

    signer: str
    decision: str | None = None
    conditions: str | None = None
    time: datetime | None = None
    state: Literal["intact", "changed", "unchecked"] = "unchecked"
    trusted: bool = False
    stamp: TimeStamp | None = None  # if it is trusted, `time` is its time
    added: tuple[str, ...] = ()  # the kinds of thing added since, such as "a note"
    is_covered: bool = False  # one of those is drawn over a signature

    @property
    def words(self) -> str:
        time = f" {when(self.time)}" if self.time else ""
        decided = f"Decision: {self.decision}." if self.decision else "It records no decision."
        conditions = f' Conditions: "{self.conditions}"' if self.conditions else ""
        return f"Signed by {quoted(self.signer)}{time}. {decided}{conditions}"


def signatures(pdf: bytes, name: str, trust: Sequence[Any] = ()) -> list[Signature]:
    """Oldest first. `trust` holds the certificates that a trusted signer must lead back to."""
    with embedded_result.reading(pdf, name) as reader:
        fields = (reader.get_fields() or {}).items()
        values = {key: field.get("/V") for key, field in fields if field.get("/FT") == "/Sig"}
        signed = {key: value.get_object() for key, value in values.items() if value}
        oldest_first = sorted(signed, key=lambda key: sum(signed[key].get("/ByteRange", [])[2:]))
        claims = {
            key: _claim(signed[key])
            for key in oldest_first
            if signed[key].get("/Type") != "/DocTimeStamp"
        }
    found = list(claims.values())
    if claims and signing_dependency.is_ready():
        from audit.records.signature_validation import validate_all

        proofs = validate_all(pdf, trust)
        found = [
            replace(claim, **proofs.get(key, {"state": "changed"})) for key, claim in claims.items()
        ]
    # A signature that was taken out of the form is still in the file's earlier bytes.
    if len({tuple(each.split()) for each in BYTE_RANGE.findall(pdf)}) > len(signed):
        found.append(Signature("unknown", state="changed"))
    return found


def find_approval(file: bytes, name: str, record: Record) -> Approval | None:
    """Returns the approval, if the file is a PDF and the last decision signed on it is one."""
    signed = signatures(file, name) if embedded_result.is_pdf(file) else []
    decided = [signature for signature in signed if signature.decision]
    if not decided or decided[-1].decision not in (DECISIONS["approve"], DECISIONS["conditions"]):
        return None
    conditions = dict.fromkeys(each.conditions for each in decided if each.conditions)
    return Approval(
        report_id=record.provenance.report_id,
        created=record.provenance.created,
        signer=decided[-1].signer,
        conditions="; ".join(conditions) or None,  # a second signer lifts none of the first's
        signature=decided[-1].state,
    )


def _claim(value: Any) -> Signature:
    decision, conditions = from_reason(str(value.get("/Reason", "")))
    try:
        time = datetime.strptime(str(value.get("/M")).replace("'", ""), "D:%Y%m%d%H%M%S%z")
    except ValueError:
        time = None
    return Signature(str(value.get("/Name", "unknown")), decision, conditions, time)
