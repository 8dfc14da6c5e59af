"""Validating signatures cryptographically. It needs the extra `sign`, and fetches nothing."""

import io
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from asn1crypto import parser
from pyhanko.keys import load_certs_from_pemder_data
from pyhanko.pdf_utils import generic
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign.diff_analysis import ModificationLevel
from pyhanko.sign.fields import MDPPerm
from pyhanko.sign.validation import EmbeddedPdfSignature, SignatureCoverageLevel
from pyhanko.sign.validation import validate_pdf_signature as validate
from pyhanko.sign.validation.settings import KeyUsageConstraints
from pyhanko_certvalidator import ValidationContext

from audit.errors import AuditError
from audit.records import embedded_result, later_additions
from audit.records.time_stamp import TimeStamp

MAY_SIGN = KeyUsageConstraints(key_usage={"digital_signature", "non_repudiation"})


class _Reader(PdfFileReader):
    """Reads an object stream's index once.

    pyHanko reads it again for each object, and a tagged report has thousands in one stream: a
    second signature took most of a minute to check.
    """

    def __init__(self, pdf: bytes) -> None:
        self._indexes: dict[int, tuple[io.BytesIO, dict[int, int]]] = {}
        super().__init__(io.BytesIO(pdf), strict=False)
        if self.encrypted:
            self.decrypt("")

    def _get_object_from_stream(self, idnum: int, stmnum: int, idx: int) -> Any:
        if stmnum not in self._indexes:
            stream: Any = generic.Reference(stmnum, 0, self).get_object()
            first, data = stream["/First"], stream.data
            numbers = list(map(int, data[:first].split()))
            starts = {numbers[at]: first + numbers[at + 1] for at in range(0, len(numbers), 2)}
            self._indexes[stmnum] = io.BytesIO(data), starts
        objects, starts = self._indexes[stmnum]
        objects.seek(starts[idnum])
        return generic.read_object(objects, generic.Reference(idnum, 0, self))


def authorities(path: Path) -> list[Any]:
    try:
        found = list(load_certs_from_pemder_data(embedded_result.read_report(path)))
        if found and all(certificate.subject.native for certificate in found):
            return found
    except (ValueError, TypeError):
        pass
    raise AuditError(
        f"{path.name} holds no certificate. Give --trust the certificate, as PEM, of the "
        "authority that issued the reviewer's key."
    )


def signer_name(certificate: Any) -> str:
    subject = certificate.subject
    return str(subject.native.get("common_name") or subject.human_friendly)


def validate_all(pdf: bytes, trust: Sequence[Any]) -> dict[str, dict[str, Any]]:
    """What is proven of each signature, by its field's name. One that is damaged is left out."""
    try:
        reader = _Reader(pdf)
        signed = reader.embedded_regular_signatures
        return {each.field_name: _proof(each, pdf, trust, signed) for each in signed}
    except Exception:  # a changed byte can break any of the parsers below
        return {}


def _proof(
    signature: EmbeddedPdfSignature,
    pdf: bytes,
    trust: Sequence[Any],
    signed: Sequence[EmbeddedPdfSignature],
) -> dict[str, Any]:
    token = _checked_token(signature, trust)
    stamp = token and TimeStamp(signer_name(token.signing_cert), token.timestamp, token.trusted)
    # A certificate is judged at the time of signing, so that a signature outlives it.
    time = stamp.time if stamp and stamp.trusted else signature.self_reported_timestamp
    status = validate(signature, _context(trust, time), key_usage_settings=MAY_SIGN)
    added = _added_since(signature, status, pdf, signed)
    intact = (
        status.intact
        and status.valid
        and (not token or (token.intact and token.valid))
        and added is not None
        and _ends_with_a_revision(pdf, signature)
        and _wrapping_is_sound(signature)
    )
    kinds, is_covered = added or ([], False)
    return {
        "signer": signer_name(signature.signer_cert),
        "time": time,
        "state": "intact" if intact else "changed",
        "trusted": bool(intact and status.trusted),
        "stamp": stamp,
        "added": tuple(kinds),
        "is_covered": is_covered,
    }


def _context(trust: Sequence[Any], time: datetime | None) -> ValidationContext:
    return ValidationContext(trust_roots=list(trust), moment=time, allow_fetching=False)


def _checked_token(signature: EmbeddedPdfSignature, trust: Sequence[Any]) -> Any:
    """Returns the status of the signature's time stamp as of its own time, or None if none."""

    def at(time: datetime | None) -> Any:
        return validate(signature, _context(trust, time), skip_diff=True).timestamp_validity

    token = at(None) if signature.signer_info["unsigned_attrs"].native else None
    return token and at(token.timestamp)


def _added_since(
    signature: EmbeddedPdfSignature, status: Any, pdf: bytes, signed: Sequence[EmbeddedPdfSignature]
) -> tuple[list[str], bool] | None:
    """Returns what `later_additions` finds after the signature, or None if content was changed."""
    if status.coverage == SignatureCoverageLevel.ENTIRE_FILE:
        return [], False
    if status.coverage != SignatureCoverageLevel.ENTIRE_REVISION:
        return None
    # A certifying signature can forbid even notes.
    if signature.docmdp_level not in (None, MDPPerm.ANNOTATE) and not status.docmdp_ok:
        return None
    try:
        then = _Reader(pdf[: sum(list(signature.byte_range)[2:])])
        return later_additions.additions(then.root, signature.reader.root, signed)
    except later_additions.Changed:
        # A later signature may add itself. After the last, only time stamps and proofs may follow.
        is_last = signature is signed[-1]
        allowed = ModificationLevel.LTA_UPDATES if is_last else ModificationLevel.FORM_FILLING
        level = status.modification_level
        return ([], False) if level is not None and level <= allowed else None


def _ends_with_a_revision(pdf: bytes, signature: EmbeddedPdfSignature) -> bool:
    """True if any bytes after the signed ones are a PDF revision, which is checked apart."""
    if sum(list(signature.byte_range)[2:]) == len(pdf):
        return True
    is_updated = signature.signed_revision < signature.reader.xrefs.total_revisions - 1
    return bool(is_updated) and pdf.rstrip().endswith(b"%%EOF")


def _wrapping_is_sound(signature: EmbeddedPdfSignature) -> bool:
    """True if the unsigned parts are untouched: the list of algorithms, and the zero padding."""
    contents, signer = signature.pkcs7_content, signature.signer_info.native
    listed = [each["algorithm"] for each in signature.signed_data["digest_algorithms"].native]
    padding = contents[parser.peek(contents) :]  # BER, as written, may be longer than DER
    return signer["digest_algorithm"]["algorithm"] in listed and not any(padding)
