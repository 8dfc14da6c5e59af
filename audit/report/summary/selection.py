"""Page one of an impact report: its questions, and each ratio against the four-fifths line."""

from functools import partial

from audit.conclude import order
from audit.conclude.certainty import FOUR_FIFTHS, selection_certainty, within_certainty
from audit.conclude.selection import SelectionConclusion
from audit.records.schema import Answer, Finding, ImpactSubgroup, Selected, Shift
from audit.report import numbers
from audit.report.context import ReportContext
from audit.report.summary import page_fit
from audit.report.summary.chart_layout import Bar, Chart, ChartRow, Heading, Point, Tone
from audit.report.summary.parts import MOST_IN_A_TABLE, Question, TextTable, ask
from audit.report.summary.time_question import Cells

FURTHER: set[str] = set()
MOST_WITHIN = 4
TICKS = (FOUR_FIFTHS, 1, 0, 0.5, 2, 1.5, 0.6, 1.2)
TONES: dict[str, Tone] = {"similar": "good", "cannot_tell": "unsure"}  # any other is bad


def is_note(finding: Finding) -> bool:
    return finding.code in ("dropped_rows", "not_applied", "small_subgroups")


def marked(context: ReportContext) -> list[str]:
    return list(map(context.names.name, context.case.gaps))


def questions(context: ReportContext) -> list[Question]:
    case, say = context.case, context.say
    asked = [ask(say, "overall", case.overall_answer)]
    if context.settings.within and case.record.judged:
        asked.append(ask(say, "within_strata", case.answer_within))
    return with_last_questions(context, asked)


def with_last_questions(context: ReportContext, asked: list[Question]) -> list[Question]:
    """Controls never clear a gap, so their answer is never OK."""
    case, say = context.case, context.say
    if case.estimated:
        asked.append(ask(say, "estimated"))
    if case.controlled:
        doubt: Answer | None = "unknown" if case.controls_leave_doubt and not case.gaps else None
        asked.append(ask(say, "controls", "concern" if case.gaps_left else doubt))
    return [q for q in (*asked, ask(say, "not_judged"), ask(say, "limits")) if q.text]


def chart(context: ReportContext, most: int) -> Chart:
    return page_fit.fullest(partial(_chart, context), most)


def _chart(context: ReportContext, most: int) -> Chart:
    case: SelectionConclusion = context.case
    overall, words = case.record.overall, context.say.overview
    again = [s for s in case.compared_within if s.within][: min(MOST_WITHIN, most // 3)]
    shown = _shown(case, most - len(again))
    rows = [ChartRow("", words.everyone(), overall.n, None, "", "unsure", [_bar(overall)])]
    rows += [_row(context, subgroup) for subgroup in shown]
    rows += [_row_within(context, subgroup) for subgroup in again]
    plot, bar = Heading(words.plot(), words.plot_unit()), Heading(words.rate(), words.rate_unit())
    return Chart(words.title(), plot, [bar], rows, words.note(len(shown)), FOUR_FIFTHS, TICKS)


def _shown(case: SelectionConclusion, most: int) -> list[ImpactSubgroup]:
    """Returns those that the text names, each with its reference, and then the largest."""
    named = [each for s in case.gaps for each in (s, case.references[s.axis])]
    return order.most_telling(case.record.subgroups, [*named, *case.references.values()], most, 0)


def _bar(cases: Selected, judged: bool = True) -> Bar:
    counts = f"{numbers.brief(cases.selected)}/{numbers.brief(cases.n)}"
    return Bar(counts, cases.selected / cases.n if judged else None)


def _point(value: float | None, low: float | None, high: float | None) -> Point | None:
    return None if value is None else Point(value, low or value, high or value)


def _row(context: ReportContext, s: ImpactSubgroup) -> ChartRow:
    names, verdict = context.names, context.say.phrases.how_sure(s)
    section, name = names.axis(s), names.group(s)
    if not s.counted:
        return ChartRow(section, name, s.n, None, verdict, "faint", [_bar(s, judged=False)])
    is_reference = context.case.references.get(s.axis) is s
    tone = "unsure" if is_reference else TONES.get(selection_certainty(s), "bad")
    point, ratio = _point(s.impact_ratio, s.ratio_low, s.ratio_high), numbers.ratio(s.impact_ratio)
    return ChartRow(section, name, s.n, point, f"{ratio} {verdict}", tone, [_bar(s)])


def _row_within(context: ReportContext, s: ImpactSubgroup) -> ChartRow:
    assert s.within and s.sums
    within, names, is_alone = s.within, context.names, len(context.case.record.axes) == 1
    return ChartRow(
        context.say.overview.same_stratum(),
        names.group(s) if is_alone else names.name(s, quotes=False),
        s.sums.n,
        _point(within.ratio, within.low, within.high),
        f"{numbers.ratio(within.ratio)} {context.say.phrases.how_sure_within(s)}",
        TONES.get(within_certainty(s), "bad"),
        [Bar("", None)],
    )


def row_since(context: ReportContext, shift: Shift) -> Cells:
    verdict = f"{numbers.ratio(shift.after)} {context.say.time.verdict(shift)}"
    return _point(shift.after, shift.low, shift.high), verdict, [Bar("", shift.moved["own"].after)]


def table(context: ReportContext) -> TextTable:
    case: SelectionConclusion = context.case
    words, phrases = context.say.overview, context.say.phrases

    def counts(cases: Selected) -> list[str]:
        return [f"{cases.n:,}", f"{cases.selected:,}", numbers.percent(cases.selected / cases.n)]

    columns = ["subgroup", "n", "selected", "rate", "ratio", "range", "how_sure"]
    columns += ["within"] if context.settings.within else []
    rows = [[words.everyone(), *counts(case.record.overall), "", "", "", ""]]
    for s in _shown(case, MOST_IN_A_TABLE):
        span = "" if case.references.get(s.axis) is s else phrases.span(s.ratio_low, s.ratio_high)
        ratio, within = numbers.ratio(s.impact_ratio), s.within and numbers.ratio(s.within.ratio)
        rows.append(
            [context.names.name(s), *counts(s), ratio, span, phrases.how_sure(s), within or ""]
        )
    return TextTable(
        list(map(words.column, columns)),
        [column not in ("subgroup", "how_sure") for column in columns],
        [row[: len(columns)] for row in rows],
        words.table_note(len(rows) - 1),
    )
