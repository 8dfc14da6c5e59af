"""pandas frames, which DuckDB reads in place, and the files that pandas reads."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd

from audit.errors import AuditError
from audit.inputs.sources.duckdb_table import DuckTable, connect, read_error
from audit.inputs.sources.local_file import LocalFile
from audit.inputs.table import MOST_FIELDS, NESTED, JoinableTable, positional


def read(frame: pd.DataFrame, scratch: Path, name: str = "pandas data frame") -> JoinableTable:
    if frame.columns.empty:
        raise AuditError(f"{name} has no columns. It needs labels and scores.")
    frame, nested = _with_fields(frame)
    renamed = frame.set_axis(positional(frame.shape[1]), axis="columns")
    # DuckDB guesses the type of an object column from a sample, and lacks some other types.
    odd = [
        column
        for column, dtype in renamed.dtypes.items()
        if not isinstance(dtype, pd.StringDtype)
        and (dtype.kind not in "biuf" or dtype == "float16" or isinstance(dtype, pd.SparseDtype))
    ]
    connection = connect(scratch)
    try:
        relation = connection.from_df(renamed.astype(dict.fromkeys(odd, "string")))
    except UnicodeError:
        raise AuditError(
            "The data frame holds bytes that are not UTF-8 text. Decode or drop that column."
        ) from None
    table = DuckTable(name, scratch, connection, relation, list(map(str, frame.columns)))
    table.unfit |= {f"c{place}": NESTED for place in nested}
    if any(frame.index.names):
        table.missing_column_hint = " The index is not read; reset_index() makes it a column."
    return table


def _with_fields(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[int]]:
    """Returns the frame with the fields of its dictionaries added, and the places of those."""
    added, nested = [], []
    for place, (title, values) in enumerate(frame.items()):
        if values.dtype.kind in "OV" and any(isinstance(v, dict) for v in values.head(1000)):
            fields = pd.json_normalize([v if isinstance(v, dict) else {} for v in values])
            if fields.shape[1] <= MOST_FIELDS:
                fields = fields.add_prefix(f"{title}.").set_axis(frame.index)
                added.append(fields.drop(columns=frame.columns, errors="ignore"))
                nested.append(place)
    return pd.concat([frame, *added], axis="columns") if added else frame, nested


def read_with(reader: Callable[[], pd.DataFrame], file: LocalFile) -> JoinableTable:
    try:
        frame = reader()
    except UnicodeError:
        raise AuditError(
            f"{file.name} holds text in another encoding. Name it with --encoding (often cp1252)."
        ) from None
    except (PermissionError, MemoryError):
        raise
    except Exception as error:  # these readers meet a damaged file with errors of any kind
        raise read_error(file.name, error) from None
    return read(frame.reset_index() if any(frame.index.names) else frame, file.scratch, file.name)
