"""`Table`: rows in a query engine, and the few operations that each engine does its own way."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import narwhals as nw
import numpy as np

from audit.errors import AuditError
from audit.stats.costs import Floats
from audit.text import fold, nearest, quoted, series

Frame = nw.LazyFrame[Any]
Row = tuple[Any, ...]
SPACES = " \t\n\xa0"
MOST_FIELDS = 200  # of a nested column; with more, its keys are data
MOST_COMPARED = 4
NESTED = "holds nested fields"
VECTOR = {"type", "size", "indices", "values"}


def positional(width: int) -> list[str]:
    """The names c0, c1, … by which queries refer to columns, so that no user's name enters one."""
    return [f"c{index}" for index in range(width)]


def wrapped(native: Any) -> Frame:
    frame: Frame = nw.from_native(native).lazy()
    return frame


def text(column: str) -> nw.Expr:
    return nw.col(column).cast(nw.String).fill_null("")


def plain_text(column: str) -> nw.Expr:
    return text(column).str.strip_chars().str.to_lowercase()


def trimmed(column: str) -> nw.Expr:
    """The column as trimmed text. Only padded cells are trimmed, as DuckDB's trim is slow."""
    written = text(column)
    edges = [
        at(space) for space in SPACES for at in (written.str.starts_with, written.str.ends_with)
    ]
    padded = nw.any_horizontal(*edges, ignore_nulls=False)
    return nw.when(padded).then(written.str.strip_chars(SPACES)).otherwise(written)


def among(value: nw.Expr, values: Sequence[str]) -> nw.Expr:
    """As `is_in`, which DuckDB is slow at for a few values, and which may be given none."""
    if len(values) > MOST_COMPARED:
        return value.is_in(values)
    equal = [value == each for each in values] or [value.is_null() & nw.lit(False)]
    return nw.any_horizontal(*equal, ignore_nulls=False)


def unique(frame: Frame) -> Frame:
    """Returns the distinct rows. Narwhals would have DuckDB sort them, which is far slower."""
    is_duckdb = frame.implementation.is_duckdb()
    return wrapped(frame.to_native().distinct()) if is_duckdb else frame.unique()


def unpivot(frame: Frame, columns: Sequence[str], index: Sequence[str] = ()) -> Frame:
    """Returns a row for each row and column, with the `index`, the `variable` and its `value`."""
    if not frame.implementation.is_duckdb():
        return frame.unpivot(list(columns), index=list(index))
    # Narwhals would make a view, after which DuckDB plans every earlier step again.
    names = ", ".join(f"'{column}'" for column in columns)
    values = ", ".join(f'"{column}"' for column in columns)
    kept = [f'"{column}"' for column in index]
    stacked = f"unnest([{names}]) AS variable, unnest([{values}]) AS value"
    return wrapped(frame.to_native().project(", ".join([*kept, stacked])))


def count_of(sign: nw.Expr) -> nw.Expr:
    return sign.cast(nw.Int64).sum()


def _struct_fields(value: nw.Expr, dtype: object) -> Iterator[tuple[str, nw.Expr]]:
    """Each innermost field of a struct, by its path. A vector of Spark ML is one value."""
    if not isinstance(dtype, nw.Struct) or {field.name for field in dtype.fields} == VECTOR:
        return
    for field in dtype.fields:
        inner = value.struct.field(field.name)
        deeper = [(f"{field.name}.{p}", each) for p, each in _struct_fields(inner, field.dtype)]
        yield from deeper or [(field.name, inner)]


class Table(ABC):
    def __init__(self, name: str, header: list[str], native: Any) -> None:
        if not header:
            raise AuditError(f"{name} has no columns. It needs labels and scores.")
        self.name = name
        self.frame = wrapped(native)
        self.header = dict(zip(positional(len(header)), map(str.strip, header), strict=True))
        self.types = self.frame.collect_schema()
        self.files: list[Path] = []
        self.notes: list[str] = []
        self.surveyed: dict[tuple[str, str], Any] = {}  # what the first rows showed, by column
        self.unfit: dict[str, str] = {}  # columns never to use by default, with the reason
        self.missing_column_hint = ""
        self.empty_cell_hint = ""
        self.expects_decimal_comma = False

    @abstractmethod
    def fetch(self, query: Frame) -> list[Row]:
        """Runs a query whose result is small, and returns its rows."""

    @abstractmethod
    def parse_numbers(self, frame: Frame, column: str) -> Frame:
        """`frame` with a text column turned into floats, null where it holds no number."""

    @abstractmethod
    def with_row_numbers(self) -> Frame:
        """The rows with a column `row` that counts them from 0."""

    def fetch_floats(self, query: Frame) -> list[Floats]:
        """Returns each column of a query's result, which holds only numbers and no null."""
        width = len(query.collect_schema())
        return list(np.array(self.fetch(query), dtype=float).reshape(-1, width).T)

    def materialize(self, query: Frame) -> Frame:
        """A frame over the stored result of a query, which then runs only once."""
        return query

    def store_rows(self, query: Frame) -> Frame:
        """As `materialize`, for rows in any order, which is quicker and needs less memory."""
        return self.materialize(query)

    def first(self, rows: int) -> Frame:
        """The first rows: quick to read, and the same in every run."""
        return self.frame.head(rows)

    def expects_comma(self, column: str) -> bool:
        """Whether the column comes from a file in which a decimal comma is the usual mark."""
        return self.expects_decimal_comma

    @property
    def source(self) -> "Table":
        """The table as it was opened, before any filter or join."""
        return self

    def try_import(self, other: "Table", rows: Frame) -> Frame | None:
        """`rows` of another table in this one's engine, or None if they may not move."""
        ours, theirs = self.source, other.source
        if not (isinstance(ours, JoinableTable) and isinstance(theirs, JoinableTable)):
            return None
        return ours.import_rows(theirs, rows) if ours.can_import(theirs) else None

    def close(self) -> None:  # noqa: B027 - most engines hold nothing outside the scratch folder
        """Frees what `materialize` stored."""

    def matches(self, name: str) -> list[str]:
        wanted = fold(name)
        return [column for column, title in self.header.items() if title and fold(title) == wanted]

    def find(self, name: str, option: str) -> str:
        """The column of this name. Where the name is repeated, its copies must agree."""
        found = self.matches(name)
        if not found:
            raise AuditError(self._missing(name, option))
        first, *copies = found
        if copies:
            differ = nw.any_horizontal(*(text(c) != text(first) for c in copies), ignore_nulls=True)
            [(rows,)] = self.fetch(self.frame.filter(differ).select(nw.len()))
            if rows:
                raise AuditError(
                    f"{self.name} has {len(found)} columns called {quoted(name)}, which differ in "
                    f"{rows:,} of its rows. Rename or remove all but the one to use."
                )
        self.check(first, option)
        return first

    def check(self, column: str, option: str) -> None:  # noqa: B027 - most tables check nothing
        """Raises AuditError if the column is known to be unreliable for this option."""

    def commonest(self, column: str, frame: Frame | None = None) -> list[tuple[str, int]]:
        """A column's commonest values with their numbers of rows, for messages and guesses."""
        values = (self.frame if frame is None else frame).select(value=text(column))
        tally = values.group_by("value").agg(rows=nw.len())
        top = tally.sort("rows", "value", descending=[True, False]).head(4)
        return [(value, rows) for value, rows in self.fetch(top)]

    def _missing(self, name: str, option: str) -> str:
        titles = [title for title in self.header.values() if title]
        close = [quoted(title) for title in nearest(name, titles)]
        listed = (
            f"Did you mean {series(close, word='or')}?"
            if close
            else f"Its columns are {series([quoted(title) for title in titles], 12)}."
        )
        return (
            f"{self.name} has no column {quoted(name)} for --{option}. {listed} Name the column "
            f"with --{option}, or let `audit init` guess the settings from the file."
            f"{self.missing_column_hint}"
        )


class JoinableTable(Table):
    """A table as it was opened. Unlike a filtered one, it can be on either side of a join."""

    def __init__(self, name: str, header: list[str], native: Any) -> None:
        super().__init__(name, header, native)
        for column, dtype in self.types.items():
            self.add_fields(column, dict(_struct_fields(nw.col(column), dtype)))

    def add_fields(self, column: str, fields: Mapping[str, nw.Expr]) -> None:
        """Adds a nested column's fields as further columns, named with dots."""
        titles = {f"{self.header[column]}.{path}": field for path, field in fields.items()}
        if not 0 < len(titles) <= MOST_FIELDS:
            return
        self.unfit[column] = NESTED
        new = [title for title in titles if not self.matches(title)]
        places = {f"c{place}": title for place, title in enumerate(new, len(self.header))}
        if places:
            self.frame = self.frame.with_columns(**{c: titles[t] for c, t in places.items()})
            self.header |= places
            self.types = self.frame.collect_schema()

    @abstractmethod
    def import_rows(self, other: "JoinableTable", rows: Frame) -> Frame:
        """`rows`, a query on the `other` table, as a frame in this table's engine."""

    @abstractmethod
    def save_parquet(self, query: Frame) -> Path:
        """Writes a query's result to a Parquet file in the scratch folder, and returns its path."""

    def can_import(self, other: "JoinableTable") -> bool:
        """False where rows would enter or leave a cluster, or enter a user's own database."""
        spark = [t.frame.implementation.is_spark_like() for t in (self, other)]
        return spark[0] == spark[1]

    def for_joining(self) -> "JoinableTable":
        """This table, or a copy of it if nothing may be added to its own database."""
        return self
