"""JSON Lines, or a JSON list of objects. Every value is read as text."""

import json
from collections import Counter

from audit.errors import AuditError
from audit.inputs.first_rows import SAMPLE_ROWS
from audit.inputs.sources.duckdb_table import DuckTable, connect, literal, path_literal
from audit.inputs.sources.local_file import LocalFile
from audit.inputs.table import MOST_FIELDS, NESTED, JoinableTable
from audit.text import fold, quoted


def read(file: LocalFile) -> JoinableTable:
    name, connection = file.name, connect(file.scratch)
    packing = "gzip" if file.is_gzip else "uncompressed"
    source = f"{path_literal(file.path)}, hive_partitioning = false, compression = '{packing}'"
    found = connection.sql(
        f"SELECT DISTINCT unnest(json_keys(json)) FROM read_json_objects({source}) ORDER BY 1"
    )
    keys = [key for (key,) in found.fetchall() if key]
    if not keys:
        raise AuditError(
            f"{name} holds no cases. It needs one JSON object for each, on its own line."
        )
    spelled: dict[str, str] = {}
    for key in keys:
        if (other := spelled.setdefault(fold(key), key)) != key:
            raise AuditError(f"{name} has the keys {quoted(other)} and {quoted(key)}. Rename one.")
    if len(connection.sql(f"FROM read_json_objects({source}) LIMIT 2").fetchall()) == 1:
        raise AuditError(
            f"{name} holds one JSON object, but needs one for each case. From pandas, write it "
            'with to_json(orient="records").'
        )
    as_text = ", ".join(f"{literal(key)}: 'VARCHAR'" for key in keys)
    query = f"FROM read_json({source}, records = true, columns = {{{as_text}}})"
    first = f"FROM read_json_objects({source}) LIMIT {SAMPLE_ROWS}"
    shapes = connection.sql(f"SELECT DISTINCT json_structure(json) FROM ({first})").fetchall()
    paths = sorted({path for (shape,) in shapes for path in _paths(json.loads(shape)) if path[1:]})
    widths = Counter(path[0] for path in paths)
    nested = [key for key in keys if 0 < widths[key] <= MOST_FIELDS]
    paths = [path for path in paths if path[0] in nested and fold(".".join(path)) not in spelled]
    fields = [
        f"json_extract_string(TRY_CAST(#{keys.index(key) + 1} AS JSON), {_pointer(rest)}) AS f{n}"
        for n, (key, *rest) in enumerate(paths)
    ]
    relation = connection.sql(query).project(", ".join(["*", *fields]))
    table = DuckTable(name, file.scratch, connection, relation, [*keys, *map(".".join, paths)])
    table.unfit |= {f"c{keys.index(key)}": NESTED for key in nested}
    return table


def _paths(shape: object) -> list[tuple[str, ...]]:
    """Returns the keys that lead to each innermost value."""
    if not isinstance(shape, dict):
        return [()]
    return [(key, *rest) for key, inner in shape.items() for rest in _paths(inner)]


def _pointer(keys: list[str]) -> str:
    """Returns a JSON Pointer as SQL."""
    return literal("".join("/" + key.replace("~", "~0").replace("/", "~1") for key in keys))
