"""Where a result came from: its inputs, its plan, and what became of the rows."""

import re
from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal
from itertools import pairwise
from typing import Any, Literal

from pydantic import Field

from audit.records.schema.base import Keyed, Named, Part, Value
from audit.text import fold


class Dropped(Named):
    n: int


class GroupFlow(Keyed):
    """What became of a subgroup's cases, of those that passed the filters."""

    incomplete: int
    aside: int = Field(description="Train and validation cases.")
    young: int = Field(default=0, description="Too young to have an outcome.")
    tested: int
    share: float | None = Field(
        description="Weighted, of the test cases with a known group; null if its own is unknown."
    )


class PassedOver(Value):
    column: str
    reason: str


class Unused(Value):
    """A column that looks as if it should have had a part in the audit."""

    column: str
    role: Literal["weight", "decision"]


class Filtered(Value):
    where: str
    table: Literal["data", "join"]
    rows: int = Field(description="Rows that it left out, of those that earlier filters kept.")


class SecondTable(Value):
    rows: int = Field(description="Those that its filters kept.")
    unmatched: int = Field(description="With no case in the unfiltered data.")


class Shaping(Value):
    """Rows of the data, and of a validation file, before any is counted."""

    read: int
    filtered: tuple[Filtered, ...]
    unmatched: int | None = Field(description="With no row in the second table; null with none.")
    second_table: SecondTable | None = Field(default=None, description="Counted with `absent`.")


class Data(Value):
    """With a count column, each number that ends in `_rows` is a number of cases."""

    test_rows: int
    validation_rows: int
    train_rows: int
    young_rows: int = Field(default=0, description="Too young to have an outcome.")
    dropped_rows: int
    dropped: tuple[Dropped, ...]
    positive: str
    passed_over: tuple[PassedOver, ...]
    notes: tuple[str, ...]
    model_outputs: tuple[str, ...] = Field(
        default=(),
        description="Columns passed over for following from the model, as a group might.",
    )
    doubts: tuple[str, ...] = Field(
        default=(), description="Of scores that look like a confidence."
    )
    unused: tuple[Unused, ...] = ()
    shaping: Shaping | None = None
    flow: tuple[GroupFlow, ...] = ()
    people_on_both_sides: int = Field(default=0, description="In validation and in test rows.")

    def filters(self, table: str) -> list[str]:
        """Returns the filters on the `data` or on the `join` table, as they were typed."""
        applied = self.shaping.filtered if self.shaping else ()
        return [each.where for each in applied if each.table == table]


class Withheld(Value):
    """Test cases of small subgroups that are too few to show even when pooled."""

    axis: str
    n: int


class PlannedColumn(Value):
    """A column of an axis, cut into bands where it has edges."""

    column: str
    edges: tuple[Decimal, ...] = ()

    @property
    def bands(self) -> list[str]:
        edges = [f"{edge:f}" for edge in self.edges]
        inner = (f"{low} to <{high}" for low, high in pairwise(edges))
        return [f"<{edges[0]}", *inner, f"{edges[-1]}+"]


class PlannedModel(Value):
    """Its decisions are audited where it has both; the score then serves quality and remedies."""

    name: str
    score: str | None
    decision: str | None
    threshold: float | None = Field(description="As given.")


class ChanceAxis(Value):
    """An axis that is held as a column for each group."""

    axis: str
    groups: tuple[Part, ...] = Field(description="Each group's name, and its column of chances.")
    estimated: bool = Field(default=True, description="False where every chance is 0 or 1.")


class Plan(Value):
    """The part that each column plays, once every default and guess is settled."""

    label: str | None
    models: tuple[PlannedModel, ...]
    axes: tuple[tuple[PlannedColumn, ...], ...]
    split: str | None = None
    count: str | None = None
    weight: str | None = None
    id: str | None = None
    fold: PlannedColumn | None = None
    date: str | None = None
    selected: str | None = None
    within: PlannedColumn | None = None
    more_within: tuple[PlannedColumn, ...] = ()
    controls: tuple[PlannedColumn, ...] = ()
    chances: tuple[ChanceAxis, ...] = ()
    personal: tuple[str, ...] = Field(
        default=(),
        description="Group columns that are or look protected, where more words mean unknown.",
    )

    @property
    def strata(self) -> tuple[PlannedColumn, ...]:
        """The columns that are crossed to make the strata."""
        return (self.within, *self.more_within) if self.within else ()

    @property
    def estimated(self) -> list[ChanceAxis]:
        return [axis for axis in self.chances if axis.estimated]

    def columns_among(self, typed: Iterable[str]) -> frozenset[str]:
        """The axes' columns that are named, folded. A name may have bands, or be a cross."""
        columns = frozenset(fold(part.column) for axis in self.axes for part in axis)
        columns |= {fold(axis.axis) for axis in self.chances}
        readings = (
            [text] if fold(text) in columns else [text.rpartition(":")[0], *re.split("[,×]", text)]
            for text in typed
        )
        return columns & {fold(name) for names in readings for name in names}


class Input(Value):
    name: str
    sha256: str | None = Field(description="Null where the input is not a file.")
    bytes: int | None
    role: Literal["data", "validation", "join"] = "data"


class Provenance(Value):
    report_id: str
    checksum: str = Field(default="", description="Covers the figures that the id leaves out.")
    created: datetime
    tool_version: str
    method: int = Field(default=1, description="The version of the estimators.")
    settings: dict[str, Any]
    plan: Plan | None = None
    inputs: tuple[Input, ...] = Field(min_length=1)
    counts_sha256: str = Field(description="A hash of the counts taken from the inputs.")
