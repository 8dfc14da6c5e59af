"""What is particular to one tracker."""

from dataclasses import replace

import pytest

from audit.errors import AuditError, EnvironmentFailure
from audit.trackers.credentials import Credentials
from audit.trackers.jira import JiraIssue
from tests.trackers.samples import NOTICE, send
from tests.trackers.servers import BASIC, LOSE_REQUEST, TOKEN, USER, GitLab, Jira, ServiceNow


def on(*kinds):
    return pytest.mark.parametrize("server", kinds, indirect=True)


@on(Jira, ServiceNow)
@pytest.mark.parametrize(("user", "header"), [("", f"Bearer {TOKEN}"), (USER, f"Basic {BASIC}")])
def test_a_user_name_selects_basic_authentication(server, monkeypatch, user, header):
    monkeypatch.setenv("AUDIT_USER", user)
    send(server)
    assert {request.headers["Authorization"] for request in server.requests} == {header}


@on(Jira, ServiceNow)
def test_a_deleted_attachment_is_restored_without_a_second_comment(server):
    send(server)
    server.files.clear()
    send(server)
    assert (len(server.files), len(server.comments)) == (1, 1)


def test_jira_cloud_needs_a_user():
    with pytest.raises(AuditError, match="AUDIT_USER is not set"):
        JiraIssue("https://example.atlassian.net", "RISK-7").headers(Credentials(TOKEN, user=""))


@on(Jira)
def test_a_service_desks_customer_is_not_shown_the_comment(server):
    send(server)
    assert (len(server.comments), server.shown_to_customer) == (1, [])


@on(Jira)
@pytest.mark.parametrize("status", [401, 404])
def test_jira_cloud_turning_a_token_away_points_to_the_gateway(server, monkeypatch, status):
    monkeypatch.setenv("AUDIT_USER", USER)
    monkeypatch.setattr("audit.trackers.jira._CLOUD_SITE", server.context)
    server.faults["read"] = [server.error(status, "No")]
    with pytest.raises(EnvironmentFailure, match=r"ex/jira/CLOUD_ID/browse/RISK-7.*tenant_info"):
        send(server)


@on(Jira)
def test_jira_through_the_gateway_names_the_scopes_that_it_needs(server):
    server.context = "/ex/jira/1a2b-3c"
    server.faults["read"] = [(401, {"code": 401, "message": "scope does not match"}, {})]
    with pytest.raises(EnvironmentFailure, match=r"scope does not match.*write:jira-work"):
        send(server)
    send(server)
    assert (len(server.files), len(server.comments)) == (1, 1)


@on(Jira)
def test_jira_markup_stays_inside_one_noformat_block(server):
    send(server, replace(NOTICE, lead=("{noformat}[~ana]",), findings=("{NoFormat:x=1} *b*\\",)))
    before, inside, after = server.comments[0].lower().split("{noformat")
    assert f"[^{NOTICE.file_name}]" in before
    assert "[~ana]" in inside and "*b*" in inside
    assert after == "}"


@on(Jira)
def test_jira_keeping_no_file_is_a_failure(server):
    server.faults["upload"] = [(200, [], {})]
    with pytest.raises(EnvironmentFailure, match="kept no file"):
        send(server)
    assert server.comments == []


@on(GitLab)
def test_gitlab_gets_users_text_only_as_indented_code(server):
    findings = ("a\n/close\r/merge\u2028@all #1", "```", "word " * 17 + "/approve " * 20)
    send(server, replace(NOTICE, lead=("/close",), findings=findings))
    _, blank, *lines = server.comments[0].splitlines()
    assert blank == ""
    assert lines[0] == "    /close"
    assert all(line.startswith("    ") for line in lines if line)


@on(GitLab)
@pytest.mark.parametrize(
    ("page", "notes"),
    [("work_items/7", "/issues/7/notes"), ("merge_requests/7/diffs", "/merge_requests/7/notes")],
)
def test_gitlab_work_items_and_merge_requests(server, page, notes):
    server.page, server.notes = f"/bank/risk/models/-/{page}", notes
    send(server)
    send(server)
    assert (len(server.files), len(server.comments)) == (1, 1)


@on(GitLab)
def test_gitlab_paging_goes_past_a_page_of_hidden_notes(server):
    send(server)
    server.comments += ["internal"] * 150
    send(server)
    assert server.count("comment") == 1


@on(GitLab)
def test_gitlab_public_project_takes_no_upload_without_consent(server):
    server.visibility = "public"
    with pytest.raises(AuditError, match="--yes") as caught:
        send(server, confirm=lambda question: False)
    assert caught.value.exit_status == 2
    assert server.count("upload") == 0


@on(GitLab)
def test_gitlab_public_project_asks_only_when_it_would_upload(server):
    server.visibility, questions = "public", []
    for _ in range(2):
        send(server, confirm=lambda question: not questions.append(question))
    (question,) = questions
    assert "anyone with the link" in question
    assert len(server.files) == 1


@on(GitLab)
@pytest.mark.parametrize("status", [403, 422, 500, 502, 503])
def test_gitlab_is_left_no_upload_by_a_failed_comment(server, status):
    server.faults["comment"] = [server.error(status, "No")]
    with pytest.raises(EnvironmentFailure, match="the upload was deleted"):
        send(server)
    assert server.uploads == {}
    send(server)
    assert (len(server.uploads), len(server.files)) == (1, 1)


@on(GitLab)
def test_gitlab_keeps_the_upload_of_a_comment_that_arrived_despite_an_error(server):
    answer = server.answer

    def fail_after_posting(request):
        reply = answer(request)
        return server.error(500, "No") if server.comments and request.method == "POST" else reply

    server.answer = fail_after_posting
    with pytest.raises(EnvironmentFailure, match="may not have been posted"):
        send(server)
    assert (len(server.uploads), len(server.comments)) == (1, 1)


@on(GitLab)
@pytest.mark.parametrize(
    ("fault", "maintainer"), [(LOSE_REQUEST, True), ((504, "", {}), True), ((500, "", {}), False)]
)
def test_gitlab_owns_up_to_a_stray_upload(server, fault, maintainer):
    server.faults["comment"], server.maintainer = [fault], maintainer
    with pytest.raises(EnvironmentFailure, match="stays unlinked"):
        send(server)
    send(server)
    assert (len(server.uploads), len(server.files)) == (2, 1)


@on(ServiceNow)
def test_servicenow_gets_no_code_tags(server):
    send(server, replace(NOTICE, findings=("[code]<b>x</b>[/code] [[CODE]] [west]",)))
    note = server.comments[0].lower()
    assert "[code]" not in note and "[/code]" not in note
    assert "<b>x</b>" in note and "[west]" in note


@on(ServiceNow)
def test_servicenow_record_without_work_notes_is_left_alone(server):
    server.notes_readable = False
    with pytest.raises(EnvironmentFailure, match=r"no work notes.*Nothing was sent"):
        send(server)
    assert server.files == []


@on(ServiceNow)
def test_servicenow_dropping_the_note_is_a_failure(server):
    server.notes_writable = False
    with pytest.raises(EnvironmentFailure, match="does not show the work note"):
        send(server)


@on(ServiceNow)
def test_servicenow_turning_a_password_away_names_the_role_and_the_api_key(server):
    server.faults["read"] = [server.error(401, "User is not authenticated")]
    with pytest.raises(EnvironmentFailure, match=r"snc_basic_auth_api_access.*API key"):
        send(server)
