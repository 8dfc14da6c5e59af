"""The report as PDF/A-3a, with the stored result embedded."""

from audit.records.schema import ATTACHMENT
from audit.report import second_process
from audit.report.formats import Source, html
from audit.report.pdf import render_pdf


def render(source: Source) -> bytes:
    page, created = html.for_print(source.context), source.record.provenance.created
    pdf, warnings = second_process.call(render_pdf, page, ATTACHMENT, source.stored, created)
    source.warnings = warnings
    return pdf
