"""The charts of audits and comparisons. Their words are in messages/outcomes/charts.jinja."""

from functools import partial

from audit.conclude import order
from audit.conclude.outcomes import score_faults
from audit.conclude.outcomes.remedy_verdicts import lasting_gap
from audit.records.schema import Figures, Structure, SweepPoint
from audit.report.charts.alternatives import alternatives_chart
from audit.report.charts.plots import MOST_ROWS, Chart, Line, LinePlot, RangePlot, RangeRow
from audit.report.charts.scale import Scale
from audit.report.charts.table_marks import gain_mark
from audit.report.context import ReportContext
from audit.report.row_limit import select
from audit.stats.reliability import band_ranges

PANELS_IN_A_ROW = 4


def gain_chart(context: ReportContext) -> Chart:
    lead, say = context.fmt.structure, context.say
    places = {s.key: place for place, s in enumerate(context.case.subgroups_of())}
    shown = select(
        lead.subgroups,
        MOST_ROWS,
        lambda s: (places.get(s.key, len(places)), order.loss_rank(s, lead)),
    )
    rows = tuple(
        RangeRow(
            say.charts.row_name(each),
            gain_mark(each, context.fmt.scale),
            say.phrases.how_sure(each),
        )
        for each in [lead.overall, *shown.rows]
    )
    words = say.charts
    plot = RangePlot(rows, words.gain_axis(), words.subgroup_axis(), (0, words.baseline_line()))
    return Chart("gain", words.gain_title(), (plot,), words.gain_note(shown))


def calibration_chart(context: ReportContext) -> Chart | None:
    """Returns a row of panels, or two rows where more subgroups are suspect."""
    lead, words = context.fmt.structure, context.say.charts
    if len(lead.overall.reliability) < 2:
        return None
    drawable = [subgroup for subgroup in lead.counted if subgroup.reliability]
    rows = 1 if sum(map(score_faults.is_suspect, drawable)) < PANELS_IN_A_ROW else 2
    rank = partial(score_faults.calibration_rank, structure=lead)
    shown = select(drawable, rows * PANELS_IN_A_ROW - 1, rank)
    sets: list[Figures] = [lead.overall, *shown.rows]
    curves = [_curve(each) for each in sets]
    across = [score for curve in curves for score, _ in curve.points]
    y = Scale(0, max(high for curve in curves for _, high in curve.ranges)).rounded()
    if lead.overall.calibration:
        x = Scale(0, max(*across, y.high / 100)).rounded()
        y = Scale(0, 100 * x.high)
        guide = Line("", ((0, 0), (x.high, y.high)), "guide")
    else:
        x, guide = Scale.over(across).rounded(), Line("", curves[0].points, "guide")
    plots = tuple(
        LinePlot(
            (guide, curve),
            x,
            y,
            words.score_axis(),
            words.positive_axis(),
            words.calibration_alt(each),
            caption=words.row_name(each),
            remark=words.calibration_remark(each),
        )
        for each, curve in zip(sets, curves, strict=True)
    )
    title = words.calibration_title(score_faults.miscalibrated(lead))
    return Chart("calibration", title, plots, words.calibration_note(shown))


def _curve(figures: Figures) -> Line:
    is_off = figures.calibration and figures.calibration.miscalibrated
    points = tuple((point.score, 100 * point.rate) for point in figures.reliability)
    ranges = tuple((100 * low, 100 * high) for low, high in band_ranges(figures))
    return Line("", points, "bad" if is_off else "main", ranges)


def thresholds_priced(lead: Structure) -> list[SweepPoint]:
    """Returns those that were tried and the one in use, from low to high."""
    used, points = lead.threshold.value, {point.threshold: point for point in lead.sweep}
    if used is not None and used not in points:
        points[used] = SweepPoint(
            threshold=used,
            validation_cost=None,
            test_cost=lead.overall.cost,
            flagged_share=lead.overall.flagged_share,
        )
    return [points[threshold] for threshold in sorted(points)]


def threshold_chart(context: ReportContext) -> Chart | None:
    lead, scale, words = context.fmt.structure, context.fmt.scale, context.say.charts
    if not lead.sweep:
        return None
    points = thresholds_priced(lead)
    test = tuple((p.threshold, p.test_cost * scale) for p in points)
    baseline = tuple((p.threshold, lead.overall.baseline * scale) for p in points)
    validation = tuple(
        (p.threshold, p.validation_cost * scale) for p in points if p.validation_cost is not None
    )
    lines = [
        Line(words.test_line(), test, "main"),
        Line(words.baseline_line(), baseline, "guide"),
        Line(words.validation_line(), validation, "second"),
    ]
    plot = _by_threshold(context, lines, words.cost_axis(), words.threshold_alt(points))
    return Chart("threshold", words.threshold_title(points), (plot,), words.threshold_note())


def trade_off_chart(context: ReportContext) -> Chart | None:
    lead, words = context.fmt.structure, context.say.charts
    if not (found := lead.trade_off) or len(found.points) < 2:
        return None
    own = tuple((p.threshold, 100 * p.rate) for p in found.points)
    rest = tuple((p.threshold, 100 * p.rest_rate) for p in found.points)
    lines = [
        Line(words.group_line(), own, "bad", name=words.row_name(found)),
        Line(words.rival_line(), rest, "second"),
    ]
    plot = _by_threshold(context, lines, words.error_axis(), words.trade_off_alt())
    title = words.trade_off_title(*lasting_gap(lead))
    return Chart("trade_off", title, (plot,), words.trade_off_note())


def _by_threshold(context: ReportContext, lines: list[Line], y_title: str, alt: str) -> LinePlot:
    used, words = context.fmt.structure.threshold.value, context.say.charts
    marked = None if used is None else (used, words.in_use())
    across = sorted(x for line in lines for x, _ in line.points)
    x = Scale.over([*across, *(marked or ())[:1]])
    is_crowded = x.low > 0 and across[len(across) // 4] < x.high / 20
    x = Scale(x.low, x.high, logarithmic=is_crowded)
    y = Scale.over([y for line in lines for _, y in line.points], margin=0.08)
    drawn = tuple(line for line in lines if line.points)
    return LinePlot(drawn, x, y, words.threshold_axis(), y_title, alt, marked)


CHARTS = (gain_chart, calibration_chart, threshold_chart, trade_off_chart, alternatives_chart)
