"""A look at the first rows: how many values each column has, and how numbers are written.

It only plans the count. Whatever it misses, the count finds in full.
"""

from dataclasses import dataclass, replace

import narwhals as nw

from audit.inputs.class_chances import LISTED, chance_of
from audit.inputs.label_values import canonical, meaning
from audit.inputs.table import Frame, Table, plain_text, text, unique, unpivot
from audit.limits import MAX_MAGNITUDE
from audit.stats.grids import ScoreRange
from audit.text import NO_VALUE

SAMPLE_ROWS = 20_000
SPACES = " \xa0\u202f"
SAMPLE_CELLS = 400_000
# Two numbers in one cell, as a list, an array, or the struct in which Spark ML stores a vector.
PAIR_OPENS, PAIR_CLOSES = r"^(?:\{.*values\W+\[|\s*[\[({])\s*", r"\s*[\])}]+\s*$"
PAIR_PARTS = r"(?:\s*[,;]\s*|\s+)"
PAIR_ENTRY = r"-?[0-9.]+(?:[eE][-+]?[0-9]+)?"
PAIR = f"{PAIR_OPENS}({PAIR_ENTRY}){PAIR_PARTS}({PAIR_ENTRY}){PAIR_CLOSES}"
PAIR_ROUNDING = 0.011


def thousands(mark: str) -> str:
    """A pattern for numbers such as 1,234, whose mark may or may not be a decimal one."""
    return rf"^\s*-?[1-9]\d{{0,2}}[{mark}]\d{{3}}\s*$"


def grouped(signs: str, mark: str) -> str:
    """A pattern for numbers that may have one of these signs between their thousands."""
    return rf"^ *[-+]?([1-9][0-9]{{0,2}}([{signs}][0-9]{{3}})+|[0-9]+)([{mark}][0-9]+)? *$"


def number(column: str) -> nw.Expr:
    """The floats that `Notation.apply` read from a column: finite, or null."""
    return nw.col(f"{column}_number")


@dataclass(frozen=True)
class Notation:
    """How a column writes its numbers. A number written another way is null, never misread."""

    mark: str | None = "."  # None: either mark, except where it may be a thousands separator
    decorated: bool = False  # with typeset minus signs or hard spaces
    percent: bool = False
    entry: int | None = None  # where a cell holds both classes' probabilities, the one to read
    labels: tuple[str, ...] = ()  # where a cell lists labels with their chances, those to add up
    currency: str = ""  # a sign to leave out
    grouping: str = ""  # the signs that may stand between thousands

    def apply(self, table: Table, frame: Frame, column: str) -> Frame:
        dtype, target = table.types[column], f"{column}_number"
        if dtype.is_float() or dtype.is_integer() or dtype == nw.Boolean:
            frame = frame.with_columns(nw.col(column).cast(nw.Float64).alias(target))
        elif self.labels:
            frame = self._from_list(table, frame, column)
        elif self.entry is not None:
            frame = self._from_pair(table, frame, column)
        else:
            written = self._rewritten(nw.col(column).cast(nw.String))
            frame = table.parse_numbers(frame.with_columns(written.alias(target)), target)
        finite = nw.when(number(column).abs() <= MAX_MAGNITUDE).then(number(column))
        return frame.with_columns(finite.alias(target))

    def of_class(self, table: Table, label: str, positive: str | None) -> "Notation":
        """This notation, set to read a pair's positive class. Classes are in sorted order."""
        if self.entry is None or positive is None:
            return self
        if self.labels:
            return replace(self, labels=tuple(filter(None, dict.fromkeys(positive.split(",")))))
        classes = _in_order({canonical(value) for value, _ in table.commonest(label)} - NO_VALUE)
        if len(classes) == 2:
            positive = positive.removesuffix(",")  # a list of one
        return replace(self, entry=0 if [meaning(positive)] == classes[:1] else 1)

    def _from_list(self, table: Table, frame: Frame, column: str) -> Frame:
        chances = {
            f"{column}_chance{place}": chance_of(text(column), label)
            for place, label in enumerate(self.labels)
        }
        frame = frame.with_columns(**chances)
        for name in chances:
            frame = table.parse_numbers(frame, name)
        total = sum(map(nw.col, chances), nw.lit(0.0))
        return frame.with_columns(total.alias(f"{column}_number")).drop(*chances)

    def _from_pair(self, table: Table, frame: Frame, column: str) -> Frame:
        """Reads one of two class probabilities in a cell. It is null unless they sum to 1."""
        cell = nw.when(text(column).str.contains(PAIR)).then(text(column))
        both = cell.str.replace_all(PAIR_OPENS, "").str.replace_all(PAIR_CLOSES, "")
        entries = {
            f"{column}_first": both.str.replace_all(f"{PAIR_PARTS}.*", ""),
            f"{column}_second": both.str.replace_all(f"^{PAIR_ENTRY}{PAIR_PARTS}", ""),
        }
        frame = frame.with_columns(**entries)
        for name in entries:
            frame = table.parse_numbers(frame, name)
        first, second = map(nw.col, entries)
        read = nw.when((first + second - 1).abs() < PAIR_ROUNDING).then(
            second if self.entry else first
        )
        return frame.with_columns(read.alias(f"{column}_number")).drop(*entries)

    def _rewritten(self, written: nw.Expr) -> nw.Expr:
        if self.decorated:
            written = written.str.strip_chars(" \xa0").str.replace_all("−", "-", literal=True)
        if self.currency:
            written = written.str.replace(self.currency, "", literal=True).str.strip_chars(SPACES)
        if self.grouping and self.mark:
            fits = written.str.contains(grouped(self.grouping, self.mark))
            written = nw.when(fits).then(written).str.replace_all(f"[{self.grouping}]", "")
        if self.percent:  # among percentages, a bare 5 may be 5% or 500%
            marked = nw.when(written.str.contains(r"%\s*$|^\s*0\s*$")).then(written)
            written = marked.str.replace_all("[ \xa0\u202f]*%", "e-2")
        if self.mark == ".":
            return written
        doubtful = written.str.contains(r"\." if self.mark else thousands(".,"))
        return nw.when(~doubtful).then(written).str.replace_all(",", ".", literal=True)


def _in_order(labels: set[str]) -> list[str]:
    """The labels' meanings as a model sorts its classes: 2 before 10, and "churn" before "no"."""
    meanings = set(map(meaning, labels))
    if all(each.removeprefix("-").isdecimal() for each in meanings):
        return sorted(meanings, key=int)
    return list(dict.fromkeys(map(meaning, sorted(labels))))


def distinct_values(table: Table, columns: list[str], whole: bool = False) -> dict[str, int]:
    kind = "size in all rows" if whole else "size"
    if new := [column for column in columns if (kind, column) not in table.surveyed]:
        rows = table.frame if whole else table.first(min(SAMPLE_ROWS, SAMPLE_CELLS // len(new)))
        values = unpivot(rows.select(text(column).alias(column) for column in new), new)
        distinct = unique(unique(values).with_columns(value=plain_text("value")))  # trim only a few
        sizes: dict[str, int] = dict(table.fetch(distinct.group_by("variable").agg(nw.len())))
        table.surveyed |= {(kind, column): sizes.get(column, 0) for column in new}
    return {column: table.surveyed[kind, column] for column in columns}


def notation(table: Table, column: str) -> Notation:
    if ("notation", column) not in table.surveyed:
        table.surveyed["notation", column] = _notation(table, column)
    written: Notation = table.surveyed["notation", column]
    return written


def _notation(table: Table, column: str) -> Notation:
    if table.types[column].is_numeric():
        return Notation()
    written = text(column).str
    signs = {
        "number": written.contains(r"^[^#]*\d"),
        "pair": written.contains(PAIR),
        "list": written.contains(LISTED),
        "percent": written.contains("%"),
        "decorated": written.contains("[−\xa0]"),
        "point": written.contains(r"\.\d"),
        "comma": written.contains(r",\d"),
        "zero": written.contains(r"^\s*0\s*$"),
    }
    signs["sure_point"] = signs["point"] & ~written.contains(thousands("."))
    signs["sure_comma"] = signs["comma"] & ~written.contains(thousands(","))
    totals = {name: sign.cast(nw.Int32).sum() for name, sign in signs.items()}
    [found] = table.fetch(table.first(SAMPLE_ROWS).select(**totals))
    seen = {name: int(n or 0) for name, n in zip(signs, found, strict=True)}
    if seen["list"] > seen["number"] / 2:
        return Notation(entry=1, labels=("1",))
    if seen["pair"] > seen["number"] / 2:
        return Notation(entry=1)
    numbers = seen["number"] - seen["zero"]
    usual, other = ("comma", "point") if table.expects_comma(column) else ("point", "comma")
    mark = other if seen[other] > seen[usual] else usual
    # Three decimals on every number are a format. On some numbers only, they may be thousands.
    is_format = mark == usual and 0 < seen[mark] == numbers
    is_decimal = seen[f"sure_{mark}"] or is_format or (mark == "point" and not seen[mark])
    return Notation(
        {"point": ".", "comma": ","}[mark] if is_decimal else None,
        decorated=seen["decorated"] > 0,
        percent=seen["percent"] > numbers / 2,
    )


def score_range(table: Table, column: str, written: Notation) -> ScoreRange | None:
    rows = written.apply(table, table.first(SAMPLE_ROWS), column)
    [(low, high, fraction)] = table.fetch(
        rows.select(
            low=number(column).min(),
            high=number(column).max(),
            fraction=fractional(number(column)).max(),
        )
    )
    return None if low is None else ScoreRange(low, high, whole=not fraction)


def fractional(value: nw.Expr) -> nw.Expr:
    return (value != value.floor()).cast(nw.Int32)
