"""The chart of a comparison's search. Its words are in messages/outcomes/alternatives.jinja."""

from audit.conclude.order import best_alternatives
from audit.records.schema import Comparison
from audit.report.charts.plots import Chart, Line, LinePlot
from audit.report.charts.scale import Scale
from audit.report.context import ReportContext
from audit.text import printable


def alternatives_chart(context: ReportContext) -> Chart | None:
    """Each model's cost against its lowest protected ratio, numbered as in the table."""
    record, words, scale = context.record, context.say.alternatives, context.fmt.scale
    if not (isinstance(record, Comparison) and (found := record.alternatives)):
        return None
    champion = ((found.lowest_ratio, found.cost * scale),)
    lines = [Line("C", champion, "bad", name=f"C {printable(record.champion)}")]
    for number, each in enumerate(best_alternatives(found), 1):
        point, name = ((each.lowest_ratio, each.cost * scale),), printable(each.model)
        lines.append(Line(str(number), point, "main" if each.fairer else "second", name=name))
    across, up = zip(*(line.points[0] for line in lines), strict=True)
    x, y = (Scale.over(values, margin=0.15).rounded() for values in (across, up))
    titles = words.ratio_axis(), words.cost_axis(), words.title()
    plot = LinePlot(tuple(lines), x, y, *titles, is_scatter=True)
    return Chart("alternatives", words.title(), (plot,), words.note())
