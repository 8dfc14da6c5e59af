"""Runs the MLflow server that `make integration` installs, on loopback."""

import os
import signal
import subprocess
from contextlib import contextmanager

from tests.support import ROOT
from tests.trackers.processes import comes_up, free_port

PROGRAM = ROOT / ".tools" / "mlflow" / "bin" / "mlflow"


@contextmanager
def running_mlflow(home):
    assert PROGRAM.exists(), "the MLflow server is missing; `make integration` installs it"
    port, log = free_port(), home / "server.log"
    arguments = f"server --host 127.0.0.1 --port {port} --workers 1"
    arguments += " --backend-store-uri sqlite:///mlflow.db"
    environment = {
        "PATH": f"{PROGRAM.parent}{os.pathsep}{os.environ['PATH']}",
        "HOME": str(home),
        "MLFLOW_DISABLE_TELEMETRY": "true",
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        "MLFLOW_MODEL_CATALOG_URI": "",  # or it fetches a list of language models' prices
    }
    with log.open("w") as output:
        server = subprocess.Popen(
            [PROGRAM, *arguments.split()],
            cwd=home,
            env=environment,
            stdout=output,
            stderr=output,
            start_new_session=True,  # so that its worker ends with it
        )
    try:
        origin = f"http://127.0.0.1:{port}"
        assert comes_up(f"{origin}/health", server), log.read_text()
        yield origin
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()
