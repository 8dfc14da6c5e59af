"""A reviewer's key and certificate, from a PKCS#12 file. It needs the extra `sign`."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from asn1crypto import pkcs12
from pyhanko.sign.signers import SimpleSigner

from audit.errors import AuditError
from audit.records import embedded_result
from audit.records.reviewer_decision import PASSPHRASE


def load_signer(path: Path, passphrase: Callable[[], str], now: datetime) -> SimpleSigner:
    """The signer, if its certificate is valid. `passphrase` is called only if one is needed."""
    content = embedded_result.read_report(path)
    try:
        pkcs12.Pfx.load(content)["auth_safe"]["content_type"]
    except (ValueError, TypeError):
        raise AuditError(
            f"{path.name} is not a PKCS#12 file. Give --key a .p12 or .pfx file that holds your "
            "key and its certificate; `openssl pkcs12 -export` makes one from PEM files."
        ) from None
    signer = _opened(path, content, None) or _opened(path, content, passphrase())
    if not signer:
        raise AuditError(
            f"The passphrase does not open {path.name}. Type it again, or correct {PASSPHRASE}."
        )
    certificate = signer.signing_cert
    assert certificate is not None
    start, end = certificate.not_valid_before, certificate.not_valid_after
    if now > end:
        raise AuditError(
            f"The certificate in {path.name} expired on {end.date()}. Ask its issuer for a new one."
        )
    if now < start:
        raise AuditError(
            f"The certificate in {path.name} is not valid until {start:%Y-%m-%d %H:%M} UTC. "
            "Check this machine's clock, or use another key."
        )
    uses = certificate.key_usage_value
    if uses is not None and not uses.native & {"digital_signature", "non_repudiation"}:
        raise AuditError(
            f"The certificate in {path.name} is not for signing. Ask its issuer for one that is."
        )
    # Trust never comes from a root's copy in the file, and no signature would cover that copy.
    signer.embed_roots = False
    return signer


def _opened(path: Path, content: bytes, passphrase: str | None) -> SimpleSigner | None:
    secret = passphrase.encode(errors="surrogateescape") if passphrase else None
    try:
        signer: SimpleSigner = SimpleSigner.load_pkcs12_data(content, [], passphrase=secret)
    except ValueError:
        return None
    except AttributeError:  # pyHanko takes both to be there
        raise AuditError(
            f"{path.name} lacks the private key or its certificate. Export it again with both."
        ) from None
    return signer
