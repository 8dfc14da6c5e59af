"""Attaching to a ticket: look at it, then add whichever of the PDF and the comment it lacks."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import ClassVar

from audit.errors import AuditError, EnvironmentFailure
from audit.trackers.client import Client, TrackerFailure
from audit.trackers.comment_text import Notice
from audit.trackers.credentials import Credentials
from audit.trackers.destination import TrackerDestination

_NOTHING_SENT = "Nothing was sent to the ticket."


@dataclass(frozen=True)
class AlreadyAttached:
    """What earlier runs left on the ticket."""

    link: str | None  # to the uploaded PDF, in the tracker's markup
    commented: bool


@dataclass(frozen=True)
class Ticket(TrackerDestination):
    token_kind: ClassVar[str]
    permissions: ClassVar[str]
    upload_without_comment: ClassVar[str] = "The PDF is on the ticket."

    @property
    @abstractmethod
    def name(self) -> str: ...

    @abstractmethod
    def headers(self, credentials: Credentials) -> dict[str, str]: ...

    @abstractmethod
    def find(self, client: Client, notice: Notice) -> AlreadyAttached: ...

    @abstractmethod
    def upload(self, client: Client, notice: Notice, pdf: bytes) -> str:
        """Returns a link to the PDF, in the tracker's markup."""

    def comment_text(self, notice: Notice, link: str) -> str:
        """The comment in the tracker's markup, which is Markdown unless a tracker has its own."""
        return notice.markdown(link)

    @abstractmethod
    def comment(self, client: Client, notice: Notice, link: str) -> None: ...

    def exposure(self, client: Client) -> str | None:
        """A warning, if an upload could be read by people who can't read the ticket."""
        return None

    def token_advice(self) -> str | None:
        """Advice on why this site may reject a token that is still valid, if there is any."""
        return None

    def preview(self, pdf: bytes, notice: Notice) -> list[str]:
        return [
            self._heading,
            f"Would upload {_sized(pdf, notice)} and post this comment, "
            "unless they are already there:",
            "",
            *self.comment_text(notice, notice.file_name).splitlines(),
        ]

    def attach(self, pdf: bytes, notice: Notice, confirm: Callable[[str], bool]) -> list[str]:
        credentials = Credentials.from_environment(self.token_kind)
        headers, advice = self.headers(credentials), self.token_advice()
        client = Client(self.site, headers, credentials.redact, self.permissions, advice)
        with closing(client):
            with _on_failure(_NOTHING_SENT):
                found = self.find(client, notice)
                warning = None if found.link else self.exposure(client)
            if warning and not confirm(warning):
                raise AuditError(f"{warning} {_NOTHING_SENT} To upload anyway, pass --yes.")
            with _on_failure(
                "The PDF was not uploaded, and no comment was posted.",
                in_doubt="The PDF may have been uploaded; no comment was posted.",
            ):
                link = found.link or self.upload(client, notice, pdf)
            with _on_failure(
                f"{self.upload_without_comment} The comment was not posted.",
                in_doubt=f"{self.upload_without_comment} The comment may not have been posted.",
            ):
                if not found.commented:
                    self.comment(client, notice, link)
        uploaded = f"Uploaded {_sized(pdf, notice)}."
        return [
            self._heading,
            f"{notice.file_name} was already there." if found.link else uploaded,
            "The comment was already there." if found.commented else "Posted the comment.",
        ]

    @property
    def _heading(self) -> str:
        return f"Ticket: {self.name} at {self.site} ({self.tracker})"


def _sized(pdf: bytes, notice: Notice) -> str:
    return f"{notice.file_name} ({len(pdf):,} bytes)"


@contextmanager
def _on_failure(state: str, in_doubt: str | None = None) -> Iterator[None]:
    """Adds to a failure's message what has, or has not, been left on the ticket."""
    try:
        try:
            yield
        except (AttributeError, LookupError, TypeError) as error:  # JSON of another shape
            raise TrackerFailure(
                "The reply is not what this tracker's API sends. Check the address and --tracker.",
                in_doubt=True,
            ) from error
    except TrackerFailure as failure:
        left = in_doubt if in_doubt and failure.in_doubt else state
        raise EnvironmentFailure(f"{failure} {left} Running again is safe.") from failure
