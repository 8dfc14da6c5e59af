"""Flags, `audit.toml` and keyword arguments all become one checked value."""

import codecs
import io
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from audit.errors import AuditError
from audit.limits import MAX_AXES, MAX_CASES, MAX_CONTROLS, MAX_STRUCTURES
from audit.records.schema import AmountPrices, ChanceAxis, CheckCode, PeriodUnit
from audit.settings import option_syntax as syntax
from audit.settings import value_forms as forms
from audit.settings.about import About, check_shares, check_tables
from audit.settings.error_messages import explain_invalid
from audit.settings.policy import AnyCase, Policy, Text, Typed, WaiverRequest
from audit.stats.costs import CostSpec
from audit.text import fold, quoted, series

Format = Literal["pdf", "html", "json", "md", "csv"]
OUTPUT_KEYS = {"out", "name", "format"}
COLUMN_KEYS = {"label", "score", "decision", "selected", "group", "within"}
COLUMN_KEYS |= {"split", "fold", "count", "weight", "id", "date", "control", "amount"}
NO_OUTCOMES = "With decisions and no outcomes, `audit impact` compares who is selected."
T = TypeVar("T", bound=Typed)


Share = Annotated[float, BeforeValidator(forms.as_share), Field(gt=0, lt=1)]
Names = Annotated[tuple[str, ...], BeforeValidator(forms.as_list)]
Population = Annotated[
    dict[str, dict[str, Annotated[float, BeforeValidator(forms.as_share), Field(ge=0, le=1)]]],
    BeforeValidator(check_tables),
    AfterValidator(check_shares),
]
Formats = Annotated[tuple[Format, ...], BeforeValidator(forms.as_formats)]


class ModelCard(Typed):
    name: Text | None = None
    version: Text | None = None
    owner: Text | None = None
    purpose: Text | None = None
    decision: Text | None = None
    inputs: Annotated[tuple[Text, ...], BeforeValidator(forms.as_list)] = ()


class Words(Typed):
    cases: Annotated[Text, Field(max_length=40)] = "cases"
    positive: Annotated[Text, Field(max_length=40)] = "positive"
    unit: Annotated[Text, Field(max_length=20)] | None = None


class AxisNames(Typed):
    """What the reader sees for a column and its values, which are given as the data spells them."""

    title: Text | None = None
    groups: dict[str, Text] = Field(default_factory=dict)


class Destination(Typed):
    """Where reports go. It changes no figure, so it is not recorded."""

    out: Path = Path("reports")
    name: Text | None = None
    format: Formats = ("pdf", "html", "json")

    @model_validator(mode="after")
    def _names_no_file(self) -> Self:
        if self.name and any(sign in self.name for sign in "/\\\0"):
            raise AuditError(f"--name {quoted(self.name)} is a path. Give the folder with --out.")
        for key, value in [("out", self.out.name), ("name", self.name or "")]:
            if fold(Path(value).suffix[1:]) in get_args(Format):
                raise AuditError(
                    f"--{key} {quoted(value)} is a file's whole name. Give it in parts, as in "
                    "--out reports --name loans --format pdf."
                )
        return self


class Settings(Typed):
    """What decides the report. It is recorded in the result, and holds no path."""

    # With a length to check, Pydantic also refuses text that no report could hold.
    model_config = ConfigDict(str_max_length=100_000)

    cost: Annotated[
        tuple[str, ...], BeforeValidator(forms.as_costs)
    ] = ()  # none in an impact report
    label: str | None = None
    score: Names = ()
    decision: Names = ()
    split: str | None = None
    count: str | None = None
    fold: str | None = None
    group: Names = ()
    cross: Annotated[tuple[str, ...], BeforeValidator(forms.as_crosses)] = ()
    positive: Annotated[str, BeforeValidator(forms.as_text)] | None = None
    threshold: Annotated[
        float | tuple[float, ...] | None, BeforeValidator(forms.as_one_or_list)
    ] = None
    candidates: Annotated[str, BeforeValidator(forms.as_text)] | None = None
    lower_is_flagged: bool = False
    holdout: Annotated[float, Field(gt=0, lt=1)] | None = None
    min_n: Annotated[int, Field(ge=1)] = 25
    flag_is: Literal["adverse", "favourable"] | None = None
    relative: bool = False
    high_is: Literal["adverse", "favourable"] | None = None
    reference: Annotated[tuple[str, ...], BeforeValidator(forms.as_references)] = ()
    drop_incomplete: bool = False
    protected: Names = ()
    unknown: Names = ()
    champion: str | None = None
    flagged: Annotated[str, BeforeValidator(forms.as_text)] | None = None
    weight: str | None = None
    id: str | None = None
    where: Names = ()
    on: Names = ()
    absent: Annotated[str, BeforeValidator(forms.as_text)] | None = None
    merge_below: Annotated[int, Field(ge=1)] | None = None
    capacity: Annotated[int | float | None, PlainValidator(forms.as_capacity)] = None
    volume: Annotated[int, Field(ge=1, le=MAX_CASES)] | None = None
    discover: Names = ()
    date: str | None = None
    period: Annotated[PeriodUnit | None, AnyCase] = None
    matures: str | None = None
    selected: str | None = None
    within: Annotated[str | tuple[str, ...] | None, BeforeValidator(forms.as_one_or_list)] = None
    control: Names = ()
    amount: str | None = None
    chances: Annotated[tuple[str, ...], BeforeValidator(forms.as_chances)] = ()
    exclude_under: Share | None = None
    sheet: str | None = None
    encoding: str | None = None
    skip_rows: Annotated[int, Field(ge=0, le=1_000_000)] | None = None
    engine: Annotated[Literal["duckdb", "spark"], AnyCase] = "duckdb"
    paper: Annotated[Literal["a4", "letter"], AnyCase] = "a4"
    checklist: Annotated[Literal["eu-ai-act", "tripod-ai"] | None, AnyCase] = None
    model: ModelCard = Field(default_factory=ModelCard)
    about: About = Field(default_factory=About)
    population: Population = Field(default_factory=dict)
    words: Words = Field(default_factory=Words)
    names: dict[str, AxisNames] = Field(default_factory=dict)
    explained: dict[str, Text] = Field(default_factory=dict)
    policy: Policy = Field(default_factory=Policy)

    @cached_property
    def cost_specs(self) -> tuple[CostSpec, ...]:
        """The prices of yes-or-no outcomes."""
        return tuple(
            syntax.parse_cost_spec(text) for text in self.cost if not syntax.is_for_amounts(text)
        )

    @cached_property
    def amount_prices(self) -> tuple[AmountPrices, ...]:
        return tuple(map(syntax.parse_amount_prices, filter(syntax.is_for_amounts, self.cost)))

    @cached_property
    def chance_axes(self) -> tuple[ChanceAxis, ...]:
        return tuple(map(syntax.parse_chances, self.chances))

    @property
    def strata(self) -> list[str]:
        """The columns of --within."""
        return forms.as_list(self.within) if self.within else []

    @cached_property
    def candidate_values(self) -> tuple[float, ...] | Literal["fine"] | None:
        if self.candidates is None:
            return None
        return (
            "fine" if fold(self.candidates) == "fine" else syntax.parse_candidates(self.candidates)
        )

    @field_validator(*COLUMN_KEYS, mode="before")
    @classmethod
    def _is_a_name(cls, value: Any, info: ValidationInfo) -> Any:
        if getattr(value, "shape", ()) and value.shape[0] > MAX_AXES:
            raise AuditError(
                f"{info.field_name}= takes the name of a column, not its {value.shape[0]:,} "
                "values. Put them in the data frame, and name that column."
            )
        return value

    @field_validator("flag_is", "high_is", mode="before")
    @classmethod
    def _either_spelling(cls, value: Any) -> Any:
        return fold(value).replace("favorable", "favourable") if isinstance(value, str) else value

    @field_validator("explained", mode="before")
    @classmethod
    def _names_checks(cls, explained: Any) -> Any:
        if not isinstance(explained, Mapping):
            raise AuditError(
                'explained is a table: under [explained], write lines such as too_good = "Why".'
            )
        for code in explained:
            if code in TOP_KEYS:
                raise AuditError(f"Move {code} above the first [table] of the file.")
            if code not in (codes := get_args(CheckCode)):
                raise AuditError(
                    f"[explained] has {quoted(str(code))}, which is no check of the data. The "
                    f"checks are {series(codes)}."
                )
        return explained

    @field_validator("encoding")
    @classmethod
    def _is_an_encoding(cls, encoding: str | None) -> str | None:
        try:
            io.TextIOWrapper(io.BytesIO(), encoding=encoding or "utf-8")
        except (LookupError, ValueError):
            raise AuditError(
                f"--encoding {quoted(encoding or '')} is not a known text encoding. "
                "Try cp1252 (Windows), utf-16 or latin-1."
            ) from None
        return encoding and codecs.lookup(encoding).name

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if len(self.cost) > MAX_STRUCTURES:
            raise AuditError(
                f"There are {len(self.cost)} cost structures; the limit is {MAX_STRUCTURES}. "
                "Divide them between runs."
            )
        if self.cost_specs and self.amount_prices:
            raise AuditError(
                "--cost prices both amounts (over and under) and yes-or-no outcomes. Keep one kind."
            )
        names = [prices.name for prices in self.cost_specs or self.amount_prices]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise AuditError(
                f"Two cost structures are called {quoted(repeated[0])}. Remove or rename one."
            )
        uses_scores = self.candidate_values or self.threshold is not None or self.lower_is_flagged
        if self.decision and not self.score and uses_scores:
            raise AuditError(
                "--decision gives the decisions, so --threshold, --candidates and "
                "--lower-is-flagged have nothing to act on. Remove them, or use --score."
            )
        if self.flagged is not None and not self.decision:
            raise AuditError(
                "--flagged names values of a decision column. Name it with --decision."
            )
        if isinstance(self.capacity, int) and self.weight:
            raise AuditError(
                "--capacity is a number of cases, but with --weight each stands for several. "
                "Give it as a share, such as 10%."
            )
        if (self.period or self.matures) and not self.date:
            option = "--period" if self.period else "--matures"
            raise AuditError(f"{option} needs the column of dates. Name it with --date.")
        if len(self.control) > MAX_CONTROLS:
            raise AuditError(
                f"There are {len(self.control)} controls; the limit is {MAX_CONTROLS}. Give "
                "--control only the columns that the decisions are meant to rest on."
            )
        if len({fold(axis.axis) for axis in self.chance_axes}) < len(self.chances):
            raise AuditError(
                "--chances names one axis twice. List all its groups at once, as in "
                "--chances race:Black=p_black,White=p_white."
            )
        if self.matures:
            syntax.parse_duration(self.matures)
        for text in self.reference:
            syntax.parse_reference(text)
        has_sides = self.flag_is or self.selected or self.amount_prices
        if self.policy.min_impact_ratio is not None and not has_sides:
            raise AuditError(
                "The policy has min_impact_ratio, which depends on whether being flagged is bad "
                'or good for a person. Set flag_is = "adverse" or "favourable".'
            )
        return self


EXAMPLE_WORDS = Words(cases="subscribers", positive="suspicious")
TABLES: dict[str, type[Typed]] = {
    "model": ModelCard,
    "about": About,
    "words": Words,
    "names": AxisNames,
    "policy": Policy,
    "waiver": WaiverRequest,
}
INPUT_KEYS = ["data", "validation", "join", "previous"]
TOP_KEYS = [*Settings.model_fields, *OUTPUT_KEYS, *INPUT_KEYS]


def checked(kind: type[T], values: Mapping[str, Any]) -> T:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        raise AuditError(explain_invalid(error, TABLES, TOP_KEYS)) from None
