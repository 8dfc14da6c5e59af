"""The charts of an audit of amounts. Their words are in messages/amounts/charts.jinja."""

from audit.conclude.order import amounts_to_chart
from audit.report.charts.plots import Chart, Line, LinePlot
from audit.report.charts.scale import Scale
from audit.report.context import ReportContext


def calibration_chart(context: ReportContext) -> Chart | None:
    """The mean true amount against the mean estimate, by tenths of the estimate."""
    lead, words, plots = context.case.lead, context.say.charts, []
    for each in (lead.overall, *amounts_to_chart(lead.subgroups)):
        points = tuple((tenth.estimate, tenth.outcome) for tenth in each.tenths)
        if points[1:]:
            both = Scale.over([value for point in points for value in point]).rounded()
            guide = Line("", ((both.low, both.low), (both.high, both.high)), "guide")
            line = Line("", points, "main" if each is lead.overall else "bad")
            titles = words.estimate_axis(), words.outcome_axis(), words.calibration_alt(each)
            plots.append(LinePlot((guide, line), both, both, *titles, caption=words.row_name(each)))
    if not plots:
        return None
    return Chart("calibration", words.calibration_title(), tuple(plots), words.calibration_note())


CHARTS = (calibration_chart,)
