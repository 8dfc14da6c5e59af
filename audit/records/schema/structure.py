"""One model under one cost structure."""

from typing import Literal

from pydantic import Field

from audit.records.schema.base import Value
from audit.records.schema.checks import Missing, NearThreshold
from audit.records.schema.figures import (
    Cells,
    Counted,
    CountedPocket,
    CountedSubgroup,
    Figures,
    Pocket,
    Subgroup,
)
from audit.records.schema.provenance import PassedOver
from audit.records.schema.remedies import Capacity, CountedRemedy, Remedy, TradeOff

ThresholdSource = Literal["decisions", "fixed", "validation", "costs", "capacity"]

LARGE_PRICE = 1000  # prices like this are money, even with no unit named


class CostColumn(Value):
    cell: Literal["tp", "fp", "fn", "tn"]
    column: str
    factor: float
    second_column: str | None = None  # where the price is a product of two


class Threshold(Value):
    value: float | None
    source: ThresholdSource
    at_edge: bool = Field(description="The grid may hide a better threshold.")
    try_candidates: str | None
    tie_share: float | None = Field(
        default=None, description="The share flagged of those who tie at a capacity's limit."
    )


class Scores(Value):
    low: float
    high: float


class SweepPoint(Value):
    threshold: float
    validation_cost: float | None
    test_cost: float
    flagged_share: float


class Sensitivity(Value):
    ratio: float
    threshold: float | None
    gain: float
    below_baseline: int


class Search(Value):
    """A search for pockets. Every pocket that it chose is judged, and the confirmed are shown."""

    columns: tuple[str, ...]
    passed_over: tuple[PassedOver, ...] = ()
    chosen_on: Literal["validation", "half"]
    searched: int = Field(description="How many cases were searched.")
    chosen: tuple[CountedPocket, ...]


class CountedStructure(Value):
    """What takes the data to find. The rest of a structure follows from this."""

    name: str
    cost: Cells = Field(description="With prices for each case, their means.")
    cost_columns: tuple[CostColumn, ...] | None = None
    threshold: Threshold
    scores: Scores | None = Field(default=None, description="Null without a score column.")
    wrong_way: bool = Field(description="Positive cases are further from being flagged.")
    sweep: tuple[SweepPoint, ...]
    overall: Counted
    subgroups: tuple[CountedSubgroup, ...]
    sensitivity: tuple[Sensitivity, ...] = Field(min_length=7, max_length=7)
    capacity: Capacity | None = None
    remedies: tuple[CountedRemedy, ...] | None = Field(
        default=None, description="Null where none was looked for."
    )
    trade_off: TradeOff | None = None
    search: Search | None = None
    near_threshold: NearThreshold | None = None
    missing: tuple[Missing, ...] = ()

    @property
    def unseen_side(self) -> Literal["flagged", "cleared"] | None:
        """The decision that was made, but for which no case has an outcome."""
        cases = self.overall
        if self.missing and self.missing[0].flagged and not cases.tp + cases.fp:
            return "flagged"
        if self.missing and self.missing[0].cleared and not cases.fn + cases.tn:
            return "cleared"
        return None


class Summary(Value):
    counted: int
    below_baseline: int
    best_gain: float | None
    worst_gain: float | None
    gap: float | None
    perfect_gap: float | None = Field(description="The gap that a perfect model would have.")
    own_lower: int
    own_same: int
    own_higher: int


class Chance(Value):
    """What luck would give if the model worked equally well in every group.

    It is null throughout with weights, prices for each case, repeated people or a capacity.
    """

    gap_median: float | None
    gap_95: float | None
    gap_p: float | None
    below_mean: float | None
    below_p: float | None


class Axis(Value):
    axis: str
    gap: float | None
    chance: Chance
    uncounted_share: float = Field(description="Test cases in groups too small to count.")
    reference: str | None
    demographic_parity_difference: float | None
    demographic_parity_ratio: float | None
    equal_opportunity_difference: float | None
    equalized_odds_difference: float | None
    protected: bool = False
    gives_outcome: bool = Field(default=False, description="All but; its groups are not judged.")


class Structure(CountedStructure):
    overall: Figures
    subgroups: tuple[Subgroup, ...]
    summary: Summary
    axes: tuple[Axis, ...]
    chance: Chance
    remedies: tuple[Remedy, ...] | None = None
    discovered: tuple[Pocket, ...] = ()
    concentrated: bool = Field(
        default=False, description="A few cases or people carry most of the overall gain or loss."
    )

    @property
    def counted(self) -> list[Subgroup]:
        return [subgroup for subgroup in self.subgroups if subgroup.counted]

    def baseline_mistakes(self, figures: Figures) -> float:
        """Returns the baseline's cost per case, less what right decisions would cost."""
        cells, prices = figures.weights, self.cost
        positive, negative = cells.tp + cells.fn, cells.fp + cells.tn
        least = figures.sums.least if figures.sums else prices.tp * positive + prices.tn * negative
        mistakes = figures.baseline - least / (positive + negative)
        return mistakes if mistakes > 1e-9 * abs(figures.baseline) else 0

    def is_in_money(self, has_unit: bool) -> bool:
        least = min(self.cost.fp - self.cost.tn, self.cost.fn - self.cost.tp)
        return bool(has_unit or self.cost_columns or least >= LARGE_PRICE)

    @property
    def assessed(self) -> list[Subgroup]:
        """All subgroups but those of an axis that all but gives the outcome."""
        return [subgroup for subgroup in self.subgroups if subgroup.evidence != "not_judged"]

    @property
    def references(self) -> dict[str, Subgroup]:
        """By axis, the group that impact ratios are taken to."""
        keys = {(axis.axis, axis.reference) for axis in self.axes}
        return {s.axis: s for s in self.subgroups if s.key in keys}


class Model(Structure):
    model: str
