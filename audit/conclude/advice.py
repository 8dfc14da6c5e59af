"""Whether the model is ready to approve. This is the only place that decides it."""

from collections.abc import Iterable

from audit.records.schema import Advice, Record

# By ground. Their words are in templates/messages/status.jinja.
ADVICE: dict[str, Advice] = {
    "held_back": "not_ready",
    "justify": "not_ready",
    "explain_change": "not_ready",
    "audit_in_full": "not_ready",
    "check_by_hand": "conditions",
    "check_caution": "conditions",
    "clear": "ready",
    "rates_are_clear": "ready",
    "amounts_are_clear": "ready",
}

Reservations = Iterable[tuple[str, bool]]  # a ground, and whether it applies


def advise(record: Record, reservations: Reservations, if_none: str) -> tuple[Advice, str]:
    """Returns the advice and its ground: the first of the task's `reservations` that applies,
    unless the status, an open question or the policy holds the model back.
    """
    assessment = record.assessment
    is_held_back = (
        assessment.status not in ("closer_look", "no_problem_found")
        or "unknown" in assessment.answers.values()
        or assessment.answers.get("data") == "concern"
        or any(finding.code == "withheld" for finding in record.findings)
        or (record.policy is not None and record.policy.outcome != "pass")
    )
    grounds = [
        ("held_back", is_held_back),
        *reservations,
        ("justify", assessment.status == "closer_look"),
        ("check_caution", bool(assessment.cautions)),
    ]
    ground = next((ground for ground, applies in grounds if applies), if_none)
    return ADVICE[ground], ground
