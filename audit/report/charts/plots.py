"""What a chart shows: its figures and its words, before anything is drawn."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from audit.report.charts.scale import Scale
from audit.report.charts.table_marks import Mark

MOST_ROWS = 40  # of a chart with a row for each subgroup
Stroke = Literal["main", "second", "bad", "guide"]
Pairs = tuple[tuple[float, float], ...]


class Line(NamedTuple):
    """`label` stands at its end. A figure that stands alone has `name` there, if one is given."""

    label: str
    points: Pairs
    stroke: Stroke
    ranges: Pairs = ()
    name: str = ""


@dataclass(frozen=True)
class LinePlot:
    """One pair of axes. `marked` is a place across, and what to call it.

    The PDF would garble many scripts inside a drawing. So a user's text goes only into `caption`
    and a line's `name`, which a page does not draw.
    """

    lines: tuple[Line, ...]
    x: Scale
    y: Scale
    x_title: str
    y_title: str
    alt: str
    marked: tuple[float, str] | None = None
    caption: str = ""
    remark: str = ""
    x_labels: tuple[tuple[float, str], ...] = ()  # in place of round numbers
    is_scatter: bool = False  # each line is one point, with its label beside it


class RangeRow(NamedTuple):
    name: str
    mark: Mark | None
    verdict: str


@dataclass(frozen=True)
class RangePlot:
    """A dot and its range in each row, against an upright line at `origin`."""

    rows: tuple[RangeRow, ...]
    x_title: str
    y_title: str
    origin: tuple[float, str]


class Chart(NamedTuple):
    """`title` states the finding. `name` is its key in `Result.charts`."""

    name: str
    title: str
    plots: tuple[LinePlot | RangePlot, ...]
    note: str
