"""Polars frames, eager and lazy."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from audit.inputs.sources.duckdb_table import read_error
from audit.inputs.table import Frame, JoinableTable, Row, positional, wrapped
from audit.stats.costs import Floats


def read(frame: pl.DataFrame | pl.LazyFrame, scratch: Path) -> JoinableTable:
    return PolarsTable(frame, scratch)


class PolarsTable(JoinableTable):
    def __init__(self, frame: pl.DataFrame | pl.LazyFrame, scratch: Path) -> None:
        self._scratch = scratch
        with _as_audit_error():
            schema = frame.collect_schema()
        names = positional(len(schema))
        renamed = frame.lazy().rename(dict(zip(schema, names, strict=True)))
        super().__init__("Polars data frame", schema.names(), renamed)
        native = self.frame.to_native()
        as_text = [
            pl.col(name).map_batches(_as_text, pl.String, is_elementwise=True)
            for name, dtype in native.collect_schema().items()
            if dtype.is_nested() or dtype in (pl.Duration, pl.Binary, pl.Object)
        ]
        self.frame = wrapped(native.with_columns(as_text))
        self.types = self.frame.collect_schema()

    def fetch(self, query: Frame) -> list[Row]:
        with _as_audit_error():
            rows: list[Row] = query.to_native().collect(engine="streaming").rows()
        return rows

    def fetch_floats(self, query: Frame) -> list[Floats]:
        with _as_audit_error():
            return [each.to_numpy() for each in query.to_native().collect(engine="streaming")]

    def materialize(self, query: Frame) -> Frame:
        with _as_audit_error():
            return wrapped(query.to_native().collect(engine="streaming"))

    def save_parquet(self, query: Frame) -> Path:
        path = self._scratch / f"{uuid.uuid4().hex}.parquet"
        with _as_audit_error():
            query.to_native().sink_parquet(path)
        return path

    def import_rows(self, other: JoinableTable, rows: Frame) -> Frame:
        return wrapped(pl.scan_parquet(other.save_parquet(rows), glob=False))

    def parse_numbers(self, frame: Frame, column: str) -> Frame:
        number = pl.col(column).str.strip_chars().cast(pl.Float64, strict=False)
        return wrapped(frame.to_native().with_columns(number))

    def with_row_numbers(self) -> Frame:
        return wrapped(self.frame.to_native().with_row_index("row"))


def _as_text(values: pl.Series) -> pl.Series:
    """The values as text, for the types that Polars can't cast itself."""
    return pl.Series([None if v is None else str(v) for v in values.to_list()], dtype=pl.String)


@contextmanager
def _as_audit_error() -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, OSError) as error:
        raise read_error("Polars data frame", error) from None
