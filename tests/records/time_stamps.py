"""RFC 3161 services on loopback."""

import asyncio
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

from asn1crypto import tsp
from pyhanko.keys import load_cert_from_pemder, load_private_key_from_pemder
from pyhanko.sign.timestamps import DummyTimeStamper

OPENSSL = """[tsa]
default_tsa = service
[service]
serial = serial
signer_cert = service.pem
signer_key = service.key
signer_digest = sha256
default_policy = 1.2.3.4
digests = sha256, sha384, sha512
ess_cert_id_alg = sha256
"""


def stamper(folder, time=None):
    """pyHanko's own service, with the key that `issue_for_time_stamps` wrote."""
    key = load_private_key_from_pemder(folder / "service.key", None)
    return DummyTimeStamper(load_cert_from_pemder(folder / "service.pem"), key, fixed_dt=time)


def by_pyhanko(folder, time=None):
    ask = stamper(folder, time).async_request_tsa_response
    return lambda query: asyncio.run(ask(tsp.TimeStampReq.load(query))).dump()


def by_openssl(folder):
    (folder / "service.cnf").write_text(OPENSSL)

    def answer(query):
        (folder / "query").write_bytes(query)
        line = ["openssl", "ts", "-reply", "-config", "service.cnf", "-queryfile", "query"]
        return subprocess.run(line, cwd=folder, capture_output=True, check=True).stdout

    return answer


@contextmanager
def serving(answer, status=200):
    """Yields the service's address, and the queries that it has had."""
    queries = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            queries.append(self.rfile.read(int(self.headers["Content-Length"])))
            reply = answer(queries[-1])
            self.send_response(status)
            self.send_header("Content-Type", "application/timestamp-reply")
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(reply)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/stamp", queries
        finally:
            server.shutdown()
