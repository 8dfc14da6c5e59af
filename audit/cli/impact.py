"""`audit impact`."""

from typing import Annotated, Any

from audit.cli.app import command, last_of
from audit.cli.options import (
    COLUMNS,
    GROUPS,
    OUTPUT,
    READING,
    THRESHOLD,
    Text,
    Texts,
    option,
    takes_audit_options,
)
from audit.cli.run import report

# Those that `command_checks` refuses. Importing it would slow the help.
NOT_HERE = "cost label positive candidates holdout validation volume discover champion fold"
NOT_HERE += " weight checklist capacity matures relative"


def _options(
    decision: Annotated[Texts, option(None, "COLUMN", "Decisions: 1/0 or yes/no.")] = None,
    score: Annotated[Texts, option(None, "COLUMN", "Scores, in place of decisions.")] = None,
    selected: Annotated[
        Text, option(None, "COLUMN", "In a table of totals: how many of --count.")
    ] = None,
    id: Annotated[
        Text, option(COLUMNS, "COLUMN", "One application, whose rows are its stages.")
    ] = None,
    threshold: Annotated[
        list[float] | None,
        option(THRESHOLD, "NUMBER", "Flag scores at or above this. Default: split at the median."),
    ] = None,
    flag_is: Annotated[
        Text, option(None, "WORD", "Is a flag (1, yes, a high score) favourable or adverse?")
    ] = None,
    within: Annotated[
        Texts, option(GROUPS, "COLUMN", "Compare within each job, say; repeat it.")
    ] = None,
    control: Annotated[Texts, option(GROUPS, "COLUMN", "Allow for it; repeat it.")] = None,
    amount: Annotated[Text, option(COLUMNS, "COLUMN", "Compare amounts, such as prices.")] = None,
    high_is: Annotated[
        Text, option(GROUPS, "WORD", "A high amount: adverse or favourable.")
    ] = None,
    exclude_under: Annotated[
        Text, option(GROUPS, "SHARE", "Give no ratio to smaller subgroups: 2%.")
    ] = None,
    previous: Annotated[Text, option(OUTPUT, "REPORT", "An earlier one, to show changes.")] = None,
    absent: Annotated[Text, option(READING, "VALUE", "The decision of an unmatched case.")] = None,
    join: Annotated[Text, option(READING, "FILE", "A second table, such as groups.")] = None,
    drop_incomplete: Annotated[
        bool | None, option(READING, "", "Leave out rows with no decision.", "--drop-incomplete")
    ] = None,
) -> None:
    """Only its signature is used."""


@command(epilog="Example: audit impact jobs.csv --decision hired --flag-is favourable")
@takes_audit_options(hidden=NOT_HERE.split(), own=_options)
def impact(**options: Any) -> None:
    """Compare how often groups in DATA are selected, with no outcomes or costs."""
    options["threshold"] = last_of("--threshold", options["threshold"])
    report("impact", options)
