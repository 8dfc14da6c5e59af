"""Where MLflow keeps a report's files: with a run, or with a logged model."""

import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from audit.errors import AuditError

if TYPE_CHECKING:
    from mlflow import MlflowClient

LOGGED_MODEL = r"m-[0-9a-f]{32}"
EXPERIMENT = "fairness-audit"
RUN_TAG = "audit.run_id"


class Artifacts(NamedTuple):
    owner: str  # in words
    uri: str
    listing: Callable[[str], list[Any]]  # of a folder
    log: Callable[[str], None]  # all that a local folder holds


def of_run(client: "MlflowClient", run_id: str) -> Artifacts:
    run = client.get_run(run_id).info
    if run.lifecycle_stage == "deleted":
        raise AuditError(f"Run {run.run_id} is deleted. Restore it. Nothing was sent.")
    listing, log = partial(client.list_artifacts, run_id), partial(client.log_artifacts, run_id)
    return Artifacts(f"run {run_id}", run.artifact_uri, listing, log)


def of_logged_model(client: "MlflowClient", model_id: str) -> Artifacts:
    if not hasattr(client, "list_logged_model_artifacts"):
        raise AuditError(
            "A logged model needs the client of MLflow 3. Upgrade it: pip install --upgrade "
            "mlflow-skinny. Nothing was sent."
        )
    return Artifacts(
        f"logged model {model_id}",
        client.get_logged_model(model_id).artifact_location,
        partial(client.list_logged_model_artifacts, model_id),
        partial(client.log_model_artifacts, model_id),
    )


def of_version(client: "MlflowClient", name: str, number: str) -> Artifacts | None:
    """A version holds no files itself. Returns its run's or its logged model's, if it has one."""
    version = client.get_model_version(name, number)
    if run_id := version.run_id or version.tags.get(RUN_TAG):
        return of_run(client, run_id)
    logged = re.search(rf"\bmodels:?/({LOGGED_MODEL})\b", version.source or "")
    return of_logged_model(client, logged[1]) if logged else None


def add_run(client: "MlflowClient", name: str, number: str) -> Artifacts:
    """Makes a run to hold a version's reports, and tags the version with it."""
    found = client.get_experiment_by_name(EXPERIMENT)
    experiment = found.experiment_id if found else client.create_experiment(EXPERIMENT)
    run_id = client.create_run(experiment, run_name=f"{name} {number}").info.run_id
    client.set_model_version_tag(name, number, RUN_TAG, run_id)
    client.set_terminated(run_id)
    return of_run(client, run_id)
