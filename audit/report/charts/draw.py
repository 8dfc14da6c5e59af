"""Draws a plot on Matplotlib's axes. Sizes are in points."""

from collections.abc import Sequence
from functools import cache, cmp_to_key
from statistics import fmean
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.font_manager import FontProperties, get_font

from audit.report import numbers
from audit.report.charts.plots import Line, LinePlot, RangePlot
from audit.report.charts.scale import Scale
from audit.report.charts.table_marks import Ruler
from audit.report.style import COLOURS, FAMILY, FONTS

TYPE_SIZE = 8
MOST_DOTS = 12
NEAR_THE_END = 0.85  # of the width
LABEL_GAP, TOUCHING = 11, 2  # in percent of the height; line ends this close look like one
INK, MUTED, ACCENT, WARNING = (COLOURS[name] for name in ("ink", "muted", "accent", "warning"))
# Dashes and shapes tell them apart in grey print.
STROKES: dict[str, dict[str, Any]] = {
    "main": {"color": ACCENT, "linewidth": 1.3, "marker": "o"},
    "bad": {"color": WARNING, "linewidth": 1.6, "marker": "s"},
    "second": {"color": MUTED, "linewidth": 0.9, "marker": "^", "linestyle": (0, (4, 2.5))},
    "guide": {"color": INK, "linewidth": 0.7, "marker": "", "linestyle": (0, (1.5, 2.5))},
}
TONES: dict[str, dict[str, Any]] = {
    "good": {"color": ACCENT, "marker": "o"},
    "bad": {"color": WARNING, "marker": "s", "linewidth": 2},
    "open": {"color": MUTED, "marker": "o", "markerfacecolor": "white"},
    "faint": {"color": MUTED, "marker": "x", "linestyle": ":"},
}


@cache
def _letters() -> set[str]:
    return {"\n", *map(chr, get_font(FONTS[400]).get_charmap())}


def text_style(
    text: str = "", colour: str = MUTED, size: float = TYPE_SIZE, weight: int = 400
) -> dict[str, Any]:
    """Returns the keywords that show a text as it is, even with a `$` in it.

    A script that the report's typeface lacks is left to the fonts that Matplotlib is set to use.
    """
    font = FontProperties(size=size)
    if _letters().issuperset(text):
        font = FontProperties(family=[FAMILY], size=size, fname=FONTS[weight])
    return {"fontproperties": font, "color": colour, "parse_math": False, "usetex": False}


def label_ticks(scale: Scale, room: int = 12) -> dict[float, str]:
    """Returns each tick's label by its value. Labels of more than `room` signs get fewer ticks."""
    longest = max(len(numbers.tick(value)) for value in scale.ticks(5))
    return {value: numbers.tick(value) for value in scale.ticks(5 if longest <= room else 3)}


def draw_lines(axes: Axes, plot: LinePlot, with_names: bool = False) -> None:
    if plot.x.logarithmic:
        axes.set_xscale("log")
    axes.set(xlim=(plot.x.low, plot.x.high), ylim=(plot.y.low, plot.y.high))
    _draw_frame(axes, plot.x_title, plot.y_title)
    x_labels = dict(plot.x_labels) or label_ticks(plot.x, room=4 if plot.caption else 6)
    _set_ticks(axes.xaxis, x_labels)
    _set_ticks(axes.yaxis, label_ticks(plot.y))
    axes.grid(axis="y", color=COLOURS["rule"], linewidth=0.45, linestyle="-", clip_on=False)
    if plot.marked:
        _draw_upright(axes, *plot.marked)
    for line in plot.lines:
        across, up = zip(*line.points, strict=True)
        stroke = dict(STROKES[line.stroke])
        if len(up) > MOST_DOTS:
            stroke["marker"] = ""
        if line.ranges:
            lows, highs = zip(*line.ranges, strict=True)
            axes.vlines(across, lows, highs, stroke["color"], linewidth=0.6, clip_on=False)
        size = 5 if plot.is_scatter else 3
        axes.plot(across, up, markersize=size, markeredgewidth=0, clip_on=False, **stroke)
    for line in plot.lines if plot.is_scatter else ():
        label = (with_names and line.name) or line.label
        style = text_style(label, STROKES[line.stroke]["color"])
        axes.annotate(label, line.points[0], (3, 2), textcoords="offset points", **style)
    labelled = [line for line in plot.lines if line.label and not plot.is_scatter]
    for line, height in _place_labels(labelled, plot.y):
        label = (with_names and line.name) or line.label
        style = text_style(label, STROKES[line.stroke]["color"])
        axes.text(1.025, height / 100, label, transform=axes.transAxes, va="center", **style)


def draw_ranges(axes: Axes, plot: RangePlot) -> None:
    marks = {place: row.mark for place, row in enumerate(plot.rows) if row.mark}
    fitted = Ruler(plot.origin[0]).fitted(list(marks.values())).scale
    x = Scale.over([fitted.low, fitted.high], margin=0.05)
    axes.set(xlim=(x.low, x.high), ylim=(len(plot.rows) - 0.4, -0.6))
    _draw_frame(axes, plot.x_title, plot.y_title)
    _set_ticks(axes.xaxis, label_ticks(x))
    _set_ticks(axes.yaxis, {place: row.name for place, row in enumerate(plot.rows)}, INK)
    _draw_upright(axes, *plot.origin)
    for place, mark in marks.items():
        low, high = mark.span or (mark.value, mark.value)
        style = {"linewidth": 1, "markersize": 4.5, "markevery": [1], **TONES[mark.tone]}
        axes.plot([low, mark.value, high], [place] * 3, **style)
    beside = axes.get_yaxis_transform()
    for place, row in enumerate(plot.rows):
        style = text_style(row.verdict, TONES[row.mark.tone if row.mark else "open"]["color"])
        axes.text(1.025, place, row.verdict, transform=beside, va="center", **style)


def _draw_frame(axes: Axes, x_title: str, y_title: str) -> None:
    axes.set_xlabel(x_title, labelpad=2, **text_style(x_title))
    axes.set_ylabel(y_title, labelpad=3, **text_style(y_title))
    axes.set_axisbelow(True)
    axes.patch.set_visible(False)
    axes.spines[["left", "top", "right"]].set_visible(False)
    axes.spines["bottom"].set(color=MUTED, linewidth=0.5)
    axes.tick_params(left=False, length=2, width=0.5, pad=2, color=MUTED)


def _set_ticks(axis: Axis, labels: dict[float, str], colour: str = MUTED) -> None:
    axis.minorticks_off()
    axis.set_ticks(list(labels))
    for label in axis.set_ticklabels(list(labels.values())):
        label.set(**text_style(label.get_text(), colour))


def _draw_upright(axes: Axes, value: float, label: str) -> None:
    axes.axvline(value, color=INK, linewidth=0.5, clip_on=False)
    above = axes.get_xaxis_transform()
    across = (axes.transScale + axes.transLimits).transform((value, 0))[0]
    side = "right" if across > NEAR_THE_END else "center"  # clear of the lines' labels
    axes.text(value, 1, label, transform=above, ha=side, va="bottom", **text_style(label, INK))


def _place_labels(lines: Sequence[Line], y: Scale) -> list[tuple[Line, float]]:
    """Returns each line with the height of its label, in percent, so that no two overlap."""

    def heights(line: Line) -> list[float]:
        return [y.place(up, 0, 100) for _, up in line.points]

    def compare(first: Line, second: Line) -> int:
        """Lines that end together are told apart by where they ran, as grey print needs."""
        ours, theirs = heights(first), heights(second)
        apart = ours[-1] - theirs[-1]
        return round(apart if abs(apart) > TOUCHING else fmean(ours) - fmean(theirs))

    placed: list[tuple[Line, float]] = []
    for line in sorted(lines, key=cmp_to_key(compare)):
        lowest = placed[-1][1] + LABEL_GAP if placed else 0
        highest = 104 - LABEL_GAP * (len(lines) - len(placed) - 1)
        placed.append((line, min(max(heights(line)[-1], lowest), highest)))
    return placed
