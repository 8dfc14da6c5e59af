"""Several columns of few values as one, for a stored copy of the rows.

DuckDB writes and groups one text column much faster than five. Taking it apart row by row would
cost what that saves, so a query groups by `PACKED` first, and unpacks the few rows that remain.
"""

from collections.abc import Sequence

from audit.inputs.table import Frame, wrapped

PACKED = "packed"
BETWEEN = "\ufdd0"  # a noncharacter: Unicode keeps it out of text, for uses such as this


def pack(frame: Frame, columns: Sequence[str]) -> Frame:
    """Returns a DuckDB frame with one column in place of these. A null becomes empty text."""
    joined = f", '{BETWEEN}', ".join(f"{column}::VARCHAR" for column in columns)
    others = f"* EXCLUDE ({', '.join(columns)})"
    return wrapped(frame.to_native().project(f"{others}, concat({joined}) AS {PACKED}"))


def unpack(frame: Frame, columns: Sequence[str]) -> Frame:
    """Returns a DuckDB frame with the packed columns added again, as text."""
    parts = (f"split_part({PACKED}, '{BETWEEN}', {k}) AS {c}" for k, c in enumerate(columns, 1))
    return wrapped(frame.to_native().project(", ".join(["*", *parts])))
