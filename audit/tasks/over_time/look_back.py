"""Holding a result against the previous report, and against the last one that was approved."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from audit.errors import AuditError
from audit.records.schema import Approval, Record, Since
from audit.settings.model import Settings, checked
from audit.tasks.method import Method
from audit.text import fold
from audit.totals.group_names import name_words

R = TypeVar("R", bound=Record)
KEYS = ("changes", "since_approval", "approval")
COMMANDS = {"audit": "an audit", "comparison": "a comparison", "impact": "an impact report"}
COMMANDS |= {"amounts": "an audit of amounts", "amount_impact": "an impact report on amounts"}
PERIOD = re.compile(
    r"^\s*([a-z]+[ _])?(date|time|timestamp|day|week|month|quarter|year|period)\s*[<>=]"
    r"|\d{4}[-/]\d\d|\d/\d+/\d\d"
)
Setting = Literal["where", "label", "capacity"]


@dataclass(frozen=True)
class LookBack(Generic[R]):
    """What a task supplies for `--previous`. Its result has `changes` and `since_approval`."""

    # Returns what has changed from the first result to the second.
    compare: Callable[[R, R, Settings, Method], Since]
    # Returns the result with the approved report's figures, which it carries, in place of its own.
    as_approved: Callable[[R], R]

    def find(
        self, before: Any, signed: Approval | None, now: Any, settings: Settings, method: Method
    ) -> dict[str, Any]:
        """Returns the result's `KEYS`. `signed` is the approval on `before` itself, if any."""
        if before.kind != now.kind:
            raise AuditError(
                f"--previous is {COMMANDS[before.kind]}, and this is {COMMANDS[now.kind]}. Give an "
                "earlier report of the same kind."
            )
        changes = self.compare(before, now, settings, method)
        since = changes if signed else None
        if not signed and before.approval and before.since_approval:
            signed = before.approval
            since = self.compare(self.as_approved(before), now, settings, method)
            other = {*before.since_approval.other_settings, *changes.other_settings}
            since = since.model_copy(
                update={
                    "previous_id": signed.report_id,
                    "previous_created": signed.created,
                    "same_data": before.since_approval.same_data and changes.same_data,
                    "other_settings": tuple(sorted(other)),
                }
            )
        return {"changes": changes, "since_approval": since, "approval": signed}


def describe_previous(before: Record, now: Record, has_same_sums: bool = True) -> dict[str, Any]:
    """Returns the fields of `Since`. The same counts may come with other weights or prices."""
    old, new = before.provenance, now.provenance
    hashes = [[each.sha256 for each in p.inputs if each.role != "validation"] for p in (old, new)]
    same_rows = hashes[0] == hashes[1] and before.data.test_rows == now.data.test_rows
    same_filters = old.settings.get("where", []) == new.settings["where"]
    return {
        "previous_id": old.report_id,
        "previous_created": old.created,
        "same_data": (same_rows and all(hashes[0]) and same_filters)
        or (old.counts_sha256 == new.counts_sha256 and has_same_sums),
        "other_settings": tuple(_other_settings(before, now)),
    }


def _lasting_filters(settings: Settings) -> set[str]:
    """Returns the filters but for those that choose a period, which differ in every audit."""
    return {fold(text) for text in settings.where if not PERIOD.search(name_words(text))}


def _other_settings(*audits: Record) -> Iterator[Setting]:
    """A date filter or a column's name may differ harmlessly, so these are said, not refused."""
    then, now = (checked(Settings, each.provenance.settings) for each in audits)
    labels = [each.provenance.plan.label for each in audits if each.provenance.plan]
    if _lasting_filters(then) != _lasting_filters(now):
        yield "where"
    if len({fold(label or "") for label in labels}) > 1:
        yield "label"
    if then.capacity != now.capacity:
        yield "capacity"
