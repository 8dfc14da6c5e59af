"""Page one of an impact report on amounts: its questions, and each mean against the reference's."""

from functools import partial

from audit.conclude import order
from audit.conclude.certainty import amount_certainty
from audit.records.schema import AmountGroup
from audit.report.context import ReportContext
from audit.report.summary import page_fit, selection
from audit.report.summary.chart_layout import Bar, Chart, ChartRow, Heading, Point
from audit.report.summary.parts import MOST_IN_A_TABLE, Question, TextTable, ask

FURTHER, is_note, marked, row_since = selection.FURTHER, selection.is_note, selection.marked, None
COLUMNS = ("subgroup", "n", "mean", "gap", "range", "standardised", "how_sure")


def questions(context: ReportContext) -> list[Question]:
    first = ask(context.say, "overall", context.case.overall_answer)
    return selection.with_last_questions(context, [first])


def chart(context: ReportContext, most: int) -> Chart:
    return page_fit.fullest(partial(_chart, context), most)


def _chart(context: ReportContext, most: int) -> Chart:
    overall, words, shown = context.case.record.overall, context.say.overview, _shown(context, most)
    mean = Bar(context.say.phrases.amount(overall.mean), None)
    rows = [ChartRow("", words.everyone(), overall.n, None, "", "unsure", [mean])]
    rows += [_row(context, group) for group in shown]
    plot, bar = Heading(words.plot(), words.plot_unit()), Heading(words.rate(), words.rate_unit())
    is_good = context.settings.high_is == "favourable"
    return Chart(words.title(), plot, [bar], rows, words.note(len(shown)), high_is_good=is_good)


def _shown(context: ReportContext, most: int) -> list[AmountGroup]:
    case = context.case
    named = [
        each for s in (*case.gaps, *case.ranked[:1]) for each in (s, case.references.get(s.axis, s))
    ]
    return order.most_telling(case.record.subgroups, [*named, *case.references.values()], most, 0)


def _row(context: ReportContext, s: AmountGroup) -> ChartRow:
    names, phrases = context.names, context.say.phrases
    point = Point(s.difference or 0, s.low or 0, s.high or 0) if s.counted else None
    tone = selection.TONES.get(amount_certainty(s), "bad") if s.counted else "faint"
    mean = Bar(phrases.amount(s.mean), None)
    return ChartRow(names.axis(s), names.group(s), s.n, point, phrases.how_sure(s), tone, [mean])


def table(context: ReportContext) -> TextTable:
    overall, words, phrases = context.case.record.overall, context.say.overview, context.say.phrases
    rows = [[words.everyone(), f"{overall.n:,}", phrases.amount(overall.mean), "", "", "", ""]]
    for s in _shown(context, MOST_IN_A_TABLE):
        gap = ["", "", ""]
        if s.difference is not None:
            gap = [
                phrases.amount(s.difference, True),
                words.range(s),
                phrases.standard(s.standardised),
            ]
        own = [context.names.name(s), f"{s.n:,}", phrases.amount(s.mean)]
        rows.append([*own, *gap, phrases.how_sure(s)])
    numeric = [column not in ("subgroup", "how_sure") for column in COLUMNS]
    return TextTable([*map(words.column, COLUMNS)], numeric, rows, words.table_note(len(rows) - 1))
