"""What every part of the stored result is made of."""

from pydantic import BaseModel, ConfigDict, Field

POOL_NAMES = ("(other)", "(other, pooled)")  # the second, where the data has the first


class Value(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        allow_inf_nan=False,
        defer_build=True,
        validate_by_name=True,
        serialize_by_alias=True,
    )


class Measured(Value):
    value: float
    error: float = Field(description="Its standard error.")


class Part(Value):
    column: str
    value: str


Key = tuple[Part, ...]


class Named(Value):
    """One subgroup of a result: a value of an axis."""

    axis: str
    group: str

    @property
    def key(self) -> tuple[str, str]:
        return self.axis, self.group


class Keyed(Named):
    """With what identifies it in any audit. `axis` and `group` are these parts, joined."""

    parts: Key = Field(default=(), description="One for each column of the axis.")

    @property
    def is_pool(self) -> bool:
        """True if it has the name that `--merge-below` gives to small subgroups together."""
        return bool(self.parts) and all(part.value in POOL_NAMES for part in self.parts)

    taken_as_unknown: bool = Field(
        default=False, description="A part is named by `unknown`, or is a declined answer."
    )
