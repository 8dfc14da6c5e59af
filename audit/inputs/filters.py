"""`--where`: a column, a comparison and values. Nothing that the user types is run as SQL."""

import calendar
import csv
import operator
import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

import narwhals as nw
import numpy as np

from audit.errors import AuditError
from audit.inputs.dates import ISO_MONTH, iso_dates
from audit.inputs.first_rows import Notation, notation, number
from audit.inputs.label_values import NO, YES, describe_column
from audit.inputs.table import Frame, Table, count_of, trimmed
from audit.text import NO_VALUE, plural, quoted, series

SIGN = re.compile("<=|>=|!=|<>|==|=|<|>")
ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,2})?", re.IGNORECASE)
A_DAY = r"^(?:\d\d?[-/. ]\w+\W+\d\d|\d{4}[-/.]\d\d?[-/.]\d|[a-z]+\W+\d\d?\W+\d{4})"  # in any order
FORMS = (
    "Write one comparison, as in --where 'age>=18', --where 'region=north,south' or "
    "--where 'day<2025-01-31', and repeat --where for \"and\"."
)


@dataclass(frozen=True)
class WhereClause:
    typed: str
    name: str
    sign: str
    value: str

    @classmethod
    def parse(cls, typed: str, tables: Sequence[Table]) -> "WhereClause":
        """Splits at the sign after the longest column name that exists, as names may hold signs."""
        options = [
            cls(typed, _unquoted(typed[: sign.start()]), sign[0], typed[sign.end() :].strip())
            for sign in SIGN.finditer(typed)
        ]
        if not options or not options[0].name:
            raise AuditError(f"--where {quoted(typed)} is not a comparison. {FORMS}")
        known = [r for r in options if any(table.matches(r.name) for table in tables)]
        return known[-1] if known else options[0]


class Filter(ABC):
    """A --where clause on one table."""

    keeps: nw.Expr  # true for the rows to keep, and never null

    def __init__(self, clause: WhereClause, table: Table) -> None:
        self.table, self.option = table, f"--where {quoted(clause.typed)}"
        self.column = table.find(clause.name, "where")
        self.kinds: dict[str, nw.Expr] = {}  # conditions whose rows are counted, by name
        self._written = trimmed(self.column).str.to_lowercase()
        self._wanted = "a plain number, with no thousands separators"
        self._notation: Notation | None = None
        self._dates: nw.Expr | None = None

    def prepare(self, frame: Frame) -> Frame:
        """`frame` with any helper columns that `keeps` needs."""
        if self._dates is not None and f"{self.column}_date" not in frame.collect_schema():
            frame = frame.with_columns(self._dates.alias(f"{self.column}_date"))
        return self._notation.apply(self.table, frame, self.column) if self._notation else frame

    @abstractmethod
    def notes(self, rows: Mapping[str, int]) -> Iterator[str]:
        """Yields what a reader should know, given the number of rows of each of the `kinds`."""

    def refuse_garbled(self, reached: Frame) -> None:
        """Raises AuditError, unless earlier filters have left out the cells that can't be read."""
        garbled = reached.filter(self.kinds["garbled"])
        if self.table.commonest(self.column, garbled):
            raise AuditError(
                f"{self.describe(garbled)}, but {self.option} needs {self._wanted}. Rewrite those "
                "values, or leave them out with an earlier --where."
            )

    def describe(self, frame: Frame) -> str:
        values = self.table.commonest(self.column, frame)
        return describe_column(self.table.name, self.table.header[self.column], values)

    def _read_dates(self, like: str) -> nw.Expr:
        """Returns a helper column of ISO dates, as an engine is slow to plan each use of them."""
        self._dates = iso_dates(self.table, self.column, self.option)
        self._wanted = f"a date written like {like}"
        return nw.col(f"{self.column}_date")


class OneOf(Filter):
    def __init__(self, clause: WhereClause, table: Table) -> None:
        super().__init__(clause, table)
        listed = next(csv.reader([" ".join(clause.value.splitlines())], skipinitialspace=True))
        self._hits = {f"={value}": self._equals(value) for value in map(_unquoted, listed or [""])}
        self.kinds |= self._hits
        hit = nw.any_horizontal(*self._hits.values(), ignore_nulls=True)
        self.keeps = hit if clause.sign in ("=", "==") else ~hit

    def notes(self, rows: Mapping[str, int]) -> Iterator[str]:
        if unseen := [quoted(kind.removeprefix("=")) for kind in self._hits if not rows[kind]]:
            yield f"{self.option} names {series(unseen, 8)}, which no row of {self.table.name} has."

    def _equals(self, value: str) -> nw.Expr:
        dtype, lower = self.table.types[self.column], value.lower()
        if lower in ("", "(missing)"):
            return self._written.is_in(["", "nan"] if dtype.is_float() else ["", "(missing)"])
        if dtype == nw.Boolean and lower in YES | NO:
            return self._written == str(lower in YES).lower()
        if dtype.is_numeric() and not dtype.is_integer() and NUMBER.fullmatch(value):
            as_float = nw.col(self.column).cast(nw.Float64)
            return (as_float == _at_precision(value, dtype)).fill_null(False)
        if _is_a_date(value):
            dates = self._read_dates(value)
            unread = nw.when(~dates.str.contains(ISO_MONTH))
            self.kinds["garbled"] = unread.then(self._written.str.contains(A_DAY)).otherwise(False)
            return dates.str.slice(0, len(value)) == value
        return self._written.is_in(sorted(_spellings(value)))


class Bound(Filter):
    def __init__(self, clause: WhereClause, table: Table) -> None:
        super().__init__(clause, table)
        value, compare = _unquoted(clause.value).replace("−", "-"), ORDERS[clause.sign]
        if NUMBER.fullmatch(value):
            self._notation = notation(table, self.column)
            readable = ~number(self.column).is_null()
            meets = compare(number(self.column), _at_precision(value, table.types[self.column]))
        elif _is_a_date(value):  # ISO dates sort as text; a time of day belongs to its date
            dates = self._read_dates(value)
            if len(value) > 7 and _splits_no_month(clause.sign, value):
                pattern, value = ISO_MONTH + r"(?:$|-[0-3]\d)", value[:7]
            else:
                pattern = ISO_MONTH + (r"-[0-3]\d" if len(value) > 7 else "")
            readable = dates.str.contains(pattern)
            meets = compare(dates.str.slice(0, len(value)), nw.lit(value))
        else:
            raise AuditError(
                f"{self.option}: {quoted(value)} is neither a plain number nor a date such as "
                f"2025-01-31. {FORMS}"
            )
        self.keeps = (readable & meets).fill_null(False)
        blank = self._written.is_in(sorted(NO_VALUE))
        self.kinds["blank"] = nw.when(~readable).then(blank).otherwise(False)
        self.kinds["garbled"] = nw.when(~readable).then(~blank).otherwise(False)

    def notes(self, rows: Mapping[str, int]) -> Iterator[str]:
        if rows["blank"]:
            yield (
                f"{self.table.name} has {plural(rows['blank'], 'row')} with no value to compare "
                f"for {self.option}, which keeps no such row."
            )


class FilterChain:
    """A table's filters, in the order given."""

    def __init__(self, table: Table, clauses: Sequence[WhereClause]) -> None:
        self.table = table
        self.filters = [(Bound if c.sign in ORDERS else OneOf)(c, table) for c in clauses]

    def apply(self, frame: Frame) -> Frame:
        if not self.filters:
            return frame
        return self.prepare(frame).filter(self.passes()).select(frame.collect_schema().names())

    def prepare(self, frame: Frame) -> Frame:
        for each in self.filters:
            frame = each.prepare(frame)
        return frame

    def passes(self, first: int | None = None) -> nw.Expr:
        """Whether a prepared row passes the `first` so many filters, or all of them."""
        keeps = [each.keeps for each in self.filters[:first]]
        return nw.all_horizontal(*keeps or [nw.lit(True)], ignore_nulls=False)

    def count_rows(self, prepared: Frame, **more: nw.Expr) -> tuple[list[int], dict[str, int]]:
        """The rows read and left after each filter, and how many kept rows meet each of `more`.

        It takes one pass, and adds the filters' notes to the table.
        """
        signs = {f"passed{i}": self.passes(i) for i in range(1, len(self.filters) + 1)}
        for i, each in enumerate(self.filters):
            signs |= {f"sign{i}_{k}": sign for k, sign in enumerate(each.kinds.values())}
        signs |= {
            name: sign & self.passes() if self.filters else sign for name, sign in more.items()
        }
        totals = prepared.select(read=nw.len(), **{name: count_of(s) for name, s in signs.items()})
        [(read, *row)] = self.table.fetch(totals)
        if not read:
            raise AuditError(f"{self.table.name} has a header but no rows. Check the export.")
        found = dict(zip(signs, map(int, row), strict=True))
        left = [read]
        for i, each in enumerate(self.filters):
            rows = {name: found[f"sign{i}_{k}"] for k, name in enumerate(each.kinds)}
            if rows.get("garbled"):
                each.refuse_garbled(self._reaching(i))
            self.table.notes += each.notes(rows)
            if not found[f"passed{i + 1}"]:
                raise AuditError(
                    f"{each.option} keeps none of the {plural(left[-1], 'row')} that reach it. "
                    f"{each.describe(self._reaching(i))}. Correct or remove that filter."
                )
            left.append(found[f"passed{i + 1}"])
        return left, {name: found[name] for name in more}

    def _reaching(self, place: int) -> Frame:
        rows = self.prepare(self.table.frame)
        return rows.filter(self.passes(place)) if place else rows


def _unquoted(typed: str) -> str:
    return re.sub(r"""^(['"])(.*)\1$""", r"\2", typed.strip())


def _spellings(value: str) -> set[str]:
    """Returns the ways in which a cell, in lower case, may hold the value."""
    by_letter = "".join(letter.lower()[0] for letter in value)  # as DuckDB lowers İ and Σ
    found = {by_letter, *(unicodedata.normalize(form, value.lower()) for form in ("NFC", "NFD"))}
    if whole := re.fullmatch(r"(-?\d+)(\.0+)?", value):
        for digits in ("0", "-0") if whole[1] in ("0", "-0") else (whole[1],):
            found |= {digits + zeros for zeros in ("", ".0", ".00", ",0", ",00")}
    elif NUMBER.fullmatch(value):
        found.add(value.lower().replace(".", ","))
    return found


def _at_precision(value: str, dtype: object) -> float:
    """The number at the column's precision, so that a Float32 column's 0.35 equals 0.35."""
    return float(np.float32(value)) if dtype == nw.Float32 else float(value)


def _splits_no_month(sign: str, day: str) -> bool:
    """True if every month lies wholly on one side of this bound."""
    if sign in (">=", "<"):
        return day.endswith("-01")
    when = date.fromisoformat(day)
    return when.day == calendar.monthrange(when.year, when.month)[1]


def _is_a_date(value: str) -> bool:
    """True for an ISO day, or a month such as 2025-01."""
    with suppress(ValueError):
        day = date.fromisoformat(f"{value}-01" if len(value) == 7 else value)
        return day.isoformat().startswith(value)
    return False
