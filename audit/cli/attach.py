"""`audit attach`."""

import hashlib
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from audit.cli import terminal
from audit.cli.app import command
from audit.cli.options import Text, argument, option
from audit.errors import AuditError

if TYPE_CHECKING:
    from audit.records.schema import AnyRecord
    from audit.records.signatures import Signature
    from audit.trackers import Notice


@command(epilog="Example: audit attach report.pdf --to https://jira.example.com/browse/RISK-7")
def attach(
    report: Annotated[Path, argument("REPORT", "A PDF report, signed or not.")],
    to: Annotated[
        str, option(None, "URL", "A ticket, or an MLflow run or model: its browser address.")
    ],
    tracker: Annotated[
        Text, option(None, "NAME", "Such as jira, gitlab or mlflow. Default: by the URL.")
    ] = None,
    dry_run: Annotated[bool, option(None, "", "Show what would be sent.", "--dry-run")] = False,
    yes: Annotated[
        bool, option(None, "", "Don't ask before uploading to a public project.", "--yes")
    ] = False,
) -> None:
    """File a report on a ticket, with the token in AUDIT_TOKEN, or in MLflow."""
    from audit.records import embedded_result, expired_waivers, stored
    from audit.records.signatures import signatures
    from audit.trackers import destination_at

    destination = destination_at(to, tracker)
    pdf = embedded_result.read_report(report)
    result = embedded_result.result_in(pdf, report.name)
    record = stored.intact(result, report.name)
    if embedded_result.is_cut_short(pdf):
        raise AuditError(f"{report.name} is damaged: its end is missing. Attach a whole copy.")
    signed = signatures(pdf, report.name)
    if any(signature.state == "changed" for signature in signed):
        raise AuditError(
            f"{report.name} was changed after it was signed. Attach the copy that was signed."
        )
    notice = _notice(record, result, pdf, signed)
    for warning in expired_waivers.lapsed(record):
        terminal.warn(f"Warning: {warning}")

    def confirm(warning: str) -> bool:
        if yes:
            terminal.warn(f"Warning: {warning}")
            return True
        return sys.stdin.isatty() and typer.confirm(f"{warning} Upload the report anyway?")

    if dry_run:
        lines = [*destination.preview(pdf, notice), "", "This was a dry run: nothing was sent."]
    else:
        lines = destination.attach(pdf, notice, confirm)
    terminal.say("\n".join(lines))


def _notice(record: "AnyRecord", result: bytes, pdf: bytes, signed: list["Signature"]) -> "Notice":
    from audit.report.context import ReportContext
    from audit.report.summary import build_summary
    from audit.trackers import Notice

    context = ReportContext.of(record)
    front, labels = build_summary(context), context.say.status
    lead = [f"{front.subject}: {front.label}", front.headline]
    if front.plain:
        lead.append(front.plain)
    lead.append(f"{labels.next_step()}: {front.next_step}")
    if record.policy:
        lead.append(f"{front.policy_words}. {front.policy}")
    answers = [question.line for question in front.questions]
    return Notice(
        report_id=record.provenance.report_id,
        result=result,
        status=record.assessment.status,
        outcome=record.policy.outcome if record.policy else None,
        lead=tuple(lead),
        findings=(*answers, *(f"{labels.caution()}: {caveat}" for caveat in front.caveats)),
        example=record.example,
        decisions=_decisions(signed) if signed else (),
        signed_copy=hashlib.sha256(pdf).hexdigest()[:8] if signed else None,
    )


def _decisions(signed: list["Signature"]) -> tuple[str, ...]:
    intact = all(signature.state == "intact" for signature in signed)
    unchecked = "The signer's identity was" if intact else "The signature and its signer were"
    return (
        *(signature.words for signature in signed),
        f"{unchecked} not checked. To check, run `audit verify` with --trust.",
    )
