"""What the checks of the data count, and which of them fired."""

from typing import Literal

from pydantic import Field

from audit.records.schema.base import Value
from audit.records.schema.conclusion import Statement

# In the order in which they are told.
CheckCode = Literal[
    "too_good",
    "outcome_jump",
    "missing_outcomes",
    "unmatched_outcomes",
    "copied_rows",
    "repeated_people",
    "outcome_as_group",
]


class ScoreBand(Value):
    """Test cases with neighbouring scores, all on one side of the threshold."""

    flagged: bool
    n: int
    positive: int
    trials: float = Field(description="As many equal, independent cases as would tell as much.")
    rate: float = Field(description="The share of positives, by weight.")
    rank: float = Field(description="The normal score of their rank, less that of the threshold.")
    score: float = Field(description="Their mean score.")


class NearThreshold(Value):
    cut: float | None = Field(description="Where it is not the threshold in use, but a finer one.")
    bands: tuple[ScoreBand, ...]


class Missing(Value):
    """The test cases that were left out as incomplete. Overall where `axis` is null."""

    axis: str | None
    group: str | None
    kept: int = Field(description="The complete test cases beside them.")
    flagged: int = Field(description="Flagged, with no outcome.")
    cleared: int = Field(description="Not flagged, with no outcome.")
    positive: int = Field(description="Positive, with no score or decision.")
    negative: int = Field(description="Negative, with no score or decision.")
    blank: int = Field(description="With neither an outcome nor a decision.")

    @property
    def n(self) -> int:
        return self.flagged + self.cleared + self.positive + self.negative + self.blank


class RepeatedId(Value):
    """A column that is named like an id, among the test rows in which it is filled in."""

    column: str
    rows: int
    distinct: int
    commonest: int = Field(description="The rows of its commonest value.")


class Copies(Value):
    """Test rows that equal a validation or train row in every column but the split."""

    rows: int = Field(description="All test rows.")
    copied: int
    expected: float = Field(description="If the split were shuffled.")
    variance: float


class Checks(Value):
    repeated_ids: tuple[RepeatedId, ...] = ()
    copies: Copies | None = Field(default=None, description="Null where they were not counted.")
    fired: tuple[Statement, ...] = Field(default=(), description="Whether explained or not.")
