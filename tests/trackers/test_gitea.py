"""Against a real Gitea."""

import html
import re
from dataclasses import replace

import pytest

from audit.errors import EnvironmentFailure
from tests.support import EXAMPLE, command
from tests.trackers.gitea_server import running_gitea
from tests.trackers.samples import NOTICE, PDF, attach_to

pytestmark = pytest.mark.integration

ISSUES = "/repos/ana/models/issues"


@pytest.fixture(scope="module")
def gitea():
    with running_gitea() as server:
        server.post("/user/repos", name="models", private=True)
        yield server


@pytest.fixture
def issue(gitea, monkeypatch):
    monkeypatch.setenv("AUDIT_TOKEN", gitea.token)
    return gitea.post(ISSUES, title="Approve the model").json()


def listed(gitea, issue, what):
    return gitea.get(f"{ISSUES}/{issue['number']}/{what}")


def test_the_commands_leave_one_comment_and_one_pdf_that_verifies(gitea, issue, tmp_path):
    def succeeds(*arguments):
        done = command(*arguments, cwd=tmp_path)
        assert done.returncode == 0, done.stdout + done.stderr

    succeeds("run", "--cost", "1,4")
    for _ in range(2):
        succeeds("attach", "reports/inspections.pdf", "--to", issue["html_url"])
    (comment,) = listed(gitea, issue, "comments")
    (file,) = listed(gitea, issue, "assets")
    assert "Model below baseline in 4/12 subgroups" in comment["body"]
    assert "example data" in comment["body"]
    downloaded = gitea.fetch(file["browser_download_url"]).data
    assert downloaded == (tmp_path / "reports/inspections.pdf").read_bytes()
    (tmp_path / "downloaded.pdf").write_bytes(downloaded)
    succeeds("verify", "downloaded.pdf", EXAMPLE)


def test_attaching_twice_leaves_one_comment_and_one_pdf(gitea, issue):
    earlier = 55  # more than a page of any list that Gitea pages
    for n in range(earlier):
        gitea.post(f"{ISSUES}/{issue['number']}/comments", body=f"Remark {n}")
    attach_to(issue["html_url"])
    attach_to(issue["html_url"])
    (comment,) = listed(gitea, issue, "comments")[earlier:]
    (file,) = listed(gitea, issue, "assets")
    assert f"[{NOTICE.file_name}]({file['browser_download_url']})" in comment["body"]
    assert gitea.fetch(file["browser_download_url"]).data == PDF


def test_a_missing_comment_is_added_without_a_second_upload(gitea, issue):
    attach_to(issue["html_url"])
    (first,) = listed(gitea, issue, "comments")
    gitea.fetch(f"{gitea.origin}/api/v1{ISSUES}/comments/{first['id']}", "DELETE")
    attach_to(issue["html_url"])
    assert [comment["body"] for comment in listed(gitea, issue, "comments")] == [first["body"]]
    assert len(listed(gitea, issue, "assets")) == 1


def test_markup_in_a_notice_renders_as_text(gitea, issue):
    other = gitea.post(ISSUES, title="Unrelated").json()
    findings = (
        f"@ana closes #{other['number']} :smile: **bold** $x$",
        "```\n\n# Title\r\n</code></pre><img src=x> [link](https://example.com) &lt;25",
    )
    attach_to(issue["html_url"], replace(NOTICE, lead=("$$",), findings=findings))
    (comment,) = listed(gitea, issue, "comments")
    page = gitea.post("/markdown", Text=comment["body"], Mode="comment", Context="ana/models").data
    (block,) = re.findall(r"<pre[^>]*><code[^>]*>([^<]*)</code></pre>", page.decode())
    shown = html.unescape(block).split()
    assert shown == f"$$ - {findings[0]} - {findings[1]}".split()
    assert not listed(gitea, other, "timeline")


def test_a_missing_issue_and_a_wrong_token_are_explained(gitea, issue, monkeypatch):
    with pytest.raises(EnvironmentFailure, match=r"no such ticket.*Nothing was sent"):
        attach_to(f"{gitea.origin}/ana/models/issues/999")
    monkeypatch.setenv("AUDIT_TOKEN", "0" * 40)
    with pytest.raises(EnvironmentFailure, match="did not accept the credentials") as caught:
        attach_to(issue["html_url"])
    assert "0" * 40 not in str(caught.value)
