"""What a release stored keeps working."""

import json
import shutil

import pytest

import audit
from audit.cli.run import POLICY_STATUS
from audit.records import stored
from tests.records.pdfs import outcomes, resaved
from tests.report.quick_pdfs import short_reports, whole_reports  # noqa: F401
from tests.samples import FORMAT_1, held_in
from tests.support import page_texts

IDS = {"audit": "aa9a163b8c762854", "holdout": "719953104d0fa019", "comparison": "4e526a2024bfa541"}
NAMES = list(IDS)
DATA = {
    "audit": [FORMAT_1 / "loans.csv", "--validation", FORMAT_1 / "earlier.csv"],
    "holdout": [FORMAT_1 / "loans.csv"],
    "comparison": [FORMAT_1 / "models.xlsx"],
}


@pytest.mark.parametrize("name", NAMES)
def test_a_settings_file_gives_the_figures_that_it_gave(name, cli, tmp_path):
    shutil.copytree(FORMAT_1, tmp_path / "copy", ignore=shutil.ignore_patterns("*.json"))
    then = json.loads((FORMAT_1 / f"{name}.json").read_bytes())
    verb = "compare" if name == "comparison" else "run"
    ran = cli(verb, "--config", f"copy/{name}.toml", "--format", "json")
    now = json.loads((tmp_path / "copy" / f"{name}.json").read_bytes())
    assert ran.status == (POLICY_STATUS[then["policy"]["outcome"]] if then["policy"] else 0)
    assert held_in(then["provenance"]["settings"], now["provenance"]["settings"])
    assert held_in(then["provenance"]["inputs"], now["provenance"]["inputs"])
    for key in then.keys() & {"structures", "flips", "models", "folds", "differences"}:
        assert held_in(then[key], now[key]), key


@pytest.mark.parametrize("name", NAMES)
def test_a_result_opens_whole(name):
    content = (FORMAT_1 / f"{name}.json").read_bytes()
    assert held_in(json.loads(content), json.loads(stored.to_bytes(stored.intact(content, name))))


def test_the_pdf_holds_the_same_result_as_the_json():
    expected = json.loads((FORMAT_1 / "audit.json").read_bytes())
    assert audit.load(FORMAT_1 / "audit.pdf").to_dict() == expected


@pytest.mark.slow
@pytest.mark.parametrize("file", ["audit.pdf", "comparison.json"])
def test_a_result_is_drawn_in_every_format(file, cli, tmp_path):
    with whole_reports():
        ran = cli("render", FORMAT_1 / file, "--name", "again", "--format", "pdf,html,json,md,csv")
    assert (ran.status, ran.err) == (0, "")
    original = (FORMAT_1 / file).with_suffix(".json").read_bytes()
    identity = json.loads(original)["provenance"]["report_id"]
    reports = tmp_path / "reports"
    assert (reports / "again.json").read_bytes() == original
    assert all(identity in page for page in page_texts(reports / "again.pdf"))
    assert identity in (reports / "again.html").read_text("utf-8")
    assert identity in (reports / "again.md").read_text("utf-8")
    assert "region" in (reports / "again-subgroups.csv").read_text("utf-8")


@pytest.mark.parametrize("name", NAMES)
def test_a_result_keeps_its_id_when_another_program_saves_it(name, tmp_path):
    document = json.loads((FORMAT_1 / f"{name}.json").read_bytes())
    (tmp_path / "a.json").write_text(json.dumps(resaved(document)))
    assert audit.load(tmp_path / "a.json").to_dict()["provenance"]["report_id"] == IDS[name]


def test_the_pdf_verifies_against_its_data(cli):
    ran = cli("verify", FORMAT_1 / "audit.pdf", *DATA["audit"])
    status, found = outcomes(ran)
    assert (status, found["Pages"], ran.out.count("Data:    ok")) == (0, "not checked", 2)
    assert found["Result"] == found["Figures"] == found["Counts"] == "ok"
    assert IDS["audit"] in ran.out


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_a_result_verifies_on_the_pages_of_this_release(name, cli):
    with whole_reports():
        pdf = audit.load(FORMAT_1 / f"{name}.json").save("again.pdf")
        ran = cli("verify", pdf, *DATA[name])
    status, found = outcomes(ran)
    found.pop("Wording", None)
    assert (status, set(found.values())) == (0, {"ok"}), ran.out
    assert IDS[name] in ran.out
