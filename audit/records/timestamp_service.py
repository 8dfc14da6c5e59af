"""Asking the RFC 3161 service that `--timestamp` names for the time. It needs the extra `sign`."""

from typing import Any

import requests
from asn1crypto import tsp
from pyhanko.sign.timestamps import TimeStamper, TimestampRequestError
from urllib3.util import parse_url

from audit.errors import AuditError, EnvironmentFailure
from audit.trackers.client import TIMEOUT, is_loopback, network_failure


class TimestampService(TimeStamper):
    """Unlike pyHanko's own client, it follows no redirect, so no other host is reached."""

    def __init__(self, address: str) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        try:
            url = parse_url(address.strip())
        except ValueError:
            url = None
        if url is None or url.scheme not in ("http", "https") or not url.host:
            raise AuditError(
                "--timestamp is not a web address. Give that of an RFC 3161 time-stamp service, "
                "starting with https:// or http://."
            )
        if url.auth and url.scheme == "http" and not is_loopback(url.host):
            raise AuditError("Plain http would expose the password in --timestamp. Use https://.")
        self._url, self.host = url.url, url.netloc or ""
        self._proxies = {"no_proxy": url.host.strip("[]")} if is_loopback(url.host) else {}

    async def async_request_tsa_response(self, req: Any) -> Any:
        try:
            reply = requests.post(
                self._url,
                req.dump(),
                headers={"Content-Type": "application/timestamp-query"},
                proxies=self._proxies,
                timeout=TIMEOUT,
                allow_redirects=False,
            )
        except (OSError, ValueError) as error:
            failure = network_failure(self.host, error)
            raise EnvironmentFailure(f"{failure} Nothing was signed.") from None
        if reply.status_code != 200:
            raise self.failure(f"HTTP {reply.status_code}")
        return tsp.TimeStampResp.load(reply.content)

    async def async_timestamp(self, message_digest: Any, md_algorithm: Any) -> Any:
        try:
            return await super().async_timestamp(message_digest, md_algorithm)
        except TimestampRequestError:
            raise self.failure("it refused the request") from None
        except (ValueError, TypeError, LookupError, AttributeError):  # from parsing the reply
            raise self.failure("its reply is something else") from None

    def failure(self, cause: str) -> EnvironmentFailure:
        return EnvironmentFailure(
            f"{self.host} gave no time stamp ({cause}), so nothing was signed. Check that "
            "--timestamp is the address of an RFC 3161 service."
        )
