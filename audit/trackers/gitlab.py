"""A GitLab project's issues, work items and merge requests."""

import json
import os
import re
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Self
from urllib.parse import parse_qs, quote

from audit.errors import AuditError, EnvironmentFailure
from audit.trackers.client import Client, TrackerFailure
from audit.trackers.comment_text import Notice
from audit.trackers.credentials import Credentials
from audit.trackers.destination import Address
from audit.trackers.ticket import AlreadyAttached, Ticket

# Under /groups/ are epics, which have no project to upload to.
_PAGE = re.compile(
    r"/(?!groups/)([\w.-]+(?:/[\w.-]+)+?)(?:/-)?"
    r"/(issues|issues/incident|work_items|merge_requests)/([0-9]+)(?:/|$)"
)
_UPLOAD = r"/uploads/\w+/"


@dataclass(frozen=True)
class GitLabItem(Ticket):
    project: str
    collection: str
    number: str

    tracker = "GitLab"
    address_shape = "https://HOST/GROUP/PROJECT/-/issues/12"
    token_kind = "a GitLab access token with the api scope"
    permissions = "a token with the api scope and a role that may comment on the ticket"
    # GitLab's list of uploads leaves out the secret part of each link, so a later run can't reuse
    # a stray upload, or tell it from this report on another ticket.
    upload_without_comment = (
        "The PDF is uploaded, but GitLab shows it only through the comment. Without that, the next "
        "run uploads it again and this copy stays unlinked in the project's storage."
    )

    @classmethod
    def at(cls, address: Address) -> Self | None:
        # An address can't show whether its first folder is a group or where GitLab is installed.
        prefix = f"/{os.environ.get('AUDIT_GITLAB_PREFIX', '').strip('/')}"
        if not address.path.startswith(f"{prefix}/"):
            prefix = ""
        site, query = address.origin + prefix, parse_qs(address.query)
        page = _PAGE.match(address.path.removeprefix(prefix))
        # An item that is open over a list, a board or another item is the one being looked at.
        if "show" in query and (page or "/-/" in address.path):
            project, number = _in_drawer(query["show"][-1])
            return cls(site, project, "issues", number)
        if not page:
            return None
        if task := re.fullmatch(r"[0-9]+", query.get("work_item_iid", [""])[-1]):
            return cls(site, page[1], "issues", task[0])  # as GitLab did before it had the drawer
        collection = "merge_requests" if page[2] == "merge_requests" else "issues"
        return cls(site, page[1], collection, page[3])

    @property
    def name(self) -> str:
        return f"{self.project}{'#' if self.collection == 'issues' else '!'}{self.number}"

    @property
    def _project_api(self) -> str:
        return f"/api/v4/projects/{quote(self.project, safe='')}"

    @property
    def _notes_api(self) -> str:
        return f"{self._project_api}/{self.collection}/{self.number}/notes"

    def headers(self, credentials: Credentials) -> dict[str, str]:
        return {"PRIVATE-TOKEN": credentials.token}

    def find(self, client: Client, notice: Notice) -> AlreadyAttached:
        link = re.compile(rf"\[[^\]]*\]\(\S*{_UPLOAD}{re.escape(notice.file_name)}\)")
        for text in self._notes(client):
            if notice.marker in text and (earlier := link.search(text)):
                return AlreadyAttached(earlier[0], commented=True)
        return AlreadyAttached(None, commented=False)

    def _notes(self, client: Client) -> Iterator[str]:
        page = 1
        while True:
            reply = client.request("GET", self._notes_api, params={"per_page": 100, "page": page})
            yield from (note["body"] for note in reply.json())
            # A short page is not the last: notes that the account can't see leave gaps.
            if reply.headers.get("X-Next-Page") != str(page + 1):
                return
            page += 1

    def exposure(self, client: Client) -> str | None:
        if client.get(self._project_api).get("visibility") in ("private", "internal"):
            return None
        return (
            f"{self.project} is a public project: anyone with the link can read an upload, "
            "even on a confidential issue."
        )

    def upload(self, client: Client, notice: Notice, pdf: bytes) -> str:
        reply = client.post_pdf_form(f"{self._project_api}/uploads", "file", notice.file_name, pdf)
        return str(reply["markdown"])

    def comment(self, client: Client, notice: Notice, link: str) -> None:
        try:
            client.send_json("POST", self._notes_api, {"body": self.comment_text(notice, link)})
        except TrackerFailure as failure:
            # A comment that may yet arrive must still find its PDF.
            if failure.pending or not self._withdraw(client, notice, link):
                raise
            raise EnvironmentFailure(
                f"{failure} The comment was not posted, so the upload was deleted. "
                "Running again is safe."
            ) from None

    def _withdraw(self, client: Client, notice: Notice, link: str) -> bool:
        """Deletes an upload that no comment links to. That takes a Maintainer and GitLab 17.4."""
        upload = re.search(_UPLOAD + re.escape(notice.file_name), link)
        with suppress(TrackerFailure):
            if upload and not self.find(client, notice).commented:
                return client.request("DELETE", self._project_api + upload[0]).status_code == 204
        return False


def _in_drawer(encoded: str) -> tuple[str, str]:
    """The project and number of the item in the side drawer."""
    with suppress(ValueError, LookupError, TypeError):
        # Chat programs drop the padding, and a "+" that was not escaped arrives as a space.
        item = json.loads(b64decode(encoded.replace(" ", "+") + "=="))
        if found := re.fullmatch(
            r"([\w.-]+(?:/[\w.-]+)+)#([0-9]+)", f"{item['full_path']}#{item['iid']}"
        ):
            return found[1], found[2]
    raise AuditError(
        "The address was copied with GitLab's side drawer open, and the drawer shows no project's "
        "item. Open the item on a page of its own, and copy that address."
    )
