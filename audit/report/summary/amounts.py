"""Page one of an audit of amounts: its questions, and each group's saving and lean."""

from collections.abc import Sequence
from functools import partial

from audit.conclude import order
from audit.conclude.certainty import certainty, is_solid_loss
from audit.records.schema import AmountFigures, AmountSubgroup, Finding, Shift
from audit.report.context import ReportContext
from audit.report.summary import page_fit
from audit.report.summary.chart_layout import Bar, Chart, ChartRow, Heading, Point, Tone
from audit.report.summary.parts import MOST_IN_A_TABLE, Question, TextTable, ask
from audit.report.summary.time_question import Cells

FURTHER: set[str] = set()
TONES: dict[str, Tone] = {"better": "good", "too_small": "faint", "not_judged": "faint"}


def is_note(finding: Finding) -> bool:
    return finding.code == "dropped_rows"


def marked(context: ReportContext) -> list[str]:
    return list(map(context.names.name, context.case.mark()))


def questions(context: ReportContext) -> list[Question]:
    assessment, say = context.record.assessment, context.say
    answers, is_moot = assessment.answers, assessment.answers["overall"] == "problem"
    asked = [
        ask(say, code, answers.get(code), is_moot and answers.get(code) == "ok")
        for code in ("cheapest", "overall", "subgroups", "errors", "worse_off")
    ]
    asked.append(Question(say.answers.asks_help(), context.word("help", assessment.help)))
    return [question for question in asked if question.text]


def _shown(context: ReportContext, most: int) -> list[AmountSubgroup]:
    case = context.case
    return order.most_telling(case.lead.subgroups, [*case.mark(), *case.below[:4]], most)


def chart(context: ReportContext, most: int) -> Chart:
    return page_fit.fullest(partial(_chart, context), most)


def _chart(context: ReportContext, most: int) -> Chart:
    names, words, shown = context.names, context.say.overview, _shown(context, most)
    rows = [_row(context, "", words.everyone(), context.case.lead.overall)]
    rows += [_row(context, names.axis(s), names.group(s), s) for s in shown]
    plot, lean = (Heading(words.column(code), words.unit(code)) for code in ("saving", "lean"))
    ticks = () if any(row.mark for row in rows) else (0,)
    return Chart(words.title(), plot, [lean], rows, words.note(shown), round_values=ticks)


def _row(context: ReportContext, section: str, name: str, each: AmountFigures) -> ChartRow:
    case, say = context.case, context.say
    tone: Tone = "bad" if is_solid_loss(each) else TONES.get(certainty(each), "unsure")
    ends = (each.gain, each.gain_low, each.gain_high)
    point = _shares(ends, each.baseline) if tone != "faint" else None
    is_leaning = each in case.leaning
    lean = "" if each.evidence == "too_small" else say.phrases.off(each.lean)
    if tone == "good" and case.record.assessment.answers["overall"] == "problem":
        tone = "unsure"
    verdict = say.phrases.how_sure(each)
    return ChartRow(section, name, each.n, point, verdict, tone, [Bar(lean, None, is_leaning)])


def _shares(ends: Sequence[float], baseline: float) -> Point | None:
    return Point(*(100 * end / baseline for end in ends)) if baseline else None


def row_since(context: ReportContext, shift: Shift) -> Cells:
    lean, point = shift.moved["lean"], None
    if shift.low is not None and shift.high is not None:
        point = _shares((shift.after, shift.low, shift.high), shift.moved["baseline"].after)
    bar = Bar(context.say.phrases.off(lean.after), None, lean.is_clear)
    return point, context.say.time.verdict(shift), [bar]


def table(context: ReportContext) -> TextTable:
    words, say, shown = context.say.overview, context.say.phrases, _shown(context, MOST_IN_A_TABLE)
    named = [(words.everyone(), context.case.lead.overall)]
    rows = [
        [name, f"{s.n:,}", say.cost(s.cost), say.cost(s.baseline), say.how_sure(s), say.off(s.lean)]
        for name, s in named + [(context.names.name(s), s) for s in shown]
    ]
    columns = ["subgroup", "n", "cost", "baseline", "how_sure", "lean"]
    numeric = [column not in ("subgroup", "how_sure") for column in columns]
    return TextTable(list(map(words.column, columns)), numeric, rows, words.table_note(len(shown)))
