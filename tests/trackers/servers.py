"""Loopback servers that answer as each tracker's documentation describes."""

import json
import threading
from base64 import b64encode
from dataclasses import dataclass
from email import message_from_bytes
from email.message import Message
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl

TOKEN = "s3cret-t0ken-0123456789"
USER = "ana@example.com"
BASIC = b64encode(f"{USER}:{TOKEN}".encode()).decode()
SYS_ID = "0123456789abcdef0123456789abcdef"

# Faults besides a canned reply: hang up before, or after, doing what was asked.
LOSE_REQUEST = "lose request"
LOSE_REPLY = "lose reply"


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: Message
    body: bytes

    def json(self):
        assert self.headers["Content-Type"] == "application/json"
        return json.loads(self.body)

    def form_file(self, field):
        head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
        (part,) = message_from_bytes(head + self.body).get_payload()
        assert part.get_param("name", header="Content-Disposition") == field
        return part.get_filename(), part.get_payload(decode=True)


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        path, _, query = self.path.partition("?")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, path, dict(parse_qsl(query)), self.headers, body)
        reply = self.server.reply_to(request)
        if reply is None:
            return
        status, content, headers = reply
        payload = (content if isinstance(content, str) else json.dumps(content)).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(payload), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(payload)

    do_GET = do_POST = do_PATCH = do_DELETE = do_CONNECT = respond

    def log_message(self, *_):
        pass


class Server(HTTPServer):
    """Records requests and refuses them all. `files` and `comments` are the ticket's content."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.files, self.comments = [], [], []
        self.faults = {"read": [], "upload": [], "comment": [], "delete": []}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def count(self, step):
        return sum(step_of(request) == step for request in self.requests)

    def reply_to(self, request):
        self.requests.append(request)
        faults = self.faults[step_of(request)]
        if not faults:
            return self.answer(request)
        fault = faults.pop(0)
        if fault == LOSE_REPLY:
            self.answer(request)
        return None if fault in (LOSE_REQUEST, LOSE_REPLY) else fault

    def answer(self, request):
        return 403, "", {}


def step_of(request):
    if request.method in ("GET", "CONNECT"):
        return "read"
    if request.method == "DELETE":
        return "delete"
    return "comment" if request.headers["Content-Type"] == "application/json" else "upload"


class Jira(Server):
    context = "/jira"

    def __init__(self):
        super().__init__()
        self.shown_to_customer = []

    @property
    def page(self):
        return f"{self.context}/browse/RISK-7"

    def error(self, status, text):
        return status, {"errorMessages": [text], "errors": {}}, {}

    def answer(self, request):
        if request.headers["Authorization"] not in (f"Bearer {TOKEN}", f"Basic {BASIC}"):
            return self.error(401, "Not authenticated")
        match request.method, request.path.removeprefix(f"{self.context}/rest/api/2/issue/RISK-7"):
            case "GET", "":
                files = [{"filename": name, "size": len(data)} for name, data in self.files]
                return 200, {"key": "RISK-7", "fields": {"attachment": files}}, {}
            case "GET", "/comment":
                start, size = int(request.query["startAt"]), 50
                comments = [{"body": text} for text in self.comments[start : start + size]]
                paging = {"startAt": start, "maxResults": size, "total": len(self.comments)}
                return 200, {"comments": comments, **paging}, {}
            case "POST", "/attachments":
                if request.headers["X-Atlassian-Token"] != "no-check":
                    return 403, "XSRF check failed", {}
                self.files.append(request.form_file("file"))
                return 200, [{"id": "1", "filename": self.files[-1][0]}], {}
            case "POST", "/comment":
                self.comments.append(request.json()["body"])
                properties = {p["key"]: p["value"] for p in request.json().get("properties", [])}
                if properties.get("sd.public.comment") != {"internal": True}:
                    self.shown_to_customer.append(self.comments[-1])
                return 201, {"id": "1", "body": self.comments[-1]}, {}
        return self.error(404, "No such issue")


class GitLab(Server):
    page = "/bank/risk/models/-/issues/7"
    notes = "/issues/7/notes"
    visibility = "private"
    maintainer = True

    def __init__(self):
        super().__init__()
        self.uploads = {}  # the project's; one is on the ticket only once a note links to it

    def error(self, status, text):
        return status, {"message": text}, {}

    def answer(self, request):
        if request.headers["PRIVATE-TOKEN"] != TOKEN:
            return self.error(401, "401 Unauthorized")
        match request.method, request.path.removeprefix("/api/v4/projects/bank%2Frisk%2Fmodels"):
            case "GET", "":
                return 200, {"id": 5, "visibility": self.visibility}, {}
            case "GET", self.notes:
                page, size = int(request.query["page"]), min(int(request.query["per_page"]), 100)
                newest_first = self.comments[::-1][(page - 1) * size : page * size]
                notes = [{"body": text} for text in newest_first if text != "internal"]
                following = page + 1 if page * size < len(self.comments) else ""
                return 200, notes, {"x-next-page": following}
            case "POST", "/uploads":
                name, data = request.form_file("file")
                url = f"/uploads/{len(self.requests):032x}/{name}"
                self.uploads[url] = name, data
                return 201, {"alt": name, "url": url, "markdown": f"[{name}]({url})"}, {}
            case "DELETE", url if url in self.uploads:
                if not self.maintainer:
                    return self.error(403, "403 Forbidden")
                del self.uploads[url]
                return 204, "", {}
            case "POST", self.notes:
                text = request.json()["body"]
                self.comments.append(text)
                self.files += [file for url, file in self.uploads.items() if url in text]
                return 201, {"id": 1, "body": text}, {}
        return self.error(404, "404 Not found")


class ServiceNow(Server):
    page = f"/nav_to.do?uri=change_request.do?sys_id={SYS_ID}"
    record = f"/api/now/table/change_request/{SYS_ID}"
    notes_readable = notes_writable = True

    def error(self, status, text):
        return status, {"error": {"message": text, "detail": None}, "status": "failure"}, {}

    def answer(self, request):
        if request.headers["Authorization"] not in (f"Bearer {TOKEN}", f"Basic {BASIC}"):
            return self.error(401, "User Not Authenticated")
        match request.method, request.path:
            case "GET", self.record:
                entries = [f"2026-01-05 09:00:00 - Ana (Work notes)\n{t}" for t in self.comments]
                shown = request.query.get("sysparm_display_value") == "true"
                record = {"work_notes": "\n\n".join(entries) if shown else ""}
                return 200, {"result": record if self.notes_readable else {}}, {}
            case "PATCH", self.record:
                if self.notes_writable:
                    self.comments.append(request.json()["work_notes"])
                return 200, {"result": {"sys_id": SYS_ID}}, {}
            case "GET", "/api/now/attachment":
                terms = dict(term.split("=") for term in request.query["sysparm_query"].split("^"))
                rows = [self.row(*file) for file in self.files]
                matching = [row for row in rows if terms.items() <= row.items()]
                return 200, {"result": matching[:1000]}, {}
            case "POST", "/api/now/attachment/file":
                assert request.query["table_name"] == "change_request"
                assert request.query["table_sys_id"] == SYS_ID
                self.files.append((request.query["file_name"], request.body))
                return 201, {"result": self.row(*self.files[-1])}, {}
        return self.error(404, "No Record found")

    def row(self, name, data):
        return {"file_name": name, "table_sys_id": SYS_ID, "size_bytes": str(len(data))}
