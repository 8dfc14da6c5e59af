"""The search, in a comparison, for a model with a smaller gap at about the same cost."""

from pydantic import Field

from audit.records.schema.base import Named, Value
from audit.records.schema.remedies import Disputes


class RatioShift(Named):
    """A protected group's impact ratio under the champion, and under a challenger."""

    before: float
    after: float
    error: float = Field(description="The standard error of the change, with the cases paired.")


class CountedAlternative(Value):
    """A challenger on the test cases, cut to flag the champion's share of the validation cases."""

    model: str
    threshold: float | None = Field(description="Null where it has decisions and no scores.")
    is_matched: bool = Field(description="False if its decisions flag another share.")
    flagged_share: float
    cost: float
    lowest_ratio: float
    shifts: tuple[RatioShift, ...]
    disputes: Disputes


class Alternative(CountedAlternative):
    extra_cost: float
    extra_cost_high: float
    costs_little: bool = Field(description="That upper limit is under 5% of the champion's cost.")
    seems_cheap: bool = Field(description="The extra cost itself is.")
    rises: bool = Field(description="The champion's lowest ratio clearly does.")
    falls: tuple[Named, ...] = Field(description="Protected groups whose ratio clearly does.")
    fairer: bool


class CountedAlternatives(Value):
    """The figures are the champion's, on the test cases."""

    lowest: Named = Field(description="The protected group with the lowest ratio in validation.")
    lowest_ratio: float = Field(description="Of any protected group.")
    flagged_share: float
    cost: float
    cost_of_mistakes: float
    tried: tuple[CountedAlternative, ...]


class Alternatives(CountedAlternatives):
    tried: tuple[Alternative, ...]
