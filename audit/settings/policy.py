"""The `[policy]` table, and the types that all typed settings share."""

from datetime import date
from typing import Annotated

from pydantic import BeforeValidator, ConfigDict, Field, Strict, StringConstraints

from audit.records.schema import PolicyEvidence, Value
from audit.text import fold

AnyCase = BeforeValidator(lambda value: fold(value) if isinstance(value, str) else value)


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]


Limit = Annotated[float, Strict()]


class Typed(Value):
    """Something a user typed, where an unknown key is a mistake."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class WaiverRequest(Typed):
    axis: Text
    group: Text
    reason: Text
    until: date
    approved_by: Text | None = None
    version: Text | None = None
    min_gain: Limit | None = None


class Policy(Typed):
    max_below_baseline: Annotated[int, Strict(), Field(ge=0)] | None = None
    evidence: Annotated[PolicyEvidence, AnyCase] = "observed"
    min_gain: Limit | None = None
    min_impact_ratio: Annotated[Limit, Field(gt=0, le=1)] | None = None
    max_gap: Annotated[Limit, Field(ge=0)] | None = None
    max_error_ratio: Annotated[Limit, Field(ge=1)] | None = None
    max_worse: Annotated[int, Strict(), Field(ge=0)] | None = None
    require_ready: Annotated[bool, Strict()] = False
    waiver: tuple[WaiverRequest, ...] = ()
