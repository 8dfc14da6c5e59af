"""Issues and pull requests in Gitea, and in Forgejo, which keeps Gitea's API."""

import re
from dataclasses import dataclass
from typing import Any, Self

from audit.trackers.client import Client
from audit.trackers.comment_text import Notice
from audit.trackers.credentials import Credentials
from audit.trackers.destination import Address
from audit.trackers.ticket import AlreadyAttached, Ticket

# A folder named "-" is the mark of a GitLab address.
_PAGE = re.compile(r"(?!.*/-/)(.*?)/([\w.-]+/[\w.-]+)/(?:issues|pulls)/([0-9]+)(?:/|$)")


@dataclass(frozen=True)
class GiteaIssue(Ticket):
    repository: str
    number: str

    tracker = "Gitea or Forgejo"
    address_shape = "https://HOST/OWNER/REPO/issues/12"
    token_kind = "an access token with the write:issue scope"
    permissions = "a token with the write:issue scope and the right to edit the issue"

    @classmethod
    def at(cls, address: Address) -> Self | None:
        page = _PAGE.match(address.path)
        return cls(address.origin + page[1], page[2], page[3]) if page else None

    @property
    def name(self) -> str:
        return f"{self.repository}#{self.number}"

    @property
    def _api(self) -> str:
        return f"/api/v1/repos/{self.repository}/issues/{self.number}"

    def headers(self, credentials: Credentials) -> dict[str, str]:
        return {"Authorization": f"token {credentials.token}"}

    def find(self, client: Client, notice: Notice) -> AlreadyAttached:
        # Neither list is paged.
        files = client.get(f"{self._api}/assets")
        comments = client.get(f"{self._api}/comments")
        return AlreadyAttached(
            next((_link(file) for file in files if file["name"] == notice.file_name), None),
            any(notice.marker in comment["body"] for comment in comments),
        )

    def upload(self, client: Client, notice: Notice, pdf: bytes) -> str:
        file = client.post_pdf_form(f"{self._api}/assets", "attachment", notice.file_name, pdf)
        return _link(file)

    def comment(self, client: Client, notice: Notice, link: str) -> None:
        client.send_json("POST", f"{self._api}/comments", {"body": self.comment_text(notice, link)})


def _link(file: Any) -> str:
    return f"[{file['name']}]({file['browser_download_url']})"
