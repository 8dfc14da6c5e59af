"""Recording a reviewer's decision as a PAdES signature. It needs the extra `sign`."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from pyhanko.pdf_utils.content import PdfContent
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.pdf_utils.layout import AxisAlignment, SimpleBoxLayoutRule
from pyhanko.pdf_utils.misc import PdfError
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign import fields, signers
from pyhanko.sign.general import SigningError
from pyhanko.stamp import StaticStampStyle

from audit import output_files
from audit.errors import AuditError
from audit.records import (
    embedded_result,
    expired_waivers,
    rendered_pages,
    signing_key,
    verify_output,
)
from audit.records.reviewer_decision import as_reason
from audit.records.signature_stamp import Stamp
from audit.records.signature_validation import signer_name
from audit.records.signatures import Signature, signatures
from audit.records.timestamp_service import TimestampService
from audit.records.verify import Verification
from audit.text import printable, quoted


@dataclass(frozen=True)
class Signed:
    path: Path
    signature: Signature
    warnings: list[str]


def sign(
    report: Path,
    key_file: Path,
    passphrase: Callable[[], str],
    decision: str,
    conditions: str | None,
    timestamp: str | None = None,
) -> Signed:
    """Verifies the report, and writes a signed copy beside it. `timestamp` is a web address."""
    service = None if timestamp is None else TimestampService(timestamp)
    now = datetime.now(UTC)
    verification = Verification(report)
    target = report.with_name(f"{report.stem}-signed.pdf")
    output_files.protect([report, key_file], [target])
    signer = signing_key.load_signer(key_file, passphrase, now)
    name = signer_name(signer.signing_cert)
    checks = verification.of_itself()
    if failed := verify_output.mismatches(checks):
        lines = "\n".join(printable(str(each)) for each in failed)
        raise AuditError(
            f"{report.name} does not verify, so it was not signed. Use the original, or run the "
            f"audit again.\n{lines}"
        )
    earlier = signatures(verification.pdf, report.name)
    _keep_other_signatures(target, name, earlier)
    with rendered_pages.opened(verification.pdf, report.name) as pages:
        stamp = Stamp.place(pages, decision, len(earlier))
    look = stamp.draw(decision, conditions, printable(name), now)
    field, reason = f"Decision {len(earlier) + 1}", as_reason(decision, conditions)
    metadata = signers.PdfSignatureMetadata(
        field, name=name, reason=reason, subfilter=fields.SigSeedSubFilter.PADES
    )
    place = fields.SigFieldSpec(field, box=stamp.field, readable_field_name=reason)  # type: ignore[arg-type]
    signing = signers.PdfSigner(
        metadata, signer, timestamper=service, stamp_style=_style(look), new_field_spec=place
    )
    signed = _with_signature(verification.pdf, report.name, signing)
    *before, added = signatures(signed, target.name)
    if service:
        _check_time_stamp(added, service, signer, key_file)
    if any(each.state != "intact" for each in [*before, added]):
        raise AuditError(
            f"Signing {report.name} would break a signature that it has. Sign the original."
        )
    output_files.write_whole({target: signed})
    warnings = [
        str(each) for each in checks if each.open and each.subject not in ("Signer", "Time")
    ]
    if verification.record.assessment.status == "check_setup":
        warnings.append("The report says that its settings are probably mistaken.")
    return Signed(target, added, warnings + expired_waivers.lapsed(verification.record))


def _check_time_stamp(
    added: Signature, service: TimestampService, signer: signers.Signer, key_file: Path
) -> None:
    """Refuses a stamp that `verify` would reject, or by which the certificate is not valid."""
    if not added.stamp or added.state != "intact":
        raise service.failure("what it sent does not verify")
    certificate, time = signer.signing_cert, added.stamp.time
    assert certificate is not None
    if not certificate.not_valid_before <= time <= certificate.not_valid_after:
        raise AuditError(
            f"The certificate in {key_file.name} is not valid on {time.date()}, which is today by "
            f"{service.host}. Check this machine's clock, or ask the issuer for a new certificate."
        )


def _keep_other_signatures(target: Path, signer: str, carried: list[Signature]) -> None:
    """Refuses to overwrite a file that holds another reviewer's signature."""
    if not target.exists():
        return
    try:
        there = signatures(embedded_result.read_report(target), target.name)
    except AuditError:  # no PDF, so no decision
        return
    kept = {(each.signer, each.words) for each in carried}
    others = [each for each in there if each.signer != signer]
    if lost := [each for each in others if (each.signer, each.words) not in kept]:
        raise AuditError(
            f"{target.name} holds the signature of {quoted(lost[0].signer)}, which would be lost. "
            "To add yours, sign that file; to start afresh, move it."
        )


class _Drawing(PdfContent):
    def __init__(self, pdf: bytes) -> None:
        super().__init__()
        self._pdf = pdf

    def render(self) -> bytes:
        page = self._ensure_writer.import_page_as_xobject(PdfFileReader(io.BytesIO(self._pdf)))
        self.resources.xobject["/Stamp"] = page
        return b"/Stamp Do"


def _style(look: bytes) -> StaticStampStyle:
    in_place = SimpleBoxLayoutRule(AxisAlignment.ALIGN_MIN, AxisAlignment.ALIGN_MIN)
    return StaticStampStyle(border_width=0, background=_Drawing(look), background_layout=in_place)


def _with_signature(pdf: bytes, name: str, signing: signers.PdfSigner) -> bytes:
    try:
        writer = IncrementalPdfFileWriter(io.BytesIO(pdf), strict=False)
        if writer.prev.encrypted:
            raise AuditError(f"{name} is locked with a password. Sign the original report.")
        return bytes(signing.sign_pdf(writer).getvalue())
    except (PdfError, SigningError) as error:
        raise AuditError(f"{name} can't be signed ({error}). Sign the original report.") from None
