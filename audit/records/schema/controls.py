"""What is left of a gap among like cases."""

from typing import Literal

from pydantic import Field

from audit.records.schema.base import Value


class Control(Value):
    column: str
    categories: int | None = Field(description="Null for a number, which enters as it is.")
    missing: int = Field(description="Cases with no value, which are a category of their own.")


class Controls(Value):
    columns: tuple[Control, ...]
    sampled: int | None = Field(description="The rows fitted, where they are only a sample.")


class CountedControlled(Value):
    """A subgroup less its reference: in the share with the adverse decision, or in the amount.

    `raw_gap` is `gap_left` plus all that is `explained`.
    """

    raw_gap: float
    gap_left: float = Field(description="By least squares.")
    gap_left_error: float
    explained: dict[str, float] = Field(description="By control.")
    odds_ratio: float | None = Field(default=None, description="Of the adverse decision.")
    log_odds_error: float | None = None
    gap: float | None = Field(default=None, description="The mean difference in its chance.")
    trouble: Literal["separation", "overlap"] | None = Field(
        default=None, description="Why it is not tested."
    )


class Controlled(CountedControlled):
    """`low` and `high` are of the odds ratio or, with amounts, of the gap left."""

    low: float | None
    high: float | None
    p_adjusted: float | None
    confirmed: bool
