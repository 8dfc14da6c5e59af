"""`--on`: the key of each row, in one form for both tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import narwhals as nw

from audit.inputs.table import Frame, JoinableTable, Row, count_of, plain_text, trimmed
from audit.text import NO_VALUE, quoted, series

BETWEEN = "\x1f"
SAMPLE_ROWS = 1_000
LONGEST_GAP = max(map(len, NO_VALUE))  # longer keys, and numbers, are spared the slower tests
MIDNIGHT = r"[ T]00:00:00(\.0+)?([+-]\d\d(:\d\d)?|Z)?"
EMPTY_ENDING = rf"([.,]0{{1,2}}|\.0{{6,9}}|{MIDNIGHT})$"  # of 7.0, and of a date as a timestamp
EXPONENT = r"^\d(\.\d+)?[eE]\+(0\d|1[0-5])$"  # R writes 100000 as 1e+05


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
        written = {f"key{place}": self._written(c) for place, c in enumerate(self.columns)}
        parts = list(map(self._known, map(nw.col, written), self.columns))
        key = nw.concat_str(parts, separator=BETWEEN) if len(parts) > 1 else parts[0]
        return frame.with_columns(**written).with_columns(key=key).drop(*written)

    def _written(self, column: str) -> nw.Expr:
        written, dtype = trimmed(column), self.table.types[column]
        if dtype.is_float():  # as pandas makes of whole numbers with a gap
            value = nw.col(column).cast(nw.Float64)
            exact = nw.when((value.abs() < 2**53) & (value == value.round())).then(value)
            other = nw.when(~value.is_nan()).then(written)
            return nw.coalesce(exact.cast(nw.Int64).cast(nw.String), other)
        if dtype.is_integer():
            return nw.col(column).cast(nw.String)
        has_endings, _ = self._first_rows[column]
        return written.str.replace_all(EMPTY_ENDING, "") if has_endings else written

    def _known(self, part: nw.Expr, column: str) -> nw.Expr:
        """The part, or null for a gap. Among words NA may be a key, such as North America's."""
        _, words = self._first_rows.get(column, (0, 0))
        is_gap = part.str.to_lowercase().is_in([""] if words else sorted(NO_VALUE))
        short = nw.when(part == "-0").then(nw.lit("0")).otherwise(nw.when(~is_gap).then(part))
        is_plain = (part.str.len_chars() > LONGEST_GAP) | part.is_between(nw.lit("0"), nw.lit("9~"))
        return nw.when(is_plain).then(part).otherwise(short)

    @cached_property
    def _first_rows(self) -> dict[str, Row]:
        """For each column of text, how many keys have an empty ending, and how many are words."""
        found, types = {}, self.table.types
        for column in self.columns:
            if not (types[column].is_float() or types[column].is_integer()):
                written = trimmed(column)
                is_word = ~written.str.contains(r"\d") & ~plain_text(column).is_in(sorted(NO_VALUE))
                counts = self.table.first(SAMPLE_ROWS).select(
                    endings=count_of(written.str.contains(EMPTY_ENDING)), words=count_of(is_word)
                )
                [found[column]] = self.table.fetch(counts)
        return found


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
    """A key without what exports change: leading zeros, separators, exponents and letter case."""
    changed = rf"(^|{BETWEEN})0+|[.,]0{{1,2}}({BETWEEN}|$)|{MIDNIGHT}|[ ,.'\xa0{BETWEEN}]"
    marks = [key.str.contains(mark, literal=True) for mark in f" ,.':+\xa0{BETWEEN}"]
    marked = nw.any_horizontal(key.str.starts_with("0"), *marks, ignore_nulls=False)  # for speed
    number = nw.when(key.str.contains(EXPONENT)).then(key).cast(nw.Float64)
    bare = nw.coalesce(number.cast(nw.Int64).cast(nw.String), key.str.replace_all(changed, ""))
    return nw.when(marked).then(bare).otherwise(key).str.to_lowercase()


def quote_key(key: object) -> str:
    return quoted(str(key).replace(BETWEEN, ", "))
