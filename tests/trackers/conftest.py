import os
import socket
import time
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from tests.trackers.servers import TOKEN, GitLab, Jira, Server, ServiceNow


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    settings = ("AUDIT_USER", "AUDIT_GITLAB_PREFIX", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
    for name in list(os.environ):
        if name in settings or name.upper().endswith("_PROXY") or name.startswith("MLFLOW_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("AUDIT_TOKEN", TOKEN)
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    with patch.dict(os.environ):  # attaching to MLflow sets its variables
        yield


@pytest.fixture(autouse=True)
def lookups(monkeypatch):
    """The hosts that a connection was attempted to. None but loopback can be reached."""
    hosts, resolve = [], socket.getaddrinfo

    def loopback_only(host, *args, **options):
        hosts.append(host)
        if host != "127.0.0.1":
            raise socket.gaierror("tests reach loopback only")
        return resolve(host, *args, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    return hosts


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds that retries would have slept."""
    seconds = []
    clock = SimpleNamespace(sleep=seconds.append, time=time.time)
    monkeypatch.setattr("urllib3.util.retry.time", clock)
    return seconds


@pytest.fixture(params=[Jira, GitLab, ServiceNow])
def server(request):
    with request.param() as running:
        yield running


@pytest.fixture
def other_server():
    with Server() as running:
        yield running
