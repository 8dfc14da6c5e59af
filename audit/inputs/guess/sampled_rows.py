"""A random sample of a file's rows, held in memory column by column."""

import csv
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from audit.inputs.first_rows import PAIR, PAIR_ROUNDING, SAMPLE_ROWS
from audit.inputs.guess import name_hints
from audit.inputs.label_values import SPLITS, meaning
from audit.inputs.table import Row, Table, text, wrapped
from audit.text import NO_VALUE, fold, quoted, series

Floats = NDArray[np.float64]
MOST_CELLS, FEWEST_ROWS = 600_000, 2_000
FEW_SPELLINGS, FEW_EXAMPLES = 100, 5


class SampleColumn:
    def __init__(self, name: str, cells: Sequence[str]) -> None:
        self.name, self.cells = name, cells
        self.spellings = Counter(cells)

    @cached_property
    def rows(self) -> dict[str, int]:
        """How many rows hold each value, commonest first. Empty where there are very many."""
        if len(self.spellings) > FEW_SPELLINGS:
            return {}
        rows: Counter[str] = Counter()
        spelled: dict[str, str] = {}
        for cell, n in self.spellings.most_common():
            if meaning(cell) not in NO_VALUE:
                rows[spelled.setdefault(meaning(cell), cell.strip())] += n
        return dict(rows.most_common())

    @cached_property
    def values(self) -> dict[str, str]:
        """Each value's commonest spelling, by its meaning."""
        found = {meaning(spelling): spelling for spelling in self.rows}
        kept, sizes = list(found), list(self.rows.values())
        # A totals row or an "unknown" must not hide a label. The trial run reports them.
        if len(kept) > 2 and 10 * sum(sizes[2:]) <= sizes[1] and kept[0] not in SPLITS:
            kept = kept[:2]
        ordered = sorted(kept, key=lambda value: (name_hints.yes_or_no(value) == 1, value))
        return {value: found[value] for value in ordered}

    @cached_property
    def side(self) -> Floats:
        """For a column of two values: 0 for the first, 1 for the second (the yes), or NaN."""
        places = {value: float(place) for place, value in enumerate(self.values)}
        read = {cell: places.get(meaning(cell), math.nan) for cell in self.spellings}
        return np.array([read[cell] for cell in self.cells])

    @property
    def examples(self) -> str:
        if len(self.distinct) > FEW_EXAMPLES:
            return f"from {self.distinct[0]:.4g} to {self.distinct[-1]:.4g}"
        return series([quoted(value) for value in self.rows], FEW_EXAMPLES) or "many values"

    @cached_property
    def ranks(self) -> Floats:
        """For each number, the share of the numbers that are lower, with half of its ties."""
        known = np.sort(self.numbers[~np.isnan(self.numbers)])
        places = np.searchsorted(known, self.numbers) + np.searchsorted(
            known, self.numbers, "right"
        )
        return np.where(np.isnan(self.numbers), math.nan, places / (2 * len(known) or 1))

    def spelled(self, side: int) -> str:
        return list(self.values.values())[side]

    @cached_property
    def numbers(self) -> Floats:
        """NaN where there is none, and everywhere if the column is mostly other text."""
        read = {cell: _number(cell) for cell in self.spellings}
        unread = [cell for cell, value in read.items() if math.isnan(value)]
        gaps = {cell for cell in unread if len(cell) < 9 and fold(cell) in NO_VALUE}
        other = sum(self.spellings[cell] for cell in unread if cell not in gaps)
        if other > 0.1 * (len(self.cells) - sum(self.spellings[cell] for cell in gaps)):
            return np.full(len(self.cells), math.nan)
        return np.array([read[cell] for cell in self.cells])

    @cached_property
    def distinct(self) -> Floats:
        return np.unique(self.numbers[~np.isnan(self.numbers)])

    def within(self, low: float, high: float = math.inf) -> bool:
        return len(self.distinct) > 0 and bool(low <= self.distinct[0] <= self.distinct[-1] <= high)

    @property
    def is_whole(self) -> bool:
        return len(self.distinct) > 0 and bool((self.distinct % 1 == 0).all())

    @property
    def counts_rows(self) -> bool:
        """True for a row number or an id, which separates any column that the file is sorted by."""
        return self.is_whole and len(self.distinct) > 0.9 * len(self.cells)

    @property
    def is_split(self) -> bool:
        kinds = [SPLITS.get(value) for value in self.values]
        return "test" in kinds and all(kinds)

    @property
    def is_yes_no(self) -> bool:
        return [name_hints.yes_or_no(value) for value in self.values] == [0, 1]

    @property
    def holds_pairs(self) -> bool:
        return bool(len(self.distinct)) and any(re.search(PAIR, c) for c in self.cells[:50])


def _number(cell: str) -> float:
    """The cell as a number, or NaN. It is more lenient than the audit, which the trial checks."""
    try:
        value = float(cell)
    except ValueError:
        if pair := re.search(PAIR, cell):
            first, second = map(_number, pair.groups())
            return second if abs(first + second - 1) < PAIR_ROUNDING else math.nan
        found = re.fullmatch(r"\s*([-−]?\d*[.,]?\d+(?:[eE][-+]?\d+)?)\s*(%?)\s*", cell)
        if not found:
            return math.nan
        value = float(found[1].replace(",", ".").replace("−", "-")) / (100 if found[2] else 1)
    return value if math.isfinite(value) else math.nan


@dataclass(frozen=True)
class FileSample:
    header: list[str]
    rows: list[Row]
    file_rows: int  # counted up to one more than SAMPLE_ROWS
    separator: str
    unfit: dict[str, str] = field(default_factory=dict)  # why a column, by name, is no group

    @classmethod
    def of(cls, table: Table) -> "FileSample":
        """A random sample of a DuckDB table. The first rows won't do, as files are often sorted."""
        size = max(FEWEST_ROWS, min(SAMPLE_ROWS, MOST_CELLS // len(table.header)))
        [(file_rows,)] = table.fetch(table.first(SAMPLE_ROWS + 1).select(nw.len()))
        drawn = table.frame
        if file_rows > size:  # a seed costs DuckDB its threads, but gives the same rows each time
            draw = f"FROM whole USING SAMPLE reservoir({size} ROWS) REPEATABLE (0)"
            drawn = wrapped(drawn.to_native().query("whole", draw))
        rows = table.fetch(drawn.select(text(column).alias(column) for column in table.header))
        separator = ";" if table.expects_decimal_comma else ","
        header, copies = list(table.header.values()), Counter(map(fold, table.header.values()))
        unfit = {name: "a repeated name" for name in header if copies[fold(name)] > 1}
        unfit |= {table.header[column]: reason for column, reason in table.unfit.items()}
        return cls(header, rows, file_rows, separator, unfit)

    @cached_property
    def columns(self) -> list[SampleColumn]:
        """The columns that a setting can refer to: the first of each name."""
        found: dict[str, SampleColumn] = {}
        for name, cells in zip(self.header, zip(*self.rows, strict=True), strict=True):
            if name and not re.fullmatch(r"Unnamed: \d+", name):
                found.setdefault(fold(name), SampleColumn(name, cells))
        return list(found.values())

    def write(self, path: Path) -> None:
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=self.separator).writerows([self.header, *self.rows])
