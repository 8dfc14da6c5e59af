"""Page one's questions about change, and the chart's rows for the cases since a shift."""

from collections.abc import Callable, Sequence

from audit.records.schema import Shift
from audit.report.context import ReportContext
from audit.report.summary.chart_layout import Bar, ChartRow, Point
from audit.report.summary.parts import Question, ask, in_doubt

MOST_ROWS = 2
Cells = tuple[Point | None, str, Sequence[Bar]]  # a row's mark, verdict and rates


def add_questions(context: ReportContext, others: Sequence[Question]) -> list[Question]:
    """Returns the task's questions and these. After a shift, a good answer is only an average."""
    say, trends, assessment = context.say, context.trends, context.record.assessment
    if assessment.mistakes:
        return list(others)
    if trends.faults:
        others = [
            q._replace(text=say.time.on_average(q.text)) if q.answer == "ok" else q
            for q in in_doubt(say, others)
        ]
    own = [ask(say, "time", assessment.answers["time"])] if trends.timeline else []
    later = [("previous", "changes")] if trends.changes and not trends.own_changes else []
    later += [("approval", "approval")] if trends.since_approval else []
    judged = [question for question in others if question.answer]
    return [
        *(own + judged if trends.faults else judged + own),
        *(ask(say, code, assessment.answers.get(name)) for code, name in later),
        *(question for question in others if not question.answer),
    ]


def marked(context: ReportContext) -> list[str]:
    named = (name for each in context.trends.declines for name in each.subgroups)
    return [context.names.name(context.subgroup_of(name)) for name in named]


def later_rows(
    context: ReportContext, row_since: Callable[[ReportContext, Shift], Cells | None]
) -> list[ChartRow]:
    rows = []
    for shift in context.trends.faults[:MOST_ROWS]:
        if cells := row_since(context, shift):
            mark, verdict, bars = cells
            section, name = context.say.time.section(shift), context.caption(shift)
            rows.append(ChartRow(section, name, shift.n, mark, verdict, "bad", bars))
    return rows
