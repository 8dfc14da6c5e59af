"""A chart as a Matplotlib figure that stands alone, with its title, its names and its note."""

import io
from importlib import import_module
from textwrap import fill

from matplotlib.figure import Figure

from audit.report.charts import over_time
from audit.report.charts.draw import INK, draw_lines, draw_ranges, text_style
from audit.report.charts.plots import Chart, RangePlot
from audit.report.context import ReportContext

WIDTH, COLUMNS = 7.5, 4  # inches, and panels side by side


class NotebookFigure(Figure):
    """A notebook shows a plain `Figure` only once `pyplot` has been used."""

    def _repr_png_(self) -> bytes:
        file = io.BytesIO()
        self.savefig(file, format="png")
        return file.getvalue()


def draw_figures(context: ReportContext) -> dict[str, Figure]:
    """Returns the charts that the result has figures for, from its task's module here."""
    builders = import_module(f"audit.report.charts.{context.task.name}").CHARTS
    builders += over_time.CHARTS
    return {chart.name: _draw_figure(chart) for build in builders if (chart := build(context))}


def _draw_figure(chart: Chart) -> Figure:
    first, columns = chart.plots[0], min(len(chart.plots), COLUMNS)
    rows = -(-len(chart.plots) // columns)
    height = 2.1 * rows if columns > 1 else 3.2
    if isinstance(first, RangePlot):
        height = 0.6 + 0.2 * max(len(first.rows), 3)
    figure = NotebookFigure((WIDTH, height + 0.9), 130, facecolor="white", layout="constrained")
    title, note = fill(chart.title, 95), fill(chart.note, 135)
    figure.suptitle(title, x=0.01, ha="left", **text_style(title, INK, size=11, weight=600))
    figure.supxlabel(note, x=0.01, ha="left", **text_style(note))
    for place, plot in enumerate(chart.plots, 1):
        axes = figure.add_subplot(rows, columns, place)
        if isinstance(plot, RangePlot):
            draw_ranges(axes, plot)
            continue
        draw_lines(axes, plot, with_names=True)
        caption = f"{fill(plot.caption, 26)}\n{plot.remark}".strip()
        axes.set_title(caption, **text_style(caption, INK))
    return figure
