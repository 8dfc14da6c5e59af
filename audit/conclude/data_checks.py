"""The fourth answer: can the data be trusted? The checks themselves are in `tasks/checks`.

A concern leads everything else, since the other figures rest on the data.
"""

from collections.abc import Iterator, Sequence

from audit.conclude.statements import say
from audit.conclude.status import add_answers
from audit.records.schema import Assessment, Finding, Named, Record, Severity, Statement
from audit.settings.model import Settings

NOTES = {"outcome_as_group"}  # a very good test gives the outcome too
MOST_ASKED = 2


def fired(record: Record) -> Sequence[Statement]:
    """Returns none for a result from before there were checks."""
    return record.checks.fired if record.checks else ()


def concerns(record: Record, settings: Settings) -> list[Statement]:
    """Returns the checks that fired and have no explanation, in the order in which to tell them."""
    return [each for each in fired(record) if each.code not in {*NOTES, *settings.explained}]


def add_answer(assessment: Assessment, record: Record, settings: Settings) -> Assessment:
    """Returns the assessment with `data` as its first answer, and the status that follows."""
    if record.checks is None:
        return assessment
    found = concerns(record, settings)
    is_explained = any(each.code in settings.explained for each in fired(record))
    ground = found[0].code if found else "explained" if is_explained else "no_sign"
    return add_answers(assessment, first={"data": (ground, "concern" if found else "ok")})


def add_findings(
    findings: Sequence[Finding], record: Record, settings: Settings
) -> tuple[Finding, ...]:
    """Returns the findings with the concerns after any mistake in the set-up, and notes last."""
    grave, mistakes = concerns(record, settings), len(record.assessment.mistakes)

    def graded(checks: Sequence[Statement], severity: Severity) -> Iterator[Finding]:
        return (Finding(**dict(each), severity=severity, text="") for each in checks)

    notes = graded([each for each in fired(record) if each not in grave], "caveat")
    return (*findings[:mistakes], *graded(grave, "critical"), *findings[mistakes:], *notes)


def summarise(found: Sequence[Statement]) -> list[Statement]:
    """Returns the headline, and the line under it."""
    return [say(code, found[0].subgroups, check=found[0].code) for code in ("data", "data_cause")]


def plan_steps(found: Sequence[Statement], harmed: Sequence[Named]) -> list[Statement]:
    """Returns whom to ask what. Any other step would rest on the data, so it waits for the next
    audit, which is to look again at the subgroups that seem `harmed`.
    """
    codes = list(dict.fromkeys(each.code for each in found))[:MOST_ASKED]
    first = {code: next(each for each in found if each.code == code) for code in codes}
    asks = (
        say("ask_about_data", first[code].subgroups, check=code, opens=float(code == codes[0]))
        for code in codes
    )
    return [*asks, say("audit_again", harmed)]
