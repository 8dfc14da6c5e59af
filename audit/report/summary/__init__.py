"""Page one, which the PDF, the HTML, the terminal, Markdown, notebooks and tickets all share.

Each task has a module here, with `questions`, `table`, `chart`, `marked`, `is_note`,
`row_since` and `FURTHER`.
"""

from dataclasses import replace
from importlib import import_module

from audit.records.schema import Assessment, Finding
from audit.report.context import ReportContext
from audit.report.summary import data_question, page_fit, time_question
from audit.report.summary.parts import Summary

FACTS = (
    "owner",
    "file",
    "tested",
    "filters",
    "second_table_filters",
    "decided",
    "stages",
    "effect",
    "protected_axes",
    "estimated_axes",
)


def build_summary(context: ReportContext) -> Summary:
    """Returns page one. A result keeps the headline and the next step that it was stored with."""
    record, say, assessment = context.record, context.say, context.record.assessment
    task = import_module(f"{__name__}.{context.task.name}")
    cautions = [found for found in record.findings if _is_caution(found, assessment)]
    rest = [found for found in record.findings if found not in cautions]
    further = [] if assessment.mistakes else [f.text for f in rest if f.code in task.FURTHER]
    hints = (say.hints.fill(f.code, {}) for f in record.findings if f.code in say.hints.sources)
    facts = (say.facts.fill(code, {}) for code in FACTS)
    summary = Summary(
        title=say.facts.title(),
        subject=say.facts.subject(),
        purpose=context.settings.model.purpose,
        facts=list(filter(None, facts)),
        status=assessment.status,
        status_words=say.status.status(assessment.status),
        advice=assessment.advice,
        verdict=say.status.advice(assessment.advice_ground),
        headline=assessment.headline,
        plain=context.word("headline", assessment.summary[1:]),
        next_step=assessment.next_step,
        policy_words=say.policy.outcome() if record.policy else None,
        policy=say.policy.explained() if record.policy else None,
        terms=say.facts.terms(),
        questions=data_question.put_first(
            context, time_question.add_questions(context, task.questions(context))
        ),
        marked=[*task.marked(context), *time_question.marked(context)],
        chart=None,
        table=task.table(context),
        caveats=[found.text for found in cautions],
        further=further,
        notes=[
            *data_question.further_concerns(context),
            *(f.text for f in rest if task.is_note(f) or f.code == "undated"),
            *filter(None, dict.fromkeys(hints)),
        ],
    )
    if assessment.mistakes:  # a chart of figures that mean nothing would be believed
        return summary
    most = page_fit.rows_beside(summary, context.settings.paper)
    later = time_question.later_rows(context, task.row_since)
    chart = task.chart(context, most - len(later))
    if context.trends.faults:  # after a shift, an average is no good news
        chart = chart.without_green(say.time.chart_title(), later)
    if assessment.answers.get("data") == "concern":
        chart = chart.without_green(say.checks.chart_title(chart.title))
    return replace(summary, chart=chart)


def _is_caution(found: Finding, assessment: Assessment) -> bool:
    """A large drift has an answer of its own."""
    is_answer = found.code == "drift" and found.severity == "warning"
    return found.code in assessment.cautions and not is_answer
