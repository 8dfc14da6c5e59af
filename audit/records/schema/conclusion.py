"""What is concluded: the assessment, the findings, the policy's verdict and the changes."""

from datetime import date, datetime
from typing import Literal

from pydantic import Field

from audit.records.schema.base import Keyed, Named, Value
from audit.records.schema.figures import Figures
from audit.records.schema.impact import Selected

Answer = Literal["ok", "concern", "problem", "unknown"]
Status = Literal[
    "check_setup", "problems", "closer_look", "not_enough_evidence", "no_problem_found"
]
Mistake = Literal["wrong_way", "constant_scores", "threshold_outside", "confidence"]
Severity = Literal["critical", "warning", "info", "caveat"]
PolicyEvidence = Literal["observed", "likely", "confirmed"]
Outcome = Literal["pass", "fail", "inconclusive"]
RuleName = Literal[
    "max_below_baseline",
    "min_gain",
    "min_impact_ratio",
    "max_gap",
    "max_error_ratio",
    "max_worse",
    "require_ready",
    "overall_gain",
    "withheld",
]
ChangeKind = Literal["new_loss", "mended", "worse", "better", "same", "new", "gone"]


Advice = Literal["ready", "conditions", "not_ready"]


class Statement(Value):
    """One thing that a report says: the code of its sentence, and what the sentence is about."""

    code: str
    subgroups: tuple[Named, ...] = Field(default=(), description="In the order of the findings.")
    pockets: tuple[int, ...] = Field(default=(), description="Places in `discovered`.")
    figures: dict[str, float | str | None] = Field(
        default_factory=dict, description="Where there are several subgroups, those of the first."
    )


class Assessment(Value):
    status: Status
    answers: dict[str, Answer] = Field(
        description="By question, such as overall, subgroups and errors."
    )
    grounds: dict[str, str] = Field(description="By question, the rule that gave its answer.")
    mistakes: tuple[Mistake, ...] = Field(description="Why the status is check_setup.")
    advice: Advice = "not_ready"
    advice_ground: str = Field(default="held_back", description="The rule that gave the advice.")
    marked: tuple[Named, ...] = Field(
        default=(), description="The subgroups that page one points at, the gravest first."
    )
    cautions: tuple[str, ...] = Field(
        default=(), description="The codes of the further findings that could change the decision."
    )
    summary: tuple[Statement, ...] = Field(
        default=(), description="The headline, and then the sentences under it."
    )
    steps: tuple[Statement, ...] = Field(default=(), description="What to do next, in order.")
    help: tuple[Statement, ...] = Field(default=(), description="The answer to: what would help?")
    headline: str = ""
    next_step: str = ""


class Finding(Statement):
    subgroups: tuple[Named, ...] = Field(description="Those whose figures it rests on, in order.")
    severity: Severity
    text: str


class Rule(Value):
    rule: RuleName
    limit: float
    value: float | None
    outcome: Outcome
    subgroups: tuple[Named, ...]


class Waiver(Named):
    reason: str
    until: date
    status: Literal["active", "expired", "unmatched", "other_version", "under_floor"]
    approved_by: str | None = None
    version: str | None = None
    min_gain: float | None = None


class Verdict(Value):
    outcome: Outcome
    evidence: PolicyEvidence
    rules: tuple[Rule, ...]
    waivers: tuple[Waiver, ...]


class Change(Value):
    """Both gains are at today's costs. A figure is null where that audit did not count it."""

    change: ChangeKind
    before: Figures | None
    gain_before: float | None
    gain: float | None
    p_adjusted: float | None
    extra_cost: float | None = Field(
        default=None, description="Per case, beyond what the earlier error rates would cost today."
    )
    moved: tuple[Literal["base_rate", "share", "false_alarms", "misses", "threshold"], ...] = Field(
        default=(), description="What clearly moved: the cases (the first two) or the model."
    )


class SubgroupChange(Change, Keyed):
    pass


class Earlier(Value):
    report_id: str
    created: datetime
    gain: float = Field(description="Overall, at today's costs.")


class Since(Value):
    """Which earlier report this one is held against."""

    previous_id: str
    previous_created: datetime
    same_data: bool
    other_settings: tuple[Literal["where", "label", "capacity"], ...] = Field(
        description="Those that differ between the two audits, and may explain a change."
    )


class Changes(Since):
    threshold_before: float | None
    overall: Change
    subgroups: tuple[SubgroupChange, ...]
    history: tuple[Earlier, ...] = Field(description="Oldest first, up to the previous audit.")


class RatioChange(Keyed):
    """Both ratios are to today's reference. A figure is null where that report lacked it."""

    change: ChangeKind
    before: Selected | None
    ratio_before: float | None = None
    ratio: float | None = None
    p_adjusted: float | None = None


class RatioChanges(Since):
    subgroups: tuple[RatioChange, ...]
