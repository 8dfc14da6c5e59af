"""The charts of an impact report on amounts."""

from audit.conclude.certainty import amount_certainty
from audit.conclude.order import amount_rank
from audit.records.schema import AmountGroup
from audit.report.charts.controls import explained_chart
from audit.report.charts.plots import MOST_ROWS, Chart, RangePlot, RangeRow
from audit.report.charts.table_marks import Mark, Tone
from audit.report.context import ReportContext
from audit.report.row_limit import select

TONES: dict[str, Tone] = {"similar": "good", "cannot_tell": "open"}  # any other is bad


def difference_chart(context: ReportContext) -> Chart | None:
    say, shown = context.say, select(context.case.record.subgroups, MOST_ROWS, amount_rank)
    rows = tuple(
        RangeRow(say.charts.row_name(s), _mark(s), say.phrases.how_sure(s)) for s in shown.rows
    )
    if not rows:
        return None
    axes = say.controls.chart_axis(), say.charts.subgroup_axis()
    plot = RangePlot(rows, *axes, (0, say.controls.no_gap_line()))
    return Chart("difference", say.overview.title(), (plot,), say.overview.note(len(rows)))


def _mark(group: AmountGroup) -> Mark | None:
    if not group.counted:
        return None
    span = None if group.low is None or group.high is None else (group.low, group.high)
    return Mark(group.difference or 0, span, TONES.get(amount_certainty(group), "bad"))


CHARTS = (difference_chart, explained_chart)
