"""The report as PDF/A-3a, with the stored result embedded."""

from audit.records.schema import ATTACHMENT
from audit.report.formats import Source, html
from audit.report.pdf import PdfRequest, render_pdf


def render(source: Source) -> bytes:
    page, created = html.for_print(source.context), source.record.provenance.created
    pdf, source.warnings[:] = render_pdf(PdfRequest(page, ATTACHMENT, source.stored, created))
    return pdf
