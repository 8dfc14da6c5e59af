"""`--on`: the key of each row, in one form for both tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import narwhals as nw

from audit.inputs.table import Frame, JoinableTable, count_of, trimmed
from audit.text import quoted, series

BETWEEN = "\x1f"
SAMPLE_ROWS = 1_000
MIDNIGHT = r"[ T]00:00:00(\.0+)?([+-]\d\d(:\d\d)?|Z)?"
EMPTY_ENDING = rf"([.,]0{{1,2}}|\.0{{6,9}}|{MIDNIGHT})$"  # of 7.0, and of a date as a timestamp


@dataclass(frozen=True)
class JoinKey:
    table: JoinableTable
    columns: list[str]

    @property
    def is_whole(self) -> bool:
        return len(self.columns) == 1 and self.table.types[self.columns[0]].is_integer()

    @property
    def title(self) -> str:
        names = series([quoted(self.table.header[column]) for column in self.columns])
        return f"{names} of {self.table.name}"

    def add_to(self, frame: Frame, whole: bool) -> Frame:
        """`frame` with `key`, null where a part is empty. With `whole`, it stays an integer."""
        if whole:
            return frame.with_columns(key=nw.col(self.columns[0]))
        parts = [nw.when(nw.col(name) != "").then(nw.col(name)) for name in self._parts]
        key = nw.concat_str(parts, separator=BETWEEN) if len(parts) > 1 else parts[0]
        return frame.with_columns(**self._parts).with_columns(key=key).drop(*self._parts)

    @cached_property
    def _parts(self) -> dict[str, nw.Expr]:
        return {f"key{index}": self._written(column) for index, column in enumerate(self.columns)}

    def _written(self, column: str) -> nw.Expr:
        written, dtype = trimmed(column), self.table.types[column]
        if dtype.is_float():  # as pandas makes of whole numbers with a gap
            value = nw.col(column).cast(nw.Float64)
            exact = nw.when((value.abs() < 2**53) & (value == value.round())).then(value)
            other = nw.when(~value.is_nan()).then(written)
            return nw.coalesce(exact.cast(nw.Int64).cast(nw.String), other)
        if dtype.is_integer():
            return nw.col(column).cast(nw.String)
        ends = self.table.first(SAMPLE_ROWS).select(count_of(written.str.contains(EMPTY_ENDING)))
        [(seen,)] = self.table.fetch(ends)
        return written.str.replace_all(EMPTY_ENDING, "") if seen else written


def find_keys(
    typed: Sequence[str], table: JoinableTable, second: JoinableTable
) -> tuple[JoinKey, JoinKey]:
    """Each table's key. `id` names a column of both; `id=Id` names one of each, in any order."""
    ours, theirs = [], []
    for text in typed:
        left, sign, right = text.partition("=")
        if not sign or table.matches(text):
            left = right = text
        elif not table.matches(left) and table.matches(right) and second.matches(left):
            left, right = right, left
        ours.append(table.find(left, "on"))
        theirs.append(second.find(right, "on"))
    return JoinKey(table, ours), JoinKey(second, theirs)


def loose_key(key: nw.Expr) -> nw.Expr:
    """A key without what exports change: leading zeros, separators in numbers and letter case."""
    changed = rf"(^|{BETWEEN})0+|[.,]0{{1,2}}({BETWEEN}|$)|{MIDNIGHT}|[ ,.'\xa0{BETWEEN}]"
    marks = [key.str.contains(mark, literal=True) for mark in f" ,.':\xa0{BETWEEN}"]
    marked = nw.any_horizontal(key.str.starts_with("0"), *marks, ignore_nulls=False)  # for speed
    return nw.when(marked).then(key.str.replace_all(changed, "")).otherwise(key).str.to_lowercase()


def quote_key(key: object) -> str:
    return quoted(str(key).replace(BETWEEN, ", "))
