"""`audit sign`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from audit.cli import terminal
from audit.cli.app import command
from audit.cli.options import Text, argument, option
from audit.errors import AuditError
from audit.text import fold, printable, quoted, series

LONGEST_CONDITIONS = 1000


@command(epilog="Example: audit sign reports/scored.pdf --key reviewer.p12 --decision approve")
def sign(
    report: Annotated[Path, argument("REPORT", "A PDF report.")],
    key: Annotated[Path, option(None, "FILE", "Your key and certificate, as .p12 or .pfx.")],
    decision: Annotated[str, option(None, "WORD", "approve, conditions, send-back or reject.")],
    conditions: Annotated[
        Text, option(None, "TEXT", "What must be done, or why it is refused.")
    ] = None,
    timestamp: Annotated[
        Text, option(None, "URL", "An RFC 3161 service, to vouch for the time of signing.")
    ] = None,
) -> None:
    """Record your decision on page one and sign it, as REPORT-signed.pdf."""
    from audit.records import signing_dependency

    decision, conditions = _checked(decision, printable(conditions or "").strip())
    signing_dependency.require("Signing")
    from audit.records import sign as signing

    signed = signing.sign(report, key, lambda: _passphrase(key), decision, conditions, timestamp)
    terminal.say(printable(signed.signature.words))
    terminal.show_written([signed.path], signed.warnings)


def _checked(typed: str, conditions: str) -> tuple[str, str | None]:
    from audit.records.reviewer_decision import DECISIONS

    decision = fold(typed).replace(" ", "-").replace("_", "-")
    if decision not in DECISIONS:
        known = series(list(DECISIONS), word="or")
        raise AuditError(f"--decision {quoted(typed)} is not a decision. Use {known}.")
    if decision == "conditions" and not conditions:
        raise AuditError('--decision conditions needs them stated. Add --conditions "TEXT".')
    if decision == "approve" and conditions:
        raise AuditError("An approval with --conditions is --decision conditions. Use that.")
    if len(conditions) > LONGEST_CONDITIONS:
        raise AuditError(
            f"--conditions is over the limit of {LONGEST_CONDITIONS:,} characters. Shorten it, "
            "and put the rest on the ticket."
        )
    return decision, conditions or None


def _passphrase(key: Path) -> str:
    from audit.records.reviewer_decision import PASSPHRASE

    if PASSPHRASE in os.environ:
        return os.environ[PASSPHRASE]
    if not sys.stdin.isatty():
        raise AuditError(f"{key.name} has a passphrase. Set {PASSPHRASE}, or sign in a terminal.")
    return str(typer.prompt(f"Passphrase of {printable(key.name)}", hide_input=True, err=True))
