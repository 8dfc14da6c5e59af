"""The parts of an impact report on amounts, such as prices: each group's mean, and its gap."""

from pydantic import Field

from audit.records.schema.amounts import RatioSums
from audit.records.schema.base import Keyed, Value
from audit.records.schema.controls import Controlled, CountedControlled
from audit.records.schema.estimated import CountedMean, ScaledAmount


class MeanAmount(Value):
    n: int = Field(gt=0)
    mean: float
    deviation: float = Field(description="The standard deviation of all cases.")


class CountedAmountGroup(Keyed):
    n: int
    sums: RatioSums = Field(description="Of the amount less everyone's mean, over the cases.")
    scaled: CountedMean | None = Field(default=None, description="Less everyone's mean.")
    controlled: CountedControlled | None = None


class AmountGroup(CountedAmountGroup):
    """A difference is its mean less the reference's. Ranges are 95%."""

    mean: float
    counted: bool
    protected: bool
    difference: float | None = None
    low: float | None = None
    high: float | None = None
    standardised: float | None = Field(default=None, description="Over everyone's deviation.")
    p_adjusted: float | None = None
    confirmed: bool = Field(default=False, description="More than luck, and 0.2 or more.")
    close: bool = Field(default=False, description="Its whole range is within 0.2.")
    one_reading: bool = Field(default=False, description="Only one of its two confirms a gap.")
    scaled: ScaledAmount | None = None
    controlled: Controlled | None = None

    @property
    def size(self) -> int:
        return self.n
