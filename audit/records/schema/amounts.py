"""The parts of an audit of amounts. Every sum is weighted, and a unit is a case or a person."""

from typing import Literal

from pydantic import Field

from audit.records.schema.base import Keyed, Value
from audit.records.schema.conclusion import ChangeKind, Since
from audit.records.schema.figures import Amounts, Evidence


class AmountPrices(Value):
    name: str
    over: float = Field(description="Of an estimate that is one too high.")
    under: float


class RatioSums(Value):
    """A ratio of two sums over units, with what its variance needs."""

    top: float
    bottom: float
    top_squares: float
    bottom_squares: float
    products: float


class CountedSaving(Value):
    """One set of estimates against another."""

    n: int
    people: int | None
    weight: Amounts
    saved: Amounts = Field(description="Of the units on which it is the cheaper.")
    lost: Amounts

    @property
    def size(self) -> int:
        return self.n if self.people is None else self.people


class Saving(CountedSaving):
    gain: float = Field(description="For each case.")
    gain_low: float
    gain_high: float
    p_adjusted: float | None
    evidence: Evidence


class Tenth(Value):
    """The means of the cases in about a tenth of the estimates."""

    estimate: float
    outcome: float


class CountedErrors(CountedSaving):
    """The model against the baseline. With `relative`, errors are shares of the true amount."""

    baseline_value: float = Field(description="The best single amount for these cases.")
    too_high: float
    too_low: float
    outcome: float
    zeros: float = Field(description="The weight of the cases whose true amount is 0.")
    lean_sums: RatioSums
    cost_sums: RatioSums = Field(description="The model's cost over the baseline's.")
    tenths: tuple[Tenth, ...] = ()


class AmountFigures(CountedErrors, Saving):
    cost: float
    baseline: float
    near_baseline: bool
    mostly_zero: bool = Field(description="Then a correct model may lose, and no loss is claimed.")
    bias: float = Field(description="The mean of the estimate less the true amount.")
    mean_error: float = Field(description="Whichever way it runs.")
    lean: float | None = Field(description="The bias, on the structure's `lean_scale`.")

    @property
    def is_below(self) -> bool:
        return self.gain < 0 and not self.mostly_zero

    @property
    def is_baseline(self) -> bool:
        return not (self.saved.total or self.lost.total)


class LeanTest(Value):
    """A subgroup's lean less that of the reference or, with none, of the rest of its axis."""

    reference: str | None
    rest_lean: float
    low: float
    high: float
    p_adjusted: float
    confirmed: bool = Field(description="More than luck, and a fifth of the mean error or more.")
    close: bool = Field(description="Its range is within two fifths of the mean error.")
    is_echo: bool = Field(description="It differs only because a graver one is in the rest.")


class AmountSubgroup(AmountFigures, Keyed):
    counted: bool
    protected: bool
    uneven: LeanTest | None = None


class Adjustment(Saving):
    """The remedy: a factor on every estimate, or a constant to add."""

    kind: Literal["factor", "constant"]
    value: float
    chosen_on: Literal["validation", "half"]


class Switch(Saving):
    """What a model saves against the one in use. Overall where `axis` is null."""

    axis: str | None
    group: str | None


class AmountStructure(Value):
    """One model at one pair of prices."""

    model: str
    cost: AmountPrices
    relative: bool
    lean_scale: Literal["share", "amount"] = Field(
        description="A share of the true amounts, unless some are negative."
    )
    overall: AmountFigures
    subgroups: tuple[AmountSubgroup, ...]
    remedy: Adjustment | None = None
    switches: tuple[Switch, ...] = Field(default=(), description="In a comparison.")

    @property
    def name(self) -> str:
        return self.cost.name

    @property
    def counted(self) -> list[AmountSubgroup]:
        return [subgroup for subgroup in self.subgroups if subgroup.counted]

    @property
    def axes(self) -> list[AmountSubgroup]:
        """A subgroup of each."""
        return list({subgroup.axis: subgroup for subgroup in self.subgroups}.values())

    def baseline_mistakes(self, figures: AmountFigures) -> float:
        return figures.baseline

    def is_in_money(self, has_unit: bool) -> bool:
        return not self.relative


class AmountChange(Value):
    """A figure is null where that audit did not count it."""

    change: ChangeKind
    before: AmountFigures | None
    gain_before: float | None
    gain: float | None
    lean: float | None
    p_adjusted: float | None


class AmountSubgroupChange(AmountChange, Keyed):
    pass


class AmountChanges(Since):
    overall: AmountChange
    subgroups: tuple[AmountSubgroupChange, ...]
