"""HTML to PDF/A-3a, by WeasyPrint."""

import contextlib
import io
import logging
import sys
import threading
from collections.abc import Iterator
from contextvars import ContextVar
from datetime import UTC, datetime
from importlib import resources
from typing import Any

from audit.errors import EnvironmentFailure
from audit.text import printable, shorten

INSTALL_PANGO = {
    "darwin": "brew install pango, and then "
    'export DYLD_FALLBACK_LIBRARY_PATH="$(brew --prefix)/lib:$DYLD_FALLBACK_LIBRARY_PATH"',
    "win32": "in MSYS2, pacman -S mingw-w64-ucrt-x86_64-pango",
    "linux": "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 "
    "(on Fedora: sudo dnf install pango)",
}
_may_redirect = ContextVar("may_redirect", default=False)


def warm_up() -> None:
    """Loads WeasyPrint, and has it find the fonts."""
    render_pdf("<p>a</p>", "a", b"", datetime.now(UTC))


class _Complaints(logging.Handler):
    """WeasyPrint only logs what it could not draw, and the user must hear of it."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.characters: dict[str, None] = {}
        self.failures: list[str] = []
        thread = threading.get_ident()  # another thread may be drawing another report
        self.addFilter(lambda _: threading.get_ident() == thread)

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if ".notdef" in message:
            self.characters[message.partition("fonts: ")[2]] = None
        elif record.levelno >= logging.ERROR:
            self.failures.append(shorten(printable(message), 200))

    def warnings(self) -> list[str]:
        said = [f"Part of the PDF could not be drawn: {failure}" for failure in self.failures]
        if self.characters:
            said.append(
                f"No installed font has {shorten(', '.join(self.characters), 120)}. The PDF shows "
                "boxes there and is not valid PDF/A. Install a font for that script, such as "
                "Noto, and run again."
            )
        return said


@contextlib.contextmanager
def hiding_the_banner() -> Iterator[None]:
    """WeasyPrint prints one when Pango is missing. Only the command may redirect its streams."""
    token = _may_redirect.set(True)
    try:
        yield
    finally:
        _may_redirect.reset(token)


def load_weasyprint() -> Any:
    quiet = contextlib.redirect_stdout(io.StringIO())
    try:
        with quiet if _may_redirect.get() else contextlib.nullcontext():
            import weasyprint
        # An older Pango loads, and fails at the first line of text for want of this function.
        weasyprint.text.ffi.pango.pango_context_set_round_glyph_positions  # noqa: B018
    except (OSError, AttributeError):
        line = INSTALL_PANGO.get(sys.platform, "install the pango package")
        raise EnvironmentFailure(
            "A PDF needs the Pango library, which is missing or older than 1.44. "
            f"Install it: {line}"
        ) from None
    return weasyprint


@contextlib.contextmanager
def loaded_fonts(weasyprint: Any) -> Iterator[Any]:
    """WeasyPrint removes its copies of them only as garbage, which the command never collects."""
    fonts = weasyprint.text.fonts.FontConfiguration()
    try:
        yield fonts
    finally:
        fonts.__del__()


def render_pdf(
    page: str, name: str, attachment: bytes, created: datetime
) -> tuple[bytes, list[str]]:
    """The PDF, and warnings of what it could not show. `name` is the attachment's."""
    weasyprint = load_weasyprint()
    complaints, logger = _Complaints(), logging.getLogger("weasyprint")
    logger.addHandler(complaints)
    try:
        result = weasyprint.Attachment(
            file_obj=io.BytesIO(attachment),
            name=name,
            description="The stored result from which this report was drawn",
            created=created,
            modified=created,
            relationship="Data",
        )
        with loaded_fonts(weasyprint) as fonts:
            pdf: bytes = _lay_out(weasyprint, page, fonts).write_pdf(
                pdf_variant="pdf/a-3a", pdf_tags=True, attachments=[result]
            )
    finally:
        logger.removeHandler(complaints)
    return pdf, complaints.warnings()


def _lay_out(weasyprint: Any, page: str, fonts: Any) -> Any:
    # Only our own templates name anything to load: the fonts.
    fetcher = weasyprint.urls.URLFetcher(allowed_protocols={"file"})
    source = weasyprint.HTML(string=page, url_fetcher=fetcher)
    defaults = (resources.files("audit.templates") / "defaults.css").read_text(encoding="utf-8")
    source._ua_stylesheets = lambda *_, **__: [weasyprint.CSS(string=defaults)]
    return source.render(font_config=fonts, pdf_variant="pdf/a-3a", pdf_tags=True)
