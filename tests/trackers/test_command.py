"""`audit attach`, from a report to a ticket."""

import json
import shutil
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

import pytest
from pypdf import PdfWriter

import audit
from tests.records.keys import PASSPHRASE, Authority
from tests.report.quick_pdfs import short_reports  # noqa: F401
from tests.samples import FORMAT_1
from tests.support import EXAMPLE, ROOT, page_texts, summary_of
from tests.tasks.amounts import cases as amounts
from tests.trackers.servers import TOKEN, GitLab, Jira

REPORT = FORMAT_1 / "audit.pdf"
JIRA = "https://jira.example.com/browse/RISK-7"


@pytest.fixture(autouse=True)
def today(monkeypatch):
    """The last day of the sample's waiver."""
    clock = SimpleNamespace(day="2027-06-30", now=lambda zone: datetime.fromisoformat(clock.day))
    monkeypatch.setattr("audit.records.expired_waivers.datetime", clock)
    return clock


def words(text):
    return " ".join(text.split())


def test_attaching_twice_leaves_one_pdf_and_one_comment(server, cli):
    for said in ("Posted the comment.", "The comment was already there."):
        ran = cli("attach", REPORT, "--to", server.origin + server.page)
        assert (ran.status, ran.err) == (0, "")
        assert said in ran.out
    assert [content for _, content in server.files] == [REPORT.read_bytes()]
    assert len(server.comments) == 1


@pytest.fixture(scope="module")
def of_amounts(tmp_path_factory):
    homes = amounts.homes()
    result = amounts.run(amounts.scaled(homes, homes.region == "south", 1.3))
    return result.save(tmp_path_factory.mktemp("amounts") / "homes.pdf")


def test_an_audit_of_amounts_is_attached(server, cli, of_amounts):
    assert cli("attach", of_amounts, "--to", server.origin + server.page).status == 0
    assert "high for region south" in server.comments[0]


def test_a_dry_run_shows_the_verdict_and_findings_with_no_token_or_connection(
    cli, lookups, monkeypatch
):
    monkeypatch.delenv("AUDIT_TOKEN")
    ran = cli("attach", REPORT, "--to", JIRA, "--dry-run")
    result = audit.load(REPORT)
    assert (ran.status, lookups) == (0, [])
    assert f"fairness-audit-{result.to_dict()['provenance']['report_id']}.pdf" in ran.out
    assert "Loan rating" in ran.out
    assert "Policy: fail." in ran.out
    assert "Next step: " in ran.out


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    result = audit.run(EXAMPLE, cost=(1, 4), group="tariff")
    return result.save(tmp_path_factory.mktemp("report") / "report.pdf")


def assert_leads_as_page_one_does(shown, pdf):
    result, page = audit.load(pdf), page_texts(pdf)[0].lower()
    stored = result.to_dict()["assessment"]
    lead = [summary_of(result).status_words, stored["headline"], stored["next_step"]]
    assert all(lead)
    places = [words(shown).index(words(text)) for text in lead]
    assert places == sorted(places)
    assert all(words(text).lower() in page for text in lead)


def test_the_comment_leads_as_page_one_does(cli, report):
    shown = cli("attach", report, "--to", JIRA, "--dry-run").out
    assert_leads_as_page_one_does(shown, report)
    assert "- Is the model worth using?" in shown


@pytest.mark.parametrize("server", [Jira], indirect=True)
def test_a_signed_copy_is_attached_with_its_decision_unless_it_was_changed(
    server, cli, report, monkeypatch, tmp_path
):
    monkeypatch.setenv("AUDIT_KEY_PASSPHRASE", PASSPHRASE)
    key = Authority(tmp_path / "ca.pem").issue(tmp_path / "ana.p12", "Ana Müller")
    assert cli("sign", shutil.copy(report, "."), "--key", key, "--decision", "reject").status == 0
    signed, to = Path("report-signed.pdf"), ["--to", server.origin + server.page]
    assert [cli("attach", pdf, *to).status for pdf in (report, signed, signed)] == [0, 0, 0]
    assert [content for _, content in server.files] == [report.read_bytes(), signed.read_bytes()]
    plain, decided = map(words, server.comments)
    assert "Decision" not in plain
    assert all(text in decided for text in ("Ana Müller", "Decision: Reject.", "not checked"))
    signed.write_bytes(signed.read_bytes().replace(b"%PDF-1.7", b"%PDF-1.6", 1))
    refused = cli("attach", signed, *to)
    assert (refused.status, len(server.files)) == (2, 2)
    assert "changed after it was signed" in refused.err


@pytest.mark.parametrize(("day", "warned"), [("2027-06-30", False), ("2027-07-01", True)])
def test_a_waiver_that_has_since_expired_is_warned_of(cli, today, day, warned):
    today.day = day
    ran = cli("attach", REPORT, "--to", JIRA, "--dry-run")
    assert (ran.status, "expired on 2027-06-30" in ran.err) == (0, warned)


def test_a_comparison_is_attached_too(cli):
    pdf = audit.load(FORMAT_1 / "comparison.json").save("models.pdf")
    ran = cli("attach", pdf, "--to", JIRA, "--dry-run")
    assert ran.status == 0
    next_step = words(ran.out).split("Next step: ")[1].split(" - ")[0]
    assert next_step in page_texts(pdf)[0]
    assert "Policy:" not in ran.out


@pytest.mark.parametrize("server", [GitLab], indirect=True)
def test_a_pipeline_uploads_to_a_public_project_only_with_yes(server, cli):
    server.visibility = "public"
    arguments = ["attach", REPORT, "--to", server.origin + server.page]
    refused = cli(*arguments)
    assert (refused.status, server.files) == (2, [])
    assert "--yes" in refused.err
    assert refused.err.count("\n") == 1
    agreed = cli(*arguments, "--yes")
    assert (agreed.status, len(server.files)) == (0, 1)
    assert "public" in agreed.err
    assert "?" not in agreed.err


@pytest.mark.parametrize("server", [Jira], indirect=True)
def test_a_refused_token_is_status_1_and_is_not_shown(server, cli, monkeypatch):
    monkeypatch.setenv("AUDIT_TOKEN", TOKEN[::-1])
    ran = cli("attach", REPORT, "--to", server.origin + server.page)
    assert ran.status == 1
    assert TOKEN[::-1] not in ran.out + ran.err


@pytest.mark.parametrize("server", [Jira], indirect=True)
def test_a_report_whose_result_was_edited_is_not_sent(server, cli):
    document = audit.load(REPORT).to_dict()
    document["policy"]["outcome"] = "pass"
    writer = PdfWriter()
    writer.add_attachment("audit.json", json.dumps(document).encode())
    writer.write("edited.pdf")
    ran = cli("attach", "edited.pdf", "--to", server.origin + server.page)
    assert (ran.status, server.requests) == (2, [])
    assert "does not match its report id" in ran.err


def test_an_impact_report_is_attached_too(cli):
    options = ["--selected", "hired", "--count", "applicants", "--group", "sex", "--format", "pdf"]
    assert cli("impact", ROOT / "examples/applicants.csv", *options).status == 0
    pdf = "reports/applicants.pdf"
    assert_leads_as_page_one_does(cli("attach", pdf, "--to", JIRA, "--dry-run").out, pdf)


def test_an_impact_report_is_attached_with_its_headline(cli, lookups):
    data = ROOT / "examples" / "applicants.csv"
    result = audit.impact(data, selected="hired", count="applicants", group="race")
    ran = cli("attach", result.save("impact.pdf"), "--to", JIRA, "--dry-run")
    assert (ran.status, lookups) == (0, [])
    assert "The share hired is lower for race Black than for race White" in words(ran.out)
