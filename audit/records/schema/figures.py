"""One set of cases: what was counted in it, and the figures that follow."""

from typing import Literal

from pydantic import Field

from audit.records.schema.base import Keyed, Named, Value
from audit.records.schema.estimated import CountedScaled, Scaled

Evidence = Literal["confirmed_below", "likely_below", "unclear", "above", "too_small", "not_judged"]
Reason = Literal["false_alarms", "misses"]
Error = Literal["false_alarm", "miss"]


class Cells(Value):
    tp: float
    fp: float
    fn: float
    tn: float


class Amounts(Value):
    """The sum of the units' amounts, and of their squares."""

    total: float
    squares: float


class Term(Value):
    """What the model saves against one rule, for the units it serves better and worse."""

    right: Amounts
    wrong: Amounts


class Squares(Value):
    """The sum over units of the squared weight of their cases of each kind."""

    all: float
    positive: float
    negative: float
    flagged: float
    cleared: float


class Sums(Value):
    """With weights, prices for each case or repeated people, every figure follows from these."""

    units: int
    weight: Cells
    stake: Cells = Field(description="Weight times the extra cost of the error that a case risks.")
    least: float = Field(description="Weight times the price of the right decision.")
    squares: Squares
    against_none: Term
    against_all: Term = Field(description="With a capacity, against flagging at random.")


class ReliabilityPoint(Value):
    """Cases with neighbouring scores: their mean score, and their share of positives.

    For scores in [0, 1] with lower_is_flagged, `score` is 1 minus that mean.
    """

    n: int
    score: float
    rate: float


class Counted(Value):
    """What the count found among some test cases."""

    n: int = Field(gt=0)
    tp: int
    fp: int
    fn: int
    tn: int
    people: int | None = Field(default=None, description="Null without an id column.")
    sums: Sums | None = Field(default=None, description="Null where all cases are alike.")
    auc: float | None = Field(default=None, description="Towards the flag. Needs a score.")
    mean_score: float | None = None
    reliability: tuple[ReliabilityPoint, ...] = ()

    @property
    def flags_all_or_none(self) -> bool:
        return self.tp + self.fp in (0, self.n)

    @property
    def size(self) -> int:
        """What `--min-n` counts: people where they are known, and otherwise cases."""
        return self.n if self.people is None else self.people

    @property
    def weights(self) -> Cells:
        """The four cells by weight, which is by case where all cases are alike."""
        if self.sums:
            return self.sums.weight
        return Cells(tp=self.tp, fp=self.fp, fn=self.fn, tn=self.tn)

    @property
    def total_weight(self) -> float:
        cells = self.weights
        return cells.tp + cells.fp + cells.fn + cells.tn


class BreakEven(Value):
    """The ratios of miss to false alarm between which the model beats the baseline.

    With prices for each case, they are factors on the misses' prices.
    """

    low: float
    high: float | None


class Rate(Value):
    """`count` and `of` are cases. With weights, `value` is weighted and is not their quotient."""

    count: int
    of: int
    value: float
    low: float
    high: float


class Rates(Value):
    base_rate: Rate | None
    flagged_share: Rate | None
    true_positive_rate: Rate | None
    false_positive_rate: Rate | None
    precision: Rate | None
    false_omission_rate: Rate | None


class Calibration(Value):
    """The share of positives against the share that the scores foretell."""

    expected: float
    observed: float
    p_adjusted: float
    miscalibrated: bool
    band: ReliabilityPoint | None = Field(
        default=None, description="Where the mean is right, the band of scores that is most off."
    )


class Figures(Counted):
    """Costs and gains are per test case. Ranges are 95%."""

    flagged_share: float
    cost: float
    baseline: float
    baseline_policy: Literal["none", "all", "random"]
    gain: float
    efficiency: float | None
    gain_low: float
    gain_high: float
    p_below: float
    p_adjusted: float | None
    evidence: Evidence
    reasons: tuple[Reason, ...]
    break_even: BreakEven | None
    rows_to_settle: int | None
    rates: Rates
    near_baseline: bool = False
    perfect_gain: float | None = Field(
        default=None, description="What a perfect model would save, under the same capacity."
    )
    effective_n: float = 0
    auc_low: float | None = None
    auc_high: float | None = None
    ranking: Literal["good", "poor", "unclear"] | None = Field(
        default=None, description="Whether the AUC's whole range is over 0.6, under it, or neither."
    )
    calibration: Calibration | None = Field(default=None, description="For scores in [0, 1].")

    def rate_of(self, error: Error) -> Rate | None:
        """Returns the rate of an error among the cases at risk of it, or None with none."""
        if error == "false_alarm":
            return self.rates.false_positive_rate
        caught = self.rates.true_positive_rate
        return caught and Rate(
            count=caught.of - caught.count,
            of=caught.of,
            value=1 - caught.value,
            low=1 - caught.high,
            high=1 - caught.low,
        )

    @property
    def is_baseline(self) -> bool:
        return self.gain == 0 and self.flags_all_or_none


class Unequal(Value):
    """One error's rate in a subgroup, against the rest of its axis or its reference group."""

    error: Error
    wronged: int
    at_risk: int
    rate: float
    rest_wronged: int
    rest_at_risk: int
    rest_rate: float
    reference: str | None = Field(description="The group that stands in for the rest, if any.")
    excess: float
    p_adjusted: float
    confirmed: bool
    favoured: bool
    close: bool = Field(description="The two rates are shown to be close.")
    side: Literal["bad", "good"] = Field(
        default="bad", description="Which shows a gap: the error's rate, or the right decision's."
    )
    times_low: float | None = Field(
        default=None, description="The cautious end of the range of the higher rate over the lower."
    )


class CountedSubgroup(Counted, Keyed):
    own_threshold: float | None
    own_cost: float | None
    extra: float | None
    shared_cost: float | None = Field(
        default=None, description="Its cost at the best shared threshold, to set beside own_cost."
    )
    scaled: CountedScaled | None = None


class Subgroup(Figures, CountedSubgroup):
    scaled: Scaled | None = Field(default=None, description="Null unless it is estimated.")
    counted: bool
    impact_ratio: float | None
    protected: bool = Field(default=False, description="Its axis holds a protected column.")
    turns_on_missing: bool = Field(
        default=False, description="It is unclear, as its many missing cases could decide it."
    )
    unequal: Unequal | None = Field(default=None, description="Of the harmful error.")
    unequal_other: Unequal | None = Field(
        default=None, description="Of the other error, where flag_is was not set."
    )

    @property
    def is_below(self) -> bool:
        """Whether it came out below baseline, other than by cases that are missing."""
        return self.gain < 0 and not self.turns_on_missing


class Condition(Value):
    column: str
    op: Literal["=", "<", ">="]
    value: str | float


class CountedPocket(Counted):
    conditions: tuple[Condition, ...]
    repeats: tuple[Named, ...] = Field(
        default=(), description="Subgroups that hold most of it, and lost as much when searched."
    )
    repeats_overall: bool = Field(default=False, description="All cases together did so.")


class Pocket(Figures, CountedPocket):
    """Cases that nobody named, in which the model is confirmed to lose."""
