"""A ServiceNow record with work notes, through the Attachment and Table APIs."""

import re
from dataclasses import dataclass
from typing import Self
from urllib.parse import unquote

from audit.trackers.client import Client, TrackerFailure
from audit.trackers.comment_text import Notice
from audit.trackers.credentials import Credentials
from audit.trackers.destination import Address
from audit.trackers.ticket import AlreadyAttached, Ticket

# These admit no operator of sysparm_query, which they are put into.
_TABLE = r"(?P<table>[a-z0-9_]+)"
_ID = r"(?P<id>[0-9a-f]{32})\b"
_PAGES = (
    re.compile(rf".*?[/=](?!nav_to\.){_TABLE}\.do\?(?:[^?]*?&)??sys_id={_ID}"),  # form
    re.compile(rf"/(?:now|x)/[^?]*/record/{_TABLE}/{_ID}"),  # workspace; the last is the open tab
    re.compile(rf"(?=.*[?&]table={_TABLE}(?:&|$)).*?[?&]sys_id={_ID}"),  # portal
)


@dataclass(frozen=True)
class ServiceNowRecord(Ticket):
    table: str
    sys_id: str

    tracker = "ServiceNow"
    address_shape = "https://HOST/change_request.do?sys_id=ID"
    token_kind = "the password of the ServiceNow user in AUDIT_USER, or an OAuth access token"
    permissions = "roles to attach files and to read and write the record's work notes"

    @classmethod
    def at(cls, address: Address) -> Self | None:
        # The navigation frame holds the form's address, encoded once or twice.
        target = unquote(unquote(f"{address.path}?{address.query}"))
        for shape in _PAGES:
            if page := shape.match(target):
                return cls(address.origin, page["table"], page["id"])
        return None

    @property
    def name(self) -> str:
        return f"{self.table} {self.sys_id}"

    @property
    def _api(self) -> str:
        return f"/api/now/table/{self.table}/{self.sys_id}"

    def headers(self, credentials: Credentials) -> dict[str, str]:
        return credentials.basic_or_bearer()

    def token_advice(self) -> str | None:
        return (
            "Newer instances take a password only from a user with the role "
            "snc_basic_auth_api_access. An instance's API access policy may also want an API key, "
            "which this command does not send: ask for OAuth to be allowed, and use such a token"
        )

    def find(self, client: Client, notice: Notice) -> AlreadyAttached:
        commented = notice.marker in self._work_notes(client)
        query = f"table_sys_id={self.sys_id}^file_name={notice.file_name}"
        files = client.get("/api/now/attachment", sysparm_query=query)["result"]
        uploaded = any(file["file_name"] == notice.file_name for file in files)
        return AlreadyAttached(notice.file_name if uploaded else None, commented)

    def _work_notes(self, client: Client) -> str:
        # Only the display value holds the entries; the journal's own table takes wider roles.
        reply = client.get(self._api, sysparm_fields="work_notes", sysparm_display_value="true")
        if "work_notes" not in reply["result"]:
            raise TrackerFailure(
                "The record shows this account no work notes. Use a task such as a change "
                f"request, and an account with {self.permissions}."
            )
        return str(reply["result"]["work_notes"])

    def upload(self, client: Client, notice: Notice, pdf: bytes) -> str:
        reply = client.request(
            "POST",
            "/api/now/attachment/file",
            params={
                "table_name": self.table,
                "table_sys_id": self.sys_id,
                "file_name": notice.file_name,
            },
            data=pdf,
            headers={"Content-Type": "application/pdf"},
        )
        return str(reply.json()["result"]["file_name"])

    def comment_text(self, notice: Notice, link: str) -> str:
        # Work notes are plain text but for [code] tags, which hold HTML and have no escape.
        text = re.sub(r"(?i)\[(?=/?code)", "\N{FULLWIDTH LEFT SQUARE BRACKET}", notice.summary())
        return f"{notice.opening(link)}\n\n{text}"

    def comment(self, client: Client, notice: Notice, link: str) -> None:
        note = {"work_notes": self.comment_text(notice, link)}
        client.send_json("PATCH", f"{self._api}?sysparm_fields=sys_id", note)
        # An update can succeed while dropping a field that the account may not write.
        try:
            kept = notice.marker in self._work_notes(client)
        except TrackerFailure as failure:
            raise TrackerFailure(str(failure), in_doubt=True) from None
        if not kept:
            raise TrackerFailure(
                "ServiceNow took the update but does not show the work note. "
                f"The record must be open to changes, and the account needs {self.permissions}."
            )
