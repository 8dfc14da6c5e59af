"""The reviewer's decision, as a signature's reason records it."""

DECISIONS = {
    "approve": "Approve",
    "conditions": "Approve with conditions",
    "send-back": "Send back",
    "reject": "Reject",
}
PASSPHRASE = "AUDIT_KEY_PASSPHRASE"


def as_reason(decision: str, conditions: str | None) -> str:
    return f"{DECISIONS[decision]}: {conditions}" if conditions else DECISIONS[decision]


def from_reason(reason: str) -> tuple[str | None, str | None]:
    """The decision's words and its conditions. Another program's signature has neither."""
    words, _, conditions = reason.partition(": ")
    return (words, conditions or None) if words in DECISIONS.values() else (None, None)
