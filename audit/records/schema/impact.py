"""The parts of an impact report: who was selected, and how the groups compare."""

from fractions import Fraction
from typing import Literal

from pydantic import Field

from audit.records.schema.base import Keyed, Value
from audit.records.schema.controls import Controlled, CountedControlled
from audit.records.schema.estimated import CountedMean, ScaledSelection

SIDES = {">": "above", ">=": "at or above", "<": "below", "<=": "at or below"}


class Selection(Value):
    """How the favourable decision was read from the data."""

    source: Literal["decisions", "threshold", "median", "totals"]
    column: str
    cut: float | None = Field(default=None, description="The threshold, or the median score.")
    op: Literal[">", ">=", "<", "<="] | None = Field(
        default=None, description="How a selected case's score compares with `cut`."
    )
    at_cut: int | None = Field(default=None, description="Cases with exactly the median score.")
    values: tuple[str, ...] = Field(default=(), description="The favourable decisions.")


class Selected(Value):
    n: int = Field(gt=0)
    selected: int = Field(ge=0)


class Unknown(Value):
    """Cases whose group is not known. They are no subgroup."""

    axis: str
    n: int
    chosen: int | None = Field(default=None, description="Those selected, unless too few to show.")


class Stratum(Selected):
    stratum: str


class StrataSums(Value):
    """Sums over the strata that hold both a subgroup and its reference.

    In each, a of n are selected in the subgroup and c of m in the reference, and N = n + m.
    """

    strata: int
    n: int = Field(description="The subgroup's cases in them.")
    own: float = Field(description="Σ a·m / N")
    other: float = Field(description="Σ c·n / N")
    spread: float = Field(description="Σ (n·m·(a + c) − a·c·N) / N²")
    variance: float = Field(description="Of Σ a, if the groups are treated alike.")


class Weighted(Value):
    """An estimated group, in which each case counts by its chance."""

    total: float
    squares: float
    selected: float


class CountedSelection(Selected, Keyed):
    weighted: Weighted | None = Field(default=None, description="If estimated; `n` is rounded.")
    scaled: CountedMean | None = None
    controlled: CountedControlled | None = None
    sums: StrataSums | None = Field(default=None, description="Null unless compared within strata.")
    strata: tuple[Stratum, ...] = Field(
        default=(), description="In the largest strata, where it has enough cases to show."
    )

    @property
    def share(self) -> Fraction:
        if self.weighted:
            return Fraction(self.weighted.selected) / Fraction(self.weighted.total)
        return Fraction(self.selected, self.n)


class Within(Value):
    """Like with like: the Mantel–Haenszel ratio and the Cochran–Mantel–Haenszel test."""

    ratio: float | None = Field(description="Null if none of the reference is selected there.")
    low: float | None
    high: float | None
    p: float
    p_adjusted: float
    confirmed: bool


class ImpactSubgroup(CountedSelection):
    """Ranges are 95%."""

    rate: float
    rate_low: float
    rate_high: float
    excluded: bool = Field(description="Under exclude_under, and so without a ratio.")
    counted: bool = Field(description="Not excluded, and with at least min_n cases.")
    protected: bool
    impact_ratio: float | None = None
    ratio_low: float | None = None
    ratio_high: float | None = None
    shortfall: float | None = Field(
        default=None, description="How many more would have been selected at the reference's rate."
    )
    p_adjusted: float | None = Field(default=None, description="Null if it was not tested.")
    confirmed: bool = Field(default=False, description="Its rate differs from the reference's.")
    close: bool | None = Field(
        default=None, description="Both its share selected and its share not selected are close."
    )
    adverse_gap: bool = Field(
        default=False, description="Its share not selected is 1.25 times the reference's or more."
    )
    within: Within | None = None
    scaled: ScaledSelection | None = None
    controlled: Controlled | None = None
    one_reading: bool = Field(default=False, description="Only one of its two confirms a gap.")

    @property
    def size(self) -> int:
        return self.n


class ImpactAxis(Value):
    axis: str
    reference: str | None
    named: bool = Field(description="The user chose the reference; otherwise its rate is highest.")
    comparisons: int = Field(description="What each p is multiplied by.")
