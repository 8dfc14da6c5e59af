"""Small charts by period, for everyone and the groups that matter. Words are in time.jinja."""

from collections.abc import Callable, Sequence

from audit.conclude.certainty import FOUR_FIFTHS
from audit.conclude.order import over_time_rank
from audit.records.schema import Period, Shift
from audit.report import numbers
from audit.report.charts.plots import Chart, Line, LinePlot
from audit.report.charts.scale import Scale
from audit.report.context import ReportContext

PANELS_IN_A_ROW = 4
Estimate = tuple[float | None, float | None, float | None]  # with its range


def gain_by_period(context: ReportContext) -> Chart | None:
    if not any(row.gain is not None for row in context.record.periods):
        return None
    words = context.say.time
    shifts = [shift for shift in context.trends.faults if shift.measure == "cost"]
    plots = _panels(
        context,
        lambda row: (row.gain, row.gain_low, row.gain_high),
        words.gain_axis(),
        shifts,
        context.fmt.scale,
        guide=0,
    )
    return Chart("gain_by_period", words.gain_title(shifts), plots, words.gain_note())


def flagged_by_period(context: ReportContext) -> Chart | None:
    rows, words = context.record.periods, context.say.time
    shares = [r.flagged_share for r in rows if r.axis is None and r.flagged_share is not None]
    if not shares:
        return None
    plots = _panels(
        context,
        lambda row: (row.flagged_share, row.flagged_low, row.flagged_high),
        words.flagged_axis(),
        times=100,
    )
    title = words.flagged_title(min(shares), max(shares))
    return Chart("flagged_by_period", title, plots, words.flagged_note())


def lean_by_period(context: ReportContext) -> Chart | None:
    if all(row.lean is None for row in context.record.periods):
        return None
    words = context.say.time
    shifts = [shift for shift in context.trends.faults if shift.moved["lean"].is_clear]
    times = 100 if context.case.lead.lean_scale == "share" else 1
    plots = _panels(context, lambda row: (row.lean,) * 3, words.lean_axis(), shifts, times, guide=0)
    return Chart("lean_by_period", words.lean_title(shifts), plots, words.lean_note())


def ratio_by_period(context: ReportContext) -> Chart | None:
    def estimate(row: Period) -> Estimate:
        is_reference = row.ratio_low == row.ratio_high == 1
        is_judged = row.axis and (
            context.record.kind == "impact" or context.subgroup_of(row).protected
        )
        ratio = row.impact_ratio if is_judged and not is_reference else None
        return ratio, row.ratio_low, row.ratio_high

    words = context.say.time
    shifts = [shift for shift in context.trends.faults if shift.measure == "impact_ratio"]
    plots = _panels(context, estimate, words.ratio_axis(), shifts, guide=FOUR_FIFTHS)
    if not plots:
        return None
    return Chart("ratio_by_period", words.ratio_title(shifts), plots, words.ratio_note())


def _panels(
    context: ReportContext,
    estimate: Callable[[Period], Estimate],
    title: str,
    shifts: Sequence[Shift] = (),
    times: float = 1,
    guide: float | None = None,
) -> tuple[LinePlot, ...]:
    """One row of panels, or two where more sets have shifted. All have the same scales."""
    record, words = context.record, context.say.time
    rows = [row for row in record.periods if estimate(row)[0] is not None]
    if not (record.timeline and rows):
        return ()
    periods, by_key = record.timeline.periods, {shift.key: shift for shift in shifts}
    most = PANELS_IN_A_ROW * (1 if len(shifts) < PANELS_IN_A_ROW else 2)
    ranked = sorted(rows, key=over_time_rank([*shifts, *record.assessment.marked]))
    sets = list({row.key: row for row in ranked}.items())[:most]
    figures = {
        key: {
            periods.index(row.period): [None if v is None else v * times for v in estimate(row)]
            for row in rows
            if row.key == key
        }
        for key, _ in sets
    }
    y = _scale([each for own in figures.values() for each in own.values()], guide)
    last = len(periods) - 1
    x, inset = Scale(-0.5, last + 0.5), round(last / 8)
    labels = tuple((at, numbers.period(periods[at], short=True)) for at in (inset, last - inset))
    plots = []
    for key, any_row in sets:
        shift, own = by_key.get(key), figures[key]
        start = periods.index(shift.since) if shift else len(periods)
        lines = [Line("", ((x.low, guide), (x.high, guide)), "guide")] if guide is not None else []
        parts = [at for at in own if at < start], [at for at in own if at >= start]
        for places, is_later in zip(parts, (False, True), strict=True):
            if places:
                points = tuple((at, own[at][0] or 0) for at in places)
                ranges = tuple(_within(own[at], y) for at in places)
                lines.append(Line("", points, "bad" if is_later else "main", ranges))
        caption = context.caption(any_row)
        alt, remark = words.panel_alt(title, caption), words.panel_remark(shift)
        across = words.period_axis()
        plots.append(
            LinePlot(tuple(lines), x, y, across, title, alt, None, caption, remark, labels)
        )
    return tuple(plots)


def _scale(figures: Sequence[Sequence[float | None]], guide: float | None) -> Scale:
    """A small period's long range runs off the edge, so as not to squeeze all the others."""
    values = Scale.over([guide or 0, *(each[0] or 0 for each in figures)])
    room = Scale.over([values.low, values.high], margin=0.5)
    ends = [end for each in figures for end in _within(each, room)]
    return Scale.over([values.low, values.high, *ends]).rounded()


def _within(estimate: Sequence[float | None], y: Scale) -> tuple[float, float]:
    _, low, high = estimate
    return y.low if low is None else max(low, y.low), y.high if high is None else min(high, y.high)


CHARTS = (gain_by_period, lean_by_period, ratio_by_period, flagged_by_period)
