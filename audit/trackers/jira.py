"""Jira Cloud and Data Center, through version 2 of the REST API, which both have."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self
from urllib.parse import parse_qs

from audit.errors import AuditError
from audit.trackers.client import Client, TrackerFailure
from audit.trackers.comment_text import Notice
from audit.trackers.credentials import Credentials
from audit.trackers.destination import Address
from audit.trackers.ticket import AlreadyAttached, Ticket

_KEY = re.compile(r"[A-Za-z][A-Za-z0-9_]*-[0-9]+")
# Whatever comes before a page's own path is Data Center's context path. That is often /jira,
# which is also how some of Cloud's pages begin.
_CLOUD_PAGE = r"jira/(?:software|core|polaris|servicedesk/projects)"
_PAGE = re.compile(rf"(.*?)/(?:{_CLOUD_PAGE}|browse|issues|projects|secure|servicedesk)(?:/|$)")
_API_ADDRESS = re.compile(r"(.*?)/rest/api/\w+/issue/")
_CLOUD_SITE = ".atlassian.net"
_GATEWAY_PATH = "/ex/jira/"
# Without it, Service Management shows a comment to the customer. Other projects don't read it.
_INTERNAL = {"key": "sd.public.comment", "value": {"internal": True}}


@dataclass(frozen=True)
class JiraIssue(Ticket):
    key: str

    tracker = "Jira"
    address_shape = "https://HOST/browse/KEY-12"
    token_kind = (
        "an API token, with your e-mail address in AUDIT_USER (Jira Cloud), "
        "or a personal access token (Jira Data Center)"
    )
    permissions = "the Browse projects, Create attachments and Add comments permissions"

    @classmethod
    def at(cls, address: Address) -> Self | None:
        page = _API_ADDRESS.match(address.path) or _PAGE.match(address.path)
        key = parse_qs(address.query).get("selectedIssue", address.path.split("/"))[-1]
        return cls(address.origin + page[1], key.upper()) if page and _KEY.fullmatch(key) else None

    @property
    def name(self) -> str:
        return self.key

    @property
    def _api(self) -> str:
        return f"/rest/api/2/issue/{self.key}"

    def headers(self, credentials: Credentials) -> dict[str, str]:
        if self.site.endswith(_CLOUD_SITE) and not credentials.user:
            raise AuditError(
                "AUDIT_USER is not set, and Jira Cloud needs it. "
                f"Set it to the e-mail address of the token's owner. {self.token_advice()}."
            )
        return credentials.basic_or_bearer() | {"X-Atlassian-Token": "no-check"}

    def token_advice(self) -> str | None:
        if self.site.endswith(_CLOUD_SITE):
            return (
                "A token with scopes, or a service account's, works only with the address "
                f"https://api.atlassian.com{_GATEWAY_PATH}CLOUD_ID/browse/{self.key}; "
                f"{self.site}/_edge/tenant_info shows your CLOUD_ID"
            )
        if _GATEWAY_PATH in self.site:
            return (
                "Check the cloud id in the address, that the token has the scopes read:jira-work "
                "and write:jira-work, and that AUDIT_USER is its owner's e-mail address"
            )
        return None

    def find(self, client: Client, notice: Notice) -> AlreadyAttached:
        # The field is absent where a project's configuration hides it.
        files = client.get(self._api, fields="attachment").get("fields", {}).get("attachment") or []
        uploaded = any(file["filename"] == notice.file_name for file in files)
        commented = any(notice.marker in text for text in self._comments(client))
        return AlreadyAttached(f"[^{notice.file_name}]" if uploaded else None, commented)

    def _comments(self, client: Client) -> Iterator[str]:
        start = 0
        while True:
            page = client.get(f"{self._api}/comment", startAt=start, maxResults=100)
            yield from (comment.get("body", "") for comment in page["comments"])
            start += len(page["comments"])  # the server may cap a page below maxResults
            if not page["comments"] or start >= page["total"]:
                return

    def upload(self, client: Client, notice: Notice, pdf: bytes) -> str:
        if not client.post_pdf_form(f"{self._api}/attachments", "file", notice.file_name, pdf):
            raise TrackerFailure("Jira kept no file. Ask its administrator whether it takes PDFs.")
        return f"[^{notice.file_name}]"

    def comment_text(self, notice: Notice, link: str) -> str:
        # A noformat block has no escapes, so the tag that would end it gets a look-alike brace.
        text = re.sub(r"(?i)\{(?=noformat)", "\N{FULLWIDTH LEFT CURLY BRACKET}", notice.summary())
        return f"{notice.opening(link)}\n\n{{noformat}}\n{text}\n{{noformat}}"

    def comment(self, client: Client, notice: Notice, link: str) -> None:
        comment = {"body": self.comment_text(notice, link), "properties": [_INTERNAL]}
        client.send_json("POST", f"{self._api}/comment", comment)
