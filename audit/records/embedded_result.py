"""Reading the JSON result that is attached to a report's PDF. A PDF is untrusted input."""

import io
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from audit.errors import AuditError
from audit.records.schema import ATTACHMENT

if TYPE_CHECKING:
    from pypdf import PdfReader

END = b"%%EOF"


def read_report(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise AuditError(f"Can't read {path}: {error.strerror}. Check the path.") from None


def is_pdf(content: bytes) -> bool:
    return content.startswith(b"%PDF-")


def is_cut_short(pdf: bytes) -> bool:
    """True if the end marker is not last. Readers then show an earlier revision, in silence."""
    return not pdf.rstrip(b"\0\t\n\f\r ").endswith(END)


def whole_revisions(pdf: bytes) -> bytes:
    """Returns the PDF without a last revision that was cut short, if it has an earlier one."""
    whole, end, _ = pdf.rpartition(END)
    return whole + end + b"\n" if end and is_cut_short(pdf) else pdf


def read_result(path: Path) -> bytes:
    """The stored result in a JSON file or a PDF."""
    return result_of(read_report(path), path.name)


def result_of(file: bytes, name: str) -> bytes:
    return result_in(file, name) if is_pdf(file) else file


def result_in(pdf: bytes, name: str) -> bytes:
    if not is_pdf(pdf):
        raise AuditError(f"{name} is not a PDF. Give the PDF report that `audit run` wrote.")
    with reading(pdf, name) as reader:
        found = list(reader.attachments.get(ATTACHMENT, []))
    if len(found) != 1:
        raise AuditError(
            f"{name} is not a fairness-audit report: it does not hold one {ATTACHMENT}. Printing "
            "or converting a report removes that, so use the original PDF."
        )
    return found[0]


@contextmanager
def reading(pdf: bytes, name: str) -> Iterator["PdfReader"]:
    from pypdf import PdfReader
    from pypdf.errors import FileNotDecryptedError

    logging.getLogger("pypdf").setLevel(logging.ERROR)
    try:
        yield PdfReader(io.BytesIO(pdf))
    except FileNotDecryptedError:
        raise AuditError(
            f"{name} needs a password to open. Use the original report, or a copy without one."
        ) from None
    except Exception as error:  # pypdf raises many kinds on a damaged file
        raise AuditError(
            f"{name} can't be read as a PDF ({type(error).__name__}). Use the original report."
        ) from None
