"""The chart of an impact report. Its words are in messages/selection/charts.jinja."""

from audit.conclude.certainty import FOUR_FIFTHS, has_overall_gap, is_close
from audit.conclude.order import selection_rank
from audit.records.schema import ImpactSubgroup
from audit.report.charts.controls import explained_chart
from audit.report.charts.plots import MOST_ROWS, Chart, RangePlot, RangeRow
from audit.report.charts.table_marks import Mark, Tone
from audit.report.context import ReportContext
from audit.report.row_limit import select


def impact_ratio_chart(context: ReportContext) -> Chart:
    words, references = context.say.charts, context.case.references
    shown = select(context.case.record.subgroups, MOST_ROWS, selection_rank)
    rows = tuple(
        RangeRow(
            words.row_name(each),
            _mark(each, is_reference=references.get(each.axis) == each),
            context.say.phrases.how_sure(each),
        )
        for each in shown.rows
    )
    line = FOUR_FIFTHS, words.four_fifths_line()
    plot = RangePlot(rows, words.ratio_axis(), words.subgroup_axis(), line)
    return Chart("impact_ratio", words.ratio_title(), (plot,), words.ratio_note(shown))


def _mark(subgroup: ImpactSubgroup, is_reference: bool) -> Mark | None:
    ratio, low, high = subgroup.impact_ratio, subgroup.ratio_low, subgroup.ratio_high
    if ratio is None:
        return None
    if is_reference:
        return Mark(ratio, None, "open")
    tone: Tone = "bad" if has_overall_gap(subgroup) else "good" if is_close(subgroup) else "open"
    span = None if low is None or high is None else (low, high)
    return Mark(ratio, span, tone if subgroup.counted else "faint")


CHARTS = (impact_ratio_chart, explained_chart)
