"""What is filed beside a PDF, before any tracker's markup."""

import re
import textwrap
from dataclasses import dataclass

from audit.errors import AuditError

# Trackers show the text preformatted, where a long line would scroll out of sight.
WIDTH = 88


@dataclass(frozen=True)
class Notice:
    report_id: str
    result: bytes  # the JSON that the PDF holds
    status: str  # this and the policy's outcome are codes, for a registry's tags
    outcome: str | None
    lead: tuple[str, ...]  # what page one says first
    findings: tuple[str, ...]
    example: bool
    decisions: tuple[str, ...] = ()  # one for each signature
    signed_copy: str | None = None  # tells one signed copy of a report from another

    def __post_init__(self) -> None:
        # The id is read from a PDF and goes unescaped into file names, markup and queries.
        if not re.fullmatch(r"[0-9a-f]{16}", self.report_id):
            raise AuditError("The report's id is not 16 hex digits. Make the report again.")

    @property
    def file_name(self) -> str:
        if self.signed_copy:
            return f"fairness-audit-{self.report_id}-signed-{self.signed_copy}.pdf"
        return f"fairness-audit-{self.report_id}.pdf"

    @property
    def marker(self) -> str:
        """The comment's first words. Later runs look for them, so a change duplicates comments."""
        # As a word of its own the id would be looked up as a commit hash, which can crash Gitea.
        if self.signed_copy:
            return f"Signed fairness audit report (id={self.report_id}, copy={self.signed_copy})"
        return f"Fairness audit report (id={self.report_id})"

    def opening(self, link: str) -> str:
        """The comment's first lines, which hold no users' text."""
        warning = "\n\nThis report was made from example data. It says nothing about a real model."
        return f"{self.marker}: {link}{warning if self.example else ''}"

    def summary(self) -> str:
        """The comment's body. It holds users' text, which a tracker must not read as markup."""
        blocks = (
            [_wrapped(text) for text in self.lead],
            [_wrapped(text) for text in self.decisions],
            [_wrapped(text, bullet="- ") for text in self.findings],
        )
        return "\n\n".join("\n".join(block) for block in blocks if block)

    def markdown(self, link: str) -> str:
        # Unlike a fenced block, an indented one can't be closed by anything written inside it,
        # and none of its lines starts with the slash of a GitLab quick action.
        return f"{self.opening(link)}\n\n{textwrap.indent(self.summary(), '    ')}"


def one_line(text: str) -> str:
    """The text without line breaks, control codes, or surrogates that UTF-8 can't hold."""
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff]+", " ", text).strip()


def _wrapped(text: str, bullet: str = "") -> str:
    return textwrap.fill(
        one_line(text),
        WIDTH,
        initial_indent=bullet,
        subsequent_indent=" " * len(bullet),
        break_long_words=False,
        break_on_hyphens=False,
    )
