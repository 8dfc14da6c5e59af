"""Gives a result the sentences that are stored with it."""

from audit.records.schema import AnyRecord
from audit.report.context import ReportContext
from audit.settings.model import Settings
from audit.text import printable


def add_text(record: AnyRecord, settings: Settings) -> AnyRecord:
    """Returns the result with the text of its findings, its headline and its next step."""
    context = ReportContext(record, settings)
    findings = tuple(
        finding.model_copy(update={"text": printable(context.word("findings", [finding]))})
        for finding in record.findings
    )
    return add_headline(context).model_copy(update={"findings": findings})


def add_headline(context: ReportContext) -> AnyRecord:
    """Returns the result with the text of its headline and its next step."""
    assessment = context.record.assessment
    words = {
        "headline": context.word("headline", assessment.summary[:1]),
        "next_step": context.word("next_steps", assessment.steps),
    }
    return context.record.model_copy(update={"assessment": assessment.model_copy(update=words)})
