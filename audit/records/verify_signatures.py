"""What `audit verify` says of a report's signatures."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from audit.records import signing_dependency
from audit.records.signatures import Signature, when
from audit.records.time_stamp import TimeStamp
from audit.records.verify_output import Check
from audit.text import quoted, series


def authorities(trust: Path) -> list[Any]:
    """Returns the certificates in the file that `--trust` names."""
    signing_dependency.require("--trust")
    from audit.records import signature_validation

    return signature_validation.authorities(trust)


def check(found: list[Signature], trust: Path | None) -> Iterator[Check]:
    if trust and not found:
        yield Check("Signed", "MISMATCH", "--trust was given, and the report has no signature")
    for signature in found:
        if signature.state == "changed":
            detail = f"the file was changed after {quoted(signature.signer)} signed it"
            yield Check("Signed", "MISMATCH", detail)
        elif signature.state == "unchecked":
            detail = f"that needs {signing_dependency.INSTALL}. The PDF says: {signature.words}"
            yield Check("Signed", "not checked", detail, "the signatures")
        else:
            yield Check("Signed", "ok", f"what was signed is unchanged. {signature.words}")
            yield _signer(signature, trust)
            if signature.stamp:
                yield _time(signature.stamp, trust)
            if signature.added:
                yield _added(signature)


def _signer(signature: Signature, trust: Path | None) -> Check:
    name = quoted(signature.signer)
    if not trust:
        detail = f"anyone can make a key in the name of {name}. Give --trust CA.pem"
        return Check("Signer", "not checked", detail, "who signed")
    if signature.trusted:
        return Check("Signer", "ok", f"{name} is trusted: the key leads back to {trust.name}")
    detail = f"{name} had no valid certificate from {trust.name} at the time of signing"
    return Check("Signer", "MISMATCH", detail)


def _time(stamp: TimeStamp, trust: Path | None) -> Check:
    said = f"{quoted(stamp.service)} stamped the signature {when(stamp.time)}"
    if trust and stamp.trusted:
        return Check("Time", "ok", f"{said}, and its key leads back to {trust.name}")
    detail = (
        f"{said}, but is not trusted, so the time of signing is by the signer's own clock. "
        "Give --trust a file that also holds that service's authority"
    )
    return Check("Time", "not checked", detail, "the time stamp")


def _added(signature: Signature) -> Check:
    detail = f"{series(list(signature.added))}, after {quoted(signature.signer)} signed"
    if not signature.is_covered:
        return Check("Added", "added", detail)
    detail += ". Part of that is drawn over a signature, so take the decision from the line above"
    return Check("Added", "added", detail, "what is drawn over a signature")
