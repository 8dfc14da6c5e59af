"""From an address as a browser shows it to a destination.

No message repeats the address, which may hold a token.
"""

import re
from pkgutil import resolve_name

from urllib3.util import parse_url

from audit.errors import AuditError
from audit.trackers.client import is_loopback
from audit.trackers.destination import Address, TrackerDestination

# Tried in this order. Gitea precedes GitLab because GitLab's old addresses look like Gitea's.
TRACKERS = {
    "mlflow": "audit.trackers.mlflow:MLflowEntry",
    "jira": "audit.trackers.jira:JiraIssue",
    "servicenow": "audit.trackers.servicenow:ServiceNowRecord",
    "gitea": "audit.trackers.gitea:GiteaIssue",
    "forgejo": "audit.trackers.gitea:GiteaIssue",
    "gitlab": "audit.trackers.gitlab:GitLabItem",
}
_GITHUB_HOST = re.compile(r"(.+\.)?(github|ghe)\.com")
_GITHUB_PULL_REQUEST = re.compile(r"/[^/]+/[^/]+/pull/[0-9]+")


def destination_at(url: str, tracker: str | None = None) -> TrackerDestination:
    if tracker is not None and tracker.lower() not in TRACKERS:
        raise AuditError(f"Unknown tracker {tracker!r}. Use one of {', '.join(sorted(TRACKERS))}.")
    names = [TRACKERS[tracker.lower()]] if tracker else list(dict.fromkeys(TRACKERS.values()))
    kinds: list[type[TrackerDestination]] = [resolve_name(name) for name in names]
    address = _checked(url)
    for kind in kinds:
        if destination := kind.at(address):
            _refuse_plain_http(destination)
            return destination
    shapes = "; ".join(f"{kind.address_shape} ({kind.tracker})" for kind in kinds)
    raise AuditError(
        "The address does not name a ticket, run or model version. Open it on a page of its own "
        f"and copy that address, which looks like {shapes}."
    )


def _refuse_plain_http(destination: TrackerDestination) -> None:
    url = parse_url(destination.site)
    if url.scheme == "http" and not is_loopback(url.host or "") and destination.sends_credentials():
        raise AuditError(
            f"Plain http would expose the token or password on its way to {url.host}. "
            "Use an https:// address."
        )


def _checked(text: str) -> Address:
    try:
        # The parser that makes the connection, so that the host checked is the host reached.
        url = parse_url(text.strip())
    except ValueError:
        url = None
    if url is None or url.scheme not in ("http", "https") or not url.host:
        raise AuditError("That is not a web address. Copy the ticket's, starting with https://.")
    path = (url.path or "").rstrip("/")
    if url.auth:
        raise AuditError(
            "The address holds a user name or password. "
            "Take it out, and set AUDIT_USER and AUDIT_TOKEN instead, or MLflow's own variables."
        )
    if _GITHUB_HOST.fullmatch(url.host) or _GITHUB_PULL_REQUEST.match(path):
        raise AuditError(
            "GitHub has no API for attaching a PDF. Write the report with `audit run --format md` "
            "and paste that into a comment, or drag the PDF there in the browser."
        )
    return Address(f"{url.scheme}://{url.netloc}", path, url.query or "", url.fragment or "")
