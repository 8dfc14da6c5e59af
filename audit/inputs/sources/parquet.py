"""Parquet: one file, or a folder of parts."""

import base64
import json
import re
import zoneinfo
from itertools import takewhile
from pathlib import Path
from typing import Any

import duckdb

from audit.errors import AuditError
from audit.inputs.sources.duckdb_table import DuckTable, connect, literal, path_literal
from audit.inputs.sources.local_file import LocalFile
from audit.inputs.table import JoinableTable

MOST_PERIODS = 100_000


def read(file: LocalFile) -> JoinableTable:
    parts, connection = file.parts(), connect(file.scratch)
    if file.path.is_dir():
        _check_folder(file)
    partitioned = any("=" in str(p.parent.relative_to(file.path)) for p in parts if p != file.path)
    if partitioned:
        root = _without_keys_above(file)
        parts = [root / part.relative_to(file.path) for part in parts]
    relation = connection.sql(
        f"""FROM read_parquet([{", ".join(map(path_literal, parts))}], union_by_name = true,
            hive_partitioning = {partitioned}, hive_types_autocast = false)"""
    )
    # DuckDB calls the second of `score` and `Score` `Score_1`, which would hide the repeat.
    schema = connection.sql(f"SELECT name FROM parquet_schema({path_literal(parts[0])})")
    stored = {title for (title,) in schema.fetchall()}
    header = [
        plain if title not in stored and (plain := re.sub(r"_\d+$", "", title)) in stored else title
        for title in relation.columns
    ]
    notes = connection.sql(f"SELECT key, value FROM parquet_kv_metadata({path_literal(parts[0])})")
    relation = _with_own_times(relation, header, dict(notes.fetchall()))
    return DuckTable(file.name, file.scratch, connection, relation, header)


def _without_keys_above(file: LocalFile) -> Path:
    """Returns a path to the folder with no `key=value` in it: DuckDB makes a column of each."""
    if "=" not in str(file.path.absolute()):
        return file.path
    link = file.scratch / "parts"
    if "=" in str(link):
        raise AuditError(
            f'The "=" in the temporary folder {file.scratch.parent} would be read as a column. '
            "Set TMPDIR to another."
        )
    link.symlink_to(file.path.absolute(), target_is_directory=True)
    return link


def _check_folder(file: LocalFile) -> None:
    parts, named = file.parts(), file.path.resolve()
    # The log of a table lies above its partitions, and a folder may hold whole tables.
    above = [each.parent for each in takewhile(lambda p: "=" in p.name, [named, *named.parents])]
    below = {named / each for part in parts for each in part.relative_to(file.path).parents}
    for folder in [named, *above, *sorted(below)]:
        if any((folder / log).exists() for log in ("_delta_log", ".hoodie")):
            raise AuditError(
                f"The folder {folder} is a Delta or Hudi table, whose parts include deleted rows. "
                "Export it as Parquet, or give its table name with --engine spark."
            )
    other = [
        p
        for p in parts
        if p.suffix and not {".parquet", ".pq", ".parq"} & {*map(str.lower, p.suffixes)}
    ]
    if other or not parts:
        held = f"holds {other[0].name}" if other else "is empty"
        raise AuditError(
            f"The folder {file.path} {held}. Name one file, or a folder of Parquet parts only."
        )


def _with_own_times(
    relation: duckdb.DuckDBPyRelation, header: list[str], metadata: dict[bytes, bytes]
) -> duckdb.DuckDBPyRelation:
    """The relation with periods and time zones restored from metadata that DuckDB ignores."""
    described = _described_by_pandas(metadata)
    columns = []
    for place, (title, kind) in enumerate(zip(header, relation.types, strict=True), 1):
        column, about = f"#{place}", described.get(title, {})
        if period := re.fullmatch(r"period\[(.+)\]", str(about.get("numpy_type"))):
            column = _as_periods(relation, column, period[1])
        elif str(kind) in ("TIMESTAMP WITH TIME ZONE", "TIMESTAMPTZ_NS"):
            zone = (about.get("metadata") or {}).get("timezone") if about else _only_zone(metadata)
            column = _in_zone(f"{column}::TIMESTAMPTZ", zone or "UTC")
        columns.append(f"{column} AS c{place}")
    return relation.project(", ".join(columns))


def _described_by_pandas(metadata: dict[bytes, bytes]) -> dict[str, dict[str, Any]]:
    try:
        return {c["field_name"]: c for c in json.loads(metadata[b"pandas"])["columns"]}
    except (ValueError, KeyError, TypeError):
        return {}


def _only_zone(metadata: dict[bytes, bytes]) -> str | None:
    """The time zone named in Arrow's schema, if there is exactly one."""
    schema = base64.b64decode(metadata.get(b"ARROW:schema", b"")).decode("latin-1")
    zones = set(re.findall(r"[A-Z]\w+/[\w/+-]+|UTC", schema, re.ASCII))
    zones &= zoneinfo.available_timezones()
    return zones.pop() if len(zones) == 1 else None


def _in_zone(column: str, zone: str) -> str:
    """SQL that writes a time as pandas does: the local time, and then its offset."""
    if zone == "UTC":
        return column
    if fixed := re.fullmatch(r"([+-])(\d\d):(\d\d)", zone):
        local = f"timezone('UTC', {column}) {fixed[1]} INTERVAL '{fixed[2]}:{fixed[3]}:00'"
        return f"({local})::VARCHAR || '{zone}'"
    local = f"timezone({literal(zone.removeprefix('dateutil/'))}, {column})"
    ahead = f"date_diff('minute', timezone('UTC', {column}), {local})"
    sign = f"if({ahead} < 0, '-', '+')"
    return (
        f"{local}::VARCHAR || printf('%s%02d:%02d', {sign}, abs({ahead}) // 60, abs({ahead}) % 60)"
    )


def _as_periods(relation: duckdb.DuckDBPyRelation, column: str, frequency: str) -> str:
    import pandas as pd

    ordinals = relation.project(f"{column} AS ordinal")
    [(low, high)] = ordinals.aggregate("min(ordinal), max(ordinal)").fetchall()
    if not isinstance(low, int) or high - low > MOST_PERIODS:
        return column
    names = (literal(str(pd.Period(ordinal=n, freq=frequency))) for n in range(low, high + 1))
    return f"[{', '.join(names)}][{column} - ({low}) + 1]"
