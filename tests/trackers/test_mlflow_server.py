"""Against a real MLflow server."""

import json
from dataclasses import replace
from urllib.parse import quote

import pytest
import urllib3

import audit
from audit.errors import AuditError, EnvironmentFailure
from audit.records.embedded_result import result_in
from audit.records.stored import intact
from tests.samples import FORMAT_1
from tests.support import command
from tests.trackers.mlflow_server import running_mlflow
from tests.trackers.samples import NOTICE, attach_to
from tests.trackers.servers import TOKEN

pytestmark = pytest.mark.integration

REPORT = FORMAT_1 / "audit.pdf"


def stored_status():
    return intact(result_in(REPORT.read_bytes(), ""), "").assessment.status


class MLflow:
    """Reads and prepares the server without MLflow's client, which is under test."""

    def __init__(self, origin):
        self.origin = origin

    def call(self, method, path, **options):
        reply = urllib3.request(method, f"{self.origin}/{path}", timeout=30, **options)
        assert reply.status == 200, reply.data
        return reply

    def get(self, path, /, **query):
        return self.call("GET", f"api/2.0/mlflow/{path}", fields=query).json()

    def post(self, path, **content):
        return self.call("POST", f"api/2.0/mlflow/{path}", json=content).json()

    def artifacts(self, run):
        files = self.get("artifacts/list", run_id=run, path="audit").get("files", [])
        return {
            path: self.call("GET", "get-artifact", fields={"run_id": run, "path": path}).data
            for path in (file["path"] for file in files)
        }

    def run_tags(self, run):
        return audit_tags(self.get("runs/get", run_id=run)["run"]["data"])

    def run_page(self, run):
        return f"{self.origin}/#/experiments/0/runs/{run}"

    def register(self, name, **origin):
        self.post("registered-models/create", name=name)
        shapes = {"run_id": "runs:/{}/model", "model_id": "models:/{}"}
        sources = (shapes[key].format(value) for key, value in origin.items())
        source = next(sources, "s3://models/never-read")
        self.post("model-versions/create", name=name, source=source, **origin)
        return f"{self.origin}/#/models/{quote(name)}/versions/1"


def audit_tags(owner):
    tags = {tag["key"]: tag["value"] for tag in owner.get("tags", [])}
    return {key: value for key, value in tags.items() if key.startswith("audit.")}


@pytest.fixture(scope="module")
def mlflow(tmp_path_factory):
    with running_mlflow(tmp_path_factory.mktemp("mlflow")) as origin:
        yield MLflow(origin)


@pytest.fixture
def run(mlflow):
    return mlflow.post("runs/create", experiment_id="0")["run"]["info"]["run_id"]


def test_attaching_twice_leaves_one_set_of_artifacts_and_the_tags(mlflow, run, tmp_path):
    for said in ("Logged audit/", "was already there."):
        done = command(
            *("attach", REPORT, "--to", mlflow.run_page(run)),
            cwd=tmp_path,
            env={"MLFLOW_TRACKING_TOKEN": TOKEN},
        )
        assert done.returncode == 0, done.stderr
        assert done.stdout.count(said) == 2
        assert TOKEN not in done.stdout + done.stderr
    stored = audit.load(REPORT).to_dict()
    report_id = stored["provenance"]["report_id"]
    files = mlflow.artifacts(run)
    assert files.pop(f"audit/fairness-audit-{report_id}.pdf") == REPORT.read_bytes()
    assert json.loads(files.pop(f"audit/fairness-audit-{report_id}.json")) == stored
    assert files == {}
    assert mlflow.run_tags(run) == {
        "audit.status": stored_status(),
        "audit.policy": "fail",
        "audit.report_id": report_id,
    }
    assert list(tmp_path.iterdir()) == []


def test_a_version_takes_the_tags_and_its_run_the_files(mlflow, run):
    page = mlflow.register("loan rating", run_id=run)
    for _ in range(2):
        attach_to(page)
    version = mlflow.get("model-versions/get", name="loan rating", version=1)["model_version"]
    assert audit_tags(version) == {
        "audit.status": "problems",
        "audit.policy": "fail",
        "audit.report_id": NOTICE.report_id,
    }
    assert (len(mlflow.artifacts(run)), mlflow.run_tags(run)) == (2, {})


def test_a_later_report_keeps_the_earlier_files_and_none_of_its_tags(mlflow, run):
    later = replace(NOTICE, report_id="f" * 16, status="closer_look", outcome=None)
    for notice in (NOTICE, later, replace(later, signed_copy="0a" * 4)):
        attach_to(mlflow.run_page(run), notice)
    assert len(mlflow.artifacts(run)) == 5
    assert mlflow.run_tags(run) == {
        "audit.status": "closer_look",
        "audit.policy": "none",
        "audit.report_id": "f" * 16,
    }


def test_a_version_with_no_run_is_given_one_for_its_reports(mlflow):
    page = mlflow.register("imported")
    first, second = attach_to(page), attach_to(page)
    tags = audit_tags(mlflow.get("model-versions/get", name="imported", version=1)["model_version"])
    assert tags["audit.report_id"] == NOTICE.report_id
    assert len(mlflow.artifacts(tags["audit.run_id"])) == 2
    assert f"The files are with run {tags['audit.run_id']}." in set(first) & set(second)


def test_a_logged_model_takes_the_files_of_its_own_page_and_of_its_version(mlflow):
    model = mlflow.post("logged-models", experiment_id="0", name="rating")["model"]["info"]
    path = f"logged-models/{model['model_id']}"
    said = attach_to(f"{mlflow.origin}/#/experiments/0/models/{model['model_id']}")
    assert sum(line.startswith("Logged audit/") for line in said) == 2
    assert audit_tags(mlflow.get(path)["model"]["info"])["audit.report_id"] == NOTICE.report_id
    listed = mlflow.get(f"{path}/artifacts/directories", artifact_directory_path="audit")
    assert f"audit/{NOTICE.file_name}" in [file["path"] for file in listed["files"]]
    said = attach_to(mlflow.register("logged", model_id=model["model_id"]))
    assert sum(line.endswith("was already there.") for line in said) == 2


def test_a_runs_short_address(mlflow, run):
    attach_to(f"{mlflow.origin}/#/runs/{run}")
    assert len(mlflow.artifacts(run)) == 2


def test_a_missing_or_deleted_run_is_explained(mlflow, run):
    with pytest.raises(EnvironmentFailure, match=r"has no run 0+.*Nothing was sent"):
        attach_to(mlflow.run_page("0" * 32))
    mlflow.post("runs/delete", run_id=run)
    with pytest.raises(AuditError, match=r"is deleted.*Nothing was sent"):
        attach_to(mlflow.run_page(run))
    assert mlflow.artifacts(run) == {}
