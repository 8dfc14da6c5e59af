"""Opening a file or a data frame as a table. Each format has a module with a function `read`."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
from narwhals import dependencies

from audit.errors import AuditError, EnvironmentFailure, naming
from audit.inputs.sources.duckdb_table import read_error
from audit.inputs.sources.local_file import LocalFile, require_unchanged
from audit.inputs.sources.unsupported_files import refuse_unsupported
from audit.inputs.table import JoinableTable, Table
from audit.settings.model import Settings
from audit.temp_files import scratch_folder

DEFAULT_LABELS = ["label", "label_value"]


class FileFormat(NamedTuple):
    module: str
    suffixes: str
    signature: bytes  # a pattern for the file's first bytes, which outrank its name


# A file that is none of these is delimited text.
FORMATS = [
    FileFormat("parquet", ".parquet .pq .parq", rb"PAR1\x15"),
    FileFormat("feather", ".feather .arrow .ipc", rb"ARROW1\0|FEA1\0"),
    FileFormat("stata", ".dta", rb"<stata_dta>"),
    FileFormat("sas", ".sas7bdat .xpt", rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIBRARY"),
    FileFormat(
        "workbook", ".xlsx .xlsm .xlsb .xls .ods", rb"PK\x03\x04.*(xl/|Content_Types|\.spreadsheet)"
    ),
    FileFormat("json_lines", ".jsonl .ndjson .json", rb'\s*(\[\s*)?\{\s*"[^"]*"\s*:'),
]
# For each kind of data frame: its module here, and a test for it.
FRAMES: list[tuple[str, Any]] = [
    ("pandas", dependencies.is_pandas_dataframe),
    ("duckdb_table", dependencies.is_duckdb_relation),
    ("polars", dependencies.is_polars_dataframe),
    ("polars", dependencies.is_polars_lazyframe),
    ("spark", dependencies.is_pyspark_dataframe),
    ("spark", dependencies.is_pyspark_connect_dataframe),
]


def names_in(settings: Settings) -> list[str]:
    """Column names that the header should hold, which tell it from any lines above it."""
    labels = [settings.label] if settings.label else DEFAULT_LABELS
    return [*labels, *([*settings.score, *settings.decision] or ["score"])]


@contextmanager
def open_table(
    data: Any, settings: Settings, names: list[str] | None = None
) -> Iterator[JoinableTable]:
    with scratch_folder() as scratch:
        if not isinstance(data, str | os.PathLike):
            with closing(_from_frame(data, scratch)) as table:
                yield table
        elif settings.engine == "spark":
            with closing(_from_cluster(os.fspath(data), settings)) as table:
                yield table
        else:
            file = LocalFile.at(data, scratch, settings, names or names_in(settings))
            with naming(file.path), require_unchanged(file), closing(_from_file(file)) as table:
                yield table


def _read(module: str, *arguments: Any) -> JoinableTable:
    table: JoinableTable = import_module(f"{__name__}.{module}").read(*arguments)
    return table


def _from_frame(data: Any, scratch: Path) -> JoinableTable:
    for module, owns in FRAMES:
        if owns(data):
            return _read(module, data, scratch)
    raise AuditError(
        f"Can't audit a {type(data).__name__}. Pass a path, or a pandas, Polars, DuckDB or "
        "Spark frame."
    )


def _from_cluster(source: str, settings: Settings) -> JoinableTable:
    try:
        from audit.inputs.sources.spark import SparkTable
    except ImportError:
        raise EnvironmentFailure(
            "--engine spark needs PySpark. Install the extra: fairness-audit[spark]."
        ) from None
    return SparkTable.read(source, settings)


def _from_file(file: LocalFile) -> JoinableTable:
    try:
        table = _read(_format_of(file), file)
    except PermissionError:
        raise AuditError(f"No permission to read {file.path}. Is it open in Excel?") from None
    except duckdb.Error as error:
        raise read_error(file.name, error) from None
    table.files = file.parts()
    return table


def _format_of(file: LocalFile) -> str:
    if file.path.is_dir():
        return "parquet"
    signed = [kind for kind in FORMATS if file.starts(kind.signature)]
    named = [kind for kind in FORMATS if file.suffix in kind.suffixes.split()]
    if not signed and not named:
        refuse_unsupported(file)
    return next((kind.module for kind in [*signed, *named]), "delimited")


def default_label(table: Table) -> str:
    return next(filter(table.matches, DEFAULT_LABELS), DEFAULT_LABELS[0])
