"""JSON over HTTP to one tracker, with every failure turned into a cause and a fix."""

import ipaddress
import ssl
from collections.abc import Callable, Iterator, Mapping
from typing import Any
from urllib.request import proxy_bypass

import requests
import urllib3
from requests.adapters import HTTPAdapter
from urllib3 import exceptions
from urllib3.util import parse_url

from audit.errors import EnvironmentFailure
from audit.trackers.comment_text import one_line
from audit.version import VERSION


class TrackerFailure(EnvironmentFailure):
    """`in_doubt`: the tracker may have acted all the same. `pending`: it may yet do so."""

    def __init__(self, message: str, *, in_doubt: bool = False, pending: bool = False) -> None:
        super().__init__(message)
        self.in_doubt = in_doubt or pending
        self.pending = pending


class _Retry(urllib3.Retry):
    def is_retry(self, method: str, status_code: int, has_retry_after: bool = False) -> bool:
        # A rate-limited request was not carried out, so even a write can go again.
        return status_code == 429 or super().is_retry(method, status_code, has_retry_after)

    def parse_retry_after(self, retry_after: str) -> float:
        try:
            return super().parse_retry_after(retry_after)
        except exceptions.InvalidHeader:
            return 0  # falls back to the usual backoff


TIMEOUT = (10, 60)  # seconds to connect, and to wait for an answer
RETRY = _Retry(
    total=3,
    allowed_methods={"GET"},  # a write whose reply was lost may have been carried out
    other=0,  # TLS errors, which can also strike after a write went out
    status_forcelist={502, 503, 504},
    backoff_factor=1,
    retry_after_max=60,
    raise_on_status=False,
)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


class _Session(requests.Session):
    def get_redirect_target(self, resp: requests.Response) -> None:
        """The token never follows a redirect."""


class Client:
    def __init__(
        self,
        site: str,
        headers: Mapping[str, str],
        redact: Callable[[str], str],
        permissions: str,
        token_advice: str | None,
    ) -> None:
        url = parse_url(site)
        self._site, self._host, host = site, url.netloc or "", url.host or ""
        self._redact, self._permissions, self._token_advice = redact, permissions, token_advice
        # requests misses a NO_PROXY entry whose port is the default or follows an IP address.
        direct = is_loopback(host) or proxy_bypass(f"{host}:{url.port or 443}")
        self._proxies = {"no_proxy": host.strip("[]")} if direct else {}
        self._session = session = _Session()
        session.headers.update(
            {"Accept": "application/json", "User-Agent": f"fairness-audit/{VERSION}", **headers}
        )
        session.auth = lambda request: request  # or a login from ~/.netrc replaces the token
        trusted = ssl.get_default_verify_paths()  # SSL_CERT_FILE, or the machine's authorities
        session.verify = trusted.cafile or trusted.capath or True
        session.mount(f"{url.scheme}://", HTTPAdapter(max_retries=RETRY))

    def close(self) -> None:
        self._session.close()

    def get(self, path: str, **query: str | int) -> Any:
        return self.request("GET", path, params=query).json()

    def send_json(self, method: str, path: str, content: Mapping[str, Any]) -> Any:
        return self.request(method, path, json=content).json()

    def post_pdf_form(self, path: str, field: str, file_name: str, pdf: bytes) -> Any:
        return self.request("POST", path, files={field: (file_name, pdf, "application/pdf")}).json()

    def request(self, method: str, path: str, **content: Any) -> requests.Response:
        """A successful reply, which holds JSON unless it answers a DELETE."""
        try:
            reply = self._session.request(
                method, self._site + path, proxies=self._proxies, timeout=TIMEOUT, **content
            )
        except (OSError, exceptions.HTTPError) as error:
            # Not chained: these errors can quote what the server sent, which may be the token.
            raise network_failure(self._host, error) from None
        status = reply.status_code
        if not 200 <= status < 300:
            refusal = self._refusal(reply)
            raise TrackerFailure(refusal, in_doubt=status >= 500, pending=status == 504)
        if method != "DELETE" and _json_or_none(reply) is None:
            raise TrackerFailure(
                f"{self._host} answered with something other than JSON, probably a login page. "
                "Check AUDIT_TOKEN, and that single sign-on lets API requests through.",
                in_doubt=True,
            )
        return reply

    def _refusal(self, reply: requests.Response) -> str:
        match reply.status_code:
            case 401:
                cause = "did not accept the credentials"
                fix = "Check that AUDIT_TOKEN is current, and AUDIT_USER if you use it"
            case 403:
                cause, fix = "refused the request", f"The account needs {self._permissions}"
            case 404:
                cause = "has no such ticket, or hides it from this account"
                fix = f"Check the address and AUDIT_TOKEN; the account needs {self._permissions}"
            case 413:
                cause = "refused the request as too large"
                fix = "Ask its administrator to raise the limit on attachments"
            case 429:
                cause, fix = "is still limiting requests", "Wait a few minutes"
            case status if 300 <= status < 400:
                target = self._quoted(reply.headers.get("Location", "").partition("?")[0])
                cause = f"redirected to {target}, and the token never follows a redirect"
                fix = "If the ticket moved, use its new address; otherwise check AUDIT_TOKEN"
            case status if status >= 500:
                cause, fix = "failed", "Try again later"
            case _:
                cause = "rejected the request"
                fix = "Check that the ticket takes comments and PDF attachments"
        said = self._quoted("; ".join(_texts_in(_json_or_none(reply))))
        detail = f"HTTP {reply.status_code}: {said}" if said else f"HTTP {reply.status_code}"
        if self._token_advice and reply.status_code in (401, 404):
            fix = f"{fix}. {self._token_advice}"
        return f"{self._host} {cause} ({detail}). {fix}."

    def _quoted(self, servers_text: str) -> str:
        # Redacted before it is cut, so that no part of a token is left at the end.
        return one_line(self._redact(servers_text))[:200]


def network_failure(host: str, error: Exception) -> TrackerFailure:
    """Why a request got no answer, from the error that `requests` raised."""
    cause = next(iter(error.args), None)
    match cause.reason if isinstance(cause, exceptions.MaxRetryError) else cause:
        case exceptions.ProxyError():
            return TrackerFailure(
                f"The proxy gave no connection to {host}. Check HTTPS_PROXY and NO_PROXY.",
                pending=True,
            )
        case exceptions.ConnectTimeoutError():  # also a refused connection or an unknown name
            return TrackerFailure(
                f"Could not connect to {host}. Check the address and your network."
            )
        case exceptions.SSLError() as reason:
            return TrackerFailure(
                f"The secure connection to {host} failed ({reason}). If it uses your company's "
                "own certificate authority, name that in REQUESTS_CA_BUNDLE.",
                pending=True,
            )
        case exceptions.ReadTimeoutError():
            return TrackerFailure(f"{host} took too long to answer. Try again later.", pending=True)
    if isinstance(error, ValueError):  # the ticket's own address was parsed long before
        return TrackerFailure(
            "HTTPS_PROXY or ALL_PROXY is not an HTTP proxy's address. Set it to http://HOST:PORT."
        )
    if not isinstance(error, requests.RequestException):
        return TrackerFailure("REQUESTS_CA_BUNDLE or CURL_CA_BUNDLE names no file. Correct it.")
    return TrackerFailure(f"The connection to {host} was lost. Check your network.", pending=True)


def _json_or_none(reply: requests.Response) -> Any:
    try:
        return reply.json()
    except ValueError:
        return None


def _texts_in(content: object) -> Iterator[str]:
    """Each tracker nests its explanation differently."""
    if isinstance(content, dict):
        yield from _texts_in([value for key, value in content.items() if key != "url"])
    elif isinstance(content, list):
        for item in content:
            yield from _texts_in(item)
    elif isinstance(content, str) and content:
        yield content
