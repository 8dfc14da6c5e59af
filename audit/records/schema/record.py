"""The kinds of result."""

from typing import Annotated, Generic, Literal, TypeVar

from pydantic import ConfigDict, Field, TypeAdapter

from audit.records.schema.alternatives import Alternatives
from audit.records.schema.amount_gaps import AmountGroup, MeanAmount
from audit.records.schema.amounts import AmountChanges, AmountStructure
from audit.records.schema.base import Named, Value
from audit.records.schema.checks import Checks, Missing
from audit.records.schema.conclusion import Assessment, Changes, Finding, RatioChanges, Verdict
from audit.records.schema.controls import Controls
from audit.records.schema.impact import ImpactAxis, ImpactSubgroup, Selected, Selection, Unknown
from audit.records.schema.periods import Approval, Period, Timeline
from audit.records.schema.provenance import Data, Provenance, Withheld
from audit.records.schema.remedies import Disputes
from audit.records.schema.structure import Model, Structure

G = TypeVar("G", ImpactSubgroup, AmountGroup)
FORMAT_VERSION = 3
ATTACHMENT = "audit.json"  # the name under which a PDF holds it
UNASSESSED = Assessment(status="not_enough_evidence", answers={}, grounds={}, mistakes=())


class Record(Value):
    format_version: Literal[1, 2, 3] = Field(
        alias="schema", default=3, description="The format in which it was stored."
    )
    example: bool
    min_n: int
    data: Data
    checks: Checks | None = Field(default=None, description="Null before method 3.")
    assessment: Assessment = UNASSESSED
    findings: tuple[Finding, ...] = ()
    policy: Verdict | None = None
    withheld: tuple[Withheld, ...] = ()
    periods: tuple[Period, ...] = Field(default=(), description="With a date, in two or more.")
    timeline: Timeline | None = None
    approval: Approval | None = None
    provenance: Provenance

    @property
    def command(self) -> str:
        """The one that makes it."""
        return "run"


class SubgroupFlips(Named):
    n: int
    share: float


class Flips(Value):
    between: tuple[str, str]
    n: int
    positive: int
    subgroups: tuple[SubgroupFlips, ...]


class Audit(Record):
    kind: Literal["audit"] = "audit"
    structures: tuple[Structure, ...] = Field(min_length=1)
    flips: tuple[Flips, ...]
    changes: Changes | None = None
    since_approval: Changes | None = None

    @property
    def lead(self) -> Structure:
        """What the assessment is of: the first cost structure."""
        return self.structures[0]


class Fold(Value):
    model: str
    fold: str
    n: int
    cost: float
    gain: float
    efficiency: float | None


class Difference(Value):
    """The first model's cost minus the second's. Overall where `axis` is null."""

    between: tuple[str, str]
    axis: str | None
    group: str | None
    disputes: Disputes | None = Field(default=None, description="Null in format 1.")
    difference: float
    low: float
    high: float


class Comparison(Record):
    kind: Literal["comparison"] = "comparison"
    models: tuple[Model, ...] = Field(min_length=2)
    champion: str = Field(default="", description="The model that the others are measured against.")
    cheapest: str
    best_worst_subgroup: str | None
    folds: tuple[Fold, ...]
    differences: tuple[Difference, ...]
    alternatives: Alternatives | None = Field(default=None, description="Null with no search.")

    @property
    def command(self) -> str:
        return "compare"

    def named(self, name: str) -> Model:
        return next(model for model in self.models if model.model == name)

    @property
    def lead(self) -> Model:
        """What the assessment is of: the cheapest model."""
        return self.named(self.cheapest)


class GroupsCompared(Record, Generic[G]):
    """What `audit impact` makes: each subgroup against the reference of its axis."""

    unknown: tuple[Unknown, ...] = Field(description="For each axis that has such cases.")
    missing: tuple[Missing, ...] = ()
    axes: tuple[ImpactAxis, ...]
    subgroups: tuple[G, ...]
    set_aside: tuple[str, ...] = Field(description="Keys of the settings file that need outcomes.")
    controls: Controls | None = None

    @property
    def command(self) -> str:
        return "impact"

    @property
    def judged(self) -> list[G]:
        """The counted subgroups of the axes that have two or more."""
        compared = {axis.axis for axis in self.axes if axis.comparisons}
        return [s for s in self.subgroups if s.counted and s.axis in compared]

    @property
    def references(self) -> dict[str, G]:
        """By axis."""
        keys = {(axis.axis, axis.reference) for axis in self.axes}
        return {s.axis: s for s in self.subgroups if s.key in keys}


class Impact(GroupsCompared[ImpactSubgroup]):
    """Who was selected, where nobody knows who should have been."""

    kind: Literal["impact"] = "impact"
    selection: Selection
    overall: Selected
    changes: RatioChanges | None = None
    since_approval: RatioChanges | None = None


class AmountImpact(GroupsCompared[AmountGroup]):
    """What amount, such as an interest rate, each group was given."""

    format_version: Literal[3] = Field(alias="schema", default=3)
    kind: Literal["amount_impact"] = "amount_impact"
    overall: MeanAmount


class AmountAudit(Record):
    """A model that estimates an amount, at each pair of prices; or several, at one pair."""

    format_version: Literal[3] = Field(alias="schema", default=3)
    kind: Literal["amounts"] = "amounts"
    structures: tuple[AmountStructure, ...] = Field(min_length=1)
    champion: str | None = Field(default=None, description="In a comparison, the model in use.")
    missing: tuple[Missing, ...] = ()
    changes: AmountChanges | None = None
    since_approval: AmountChanges | None = None

    @property
    def command(self) -> str:
        return "compare" if self.champion else "run"

    @property
    def lead(self) -> AmountStructure:
        """What the assessment is of: the first prices, or the cheapest model."""
        if not self.champion:
            return self.structures[0]
        return min(self.structures, key=lambda s: (s.overall.cost, s.model != self.champion))


PricedRecord = Audit | Comparison
AnyRecord = Audit | Comparison | Impact | AmountAudit | AmountImpact
STORED = TypeAdapter[AnyRecord](
    Annotated[AnyRecord, Field(discriminator="kind")], config=ConfigDict(defer_build=True)
)
