"""What release 3.0.0 stored keeps working."""

import json
import shutil
import tomllib
from contextlib import nullcontext

import pytest
from pydantic import BaseModel

import audit
from audit.records import stored
from tests.records.pdfs import outcomes
from tests.report.quick_pdfs import short_reports, whole_reports  # noqa: F401
from tests.samples import FORMAT_2, FORMAT_3, held_in

COMMANDS = {
    "run": "approved year estimated unripe pocket joined early-prices prices",
    "compare": "search valuers",
    "impact": "controls early-denials denials charges",
}
SAMPLES = {name: command for command, names in COMMANDS.items() for name in names.split()}
ONE_OF_EACH_KIND = {"year", "search", "denials", "prices", "charges"}
WORDS = {"schema", "provenance", "findings", "assessment", "data"}  # these may be worded anew


def content_of(name):
    return (FORMAT_3 / f"{name}.json").read_bytes()


def classes_in(value):
    if isinstance(value, BaseModel):
        return {type(value).__name__} | classes_in(dict(value))
    items = value.values() if isinstance(value, dict) else value if type(value) is tuple else ()
    return {name for item in items for name in classes_in(item)}


def test_the_samples_hold_every_part_of_the_published_schema():
    assert {path.stem for path in FORMAT_3.glob("*.json")} == SAMPLES.keys()
    files = FORMAT_3.parent.glob("format-*/*.json")
    held = classes_in(tuple(stored.intact(path.read_bytes(), path.name) for path in files))
    assert json.loads(stored.json_schema())["$defs"].keys() - held == set()


@pytest.mark.parametrize("name", SAMPLES)
def test_a_result_opens_whole_and_is_drawn(name, tmp_path):
    then = json.loads(content_of(name))
    assert held_in(then, json.loads(stored.to_bytes(stored.intact(content_of(name), name))))
    with whole_reports():
        page = audit.load(FORMAT_3 / f"{name}.json").save(tmp_path / "a.html").read_text("utf-8")
    assert then["provenance"]["report_id"] in page


@pytest.mark.parametrize("name", SAMPLES)
def test_its_settings_give_it_again(name, cli, tmp_path):
    for folder in (FORMAT_2, FORMAT_3):
        shutil.copytree(folder, tmp_path / folder.name)
    cli(SAMPLES[name], "--config", f"format-3/{name}.toml", "--format", "json", "--out", "now")
    then, now = json.loads(content_of(name)), audit.load(f"now/{name}.json").to_dict()
    assert [key for key in then.keys() - WORDS if not held_in(then[key], now[key])] == []
    for key in ("status", "advice"):
        assert now["assessment"][key] == then["assessment"][key]


@pytest.mark.slow
@pytest.mark.parametrize("name", SAMPLES)
def test_a_result_verifies_against_its_data(name, cli):
    keys = tomllib.loads((FORMAT_3 / f"{name}.toml").read_text("utf-8"))
    more = [w for k in ("join", "previous") if k in keys for w in (f"--{k}", FORMAT_3 / keys[k])]
    with whole_reports() if name in ONE_OF_EACH_KIND else nullcontext():
        pdf = audit.load(FORMAT_3 / f"{name}.json").save("again.pdf")
        ran = cli("verify", pdf, FORMAT_3 / keys["data"], *more)
    status, found = outcomes(ran)
    checks = [found[check] for check in ("Result", "Figures", "Data", "Counts")]
    assert (status, checks) == (0, ["ok"] * 4), ran.out


def test_the_signed_pdf_holds_its_result_and_verifies(cli):
    pdf = FORMAT_3 / "approved-signed.pdf"
    assert audit.load(pdf).to_dict() == json.loads(content_of("approved"))
    with whole_reports():
        status, found = outcomes(cli("verify", pdf, "--trust", FORMAT_3 / "authority.pem"))
    assert [status, *map(found.get, ("Result", "Figures", "Signed", "Signer"))] == [0, *["ok"] * 4]
