"""Proxies, certificates, and connections that fail."""

import socket
import ssl

import pytest
import trustme

from audit.errors import EnvironmentFailure
from tests.trackers.samples import attach_to, send
from tests.trackers.servers import TOKEN, Jira

REMOTE = "https://tracker.invalid/browse/RISK-7"


def test_a_remote_host_is_tunnelled_through_the_proxy(other_server, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", other_server.origin.replace("//", "//me:p%40ss@"))
    with pytest.raises(EnvironmentFailure, match="Check HTTPS_PROXY"):
        attach_to(REMOTE)
    (request,) = other_server.requests
    assert (request.method, request.path) == ("CONNECT", "tracker.invalid:443")
    assert request.headers["Proxy-Authorization"] == "Basic bWU6cEBzcw=="
    assert TOKEN not in str(request.headers)


def test_no_proxy_is_honoured(other_server, monkeypatch, lookups):
    monkeypatch.setenv("HTTPS_PROXY", other_server.origin)
    monkeypatch.setenv("NO_PROXY", ".invalid")
    with pytest.raises(EnvironmentFailure, match=r"Could not connect.*Nothing was sent"):
        attach_to(REMOTE)
    assert set(lookups) == {"tracker.invalid"}


@pytest.fixture
def secure(tmp_path):
    """A Jira whose certificate comes from an authority of its own."""
    authority, context, jira = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), Jira()
    authority.issue_cert("127.0.0.1").configure_cert(context)
    jira.authority = str(tmp_path / "authority.pem")
    authority.cert_pem.write_to_path(jira.authority)
    jira.socket = context.wrap_socket(jira.socket, server_side=True)
    jira.origin = jira.origin.replace("http:", "https:")
    with jira:
        yield jira


@pytest.mark.parametrize("variable", ["REQUESTS_CA_BUNDLE", "SSL_CERT_FILE"])
def test_a_private_authority_is_trusted_once_it_is_named(secure, monkeypatch, variable):
    with pytest.raises(EnvironmentFailure, match="name that in REQUESTS_CA_BUNDLE"):
        send(secure)
    assert secure.requests == []
    monkeypatch.setenv(variable, secure.authority)
    send(secure)
    assert len(secure.comments) == 1


def test_a_missing_bundle_is_explained(secure, monkeypatch):
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", f"{secure.authority}.gone")
    with pytest.raises(EnvironmentFailure, match=r"names no file.*Nothing was sent"):
        send(secure)


@pytest.mark.parametrize(
    ("other", "own"), [("127.1.0.0/16", "127.0.0.0/16"), ("127.0.0.1:1", "127.0.0.1:{port}")]
)
def test_no_proxy_takes_a_range_or_a_port(secure, other_server, monkeypatch, other, own):
    monkeypatch.setattr("audit.trackers.client.is_loopback", lambda host: False)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", secure.authority)
    monkeypatch.setenv("HTTPS_PROXY", other_server.origin)
    monkeypatch.setenv("NO_PROXY", other)
    with pytest.raises(EnvironmentFailure, match="Check HTTPS_PROXY"):
        send(secure)
    monkeypatch.setenv("NO_PROXY", f"{other}, {own.format(port=secure.server_port)}")
    send(secure)
    assert (len(other_server.requests), len(secure.comments)) == (1, 1)


@pytest.mark.parametrize("server", [Jira], indirect=True)
def test_a_login_in_netrc_is_never_sent(server, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login bo password other\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    send(server)
    assert {request.headers["Authorization"] for request in server.requests} == {f"Bearer {TOKEN}"}


@pytest.mark.parametrize("variable", ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"])
def test_loopback_never_goes_through_the_proxy(server, other_server, monkeypatch, variable):
    monkeypatch.setenv(variable, other_server.origin)
    send(server)
    assert other_server.requests == []


@pytest.mark.parametrize(
    "proxy",
    ["socks5://proxy.invalid:1080", "http://", "ftp://127.0.0.1:1", "http://127.0.0.1:port"],
)
def test_an_unusable_proxy_is_explained(monkeypatch, proxy):
    monkeypatch.setenv("HTTPS_PROXY", proxy)
    with pytest.raises(EnvironmentFailure, match="not an HTTP proxy"):
        attach_to(REMOTE)


def test_a_silent_server_times_out(monkeypatch):
    monkeypatch.setattr("audit.trackers.client.TIMEOUT", (5, 0.01))
    with (
        socket.create_server(("127.0.0.1", 0)) as silent,
        pytest.raises(EnvironmentFailure, match="took too long"),
    ):
        attach_to(f"http://127.0.0.1:{silent.getsockname()[1]}/browse/RISK-7")
