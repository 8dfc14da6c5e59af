"""Figures by period, what has shifted over time, and the last approval."""

from datetime import date, datetime
from typing import Literal

from pydantic import Field

from audit.records.schema.amounts import CountedErrors
from audit.records.schema.base import Value
from audit.records.schema.figures import Cells, Counted

PeriodUnit = Literal["week", "month", "quarter", "year"]
Measure = Literal["cost", "error", "impact_ratio", "lean"]


class OfSet(Value):
    """Of a subgroup or, where `axis` is null, of everyone."""

    axis: str | None
    group: str | None

    @property
    def key(self) -> tuple[str | None, str | None]:
        return self.axis, self.group


class CountedPeriod(OfSet):
    period: str
    n: int = Field(description="Test cases, and those too young to have an outcome.")
    weight: float
    effective_n: float
    flagged_share: float | None = None
    selected: int | None = Field(default=None, description="In an impact report.")
    outcomes: Counted | None = Field(default=None, description="Of the cases that have one.")
    errors: CountedErrors | None = Field(default=None, description="In an audit of amounts.")
    prices: Cells | None = Field(default=None, description="For everyone: the means, by case.")
    bands: tuple[tuple[float, float, float, float], ...] = Field(
        default=(), description="For each band of the score, the stakes of TP, FP, FN and TN."
    )


class Period(CountedPeriod):
    share: float = Field(description="Of the period's cases, by weight.")
    flagged_low: float | None = None
    flagged_high: float | None = None
    gain: float | None = None
    gain_low: float | None = None
    gain_high: float | None = None
    lean: float | None = None
    impact_ratio: float | None = Field(default=None, description="To the report's reference.")
    ratio_low: float | None = None
    ratio_high: float | None = None


class Moved(Value):
    before: float
    after: float
    is_clear: bool = True


class Fall(Moved):
    since: str


class Shift(OfSet):
    """A clear change for the worse: the cases from `since` on, against those before."""

    measure: Measure
    since: str
    eased: str | None = Field(default=None, description="The period from which most of it is gone.")
    z: float
    n: int = Field(description="Its cases since then.")
    before: float = Field(description="The gain, the error's rate, the ratio or the lean.")
    after: float
    low: float | None = Field(default=None, description="The range of `after`, but for an error.")
    high: float | None = None
    baseline_policy: str | None = None
    rival: str | None = Field(default=None, description="The group that a ratio is to.")
    is_loss: bool = Field(default=False, description="Confirmed, and not near baseline.")
    extra_cost: float | None = Field(default=None, description="For each case since then.")
    cause: Literal["model", "cases", "late_outcomes"] = "model"
    moved: dict[str, Moved] = Field(default_factory=dict)


class Stability(Value):
    """The population stability index of one period's scores, against the reference period's."""

    period: str
    index: float
    clear_index: float = Field(description="Less what luck adds; 0 if luck could explain it.")


class CountedTimeline(Value):
    unit: PeriodUnit
    periods: tuple[str, ...]
    last_day: date
    mature_until: date | None = Field(description="With `matures`, the last day with outcomes.")
    undated: int = Field(description="Test cases that are in the audit, and in no period.")
    reference: str = Field(description="The period whose scores give the bands.")
    score_bands: tuple[tuple[float, ...], ...] = Field(
        description="For each period, the weight in about ten bands. Empty without scores."
    )


class Timeline(CountedTimeline):
    stability: tuple[Stability, ...] = ()
    shifts: tuple[Shift, ...] = ()
    outcomes_fall: Fall | None = Field(
        default=None, description="The share of positives, where it falls in the last periods."
    )


class Approval(Value):
    """The last report in the chain of `previous` that was signed approve or conditions."""

    report_id: str
    created: datetime
    signer: str
    conditions: str | None
    signature: Literal["intact", "changed", "unchecked"] = Field(
        description="As it was found. Who the signer is was not checked."
    )
