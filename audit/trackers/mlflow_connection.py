"""MLflow's own client, set up to reach the server behind an address."""

import os
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import requests

from audit.errors import AuditError
from audit.trackers.client import is_loopback

if TYPE_CHECKING:
    from mlflow import MlflowClient

INSTALL = "pip install 'fairness-audit[mlflow]'"
_SETTINGS = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_ALLOW_HTTP_REDIRECTS": "false",
    "MLFLOW_LOGGING_LEVEL": "CRITICAL",  # its log quotes requests and replies
}
# Its own defaults wait four minutes for a server that is down.
_DEFAULTS = {"MLFLOW_HTTP_REQUEST_MAX_RETRIES": "3", "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1"}
_LOGINS = [f"MLFLOW_TRACKING_{name}" for name in ("TOKEN", "PASSWORD", "AUTH", "AWS_SIGV4")]


def tracking_uri(site: str) -> str:
    """Returns MLFLOW_TRACKING_URI if it is for the site's host, and otherwise the site.

    The pages need not be where the API is: a static prefix moves them, and SageMaker uses an ARN.
    """
    given, page = os.environ.get("MLFLOW_TRACKING_URI", "").strip(), urlsplit(site)
    if given.startswith("arn:aws:sagemaker:"):
        host, region = f".{page.hostname}", given.split(":")[3]
        return given if host.endswith(".sagemaker.aws") and f".{region}." in host else site
    scheme, _, rest = given.partition("://")
    host = rest.partition("/")[0].rpartition("@")[2]
    return given if (scheme, host.lower()) == (page.scheme, page.netloc) else site


def has_login(site: str) -> bool:
    """True if the client would find a credential to send there, in any place that it looks."""
    return (
        any(os.environ.get(name) for name in _LOGINS)
        or "@" in tracking_uri(site)
        or Path("~/.mlflow/credentials").expanduser().exists()
        or requests.utils.get_netrc_auth(site) is not None
    )


def connect(site: str, workspace: str | None) -> "MlflowClient":
    uri, host = tracking_uri(site), urlsplit(site).hostname or ""
    # MLflow takes these from the environment only, some of them as it is imported.
    os.environ.update(_DEFAULTS | os.environ | _SETTINGS, MLFLOW_TRACKING_URI=uri)
    if workspace:
        os.environ["MLFLOW_WORKSPACE"] = workspace
    if is_loopback(host):  # plain http must not carry credentials to a proxy
        listed = os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")
        os.environ["no_proxy"] = f"{host},{listed}"
    try:
        from mlflow import MlflowClient
        from mlflow.exceptions import MlflowException
    except ImportError:
        raise AuditError(
            f"Attaching to MLflow needs its client. Install it with: {INSTALL}"
        ) from None
    try:
        return MlflowClient(tracking_uri=uri, registry_uri=uri)
    except MlflowException:
        raise AuditError(
            "MLflow's client can't use MLFLOW_TRACKING_URI. For SageMaker, install its plug-in: "
            "pip install sagemaker-mlflow"
        ) from None
