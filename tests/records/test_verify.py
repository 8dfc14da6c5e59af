"""`audit verify`: the result, and the data."""

import json
import shutil
from dataclasses import replace

import pandas as pd
import pytest
from pypdf import PdfWriter

import audit
from audit import pipeline
from audit.records import stored
from audit.records.verify import METHODS
from audit.request import Request
from audit.tasks.method import CURRENT
from tests.records.pdfs import drawn, outcomes, rebuilt, resaved, sealed
from tests.report.quick_pdfs import short_reports, whole_reports  # noqa: F401
from tests.samples import FORMAT_1
from tests.support import EXAMPLE

LOANS = [FORMAT_1 / "loans.csv", "--validation", FORMAT_1 / "earlier.csv"]


class Report:
    def __init__(self, kind, folder):
        self.data, self.pdf = folder / "scored.csv", folder / "report.pdf"
        frame = pd.read_csv(EXAMPLE)
        frame.assign(blunt=frame.score.round(1)).to_csv(self.data, index=False)
        if kind == "audit":
            self.result = audit.run(self.data, group="tariff", cost=(1, 4), policy={"min_gain": 0})
        else:
            models = ["score", "blunt"]
            self.result = audit.compare(self.data, score=models, group="tariff", cost=(1, 4))
        self.result.save(self.pdf)
        self.parts = "structures" if kind == "audit" else "models"


@pytest.fixture(scope="module")
def an_audit(tmp_path_factory):
    return Report("audit", tmp_path_factory.mktemp("audit"))


@pytest.fixture(scope="module")
def a_comparison(tmp_path_factory):
    return Report("comparison", tmp_path_factory.mktemp("comparison"))


@pytest.fixture(params=["an_audit", "a_comparison"])
def report(request):
    return request.getfixturevalue(request.param)


def ok_but(**others):
    return dict.fromkeys(["Result", "Figures", "Pages", "Data", "Counts"], "ok") | others


def of_another_release(document):
    document["provenance"]["tool_version"] = "99.0"
    return sealed(document)


def test_a_true_report_passes_with_its_data_under_any_name(report, cli):
    with whole_reports():
        ran = cli("verify", report.result.save("a.pdf"), shutil.copy(report.data, "renamed.csv"))
    assert outcomes(ran) == (0, ok_but())
    assert report.result.to_dict()["assessment"]["headline"] in ran.out
    assert "no signature" in ran.out
    assert ran.out.splitlines()[-1].startswith("Verified")


def test_without_the_data_the_last_line_says_what_is_open(an_audit, cli):
    ran = cli("verify", an_audit.pdf)
    last = "Only partly verified. Not checked: the counts against the data."
    assert (ran.status, ran.out.splitlines()[-1]) == (0, last)


def test_one_changed_label_is_caught(report, cli):
    frame = pd.read_csv(report.data)
    row = frame.index[frame.split == "test"][0]
    frame.loc[row, "label"] = 1 - frame.label[row]
    frame.to_csv("scored.csv", index=False)
    ran = cli("verify", report.pdf, "scored.csv")
    assert outcomes(ran) == (3, ok_but(Data="MISMATCH", Counts="MISMATCH"))
    assert ran.out.splitlines()[-1].startswith("FAILED")


@pytest.mark.parametrize("figure", ["gain", "gain_low"])
def test_one_changed_figure_is_caught_and_named(figure, report, cli):
    document = report.result.to_dict()
    document[report.parts][0]["overall"][figure] += 1e-6  # too little to show on a page
    ran = cli("verify", rebuilt(report.pdf, document), report.data)
    assert outcomes(ran) == (3, ok_but(Result="MISMATCH", Figures="MISMATCH", Counts="MISMATCH"))
    assert f"values for {report.parts}[0].overall.{figure}\n" in ran.out


def test_a_result_that_another_program_saved_is_the_same_result(an_audit, cli):
    ran = cli("verify", rebuilt(an_audit.pdf, resaved(an_audit.result.to_dict())), an_audit.data)
    assert outcomes(ran) == (0, ok_but())


def without_warnings(document):
    kept = [each for each in document["findings"] if each["severity"] in ("info", "caveat")]
    assert kept != document["findings"]
    document["findings"] = kept


FORGERIES = {
    "findings": without_warnings,
    "assessment.status": lambda it: it["assessment"].update(status="no_problem_found"),
    "policy.outcome": lambda it: it["policy"].update(outcome="pass"),
    "policy": lambda it: it.update(policy=None),
    "near_baseline": lambda it: it["structures"][0]["overall"].pop("near_baseline"),
    "gain_low": lambda it: it["structures"][0]["overall"].update(gain_low=0.01),
    "no plan": lambda it: it["provenance"].update(plan=None),
    "method 1": lambda it: it["provenance"].update(method=1),
    "method 0": lambda it: it["provenance"].update(method=0),
}


@pytest.mark.parametrize("named", FORGERIES)
def test_a_new_id_new_pages_and_another_version_hide_no_edit(named, an_audit, cli):
    document = an_audit.result.to_dict()
    FORGERIES[named](document)
    ran = cli("verify", drawn(of_another_release(document)))
    status, found = outcomes(ran)
    assert (status, found["Result"], found["Figures"]) == (3, "ok", "MISMATCH")
    assert named in ran.out.splitlines()[1]


@pytest.mark.slow
def test_nor_do_they_hide_deleted_warnings_in_format_1(cli):
    document = json.loads((FORMAT_1 / "audit.json").read_bytes())
    without_warnings(document)
    status, found = outcomes(cli("verify", drawn(of_another_release(document)), *LOANS))
    assert (status, found["Figures"], found["Counts"]) == (3, "MISMATCH", "MISMATCH")


def test_a_result_of_other_counts_is_caught_by_the_data(an_audit, cli):
    frame = pd.read_csv(an_audit.data)
    frame.assign(label=(frame.score > 0.25).astype(int)).to_csv("scored.csv", index=False)
    document = audit.run("scored.csv", group="tariff", cost=(1, 4)).to_dict()
    document["provenance"]["inputs"] = an_audit.result.to_dict()["provenance"]["inputs"]
    ran = cli("verify", drawn(of_another_release(document)), an_audit.data)
    assert outcomes(ran) == (3, ok_but(Counts="MISMATCH"))


def test_a_reworded_finding_with_a_new_id_and_new_pages_is_caught(an_audit, cli):
    document = an_audit.result.to_dict()
    document["findings"][0]["text"] = "The model saves 99 per 100 cases."
    ran = cli("verify", drawn(sealed(document)), an_audit.data)
    assert outcomes(ran) == (3, ok_but(Figures="MISMATCH", Counts="MISMATCH"))
    assert "findings[0].text" in ran.out


def test_another_releases_words_and_added_keys_are_not_checked(an_audit, cli):
    document = an_audit.result.to_dict() | {"added": 1}
    headline, document["assessment"]["headline"] = document["assessment"]["headline"], "All is well"
    ran = cli("verify", drawn(of_another_release(document)), an_audit.data)
    assert outcomes(ran) == (0, ok_but(Wording="not checked", Keys="not checked"))
    assert headline in ran.out
    assert "Not checked: the wording" in ran.out.splitlines()[-1]


@pytest.mark.slow
def test_a_new_method_leaves_old_reports_valid(an_audit, cli, monkeypatch):
    def wider(*arguments):
        low, high = CURRENT.gain_range(*arguments)
        return low - 0.01, high + 0.01

    later = replace(CURRENT, version=CURRENT.version + 1, gain_range=wider)
    with monkeypatch.context() as release:
        release.setitem(METHODS, later.version, later)
        release.setattr(stored, "CURRENT", later)
        job = Request.of(an_audit.data, {"group": "tariff", "cost": (1, 4)}).job
        new = json.loads(stored.to_bytes(pipeline.run_job(replace(job, method=later))))
        then, now = (each["structures"][0]["overall"] for each in (an_audit.result.to_dict(), new))
        assert now["gain_low"] == pytest.approx(then["gain_low"] - 0.01)
        assert outcomes(cli("verify", drawn(new, "new.pdf"), an_audit.data)) == (0, ok_but())
        assert outcomes(cli("verify", an_audit.pdf, an_audit.data)) == (0, ok_but())
        assert cli("verify", FORMAT_1 / "audit.pdf", *LOANS).status == 0
    ran = cli("verify", "new.pdf")
    assert ran.status == 2
    assert "later release" in ran.err


def test_no_guess_is_made_again(cli, monkeypatch):
    frame = pd.read_csv(EXAMPLE)
    report = audit.run(frame, cost=(1, 4)).save("a.pdf")
    frame.assign(would_be_an_axis=frame.id % 3).to_csv("wider.csv", index=False)
    assert outcomes(cli("verify", report, "wider.csv")) == (0, ok_but(Data="not checked"))


def test_a_joined_table_is_checked_too(cli):
    frame = pd.read_csv(EXAMPLE)
    frame.drop(columns="label").to_csv("scores.csv", index=False)
    frame[["id", "label"]].to_csv("outcomes.csv", index=False)
    frame[["id"]].assign(label=frame.id % 2).to_csv("other.csv", index=False)
    joined = {"join": "outcomes.csv", "on": "id", "where": "region!=west"}
    report = audit.run("scores.csv", cost=(1, 4), group="reading", **joined).save("a.pdf")
    assert outcomes(cli("verify", report, "scores.csv", "--join", "outcomes.csv")) == (0, ok_but())
    ran = cli("verify", report, "scores.csv", "--join", "other.csv")
    assert outcomes(ran) == (3, ok_but(Data="MISMATCH", Counts="MISMATCH"))
    ran = cli("verify", report, "scores.csv")
    assert ran.status == 2
    assert "DATA --join FILE" in ran.err


def test_other_data_is_a_mismatch(an_audit, cli):
    status, found = outcomes(cli("verify", an_audit.pdf, FORMAT_1 / "models.xlsx"))
    assert (status, found) == (
        3,
        {"Result": "ok", "Figures": "ok", "Pages": "ok", "Data": "MISMATCH"},
    )


def test_a_waiver_that_has_since_expired_is_a_warning(cli, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "315532800")  # 1980
    waivers = [
        {"axis": "tariff", "group": group, "reason": "Few cases", "until": until}
        for group, until in [("40", "2001-01-01"), ("25", "2999-01-01"), ("10", "1979-01-01")]
    ]
    result = audit.run(cost=(1, 4), group="tariff", policy={"min_gain": 0, "waiver": waivers})
    ran = cli("verify", result.save("a.pdf"))
    assert ran.status == 0
    assert ran.err.count("Warning") == 1
    assert '"tariff 40" expired on 2001-01-01' in ran.err


def test_impossible_counts_are_a_mismatch(an_audit, cli):
    document = an_audit.result.to_dict()
    document["structures"][0]["subgroups"][0].update(tp=-5, fp=10**30)
    stored.from_bytes(json.dumps(document).encode(), "")
    status, found = outcomes(cli("verify", rebuilt(an_audit.pdf, of_another_release(document))))
    assert (status, found["Figures"]) == (3, "MISMATCH")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["foreign.pdf"], "foreign.pdf is not a fairness-audit report"),
        (["cut.pdf"], "cut.pdf can't be read as a PDF"),
        (["locked.pdf"], "locked.pdf needs a password"),
        (["absent.pdf"], "Can't read absent.pdf"),
        ([FORMAT_1 / "audit.json"], "audit.json is not a PDF"),
        ([FORMAT_1 / "audit.pdf", FORMAT_1 / "loans.csv"], "DATA --validation FILE"),
        ([FORMAT_1 / "audit.pdf", *LOANS, "--join", "cut.pdf"], "DATA --validation FILE."),
        ([FORMAT_1 / "audit.pdf", "absent.csv", "--validation", "cut.pdf"], "no file absent.csv"),
        ([FORMAT_1 / "audit.pdf", "--trust", "cut.pdf"], "cut.pdf holds no certificate"),
    ],
)
def test_the_wrong_files_are_bad_input_and_no_mismatch(arguments, message, cli, tmp_path):
    foreign = PdfWriter()
    foreign.add_blank_page(100, 100)
    foreign.write("foreign.pdf")
    foreign.encrypt("secret")
    foreign.write("locked.pdf")
    (tmp_path / "cut.pdf").write_bytes((FORMAT_1 / "audit.pdf").read_bytes()[:5000])
    ran = cli("verify", *arguments)
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err
