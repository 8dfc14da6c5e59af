"""What has changed for the worse: within the data's periods, or since an earlier report.

Every task shares this. Its sentences are in templates/messages/time.jinja.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from audit.conclude.certainty import WORSE
from audit.conclude.statements import MOST_STEPS, finding, only_names, say
from audit.conclude.status import STATUS, add_answers
from audit.records.schema import (
    Answer,
    Assessment,
    Finding,
    Named,
    Record,
    Shift,
    Stability,
    Statement,
)

NOTICEABLE_DRIFT, LARGE_DRIFT = 0.1, 0.25
DILUTED = 1.5  # a rise up to this many times what a graver one would give there is only its echo
CAUTIONS = {"drift", "late_outcomes", "approval_conditions"}
APPROVING = {"approve", "check_caution", "no_reason_to_wait"}
GRAVITY = list(STATUS)


class Decline(NamedTuple):
    """`code` is that of its finding and its sentences, and `place` is among the shifts."""

    question: str
    answer: Answer
    code: str
    subgroups: Sequence[Named] = ()
    place: int | None = None

    def say(self, code: str) -> Statement:
        return say(code, self.subgroups, what=self.code, place=self.place)


class Trends:
    """With `own_changes`, the task itself tells what has changed since the previous report."""

    def __init__(self, record: Record, own_changes: bool = False) -> None:
        self.record, self.timeline, self.own_changes = record, record.timeline, own_changes
        self.changes: Any = getattr(record, "changes", None)
        since: Any = getattr(record, "since_approval", None)
        is_older = since and self.changes and since.previous_id != self.changes.previous_id
        self.since_approval = since if is_older else None

    @cached_property
    def shifts(self) -> list[Shift]:
        """The gravest of each set, gravest first, without those that only echo another."""
        kept: list[Shift] = []
        for shift in sorted(self.timeline.shifts if self.timeline else (), key=_rank):
            if not any(each.key == shift.key for each in kept) and not self._echoes(shift, kept):
                kept.append(shift)
        return kept

    @cached_property
    def drift(self) -> Stability | None:
        """The period whose scores are clearly the least like the first one's."""
        found = self.timeline.stability if self.timeline else ()
        clear = [each for each in found if each.clear_index >= NOTICEABLE_DRIFT]
        return max(clear, key=lambda each: each.clear_index, default=None)

    @cached_property
    def declines(self) -> list[Decline]:
        """All that is a concern or a problem, gravest first."""
        found = [
            Decline("time", "problem" if s.is_loss else "concern", "worse_since", _named(s), place)
            for place, s in enumerate(self.shifts)
            if s.cause != "cases" or s.measure == "impact_ratio"
        ]
        if not self.own_changes and self.is_worse(self.changes):
            found.append(Decline("changes", "concern", "worse", self.worse_in(self.changes)))
        if self.is_worse(since := self.since_approval):
            found.append(Decline("approval", "concern", "since_approval", self.worse_in(since)))
        if self.drift and self.drift.clear_index >= LARGE_DRIFT:
            found.append(Decline("time", "concern", "drift"))
        return found

    @property
    def faults(self) -> list[Shift]:
        """The shifts among the declines."""
        return [self.shifts[each.place] for each in self.declines if each.place is not None]

    def is_worse(self, changes: Any) -> bool:
        overall = getattr(changes, "overall", None)
        return bool(changes and (self.worse_in(changes) or (overall and overall.change in WORSE)))

    @staticmethod
    def worse_in(changes: Any) -> list[Named]:
        worse = [each for each in changes.subgroups if each.change in WORSE]
        return sorted(worse, key=lambda each: (each.change != "new_loss", each.p_adjusted))

    def add_answers(self, assessment: Assessment) -> Assessment:
        answers: dict[str, tuple[str, Answer]] = {"time": ("steady", "ok")} if self.timeline else {}
        answers |= {each.question: (each.code, each.answer) for each in reversed(self.declines)}
        return add_answers(assessment, last=answers) if answers else assessment

    def find(self) -> Iterator[Finding]:
        for place, shift in enumerate(self.shifts):
            figures: dict[str, Any] = {"since": shift.since, "place": place}
            if shift in self.faults:
                severity: Any = "critical" if shift.is_loss else "warning"
                yield finding("worse_since", severity, _named(shift), **figures)
            else:
                yield finding("drift", "caveat", _named(shift), **figures)
        for each in self.declines:
            if each.question != "time":
                yield finding(f"{each.question}_worse", "warning", each.subgroups)
        if self.drift:
            severity = "warning" if self.drift.clear_index >= LARGE_DRIFT else "caveat"
            yield finding("drift", severity, period=self.drift.period, index=self.drift.index)
        if self.timeline and self.timeline.outcomes_fall:
            yield finding("late_outcomes", "caveat", since=self.timeline.outcomes_fall.since)
        if self.timeline and self.timeline.undated:
            yield finding("undated", "caveat", n=self.timeline.undated)
        if self.record.approval and self.record.approval.conditions:
            yield finding("approval_conditions", "caveat")

    @staticmethod
    def is_caution(found: Finding) -> bool:
        return found.code in CAUTIONS and found.severity == "caveat"

    def mark(self, assessment: Assessment, own: Sequence[Named]) -> tuple[Named, ...]:
        """Returns the task's `own` subgroups to point at, with those that have declined."""
        named = only_names(name for each in self.declines for name in each.subgroups)
        own = only_names(own)
        both = [*named, *own] if self._leads(assessment, own) else [*own, *named]
        return tuple(dict.fromkeys(both))

    def retell(self, told: Assessment) -> dict[str, Any]:
        """Returns the assessment's fields with the declines put in, at the head if they lead."""
        first, leads = self.declines[0], self._leads(told, told.marked)
        marked = self.mark(told, told.marked)
        others = [step for step in told.steps if step.code not in APPROVING]
        if not leads and others:
            steps = [*others[: MOST_STEPS - 1], first.say("also_explain_over_time")]
            return {
                "marked": marked,
                "summary": (*told.summary, first.say("also_over_time")),
                "steps": tuple(steps),
            }
        rest = [answer for name, answer in told.answers.items() if name != first.question]
        is_hidden = first.place is not None and not {"problem", "concern"} & set(rest)
        same = only_names(first.subgroups)
        steps = [_later(step) for step in others if not same or step.subgroups != same]
        summary = [first.say("over_time"), first.say("over_time_detail")]
        return {
            "marked": marked,
            "summary": (*summary, *[say("average_hides")] * is_hidden),
            "steps": (first.say("explain_over_time"), *steps[: MOST_STEPS - 1]),
            "help": (first.say("audit_later_cases"),) if first.place is not None else told.help,
        }

    def _leads(self, told: Assessment, marked: Sequence[Named]) -> bool:
        first, own = self.declines[0], {"data", *(each.question for each in self.declines)}
        rest = min(GRAVITY.index(a) for name, a in told.answers.items() if name not in own)
        if GRAVITY.index(first.answer) != rest:
            return GRAVITY.index(first.answer) < rest
        if first.place is None:
            return False
        if not first.subgroups:
            return True
        if marked:
            return marked[0].key == first.subgroups[0].key
        return told.answers.get("overall") != "problem"

    def _echoes(self, shift: Shift, graver: Sequence[Shift]) -> bool:
        """True if a fault in other sets, spread over this one's cases, would give as much."""
        others = [s for s in graver if s.axis != shift.axis and s.extra_cost and s.cause != "cases"]
        if not (others and shift.extra_cost) or (shift.is_loss and shift.axis and others[0].axis):
            return False
        everyone = self._cases_since(others[0].since)
        spread = sum(
            (each.extra_cost or 0) * each.n / everyone
            for each in others
            if each.axis == others[0].axis
        )
        return shift.extra_cost <= DILUTED * spread and shift.is_loss <= others[0].is_loss

    def _cases_since(self, period: str) -> int:
        rows = (row for row in self.record.periods if row.axis is None and row.period >= period)
        return sum(each.n for row in rows if (each := row.outcomes or row.errors)) or 1


def _rank(shift: Shift) -> tuple[Any, ...]:
    """On a near tie a subgroup comes before everyone, as it says where to look."""
    z = shift.z * (1 if shift.axis else 0.9)
    return not shift.is_loss, shift.cause != "model", shift.measure in ("error", "lean"), -z


def _named(shift: Shift) -> list[Named]:
    return [Named(axis=shift.axis, group=shift.group or "")] if shift.axis else []


def _later(step: Statement) -> Statement:
    figures = {name: value for name, value in step.figures.items() if name != "opens"}
    return step.model_copy(update={"figures": figures})
