"""MLflow's client against a server that misbehaves. A real one is in test_mlflow_server."""

import os
import sys
import traceback

import pytest

from audit.errors import AuditError, EnvironmentFailure
from audit.trackers import destination_at
from audit.trackers.mlflow_connection import tracking_uri
from tests.samples import FORMAT_1
from tests.trackers.processes import free_port
from tests.trackers.samples import attach_to
from tests.trackers.servers import BASIC, SYS_ID, TOKEN, USER, Server

PAGE = f"/#/experiments/1/runs/{SYS_ID}"
REPORT = FORMAT_1 / "audit.pdf"


@pytest.fixture(autouse=True)
def no_login(environment, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")


def failure_at(origin):
    with pytest.raises(EnvironmentFailure) as caught:
        attach_to(origin + PAGE)
    return "".join(traceback.format_exception(caught.value))


def a_run(artifact_uri):
    info = {"run_id": SYS_ID, "artifact_uri": artifact_uri, "lifecycle_stage": "active"}
    return 200, {"run": {"info": info | {"experiment_id": "1"}}}, {}


@pytest.mark.parametrize(
    ("status", "says"),
    [
        (401, "did not accept the credentials"),
        (403, "must be able to edit"),
        (404, "has no run"),
        (500, "the server's log"),
        (200, "the server's log"),
    ],
)
@pytest.mark.parametrize(
    ("login", "header"),
    [
        ({"TOKEN": TOKEN}, f"Bearer {TOKEN}"),
        ({"USERNAME": USER, "PASSWORD": TOKEN}, f"Basic {BASIC}"),
    ],
)
def test_its_usual_credentials_are_sent_and_never_shown(
    other_server, monkeypatch, capfd, login, header, status, says
):
    for name, value in login.items():
        monkeypatch.setenv(f"MLFLOW_TRACKING_{name}", value)
    other_server.faults["read"] = [(status, f"<p>You sent {header}", {})]
    shown = failure_at(other_server.origin) + "".join(capfd.readouterr())
    assert other_server.requests[0].headers["Authorization"] == header
    assert says in shown and "Nothing was sent" in shown
    assert TOKEN not in shown and BASIC not in shown


def test_a_trackers_token_is_not_sent_to_mlflow(other_server):
    failure_at(other_server.origin)
    assert TOKEN not in str(other_server.requests[0].headers)


def test_telemetry_is_turned_off(other_server, monkeypatch):
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "false")
    failure_at(other_server.origin)
    assert os.environ["MLFLOW_DISABLE_TELEMETRY"] == "true"


@pytest.mark.parametrize("server", [Server], indirect=True)
def test_loopback_is_reached_directly_and_no_redirect_is_followed(
    other_server, server, monkeypatch
):
    monkeypatch.setenv("HTTP_PROXY", other_server.origin)
    server.faults["read"] = [(302, "", {"Location": other_server.origin})]
    failure_at(server.origin)
    assert (len(server.requests), other_server.requests) == (1, [])


def test_a_server_that_is_down_is_explained():
    assert "Could not connect" in failure_at(f"http://127.0.0.1:{free_port()}")


def test_a_folder_on_the_servers_disk_is_not_made_on_ours(other_server, monkeypatch, tmp_path):
    monkeypatch.setattr("audit.trackers.mlflow.is_loopback", lambda host: False)
    other_server.faults["read"] = [a_run(f"{tmp_path}/mlruns/1/{SYS_ID}/artifacts")]
    assert "not on this machine" in failure_at(other_server.origin)
    assert not (tmp_path / "mlruns").exists()


def test_files_that_stay_on_this_machine_are_said_to(other_server, tmp_path):
    folder = tmp_path / f"mlruns/1/{SYS_ID}/artifacts"
    other_server.answer = lambda request: a_run(str(folder))
    said = "\n".join(attach_to(other_server.origin + PAGE))
    assert f"The files are in {folder / 'audit'} on this machine" in said
    assert len(list((folder / "audit").iterdir())) == 2


@pytest.mark.parametrize(
    "login",
    [
        {"MLFLOW_TRACKING_TOKEN": TOKEN},
        {"MLFLOW_TRACKING_PASSWORD": TOKEN},
        {"MLFLOW_TRACKING_URI": f"http://ana:{TOKEN}@mlflow.invalid"},
        {".mlflow/credentials": "[mlflow]"},
        {".netrc": f"machine mlflow.invalid login ana password {TOKEN}"},
    ],
    ids=lambda login: next(iter(login)),
)
def test_plain_http_is_refused_only_with_a_credential(login, monkeypatch, saved):
    assert destination_at(f"http://mlflow.invalid{PAGE}").site == "http://mlflow.invalid"
    ((name, value),) = login.items()
    saved(value, name) if name.startswith(".") else monkeypatch.setenv(name, value)
    with pytest.raises(AuditError, match="Plain http"):
        destination_at(f"http://mlflow.invalid{PAGE}")


def test_the_tracking_uri_is_used_for_its_own_host(other_server, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", other_server.origin)
    failure_at(f"{other_server.origin}/pages")
    assert other_server.requests[0].path == "/api/2.0/mlflow/runs/get"


ARN = "arn:aws:sagemaker:eu-west-1:000000000000:mlflow-tracking-server/risk"


@pytest.mark.parametrize(
    ("given", "site", "is_used"),
    [
        (ARN, "https://t-1.eu-west-1.experiments.sagemaker.aws", True),
        (ARN, "https://t-1.us-east-1.experiments.sagemaker.aws", False),
        (ARN, "https://mlflow.invalid", False),
        ("https://other.invalid", "https://mlflow.invalid", False),
        ("http://mlflow.invalid", "https://mlflow.invalid", False),
        ("https://mlflow.invalid:8443", "https://mlflow.invalid", False),
    ],
)
def test_which_tracking_uri_belongs_to_an_address(given, site, is_used, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", given)
    assert tracking_uri(site) == (given if is_used else site)


def test_without_the_extra_the_command_gives_the_line_that_installs_it(
    cli, other_server, monkeypatch
):
    monkeypatch.setitem(sys.modules, "mlflow", None)
    arguments = ["attach", REPORT, "--to", other_server.origin + PAGE]
    ran = cli(*arguments)
    assert ran.status == 2
    assert "pip install 'fairness-audit[mlflow]'" in ran.err
    dry = cli(*arguments, "--dry-run")
    assert (dry.status, other_server.requests) == (0, [])
    assert "audit.policy=fail" in dry.out
