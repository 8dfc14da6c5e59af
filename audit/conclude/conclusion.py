"""The one step that turns a result's figures into all that it concludes, as codes and figures."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, Generic, TypeVar

from audit.conclude import data_checks
from audit.conclude.advice import Reservations, advise
from audit.conclude.order import rank_findings
from audit.conclude.over_time import Trends
from audit.conclude.policy import require_ready
from audit.conclude.statements import only_names
from audit.records.schema import Assessment, Finding, Named, Record, Statement, Verdict
from audit.settings.model import Settings

R = TypeVar("R", bound=Record)
NOTICEABLE = 0.01  # the share of dropped cases that could change a decision


class Conclusion(ABC, Generic[R]):
    """A task supplies the abstract methods. `conclude` calls the methods in the order in which
    they stand, and each sees in `self.record` what the earlier ones gave.
    """

    ready_ground = "clear"  # the advice's ground where nothing holds the model back
    cautions: tuple[str, ...] = ("unused_weight", "unused_decision", "model_outputs")
    applies_policy = True
    tells_changes = False  # since the previous report; otherwise `over_time.py` does

    def __init__(self, record: R, settings: Settings) -> None:
        self.record, self.settings = record, settings
        self.trends = Trends(record, self.tells_changes)

    @property
    def case(self) -> Any:
        """What the templates read as `case`: the subgroups that the answers turn on, in order."""
        return self

    @property
    @abstractmethod
    def kept(self) -> int:
        """The number of cases against which the incomplete ones are weighed."""

    @abstractmethod
    def answer(self) -> Assessment:
        """Returns the answer to each question, and the status."""

    def apply_policy(self) -> Verdict | None:
        """Returns the policy's verdict, or None where there is no rule but `require_ready`."""
        return None

    @abstractmethod
    def mark(self) -> Sequence[Named]:
        """Returns the subgroups to point at, in the order of `order.py`."""

    @abstractmethod
    def find(self) -> Iterable[Finding]:
        """Returns the findings, in any order of severity."""

    def is_caution(self, finding: Finding) -> bool:
        """True if no answer covers the finding, and it could change the decision."""
        if finding.code == "dropped_rows":
            return self.record.data.dropped_rows >= NOTICEABLE * self.kept
        return finding.code in self.cautions

    @abstractmethod
    def reservations(self) -> Reservations:
        """Returns the task's own grounds for not advising approval, gravest first."""

    @abstractmethod
    def summarise(self) -> Iterable[Statement]:
        """Returns the headline, and then the sentences under it."""

    @abstractmethod
    def plan_steps(self) -> Iterable[Statement]:
        """Returns what the reviewer should do next, gravest first."""

    def suggest_help(self) -> Iterable[Statement]:
        """Returns what would mend the faults, where the task can tell."""
        return ()

    def conclude(self) -> R:
        """Returns the record with its answers, policy, findings, advice and next steps."""
        answers = self.answer()
        over_time = [] if answers.mistakes else list(self.trends.find())
        answers = answers if answers.mistakes else self.trends.add_answers(answers)
        self._set(assessment=data_checks.add_answer(answers, self.record, self.settings))
        self._set(policy=self.apply_policy())
        marked = self.mark()
        if self.trends.declines and not answers.mistakes:
            marked = self.trends.mark(self.record.assessment, marked)
        findings = rank_findings([*over_time, *self.find()], marked)
        self._set(findings=data_checks.add_findings(findings, self.record, self.settings))
        self.recommend()
        if self.applies_policy and self.settings.policy.require_ready:
            self._set(policy=require_ready(self.record, self.settings))
            self.recommend()
        return self.record

    def recommend(self) -> R:
        """Returns the record with what follows from the answers and findings that it has."""
        found, declines = self.record.findings, self.trends.declines
        cautions = (f.code for f in found if self.is_caution(f) or self.trends.is_caution(f))
        self._assess(marked=only_names(self.mark()), cautions=tuple(dict.fromkeys(cautions)))
        reservations = list(self.reservations())
        held = [each for each in reservations if each[0] == "held_back"]
        reservations = [*held, ("explain_change", bool(declines)), *reservations]
        advice, ground = advise(self.record, reservations, self.ready_ground)
        self._assess(advice=advice, advice_ground=ground)
        self._assess(
            summary=tuple(self.summarise()),
            steps=tuple(self.plan_steps()),
            help=tuple(self.suggest_help()),
        )
        if declines and not self.record.assessment.mistakes:
            self._assess(**self.trends.retell(self.record.assessment))
        concerns = data_checks.concerns(self.record, self.settings)
        if concerns and not self.record.assessment.mistakes:
            self._lead_with(concerns)
        return self.record

    def _lead_with(self, concerns: Sequence[Statement]) -> None:
        """Puts the concerns about the data in place of the headline and the next steps."""
        told = self.record.assessment
        named = [name for concern in concerns for name in concern.subgroups]
        is_told = {"dropped_rows"} if concerns[0].code == "missing_outcomes" else set()
        self._assess(
            marked=tuple(dict.fromkeys([*named, *told.marked])),
            cautions=tuple(code for code in told.cautions if code not in is_told),
            summary=tuple(data_checks.summarise(concerns)),
            steps=tuple(data_checks.plan_steps(concerns, told.marked)),
        )

    def _set(self, **fields: Any) -> None:
        self.record = self.record.model_copy(update=fields)

    def _assess(self, **fields: Any) -> None:
        self._set(assessment=self.record.assessment.model_copy(update=fields))
