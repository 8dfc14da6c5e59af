"""An MLflow run, logged model or registered model's version, through MLflow's own client."""

import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self
from urllib.parse import parse_qs, unquote, urlsplit
from urllib.request import url2pathname

import requests

from audit.errors import AuditError, EnvironmentFailure
from audit.text import printable
from audit.trackers import mlflow_artifacts, mlflow_connection
from audit.trackers.client import is_loopback, network_failure
from audit.trackers.comment_text import Notice
from audit.trackers.destination import Address, TrackerDestination

if TYPE_CHECKING:
    from mlflow import MlflowClient

FOLDER = "audit"
# MLflow's pages are all one document, and the part after "#" says which is shown.
_RUN = re.compile(r"(?:/experiments/[^/]+)?/runs/([0-9a-f]{32})(?:/|$)")
_LOGGED_MODEL = re.compile(rf"/experiments/[^/]+/models/({mlflow_artifacts.LOGGED_MODEL})(?:/|$)")
_VERSION = re.compile(r"/models/(.+)/versions/([0-9]+)(?:/|$)")
_CREDENTIALS = "MLFLOW_TRACKING_TOKEN, or MLFLOW_TRACKING_USERNAME and MLFLOW_TRACKING_PASSWORD"


@dataclass(frozen=True)
class MLflowEntry(TrackerDestination):
    model: str | None  # the registered model's name; None for a run or a logged model
    key: str  # the id of the run or logged model, or the version's number
    workspace: str | None = None

    tracker = "MLflow"
    address_shape = "https://HOST/#/experiments/1/runs/ID or https://HOST/#/models/NAME/versions/3"

    @classmethod
    def at(cls, address: Address) -> Self | None:
        page, _, query = address.fragment.partition("?")
        site = address.origin + address.path
        workspace = parse_qs(query).get("workspace", [None])[-1]
        if found := _RUN.match(page) or _LOGGED_MODEL.match(page):
            return cls(site, None, found[1], workspace)
        version = _VERSION.match(page)
        return cls(site, unquote(version[1]), version[2], workspace) if version else None

    @property
    def name(self) -> str:
        if self.model:
            return f"version {self.key} of {self.model}"
        return f"{'logged model' if self._is_logged_model else 'run'} {self.key}"

    def sends_credentials(self) -> bool:
        return mlflow_connection.has_login(self.site)

    def preview(self, pdf: bytes, notice: Notice) -> list[str]:
        return [
            self._heading,
            *(f"Would log {path}, unless it is already there." for path in _files(pdf, notice)),
            f"Would set {_listed(_tags(notice))}.",
        ]

    def attach(self, pdf: bytes, notice: Notice, confirm: Callable[[str], bool]) -> list[str]:
        client = mlflow_connection.connect(self.site, self.workspace)
        with self._on_failure("Nothing was sent."):
            artifacts = self._artifacts(client)
        with self._on_failure("The report was not sent."):
            artifacts = artifacts or mlflow_artifacts.add_run(client, str(self.model), self.key)
            local = self._local_folder(artifacts.uri)
            there = {file.path for file in artifacts.listing(FOLDER)}
        files, tags = _files(pdf, notice), _tags(notice)
        with (
            self._on_failure("The files may not have been logged; no tag was set."),
            tempfile.TemporaryDirectory() as folder,
        ):
            if missing := files.keys() - there:
                Path(folder, FOLDER).mkdir()
                for path in missing:
                    Path(folder, path).write_bytes(files[path])
                artifacts.log(folder)
        with self._on_failure("The files are logged; the tags may not all be set."):
            for tag, value in tags.items():
                self._set_tag(client, tag, value)
        lines = [f"{p} was already there." if p in there else f"Logged {p}." for p in files]
        if self.model:
            lines.append(f"The files are with {artifacts.owner}.")
        if local:
            lines.append(
                f"The files are in {printable(str(local / FOLDER))} on this machine, as the server "
                "takes no uploads for them. A server in a container or behind a tunnel shows them "
                "only if it shares that folder."
            )
        return [self._heading, *lines, f"Set {_listed(tags)}."]

    @property
    def _heading(self) -> str:
        is_elsewhere = mlflow_connection.tracking_uri(self.site).rstrip("/") != self.site
        through = ", through MLFLOW_TRACKING_URI" if is_elsewhere else ""
        return f"MLflow: {self.name} at {self.site}{through}"

    @property
    def _is_logged_model(self) -> bool:
        return self.key.startswith("m-")

    def _artifacts(self, client: "MlflowClient") -> mlflow_artifacts.Artifacts | None:
        if self.model:
            return mlflow_artifacts.of_version(client, self.model, self.key)
        if self._is_logged_model:
            return mlflow_artifacts.of_logged_model(client, self.key)
        return mlflow_artifacts.of_run(client, self.key)

    def _set_tag(self, client: "MlflowClient", tag: str, value: str) -> None:
        if self.model:
            client.set_model_version_tag(self.model, self.key, tag, value)
        elif self._is_logged_model:
            client.set_logged_model_tags(self.key, {tag: value})
        else:
            client.set_tag(self.key, tag, value, synchronous=True)

    def _local_folder(self, artifact_uri: str) -> Path | None:
        """Returns the folder that the client would write on this machine, unless it uploads."""
        store = urlsplit(artifact_uri)
        if store.scheme not in ("", "file"):
            return None
        folder = Path(url2pathname(store.path)).absolute()
        # A server on this machine makes no folder for an experiment until it holds a file.
        if not (folder.parent.parent.is_dir() or is_loopback(urlsplit(self.site).hostname or "")):
            raise EnvironmentFailure(
                "MLflow keeps these artifacts in a folder that is not on this machine. "
                "Attach from a machine that has it, or use a server that serves its artifacts. "
                "The report was not sent."
            )
        return folder

    @contextmanager
    def _on_failure(self, state: str) -> Iterator[None]:
        try:
            yield
        except AuditError:
            raise
        except Exception as error:  # each artifact store's library has errors of its own
            # Their text is never shown. It can quote any of the credentials that MLflow finds.
            raise EnvironmentFailure(
                f"{self._cause_and_fix(error)} {state} Running again is safe."
            ) from None

    def _cause_and_fix(self, error: Exception) -> str:
        from mlflow.exceptions import MlflowException

        host, status = urlsplit(self.site).netloc, None
        if isinstance(error, ImportError) and error.name:
            return f"MLflow needs the module {error.name} to reach this run's files. Install it."
        if isinstance(error, requests.HTTPError) and error.response is not None:
            status = error.response.status_code
        elif isinstance(error, MlflowException):
            status = error.get_http_status_code()  # type: ignore[no-untyped-call]
        for cause in (error, error.__context__):
            if isinstance(cause, requests.ConnectionError | requests.Timeout):
                return str(network_failure(host, cause))
        match status:
            case 401:
                return f"{host} did not accept the credentials. Check {_CREDENTIALS}."
            case 403:
                return f"{host} refused the request. The account must be able to edit {self.name}."
            case 404:
                return f"{host} has no {self.name}, or its run is gone. Check the address."
        return (
            f"The request to {host} or to its artifact store failed ({type(error).__name__}). "
            f"Check the address, the server's log, and {_CREDENTIALS}."
        )


def _files(pdf: bytes, notice: Notice) -> dict[str, bytes]:
    return {
        f"{FOLDER}/{notice.file_name}": pdf,
        f"{FOLDER}/fairness-audit-{notice.report_id}.json": notice.result,
    }


def _tags(notice: Notice) -> dict[str, str]:
    # Each is always set, so that none is left over from an earlier report.
    return {
        "audit.status": notice.status,
        "audit.policy": notice.outcome or "none",
        "audit.report_id": notice.report_id,
    }


def _listed(tags: dict[str, str]) -> str:
    return ", ".join(f"{tag}={value}" for tag, value in tags.items())
