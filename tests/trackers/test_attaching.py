"""What holds for every tracker."""

import traceback
from dataclasses import replace

import pytest

from audit.errors import AuditError, EnvironmentFailure
from audit.trackers import destination_at
from tests.trackers.samples import NOTICE, PDF, send
from tests.trackers.servers import BASIC, LOSE_REPLY, LOSE_REQUEST, TOKEN, USER, GitLab

STEPS = {
    "read": "Nothing was sent",
    "upload": "The PDF was not uploaded, and no comment was posted",
    "comment": "The comment was not posted",
}


def failure_of(server):
    with pytest.raises(EnvironmentFailure, match="Running again is safe") as caught:
        send(server)
    assert TOKEN not in "".join(traceback.format_exception(caught.value))
    return str(caught.value)


def assert_attached_once(server):
    assert server.files == [("fairness-audit-00c0ffee12345678.pdf", PDF)]
    assert len(server.comments) == 1


def test_two_runs_leave_one_attachment_and_one_comment(server):
    first, second = send(server), send(server)
    assert_attached_once(server)
    assert (server.count("upload"), server.count("comment")) == (1, 1)
    assert first[1:] == [f"Uploaded {NOTICE.file_name} (266 bytes).", "Posted the comment."]
    assert all("already there" in line for line in second[1:])


def test_the_comment_holds_the_whole_notice(server):
    send(server)
    for text in (NOTICE.file_name, *NOTICE.lead, *NOTICE.findings):
        assert text in server.comments[0]
    assert "example" not in server.comments[0]


def test_the_comment_admits_example_data(server):
    send(server, replace(NOTICE, example=True, outcome=None, findings=()))
    assert "example data" in server.comments[0]
    assert "None" not in server.comments[0]


def test_another_report_gets_its_own_attachment_and_comment(server):
    send(server)
    send(server, replace(NOTICE, report_id="f" * 16))
    assert (len(server.files), len(server.comments)) == (2, 2)


def test_each_signed_copy_is_a_new_attachment_whose_comment_gives_the_decision(server):
    first = replace(NOTICE, decisions=("Approved by Ana.",), signed_copy="0a" * 4)
    second = replace(NOTICE, decisions=(*first.decisions, "Rejected by Bo."), signed_copy="0b" * 4)
    for notice in (first, NOTICE, second) * 2:
        send(server, notice)
    assert len({name for name, _ in server.files}) == len(server.files) == 3
    said = [("Approved by Ana." in text, "Rejected by Bo." in text) for text in server.comments]
    assert said == [(True, False), (False, False), (True, True)]


def test_a_mention_of_the_file_is_not_taken_for_the_comment(server):
    server.comments.append(f"Where is {NOTICE.file_name}?")
    send(server)
    assert len(server.comments) == 2


def test_an_earlier_run_is_found_on_a_busy_ticket(server):
    server.comments += ["before"] * 230
    server.files += [(f"{n}.png", b"") for n in range(1100)]
    send(server)
    server.comments += ["after"] * 230
    send(server)
    assert (server.count("upload"), server.count("comment")) == (1, 1)


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize(
    ("status", "fix"),
    [
        (401, "Check that AUDIT_TOKEN is current"),
        (403, "The account needs"),
        (404, "Check the address"),
        (413, "raise the limit"),
        (422, "takes comments and PDF attachments"),
    ],
)
def test_a_refusal_gives_cause_fix_and_state(server, step, status, fix):
    server.faults[step] = [server.error(status, "Its own words")]
    message = failure_of(server)
    assert f"HTTP {status}: Its own words" in message
    assert fix in message
    assert STEPS[step] in message
    send(server)
    assert_attached_once(server)


def test_a_wrong_token_is_refused(server, monkeypatch):
    monkeypatch.setenv("AUDIT_TOKEN", "expired")
    assert "HTTP 401" in failure_of(server)


@pytest.mark.parametrize("step", STEPS)
def test_a_rate_limit_is_waited_out(server, step, waits):
    server.faults[step] = [(429, "Retry later", {"Retry-After": 7})] * 2
    send(server)
    assert waits == [7, 7]
    assert_attached_once(server)


@pytest.mark.parametrize(
    ("retry_after", "expected"),
    [("86400", [60] * 3), ("Fri, 01 Jan 2100 00:00:00 GMT", [60] * 3), ("soon", [2, 4])],
)
def test_waiting_is_bounded(server, waits, retry_after, expected):
    server.faults["upload"] = [(429, "Retry later", {"Retry-After": retry_after})] * 9
    assert "still limiting requests" in failure_of(server)
    assert waits == expected
    assert server.count("upload") == 4


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("status", [302, 307])
def test_a_redirect_is_not_followed(server, other_server, step, status):
    server.faults[step] = [(status, "", {"Location": f"{other_server.origin}/sso?t={TOKEN}"})]
    assert f"redirected to {other_server.origin}/sso," in failure_of(server)
    assert other_server.requests == []


def test_a_redirect_to_nonsense_is_still_a_redirect(server):
    server.faults["read"] = [(302, "", {"Location": "http://[\xff"})]
    assert "never follows a redirect" in failure_of(server)


@pytest.mark.parametrize("step", STEPS)
def test_a_login_page_is_not_success(server, step):
    server.faults[step] = [(200, "<html><form>Sign in</form>", {"Content-Type": "text/html"})]
    assert "login page" in failure_of(server)
    assert server.comments == []


def test_json_from_something_else_is_explained(server):
    server.faults["read"] = [(200, ["a", "b"], {})]
    assert "not what this tracker's API sends" in failure_of(server)


@pytest.mark.parametrize("fault", [LOSE_REQUEST, LOSE_REPLY, (503, "", {"Retry-After": 1})])
@pytest.mark.parametrize(
    ("step", "state"),
    [("upload", "PDF may have been uploaded"), ("comment", "comment may not have been posted")],
)
def test_a_write_in_doubt_is_left_to_the_next_run(server, step, state, fault):
    server.faults[step] = [fault]
    if isinstance(server, GitLab) and step == "comment" and fault not in (LOSE_REQUEST, LOSE_REPLY):
        state = "comment was not posted"  # the ticket is read again before the upload is deleted
    assert state in failure_of(server)
    assert server.count(step) == 1
    send(server)
    assert_attached_once(server)


def test_a_read_is_tried_again(server):
    server.faults["read"] = [LOSE_REQUEST, (502, "Bad gateway", {})]
    send(server)
    assert_attached_once(server)


@pytest.mark.parametrize("echo", [TOKEN, f"Basic {BASIC}", f"{'x' * 190}{TOKEN}"])
def test_a_token_that_the_server_repeats_is_hidden(server, monkeypatch, echo):
    monkeypatch.setenv("AUDIT_USER", USER)
    server.faults["read"] = [server.error(400, f"\x1b{echo}")]
    message = failure_of(server)
    assert "***" in message
    assert not any(text in message for text in (TOKEN[:6], BASIC, "\x1b"))


@pytest.mark.parametrize("token", ["", " \n", f"{TOKEN}\nmore", f"{TOKEN}…"])
def test_a_missing_or_mangled_token_is_bad_usage(server, monkeypatch, token):
    monkeypatch.setenv("AUDIT_TOKEN", token)
    with pytest.raises(AuditError, match="AUDIT_TOKEN") as caught:
        send(server)
    assert caught.value.exit_status == 2
    assert TOKEN not in str(caught.value)
    assert server.requests == []


def test_a_dry_run_needs_no_token_and_sends_nothing(server, monkeypatch):
    monkeypatch.delenv("AUDIT_TOKEN")
    shown = "\n".join(destination_at(server.origin + server.page).preview(PDF, NOTICE))
    assert all(text in shown for text in (server.origin, NOTICE.file_name, *NOTICE.findings))
    assert server.requests == []


@pytest.mark.parametrize("report_id", ["", "0" * 16 + "\n", "0^ORfile_name!=0"])
def test_a_report_id_is_only_ever_hex(report_id):
    with pytest.raises(AuditError, match="16 hex digits"):
        replace(NOTICE, report_id=report_id)
