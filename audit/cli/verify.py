"""`audit verify`."""

from pathlib import Path
from typing import Annotated

import typer

from audit.cli import terminal
from audit.cli.app import command
from audit.cli.options import argument, option
from audit.text import printable

MISMATCH_STATUS = 3
File = Path | None


@command(epilog="Example: audit verify reports/scored.pdf scored.csv")
def verify(
    report: Annotated[Path, argument("REPORT", "A PDF report.")],
    data: Annotated[File, argument("DATA", "The file it was made from.")] = None,
    validation: Annotated[File, option(None, "FILE", "Its validation file, if any.")] = None,
    join: Annotated[File, option(None, "FILE", "Its second table, if any.")] = None,
    previous: Annotated[
        File, option(None, "FILE", "The earlier report that it was compared with, if any.")
    ] = None,
    trust: Annotated[
        File, option(None, "FILE", "Require signers whom these certificates (PEM) vouch for.")
    ] = None,
) -> None:
    """Check a report's figures, pages and signatures and, when given, the data."""
    from audit.records import expired_waivers, verify_output
    from audit.records.verify import Verification

    given = {"data": data, "validation": validation, "join": join}
    with terminal.progress("Checking the report"):
        verification = Verification(report)
        of_data = verification.of_data({role: path for role, path in given.items() if path})
        checks = verification.of_itself(trust, previous) + of_data
    for warning in expired_waivers.lapsed(verification.record):
        terminal.warn(f"Warning: {warning}")
    for line in [*map(str, checks), "", *verification.derived()]:
        terminal.say(printable(line))
    if not any(each.subject in ("Signed", "File") for each in checks):
        terminal.say("The report has no signature, so nothing here says who made or approved it.")
    terminal.say(verify_output.conclusion(checks))
    raise typer.Exit(MISMATCH_STATUS if verify_output.mismatches(checks) else 0)
