"""What starting any real server on loopback needs."""

import socket
import time
from contextlib import suppress

import urllib3


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def comes_up(health_url, process):
    deadline = time.monotonic() + 180
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(urllib3.exceptions.HTTPError):
            if urllib3.request("GET", health_url, retries=False).status == 200:
                return True
        time.sleep(0.1)
    return False
