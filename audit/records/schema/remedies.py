"""What would help, and what it would save."""

from typing import Literal

from pydantic import Field

from audit.records.schema.base import Keyed, Named, Value
from audit.records.schema.figures import Amounts, Error


class Disputes(Value):
    """The cases that two rules decide differently, out of `n`.

    The four kinds are negatives that only the second flags, negatives that only the first flags,
    and the same for positives.
    """

    n: int
    cases: tuple[int, int, int, int]
    stakes: tuple[Amounts, Amounts, Amounts, Amounts] | None = Field(
        default=None, description="Over units. Null where all cases are alike."
    )
    weight: Amounts | None = None
    units: int | None = None


class Override(Keyed):
    rule: Literal["threshold", "none", "all"] = Field(
        description="A threshold of its own, or flagging nobody or everybody."
    )
    threshold: float | None


class CountedRemedy(Value):
    kind: Literal["threshold", "override"]
    threshold: float | None = Field(description="Of all cases that no override covers.")
    subgroups: tuple[Override, ...]
    chosen_on: Literal["validation", "half"]
    tried: int = Field(gt=0, description="Remedies of its kind, which its range allows for.")
    disputes: Disputes = Field(description="The audited decisions first, on the cases priced.")
    cost: float = Field(description="On the cases priced.")
    flagged_share: float
    followed_up: bool = Field(
        description="What it leaves unfixed was counted, as it may be worth it."
    )
    still_below: tuple[Named, ...] = Field(description="Counted subgroups, on all test cases.")
    still_unequal: tuple[Named, ...] = Field(description="With confirmed unequal errors.")


class Remedy(CountedRemedy):
    saving: float = Field(description="Per case, over all cases.")
    saving_low: float
    saving_high: float
    saving_share: float = Field(description="Of what the audited decisions' mistakes cost.")
    saving_per_year: float | None
    shared_saving: float | None = Field(description="For an override: the shared threshold's.")
    below_baseline: int | None
    protected: bool = Field(description="It would treat people by a protected column.")
    recommended: bool


class TradeOffPoint(Value):
    threshold: float
    cost: float
    rate: float
    rest_rate: float


class TradeOff(Named):
    """The subgroup with the gravest unequal errors, across shared thresholds, on test cases."""

    error: Error
    points: tuple[TradeOffPoint, ...]


class MoreCapacity(Value):
    share: float
    threshold: float
    saving: float = Field(description="Per test case, against the decisions audited.")


class Capacity(Value):
    share: float
    baseline_share: float = Field(
        description="What the overall baseline flags at random: `share`, or the model's own "
        "share where given decisions or a given threshold flag more."
    )
    more: tuple[MoreCapacity, ...]
    cases: int | None = Field(default=None, description="Where it was given as a count.")

    @property
    def is_exceeded(self) -> bool:
        """True if the decisions flag over a tenth more than there is room for."""
        return self.baseline_share > 1.1 * self.share * (1 + 1e-9)
