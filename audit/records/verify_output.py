"""One line of what `audit verify` says, and the last line, which sums them up."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from jinja2 import UndefinedError

from audit.text import series

# The errors that arise from a result whose figures no real data could have given.
IMPOSSIBLE = (
    LookupError,
    ValueError,
    ArithmeticError,
    StopIteration,
    AssertionError,
    TypeError,
    UndefinedError,
)


class Check(NamedTuple):
    subject: str
    outcome: Literal["ok", "MISMATCH", "not checked", "added"]
    detail: str
    # What is left open, as the last line names it.
    open: str = ""

    def __str__(self) -> str:
        return f"{self.subject + ':':<9}{self.outcome}: {self.detail}"


def mismatches(checks: Sequence[Check]) -> list[Check]:
    return [check for check in checks if check.outcome == "MISMATCH"]


def conclusion(checks: Sequence[Check]) -> str:
    failed = series(list(dict.fromkeys(check.subject for check in mismatches(checks))))
    unchecked = series(list(dict.fromkeys(check.open for check in checks if check.open)))
    if failed:
        said = f"FAILED: this report does not verify. See {failed} above."
        return f"{said} Not checked: {unchecked}." if unchecked else said
    if unchecked:
        return f"Only partly verified. Not checked: {unchecked}."
    return "Verified: the result, the text of the pages and the data agree."
