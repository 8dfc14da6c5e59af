"""DuckDB: the engine for files, pandas frames and its own relations."""

import glob
import os
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import TypeVar

import duckdb
import narwhals as nw
import numpy as np

from audit.errors import AuditError, EnvironmentFailure
from audit.inputs.table import Frame, JoinableTable, Row, positional, wrapped
from audit.stats.costs import Floats
from audit.text import printable, shorten

T = TypeVar("T")
# Past this DuckDB spills to the scratch folder. It can't work with less for each of its threads.
MEMORY_MB = max(1000, 125 * (os.cpu_count() or 1))
QUICK_TO_WRITE = (
    "compression uncompressed, write_bloom_filter false, dictionary_size_limit 2000, "
    "row_group_size 80000"
)


def connect(scratch: Path) -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,  # both would reach the network
            "autoload_known_extensions": False,
            "enable_external_file_cache": False,  # a file is read once
            "memory_limit": f"{MEMORY_MB}MB",
            "temp_directory": str(scratch / "spill"),
        }
    )
    connection.execute("SET enable_progress_bar = false")
    connection.execute("SET TimeZone = 'UTC'")  # no group is named by this machine's clock
    return connection


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def path_literal(path: Path) -> str:
    """A path as SQL: absolute so that it is no URL, and escaped so that it is no pattern."""
    return literal(glob.escape(os.fsencode(path.absolute()).decode(errors="replace")))


def read_error(name: str, error: Exception) -> AuditError:
    cause = shorten(printable(str(error).partition("\n")[0] or type(error).__name__), 300)
    if isinstance(error, duckdb.OutOfMemoryException):
        return EnvironmentFailure(f"Out of memory or disk while reading {name}: {cause}")
    if isinstance(error, duckdb.IOException) and "Could not write" in cause:
        return EnvironmentFailure(f"The disk failed ({cause}). Free some space, or set TMPDIR.")
    return AuditError(
        f"Can't read {name} as a table ({cause}). Check that it is whole and that its suffix "
        "is right, or export it again."
    )


def run_stoppably(connection: duckdb.DuckDBPyConnection, work: Callable[[], T]) -> T:
    """Runs `work` in a thread, so that Ctrl-C can interrupt a long DuckDB query."""
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(work)
        try:
            return running.result()
        finally:
            while not running.done():
                connection.interrupt()
                wait([running], timeout=0.05)


def read(relation: duckdb.DuckDBPyRelation, scratch: Path) -> JoinableTable:
    return DuckTable("DuckDB relation", scratch, None, relation)


class DuckTable(JoinableTable):
    def __init__(
        self,
        name: str,
        scratch: Path,
        connection: duckdb.DuckDBPyConnection | None,
        relation: duckdb.DuckDBPyRelation,
        header: list[str] | None = None,
    ) -> None:
        """A user's own relation comes with no `connection`: nothing is made in their database."""
        self._scratch, self._own = scratch, connection
        self._saved: list[tuple[Frame, Path]] = []
        names = positional(len(relation.columns))
        renamed = ", ".join(f"#{place} AS {name}" for place, name in enumerate(names, 1))
        super().__init__(name, header or relation.columns, relation.project(renamed))

    def fetch(self, query: Frame) -> list[Row]:
        rows: list[Row] = self._run(query.to_native().fetchall)
        return rows

    def fetch_floats(self, query: Frame) -> list[Floats]:
        return [np.asarray(each) for each in self._run(query.to_native().fetchnumpy).values()]

    def materialize(self, query: Frame) -> Frame:
        if self._own is None:
            return query
        path = self.save_parquet(query)
        stored = wrapped(_parquet(self._own, path).project(_sums_as("HUGEINT", query)))
        self._saved.append((stored, path))
        return stored

    def store_rows(self, query: Frame) -> Frame:
        if (own := self._own) is None:
            return query
        path = self._scratch / f"{uuid.uuid4().hex}.parquet"
        copy = f"COPY (FROM stored) TO {literal(str(path))} ({QUICK_TO_WRITE})"
        own.execute("SET preserve_insertion_order = false")
        try:
            self._run(lambda: query.to_native().query("stored", copy))
        finally:
            own.execute("RESET preserve_insertion_order")
        return wrapped(_parquet(own, path))

    def save_parquet(self, query: Frame) -> Path:
        for stored, path in self._saved:
            if stored is query:
                return path
        path = self._scratch / f"{uuid.uuid4().hex}.parquet"
        exact = query.to_native().project(_sums_as("DECIMAL(38)", query))
        self._run(lambda: exact.write_parquet(str(path)))
        return path

    def for_joining(self) -> JoinableTable:
        if self._own is not None:
            return self
        # Times are written out in the user's session, which has its own zone.
        times = [nw.col(c).cast(nw.String) for c, kind in self.types.items() if kind == nw.Datetime]
        connection = connect(self._scratch)
        copy = _parquet(
            connection, self.save_parquet(self.frame.with_columns(times) if times else self.frame)
        )
        return DuckTable(self.name, self._scratch, connection, copy, list(self.header.values()))

    def can_import(self, other: JoinableTable) -> bool:
        return self._own is not None and super().can_import(other)

    def import_rows(self, other: JoinableTable, rows: Frame) -> Frame:
        assert self._own is not None
        # DuckDB can only guess a text file's length, and would hold the cases in memory instead.
        self._own.execute("SET disabled_optimizers = 'build_side_probe_side'")
        return wrapped(_parquet(self._own, other.save_parquet(rows)))

    def recover(self, error: duckdb.Error) -> None:
        """Fixes the cause of a failed query so that it can be retried, or raises AuditError."""
        raise read_error(self.name, error) from None

    def parse_numbers(self, frame: Frame, column: str) -> Frame:
        cast = f"* REPLACE (TRY_CAST({column} AS DOUBLE) AS {column})"
        return wrapped(frame.to_native().project(cast))

    def with_row_numbers(self) -> Frame:
        with_rows = self.frame.to_native().project("*, row_number() OVER () - 1 AS row")
        return wrapped(with_rows)

    def _run(self, work: Callable[[], T]) -> T:
        try:
            return run_stoppably(self._own, work) if self._own else work()
        except duckdb.Error as error:
            self.recover(error)
            return self._run(work)
        except RuntimeError as error:
            if "interrupted" in str(error):  # how DuckDB reports Ctrl-C
                raise KeyboardInterrupt from None
            raise


def _parquet(connection: duckdb.DuckDBPyConnection, path: Path) -> duckdb.DuckDBPyRelation:
    return connection.sql(f"FROM read_parquet({path_literal(path)}, hive_partitioning = false)")


def _sums_as(kind: str, query: Frame) -> str:
    """A projection that casts HUGEINT sums to `kind`. Parquet would store them as floats."""
    relation = query.to_native()
    types = zip(relation.columns, relation.types, strict=True)
    casts = [f'"{column}"::{kind} AS "{column}"' for column, was in types if str(was) == "HUGEINT"]
    return f"* REPLACE ({', '.join(casts)})" if casts else "*"
