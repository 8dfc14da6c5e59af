"""Runs the `gitea` on PATH on loopback, in a folder that is removed afterwards."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import urllib3

from tests.trackers.processes import comes_up, free_port

SETTINGS = """
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
"""


@dataclass
class Gitea:
    origin: str
    token: str

    def fetch(self, url, method="GET", content=None):
        headers = {"Authorization": f"token {self.token}"}
        reply = urllib3.request(method, url, json=content, headers=headers, timeout=30)
        assert reply.status < 300, reply.data
        return reply

    def get(self, path):
        return self.fetch(f"{self.origin}/api/v1{path}").json()

    def post(self, path, **content):
        return self.fetch(f"{self.origin}/api/v1{path}", "POST", content)


@contextmanager
def running_gitea():
    installed = shutil.which("gitea")
    assert installed, "gitea is not on PATH; `make integration` installs it"
    # Gitea refuses to run as root. `nobody` may be unable to enter pytest's folders or the one
    # that Gitea is installed in, so a copy runs from a folder of its own.
    with tempfile.TemporaryDirectory(prefix="gitea-") as folder:
        home = Path(folder)
        program = shutil.copy(installed, home / "gitea")
        port = free_port()
        (home / "custom/conf").mkdir(parents=True)
        (home / "custom/conf/app.ini").write_text(SETTINGS.format(port=port))
        environment = {"PATH": os.environ["PATH"], "HOME": folder, "GITEA_WORK_DIR": folder}
        options = {"cwd": home, "env": environment, **_hand_to_nobody_if_root(home)}

        def gitea(command):
            done = subprocess.run([program, *command.split()], capture_output=True, **options)
            assert done.returncode == 0, done.stdout + done.stderr
            return done.stdout.decode()

        gitea("migrate")
        gitea(
            "admin user create --username ana --email ana@example.com --random-password "
            "--must-change-password=false"
        )
        token = gitea(
            "admin user generate-access-token --username ana --raw "
            "--scopes write:issue,write:repository,write:user,write:misc"
        ).split()[-1]
        log = home / "web.log"
        with log.open("w") as output:
            web = subprocess.Popen([program, "web"], stdout=output, stderr=output, **options)
        try:
            origin = f"http://127.0.0.1:{port}"
            assert comes_up(f"{origin}/api/healthz", web), log.read_text()
            yield Gitea(origin, token)
        finally:
            web.kill()
            web.wait()


def _hand_to_nobody_if_root(home):
    if os.geteuid() != 0:
        return {}
    for path in (home, *home.rglob("*")):
        shutil.chown(path, "nobody")
    return {"user": "nobody", "group": 65534, "extra_groups": []}
