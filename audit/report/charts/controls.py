"""The chart of what explains a gap. Its words are in messages/selection/controls.jinja."""

from audit.conclude.order import largest_first
from audit.records.schema import Impact
from audit.report.charts.plots import Chart, RangePlot, RangeRow
from audit.report.charts.table_marks import Mark, Tone
from audit.report.context import ReportContext
from audit.stats.intervals import Z

MOST_CONTROLS = 12


def explained_chart(context: ReportContext) -> Chart | None:
    """Returns it for the subgroup that page one speaks of."""
    case, words = context.case, context.say.controls
    ranked = (*case.gaps, *case.doubtful_after_controls, *case.controlled)
    group = next((s for s in ranked if s.controlled), None)
    if group is None or group.controlled.trouble == "overlap":
        return None
    left, scale = group.controlled, 100 if isinstance(context.record, Impact) else 1

    def row(name: str, value: float, tone: Tone, reach: float = 0) -> RangeRow:
        span = (scale * (value - reach), scale * (value + reach)) if reach else None
        return RangeRow(name, Mark(scale * value, span, tone), words.size(value, True))

    parts = largest_first(left.explained)
    rows = [row(words.row("raw"), left.raw_gap, "bad" if group in case.gaps else "open")]
    rows += [row(words.row("control", name), part, "open") for name, part in parts[:MOST_CONTROLS]]
    if rest := parts[MOST_CONTROLS:]:
        rows.append(row(words.row("rest"), sum(part for _, part in rest), "open"))
    tone: Tone = "bad" if group in case.gaps_left else "open"
    rows.append(row(words.row("left"), left.gap_left, tone, Z * left.gap_left_error))
    plot = RangePlot(tuple(rows), words.chart_axis(), words.part_axis(), (0, words.no_gap_line()))
    return Chart("explained", words.chart_title(group), (plot,), words.chart_note())
