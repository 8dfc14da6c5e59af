"""Page one's chart, as a table: for each row a mark with its range, a verdict and some rates."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from audit.report import numbers
from audit.text import shorten

Tone = Literal["good", "bad", "unsure", "faint"]
LEAST_SIDE = 0.2  # of the plot, on each side of the line, so that both sides can be seen
MARGIN = 0.04
ROOM_FOR_A_TICK = 13  # percent of the plot
LONGEST_NAME = 44
COUNT_HEADING = 3.5
# Widths are in ems of the chart's type.
FULL_BAR, WHOLE_WIDTH, LEAST_PLOT, LEAST_HEADING = 3, 59, 11, 8.4
LEAST_NAME = 5.5  # so that a word is not broken in two


class Point(NamedTuple):
    value: float
    low: float
    high: float


class Bar(NamedTuple):
    """A rate. Too few cases have their counts and no share."""

    counts: str
    share: float | None
    marked: bool = False

    @property
    def length(self) -> float:
        return round((self.share or 0) * FULL_BAR, 2)

    @property
    def label(self) -> str:
        share = "" if self.share is None else numbers.percent(self.share)
        return f"{share} ▲".strip() if self.marked else share

    @property
    def detail(self) -> str:
        return self.counts if self.share is None or not self.counts else f"({self.counts})"

    @property
    def width(self) -> float:
        return self.length + _width(f"{self.label} {self.detail}") + 0.3


@dataclass
class ChartRow:
    section: str
    name: str
    n: int
    mark: Point | None
    verdict: str
    tone: Tone
    bars: Sequence[Bar]

    def __post_init__(self) -> None:
        self.name = shorten(self.name, LONGEST_NAME)


class Heading(NamedTuple):
    title: str
    detail: str


@dataclass(frozen=True)
class Chart:
    title: str
    plot: Heading
    bars: Sequence[Heading]
    rows: Sequence[ChartRow]
    note: str
    line: float = 0  # what the marks are held against
    round_values: Sequence[float] = ()  # to mark on the axis, the most wanted first
    high_is_good: bool = True

    @cached_property
    def span(self) -> tuple[float, float]:
        """A small group's long range runs off the edge, so as not to squeeze all the others."""
        marks = [row.mark for row in self.rows if row.mark] or [Point(*[self.line] * 3)]
        reach = 3 * max(abs(end - self.line) for end in (*marks[0], *(m.value for m in marks)))
        ends = [self.line, *(end for mark in marks for end in mark)]
        low, high = max(min(ends), self.line - reach), min(max(ends), self.line + reach)
        width = high - low or 1
        low = min(low, self.line - LEAST_SIDE * width)
        high = max(high, self.line + LEAST_SIDE * width)
        return low - MARGIN * width, high + MARGIN * width

    @property
    def has_a_better_side(self) -> bool:
        """False if a row of concern lies on it, as a reversed ratio does."""
        way = 1 if self.high_is_good else -1
        marks = (row.mark for row in self.rows if row.tone == "bad" and row.mark)
        return all(way * (mark.value - self.line) < 0 for mark in marks)

    def at(self, value: float) -> float:
        """How far across the plot, in percent."""
        low, high = self.span
        return round(100 * min(max((value - low) / (high - low), 0), 1), 1)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """The `round_values` that have room or, with none, the line and a value on each side."""
        if self.round_values:
            (low, high), places = self.span, dict[float, float]()
            for value in self.round_values:
                is_apart = all(abs(self.at(value) - at) > ROOM_FOR_A_TICK for at in places.values())
                if low <= value <= high and is_apart:
                    places[value] = self.at(value)
            return [(at, numbers.tick(value)) for value, at in sorted(places.items())]
        values = [self.line]
        for end in self.span:
            reach = 0.75 * abs(end - self.line)
            power = 10 ** math.floor(math.log10(reach))
            step = max(size * power for size in (1, 2, 3, 5) if size * power <= reach)
            value = self.line + math.copysign(step, end - self.line)
            if abs(self.at(value) - self.at(self.line)) > 20:
                values.append(value)
        return [(self.at(value), numbers.tick(value)) for value in sorted(values)]

    @property
    def widths(self) -> list[float | None]:
        """Of the columns. The plot takes what is left, and names wrap before it gets too narrow."""
        rows = self.rows
        n = max(COUNT_HEADING, *(_width(numbers.brief(row.n)) for row in rows)) + 0.8
        verdict = max(_width(row.verdict) for row in rows)
        bars = [
            max(LEAST_HEADING, *(row.bars[i].width for row in rows)) for i in range(len(self.bars))
        ]
        section = min(max(_name_width(row.section) for row in rows), 9)
        name = max(_name_width(row.name) - (0 if row.section else section) for row in rows)
        room = WHOLE_WIDTH - LEAST_PLOT - section - n - verdict - sum(bars)
        name = max(min(name, max(room, LEAST_NAME)), 3)
        return [width and round(width, 1) for width in (section, name, n, None, verdict, *bars)]

    @property
    def lines(self) -> int:
        """More than its rows, where names wrap."""
        section, name = (width or 0 for width in self.widths[:2])
        room = (name if row.section else section + name for row in self.rows)
        return sum(
            math.ceil(_name_width(r.name) / (width + 0.1))
            for r, width in zip(self.rows, room, strict=True)
        )

    def without_green(self, title: str, more_rows: Sequence[ChartRow] = ()) -> "Chart":
        rows = [replace(row, tone="unsure") if row.tone == "good" else row for row in self.rows]
        return replace(self, title=title, rows=[*rows, *more_rows])

    def rows_in(self, section: str) -> int:
        return sum(row.section == section for row in self.rows)


def _width(text: str) -> float:
    return 0.5 * len(text) + 1


def _name_width(text: str) -> float:
    """Short names are often wide for their length."""
    return _width(text) + 0.8
