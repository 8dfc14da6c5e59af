"""The `[about]` and `[population]` tables: facts that no data holds, and that change no figure."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from pydantic import field_validator

from audit.errors import AuditError
from audit.settings.policy import Text, Typed
from audit.text import fold, quoted

ROUNDING = 0.02  # published shares seldom add up to exactly 1
EXAMPLE = "as in [population.sex] with female = 0.51 and male = 0.49"


class About(Typed):
    source: Text | None = None
    period: Text | None = None
    outcome: Text | None = None
    audited_by: Text | None = None
    costs_agreed_by: Text | None = None
    review_by: date | None = None

    @field_validator("review_by", mode="before")
    @classmethod
    def _is_a_date(cls, value: Any) -> Any:
        try:
            return value if value is None else date.fromisoformat(str(value))
        except ValueError:
            raise AuditError(
                f"The setting review_by in [about] can't be {quoted(str(value))}. Write a date "
                "as year, month and day, as in review_by = 2027-06-30."
            ) from None


def check_tables(population: Any) -> Any:
    """Returns `[population]` as it was typed, if it has a table for each column."""
    if not isinstance(population, Mapping) or not all(
        isinstance(shares, Mapping) for shares in population.values()
    ):
        raise AuditError(f"[population] needs a table of shares for each column, {EXAMPLE}.")
    return population


def check_shares(population: dict[str, dict[str, float]]) -> dict[str, dict[str, float]]:
    """Returns `[population]`, if each column's shares add up to 1."""
    for column, shares in population.items():
        if abs((total := sum(shares.values())) - 1) > ROUNDING + 1e-9:
            raise AuditError(
                f"The shares of {quoted(column)} in [population] add up to {total:g}, not 1. Give "
                f"each group's share of the whole, {EXAMPLE}."
            )
    for names in [list(population), *map(list, population.values())]:
        folded = [fold(name) for name in names]
        if twice := [name for name in folded if folded.count(name) > 1]:
            raise AuditError(f"[population] has {quoted(twice[0])} in two spellings. Keep one.")
    return population
