"""`audit sign`, and `audit verify` on what it writes."""

import io
import json
import os
import random
import shutil
import subprocess
import sys
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest.mock import patch

import pytest
from asn1crypto import parser
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.sign import fields, signers
from pypdf import PdfReader, PdfWriter
from pypdf.annotations import FreeText, Text
from pypdf.generic import NameObject, RectangleObject

import audit
from audit.records import rendered_pages
from audit.records.signature_validation import authorities
from audit.records.signatures import signatures
from tests.cli.processes import run_after
from tests.records import time_stamps
from tests.records.keys import PASSPHRASE, Authority
from tests.records.pdfs import outcomes, rebuilt, saved
from tests.report.quick_pdfs import short_reports  # noqa: F401
from tests.samples import FORMAT_1
from tests.support import EXAMPLE

CONDITIONS = "Check <b>tariff 40</b> by hand & report in März"
AS_SHORT = """from audit.report.formats import html
whole = html._render_section
html._render_section = lambda name, *a, **k: whole(name, *a, **k) if name == "subgroups" else ""
"""
INSTALL = "pip install 'fairness-audit[sign]'"


class Office:
    """A report, two reviewers' keys, and the report as the first has signed it."""

    def __init__(self, folder):
        self.authority = Authority(folder / "ca.pem")
        self.ana = self.authority.issue(folder / "ana.p12", "Ana Müller")
        self.ben = self.authority.issue(folder / "ben.p12", "Ben Okoro", use="content_commitment")
        self.authority.issue_for_time_stamps(folder)
        self.folder = folder
        self.result = audit.run(EXAMPLE, cost=(1, 4), group="tariff")
        self.report = self.result.save(folder / "report.pdf")
        decision = ["--decision", "conditions", "--conditions", CONDITIONS]
        env = {"AUDIT_KEY_PASSPHRASE": PASSPHRASE, "SOURCE_DATE_EPOCH": "315532800"}
        with patch.dict(os.environ, env):  # only a process of its own shows that pyHanko is quiet
            done = run_after(
                AS_SHORT, "sign", self.report, "--key", self.ana, *decision, cwd=folder
            )
        assert (done.returncode, done.stderr) == (0, "")
        self.signed = folder / "report-signed.pdf"


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    return Office(tmp_path_factory.mktemp("office"))


@pytest.fixture
def sign(cli, office, monkeypatch):
    monkeypatch.setenv("AUDIT_KEY_PASSPHRASE", PASSPHRASE)

    def run(report, *options, key=office.ana):
        here = report if Path(report).parent == Path() else shutil.copy(report, ".")
        return cli("sign", here, "--key", key, *(options or ["--decision", "approve"]))

    return run


def stamps(pdf):
    """The words that each signature shows on page one."""
    page = PdfReader(pdf).pages[0]
    widgets = [each.get_object() for each in page["/Annots"]]
    looks = [widget["/AP"]["/N"] for widget in widgets if widget["/Subtype"] == "/Widget"]
    return [" ".join(page.extract_xform_text(look).split()) for look in looks]


def test_a_signed_report_verifies_and_names_the_signer(office, cli):
    ran = cli("verify", office.signed, EXAMPLE, "--trust", office.authority.pem)
    status, found = outcomes(ran)
    assert (status, found.pop("Added"), set(found.values())) == (0, "added", {"ok"})
    assert 'Signed by "Ana Müller"' in ran.out
    assert f'Decision: Approve with conditions. Conditions: "{CONDITIONS}"' in ran.out
    assert ran.out.splitlines()[-1].startswith("Verified")
    assert office.signed.read_bytes().startswith(office.report.read_bytes())
    assert audit.load(office.signed).to_dict() == office.result.to_dict()


def test_the_time_is_the_real_one(office):
    (signature,) = signatures(office.signed.read_bytes(), "")
    assert abs(datetime.now(UTC) - signature.time) < timedelta(hours=1)


def test_page_one_shows_the_decision_and_ticks_it(office):
    (shown,) = stamps(office.signed)
    assert f"Decision: Approve with conditions. {CONDITIONS}" in shown
    assert "Ana Müller" in shown
    with (
        rendered_pages.opened(office.report.read_bytes(), "") as before,
        rendered_pages.opened(office.signed.read_bytes(), "") as after,
    ):
        ticked = []
        for decision in ["approve", "conditions", "send-back", "reject"]:
            x, y = before.place(f"tick-{decision}")
            square = rendered_pages.Area(x + 3, y - 5, x + 5, y - 3)
            if "box" in after.sheet(0, square).zones_unlike(before.sheet(0)):
                ticked.append(decision)
    assert ticked == ["conditions"]


def test_long_conditions_are_cut_on_the_page_and_whole_in_the_signature(office, sign):
    conditions = "Mend it. " * 110 + "Then ask again."
    assert (
        sign(office.report, "--decision", "Send back", "--conditions", conditions[-1000:]).status
        == 0
    )
    (shown,) = stamps("report-signed.pdf")
    assert "in full in the signature" in shown
    (signature,) = signatures(Path("report-signed.pdf").read_bytes(), "")
    assert (signature.decision, signature.conditions) == ("Send back", conditions[-1000:].strip())


def test_a_signer_is_trusted_only_against_their_authority(office, cli, tmp_path):
    ran = cli("verify", office.signed)
    assert (ran.status, outcomes(ran)[1]["Signer"], ran.err) == (0, "not checked", "")
    assert "trusted" not in ran.out
    namesake = Authority(tmp_path / "other.pem")
    status, found = outcomes(cli("verify", office.signed, "--trust", namesake.pem))
    assert (status, found["Signed"], found["Signer"]) == (3, "ok", "MISMATCH")
    status, found = outcomes(cli("verify", office.report, "--trust", office.authority.pem))
    assert (status, found["Signed"]) == (3, "MISMATCH")


@contextmanager
def a_year_slow():
    class LastYear(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) - timedelta(days=365)

    with pytest.MonkeyPatch.context() as then:
        then.setattr("audit.records.sign.datetime", LastYear)
        then.setattr("pyhanko.sign.signers.pdf_signer.datetime", LastYear)
        yield


def test_a_signature_outlives_its_certificate(office, sign, tmp_path):
    key = office.authority.issue(tmp_path / "old.p12", "Ana Müller", days=(-400, -300))
    with a_year_slow():
        assert sign(office.report, key=key).status == 0
    pdf = Path("report-signed.pdf").read_bytes()
    assert signatures(pdf, "", authorities(office.authority.pem))[0].trusted


@pytest.mark.parametrize(("days_ago", "trusted"), [(0, False), (350, True)])
def test_a_trusted_stamp_gives_the_time(days_ago, trusted, office, tmp_path):
    time = datetime.now(UTC).replace(microsecond=0) - timedelta(days=days_ago)
    key = office.authority.issue(tmp_path / "old.p12", "Ana", days=(-400, -300), passphrase=None)
    office.authority.issue_for_time_stamps(tmp_path, days=(-days_ago - 1, -days_ago + 1))
    with a_year_slow():
        pdf = signers.sign_pdf(
            IncrementalPdfFileWriter(io.BytesIO(office.report.read_bytes())),
            signers.PdfSignatureMetadata("Other"),
            signers.SimpleSigner.load_pkcs12(key),
            timestamper=time_stamps.stamper(tmp_path, time),
        ).getvalue()
    (found,) = signatures(pdf, "", authorities(office.authority.pem))
    assert (found.state, found.time, found.trusted) == ("intact", time, trusted)
    (doubted,) = signatures(pdf, "")
    assert (doubted.stamp.trusted, (datetime.now(UTC) - doubted.time).days) == (False, 365)


@pytest.mark.parametrize(
    "service",
    [time_stamps.by_pyhanko, pytest.param(time_stamps.by_openssl, marks=pytest.mark.integration)],
)
def test_signing_asks_the_named_service_and_verifying_asks_nobody(
    service, office, sign, cli, monkeypatch
):
    with time_stamps.serving(service(office.folder)) as (address, queries):
        ran = sign(office.report, "--decision", "approve", "--timestamp", address)
    assert (ran.status, ran.err) == (0, "")
    assert queries and max(map(len, queries)) < 200  # a hash, and nothing of the report
    reached = []
    monkeypatch.setattr("socket.getaddrinfo", lambda *where, **_: reached.append(where) or [])
    ran = cli("verify", "report-signed.pdf", "--trust", office.authority.pem)
    status, found = outcomes(ran)
    assert (status, found["Signer"], found["Time"]) == (0, "ok", "ok")
    assert '"Test clock" stamped the signature' in ran.out
    assert outcomes(cli("verify", "report-signed.pdf"))[1]["Time"] == "not checked"
    assert reached == []


def test_a_certificate_that_has_lapsed_by_the_services_clock_is_refused(office, sign, tmp_path):
    key = office.authority.issue(tmp_path / "old.p12", "Ana Müller", days=(-400, -300))
    with time_stamps.serving(time_stamps.by_pyhanko(office.folder)) as (address, _), a_year_slow():
        ran = sign(office.report, "--decision", "approve", "--timestamp", address, key=key)
    refused(ran, "Check this machine's clock")


@pytest.mark.parametrize(("status", "cause"), [(200, "is something else"), (307, "HTTP 307")])
def test_a_service_that_gives_no_stamp_leaves_nothing_signed(status, cause, office, sign):
    with time_stamps.serving(lambda query: b"<p>Log in", status) as (address, queries):
        refused(sign(office.report, "--decision", "approve", "--timestamp", address), cause, 1)
    assert len(queries) == 1


def test_a_second_reviewer_signs_after_the_first(office, sign, cli):
    assert sign(office.signed, "--decision", "reject", key=office.ben).status == 0
    ran = cli("verify", "report-signed-signed.pdf", "--trust", office.authority.pem)
    assert (ran.status, outcomes(ran)[1]["Pages"], ran.out.count("is trusted")) == (0, "ok", 2)
    found = signatures(Path("report-signed-signed.pdf").read_bytes(), "")
    assert [(each.signer, each.decision) for each in found] == [
        ("Ana Müller", "Approve with conditions"),
        ("Ben Okoro", "Reject"),
    ]


def test_one_reviewers_signature_is_never_written_over_by_anothers(office, sign):
    before = Path(shutil.copy(office.signed, ".")).read_bytes()
    ran = sign(office.report, key=office.ben)
    assert (ran.status, Path("report-signed.pdf").read_bytes()) == (2, before)
    assert "Ana Müller" in ran.err


def test_a_report_of_format_1_is_signed_in_its_top_margin(sign, cli):
    ran = sign(FORMAT_1 / "audit.pdf")
    assert ran.status == 0
    assert "not checked" in ran.err
    assert "Decision: Approve" in stamps("audit-signed.pdf")[0]
    status, found = outcomes(cli("verify", "audit-signed.pdf"))
    assert (status, found["Signed"], found["Added"]) == (0, "ok", "added")


def test_any_changed_byte_breaks_the_signature(office):
    signed, start = office.signed.read_bytes(), office.report.stat().st_size
    choose = random.Random(1)
    padding = signed.rindex(b"0000>")
    places = [*choose.sample(range(start), 10), *choose.sample(range(start, len(signed)), 40)]
    for place in [*places, padding, signed.rindex(b"/AcroForm") + 1]:
        changed = (
            signed[:place] + (b"2" if signed[place] == ord("1") else b"1") + signed[place + 1 :]
        )
        try:
            states = {each.state for each in signatures(changed, "")}
        except audit.AuditError:
            continue
        assert "changed" in states, place


def updated(pdf, change):
    """The PDF with one more revision, as an editor saves it."""
    writer, update = PdfWriter(pdf, incremental=True), io.BytesIO()
    change(writer)
    writer.write(update)
    return update.getvalue()


def with_a_note(pdf):
    return updated(pdf, lambda w: w.add_annotation(0, Text(rect=(5, 5, 20, 20), text="Fine")))


def with_a_field(pdf, box=(300, 5, 400, 30)):
    writer, update = IncrementalPdfFileWriter(io.BytesIO(pdf.read_bytes())), io.BytesIO()
    fields.append_signature_field(writer, fields.SigFieldSpec("Next", box=box))
    writer.write(update)
    return update.getvalue()


def with_a_time_stamp(pdf):
    """As some programs add one: its field has an appearance, which draws nothing."""
    Path("field.pdf").write_bytes(with_a_field(pdf))
    writer = IncrementalPdfFileWriter(io.BytesIO(Path("field.pdf").read_bytes()))
    stamping = signers.PdfTimeStamper(time_stamps.stamper(pdf.parent), field_name="Next")
    return stamping.timestamp_pdf(writer, "sha256").getvalue()


ADDITIONS = {
    "a note": with_a_note,
    "an empty signature field": with_a_field,
    "a time stamp": with_a_time_stamp,
}


@pytest.mark.parametrize("added", ADDITIONS)
def test_what_leaves_the_content_alone_is_listed_as_added(added, office, cli, tmp_path):
    (tmp_path / "later.pdf").write_bytes(ADDITIONS[added](office.signed))
    ran = cli("verify", "later.pdf", "--trust", office.authority.pem)
    status, found = outcomes(ran)
    assert (status, found["Signed"], found["Signer"], found["Pages"]) == (0, "ok", "ok", "ok")
    assert f'added: {added}, after "Ana Müller" signed\n' in ran.out


def test_an_addition_that_is_drawn_over_the_signature_is_left_open(office, cli, tmp_path):
    box = [round(float(edge)) for edge in widget(PdfReader(office.signed))["/Rect"]]
    (tmp_path / "later.pdf").write_bytes(with_a_field(office.signed, box))
    assert "what is drawn over a signature" in cli("verify", "later.pdf").out.splitlines()[-1]


def widget(document):
    annotations = (each.get_object() for each in document.pages[0]["/Annots"])
    return next(each for each in annotations if each["/Subtype"] == "/Widget")


def move_the_signature(writer):
    widget(writer)[NameObject("/Rect")] = RectangleObject((0, 0, 1, 1))


def blank_the_signature(writer):
    del widget(writer)["/AP"]


def rewrite_a_page(writer):
    page = writer.pages[1]["/Contents"].get_object()
    page.set_data(page.get_data() + b" ")


LATER_REVISIONS = [
    move_the_signature,
    blank_the_signature,
    rewrite_a_page,
    lambda writer: writer.add_blank_page(),
    lambda writer: writer.pages[0].rotate(180),
    lambda writer: writer.add_annotation(0, FreeText(rect=(5, 5, 90, 20), text="Approved")),
    lambda writer: writer.add_attachment("other.txt", b"Approved"),
]


@pytest.mark.parametrize("change", LATER_REVISIONS)
def test_a_note_does_not_excuse_a_change_beside_it(change, office):
    pdf = updated(io.BytesIO(with_a_note(office.signed)), change)
    assert pdf.startswith(office.signed.read_bytes())
    assert [each.state for each in signatures(pdf, "")] == ["changed"]


@pytest.mark.parametrize("cut", [3, 3000])
def test_a_signed_report_that_is_cut_short_is_damaged(cut, office, cli, tmp_path):
    (tmp_path / "cut.pdf").write_bytes(office.signed.read_bytes()[:-cut])
    ran = cli("verify", "cut.pdf")
    assert (ran.status, outcomes(ran)[1]["File"]) == (3, "MISMATCH")
    assert "damaged" in ran.out and "has no signature" not in ran.out
    assert cli("attach", "cut.pdf", "--to", "http://127.0.0.1/browse/A-1", "--dry-run").status == 2


def test_the_next_reviewer_can_sign_the_field_that_was_added_for_them(office):
    writer = IncrementalPdfFileWriter(io.BytesIO(with_a_field(office.signed)))
    ben = signers.SimpleSigner.load_pkcs12(office.ben, passphrase=PASSPHRASE.encode())
    pdf = signers.sign_pdf(writer, signers.PdfSignatureMetadata("Next"), ben).getvalue()
    found = signatures(with_a_note(io.BytesIO(pdf)), "")
    assert [(each.state, each.added) for each in found] == [("intact", ("a note",))] * 2


def test_a_signature_in_ber_with_no_stated_length_is_valid(office):
    signed = office.signed.read_bytes()
    _, start, end, _ = widget(PdfReader(office.signed))["/V"]["/ByteRange"]
    der = bytes.fromhex(signed[start + 1 : end - 1].decode())
    content = parser.parse(der)[4]
    # Four bytes of length where two would do, and then no length at all.
    for ber in (b"0\x84" + len(content).to_bytes(4) + content, b"0\x80" + content + b"\0\0"):
        written = ber.hex().encode().ljust(end - start - 2, b"0")
        (found,) = signatures(signed[: start + 1] + written + signed[end - 1 :], "")
        assert found.state == "intact"


CHANGES = {
    "the decision": lambda pdf: pdf.read_bytes().replace(b"(Decision 1)", b"(Decision 7)"),
    "a byte at the end": lambda pdf: pdf.read_bytes() + b"\n",
    "saved again": lambda pdf: Path(saved(PdfWriter(clone_from=pdf))).read_bytes(),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_after_signing_fails(change, office, cli, tmp_path):
    (tmp_path / "changed.pdf").write_bytes(CHANGES[change](office.signed))
    status, found = outcomes(cli("verify", "changed.pdf"))
    assert (status, found["Signed"]) == (3, "MISMATCH")


def refused(ran, message, status=2):
    assert (ran.status, ran.out, list(Path().glob("*-signed.pdf"))) == (status, "", [])
    assert message in ran.err
    assert PASSPHRASE not in ran.err


def test_a_wrong_or_missing_passphrase_is_refused(office, sign, monkeypatch):
    monkeypatch.setenv("AUDIT_KEY_PASSPHRASE", "wrong")
    refused(sign(office.report), "passphrase does not open ana.p12")
    monkeypatch.delenv("AUDIT_KEY_PASSPHRASE")
    refused(sign(office.report), "Set AUDIT_KEY_PASSPHRASE")


def test_the_passphrase_is_asked_for_in_a_terminal(office, sign, monkeypatch):
    monkeypatch.delenv("AUDIT_KEY_PASSPHRASE")
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("getpass.getpass", lambda prompt: PASSPHRASE)
    assert sign(office.report).status == 0


@pytest.mark.parametrize(
    ("certificate", "message"),
    [
        ({"days": (-30, -2)}, "expired on"),
        ({"days": (2, 30), "passphrase": None}, "not valid until"),
        ({"use": "key_encipherment"}, "not for signing"),
    ],
)
def test_an_unfit_certificate_is_refused(certificate, message, office, sign, tmp_path):
    key = office.authority.issue(tmp_path / "key.p12", "Ana Müller", **certificate)
    refused(sign(office.report, key=key), message)


def test_another_kind_of_key_is_refused(office, sign):
    refused(sign(office.report, key=office.authority.pem), "ca.pem is not a PKCS#12 file")
    refused(sign(office.report, key="absent.p12"), "Can't read absent.p12")


def test_a_report_that_does_not_verify_is_refused(office, sign):
    document = json.loads(json.dumps(office.result.to_dict()))
    document["structures"][0]["overall"]["gain"] += 1
    refused(sign(rebuilt(office.report, document)), "altered.pdf does not verify")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--decision", "maybe"], "approve, conditions, send-back or reject"),
        (["--decision", "conditions", "--conditions", " "], "Add --conditions"),
        (["--decision", "approve", "--conditions", "Soon"], "is --decision conditions"),
        (["--decision", "reject", "--conditions", "x" * 1001], "limit of 1,000"),
        (["--decision", "approve", "--timestamp", "now"], "not a web address"),
    ],
)
def test_an_unclear_decision_is_refused(options, message, office, sign):
    refused(sign(office.report, *options), message)


def test_without_the_extra_the_install_line_is_given(office, sign, cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyhanko", None)
    refused(sign(office.report), INSTALL, status=1)
    refused(cli("verify", office.signed, "--trust", office.authority.pem), INSTALL, status=1)
    ran = cli("verify", office.signed)
    assert (ran.status, outcomes(ran)[1]["Signed"]) == (0, "not checked")
    assert INSTALL in ran.out


@pytest.mark.integration
@pytest.mark.parametrize("pages", ["current", "format 1"])
def test_other_validators_pass_a_report_that_two_have_signed(pages, office, sign):
    shutil.copy(office.report if pages == "current" else FORMAT_1 / "audit.pdf", "a.pdf")
    assert sign("a.pdf", "--decision", "conditions", "--conditions", CONDITIONS).status == 0
    assert sign("a-signed.pdf", key=office.ben).status == 0
    signed = "a-signed-signed.pdf"
    archival = subprocess.run(["verapdf", "-f", "3a", signed], capture_output=True, text=True)
    assert 'isCompliant="true"' in archival.stdout, archival.stdout + archival.stderr
    poppler = subprocess.run(["pdfsig", "-nocert", signed], capture_output=True, text=True).stdout
    assert poppler.count("Signature is Valid") == poppler.count("ETSI.CAdES.detached") == 2
    assert "Total document signed" in poppler


@pytest.mark.integration
def test_a_report_that_pdfsig_signed_verifies(office, cli, tmp_path):
    key = office.authority.issue(tmp_path / "key.p12", "Cem Aydin", passphrase="plain")
    for line in [
        ["certutil", "-N", "-d", "sql:.", "--empty-password"],
        ["pk12util", "-i", key, "-d", "sql:.", "-W", "plain"],
        ["pdfsig", "-nssdir", "sql:.", "-add-signature", "-nick", "key", office.report, "by.pdf"],
    ]:
        done = subprocess.run(line, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        assert done.returncode == 0, done.stdout + done.stderr
    ran = cli("verify", "by.pdf", EXAMPLE, "--trust", office.authority.pem)
    status, found = outcomes(ran)
    assert (status, found["Signed"], found["Signer"]) == (0, "ok", "ok"), ran.out
    assert 'Signed by "Cem Aydin"' in ran.out
