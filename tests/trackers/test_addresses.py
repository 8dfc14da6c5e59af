import json
from base64 import b64encode
from urllib.parse import quote

import pytest

from audit.errors import AuditError
from audit.trackers.addresses import destination_at
from audit.trackers.client import is_loopback
from audit.trackers.gitea import GiteaIssue
from audit.trackers.gitlab import GitLabItem
from audit.trackers.jira import JiraIssue
from audit.trackers.mlflow import MLflowEntry
from audit.trackers.servicenow import ServiceNowRecord
from tests.trackers.samples import attach_to
from tests.trackers.servers import SYS_ID, TOKEN

HOST = "https://tracker.invalid"
OTHER_ID = "f" * 32


def drawer(**item):
    return b64encode(json.dumps(item, separators=(",", ":")).encode()).decode()


DRAWER = drawer(iid="31", full_path="bank/other", id=4200)


@pytest.mark.parametrize(
    ("page", "context"),
    [
        ("/browse/RISK-7", ""),
        ("/browse/risk-7/?focusedCommentId=1#comment-1", ""),
        ("/jira/browse/RISK-7", "/jira"),
        ("/tools/jira/projects/RISK/issues/RISK-7?filter=allopenissues", "/tools/jira"),
        ("/jira/secure/RapidBoard.jspa?rapidView=3&selectedIssue=RISK-7", "/jira"),
        ("/jira/software/c/projects/RISK/boards/1?selectedIssue=RISK-7", ""),
        ("/jira/software/c/projects/RISK/issues/RISK-7", ""),
        ("/jira/servicedesk/projects/RISK/queues/custom/1/RISK-7", ""),
        ("/jira/servicedesk/customer/portal/2/RISK-7", "/jira"),
        ("/issues/?jql=project%3DRISK&selectedIssue=RISK-7", ""),
        ("/ex/jira/1a2b-3c/browse/RISK-7", "/ex/jira/1a2b-3c"),
        ("/ex/jira/1a2b-3c/rest/api/3/issue/RISK-7", "/ex/jira/1a2b-3c"),
    ],
)
def test_jira(page, context):
    assert destination_at(HOST + page) == JiraIssue(HOST + context, "RISK-7")


@pytest.mark.parametrize(
    ("page", "project", "collection"),
    [
        ("/bank/models/-/issues/7#note_1", "bank/models", "issues"),
        ("/bank/risk/ml.v2/-/work_items/7", "bank/risk/ml.v2", "issues"),
        ("/bank/models/-/issues/incident/7", "bank/models", "issues"),
        (
            "/bank/projects/ML-1/-/merge_requests/7/diffs?x=1",
            "bank/projects/ML-1",
            "merge_requests",
        ),
        ("/bank/models/merge_requests/7", "bank/models", "merge_requests"),
    ],
)
def test_gitlab(page, project, collection):
    assert destination_at(HOST + page) == GitLabItem(HOST, project, collection, "7")


@pytest.mark.parametrize("shown", [DRAWER, quote(DRAWER), DRAWER.rstrip("=")])
@pytest.mark.parametrize(
    "page",
    [
        "/bank/models/-/issues/7?",
        "/bank/models/-/merge_requests/7?",
        "/bank/models/-/issues?sort=created_date&",
        "/bank/models/-/boards/2?",
        "/groups/bank/-/epics/7?",
    ],
)
def test_gitlab_takes_the_item_in_the_side_drawer(page, shown):
    item = destination_at(f"{HOST}{page}show={shown}")
    assert item == GitLabItem(HOST, "bank/other", "issues", "31")


def test_gitlab_takes_the_task_that_is_open_over_an_issue():
    item = destination_at(f"{HOST}/bank/models/-/issues/7?work_item_iid=31")
    assert item == GitLabItem(HOST, "bank/models", "issues", "31")


@pytest.mark.parametrize(
    "shown",
    [DRAWER[:21], "workplan", "W10=", drawer(id=42), drawer(iid="3", full_path="bank", id=42)],
)
def test_gitlab_never_falls_back_on_the_item_behind_the_drawer(shown):
    with pytest.raises(AuditError, match="side drawer"):
        destination_at(f"{HOST}/bank/models/-/issues/7?show={shown}")


@pytest.mark.parametrize("site", [HOST, f"{HOST}/tools/mlflow"])
@pytest.mark.parametrize(
    ("page", "entry"),
    [
        (f"/experiments/3/runs/{SYS_ID}", (None, SYS_ID)),
        (f"/experiments/3/runs/{SYS_ID}/artifacts?workspace=risk", (None, SYS_ID, "risk")),
        (f"/runs/{SYS_ID}", (None, SYS_ID)),
        (f"/experiments/3/models/m-{SYS_ID}/artifacts", (None, f"m-{SYS_ID}")),
        ("/models/loan%20r%C3%A4ting/versions/12", ("loan räting", "12")),
        ("/models/loan räting/versions/12", ("loan räting", "12")),
    ],
)
def test_mlflow(site, page, entry):
    assert destination_at(f"{site}/#{page}") == MLflowEntry(site, *entry)


def test_gitlab_installed_under_a_path(monkeypatch):
    monkeypatch.setenv("AUDIT_GITLAB_PREFIX", "/gitlab/")
    ticket = destination_at(f"{HOST}/gitlab/bank/models/-/issues/7")
    assert ticket == GitLabItem(f"{HOST}/gitlab", "bank/models", "issues", "7")


@pytest.mark.parametrize(
    "page",
    [
        f"/change_request.do?sys_id={SYS_ID}&sysparm_view=",
        f"/change_request.do?sysparm_stack=task_list.do&sys_id={SYS_ID}",
        f"/nav_to.do?uri=change_request.do?sys_id={SYS_ID}",
        f"/nav_to.do?uri=%2Fchange_request.do%3Fsys_id%3D{SYS_ID}%26sysparm_stack%3Dtask_list.do",
        f"/now/nav/ui/classic/params/target/change_request.do%3Fsys_id%3D{SYS_ID}",
        f"/now/nav/ui/classic/params/target/change_request.do%253Fsys_id%253D{SYS_ID}",
        f"/change_request.do?sys_id={SYS_ID}&sysparm_stack=incident.do%3Fsys_id%3D{OTHER_ID}",
        f"/now/sow/record/change_request/{SYS_ID}/params/selected-tab-index/1",
        f"/now/sow/record/incident/{OTHER_ID}/sub/record/change_request/{SYS_ID}",
        f"/sp?id=ticket&table=change_request&sys_id={SYS_ID}",
        f"/esc?sys_id={SYS_ID}&id=form&table=change_request",
    ],
)
def test_servicenow(page):
    assert destination_at(HOST + page) == ServiceNowRecord(HOST, "change_request", SYS_ID)


@pytest.mark.parametrize("site", [HOST, f"{HOST}:8443/git", "http://localhost:3", "http://[::1]:3"])
@pytest.mark.parametrize("page", ["issues/7", "issues/7#issuecomment-2", "pulls/7/files"])
def test_gitea(site, page):
    assert destination_at(f" {site}/bank/models/{page}\n") == GiteaIssue(site, "bank/models", "7")


@pytest.mark.parametrize(("tracker", "kind"), [("GitLab", GitLabItem), ("forgejo", GiteaIssue)])
def test_naming_the_tracker_settles_a_shared_shape(tracker, kind):
    assert type(destination_at(f"{HOST}/bank/models/issues/7", tracker)) is kind


@pytest.mark.parametrize(
    ("url", "tracker", "says"),
    [
        ("http://tracker.invalid/browse/RISK-7", None, "Plain http"),
        ("http://127.0.0.1.invalid/browse/RISK-7", None, "Plain http"),
        (f"{HOST}/bank/models/pull/7", None, "--format md"),
        (f"https://ana:{TOKEN}@tracker.invalid/browse/RISK-7", None, "user name or password"),
        ("RISK-7", None, "not a web address"),
        ("", None, "not a web address"),
        (f"{HOST}:port/browse/RISK-7", None, "not a web address"),
        (f"{HOST}/browse/RISK?private_token={TOKEN}", None, "does not name a ticket"),
        (f"{HOST}/groups/bank/-/work_items/7", None, "does not name a ticket"),
        (f"{HOST}/#/models/loans", None, "/#/models/NAME/versions/3"),
        (f"{HOST}/change_request.do?sys_id=-1", None, "does not name a ticket"),
        (f"{HOST}/sp?table=task%5EORactive=true&sys_id={SYS_ID}", None, "does not name a ticket"),
        (f"{HOST}/bank/models/issues/7", "jira", "/browse/KEY-12"),
        (
            f"{HOST}/browse/RISK-7",
            "trello",
            "Use one of forgejo, gitea, gitlab, jira, mlflow, servicenow",
        ),
    ],
)
def test_a_bad_address_is_refused_before_any_connection(url, tracker, says, lookups):
    with pytest.raises(AuditError, match=says) as caught:
        attach_to(url, tracker=tracker)
    assert caught.value.exit_status == 2
    assert TOKEN not in str(caught.value)
    assert lookups == []


def test_github_is_pointed_to_markdown():
    with pytest.raises(AuditError, match="--format md"):
        destination_at("https://github.com/bank/models/issues/7")


def test_an_address_on_a_network_is_not_loopback():
    assert not any(map(is_loopback, ["192.0.2.1", "[2001:db8::1]", "localhost.invalid"]))
