"""The scaled reading of an estimated group, whose other figures are the weighted reading."""

from typing import Literal

from pydantic import Field

from audit.records.schema.base import Measured, Value


class CountedMean(Value):
    """A share or a mean amount, and that of the reference or the rest."""

    own: Measured
    rival: Measured | None = None
    difference: Measured | None = None


class ScaledSelection(CountedMean):
    rate: float = Field(description="Held within 0 and 1.")
    rival_rate: float | None = None
    impact_ratio: float | None = None
    ratio_low: float | None = None
    ratio_high: float | None = Field(default=None, description="Null also if it has no limit.")
    p_adjusted: float | None = None
    confirmed: bool = Field(default=False, description="By this reading.")


class CountedScaled(Value):
    """Of a subgroup in an audit. An error's rival is that of its `unequal` test."""

    margins: tuple[Measured, Measured] = Field(description="The saving against each baseline.")
    flagged: Measured
    false_alarm: CountedMean | None
    miss: CountedMean | None


class Scaled(CountedScaled):
    """Rates are held within 0 and 1."""

    gain: float
    gain_low: float
    gain_high: float
    flagged_share: float
    false_positive_rate: float | None
    true_positive_rate: float | None
    rate: float | None = Field(description="Of the harmful error.")
    rest_rate: float | None
    impact_ratio: float | None
    alone: Literal["loss", "gap", "ratio"] | None = Field(
        description="What just one of the two readings confirms."
    )


class ScaledAmount(CountedMean):
    mean: float
    rival_mean: float | None = None
    standardised: float | None = None
    confirmed: bool = Field(default=False, description="By this reading, and at least 0.2.")
