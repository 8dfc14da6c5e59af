"""What release 2.0.0 stored keeps working."""

import json
import shutil
import tomllib

import pytest
import typer.main
from pypdf import PdfReader

import audit
from audit.cli.app import app
from audit.records import stored
from audit.settings import model
from tests.records.pdfs import outcomes
from tests.report.quick_pdfs import short_reports, whole_reports  # noqa: F401
from tests.samples import FORMAT_1, FORMAT_2, held_in

COMMANDS = {"first": "run", "audit": "run", "comparison": "compare", "impact": "impact"}
SHARED = (
    "score threshold group decision flagged split count lower-is-flagged protected flag-is cross "
    "reference min-n merge-below config where join on absent drop-incomplete sheet encoding "
    "skip-rows engine out name format paper"
)
PRICED = f"{SHARED} cost label positive weight id holdout validation candidates capacity volume"
FLAGS = {
    "run": f"{PRICED} discover previous",
    "compare": f"{PRICED} champion fold",
    "impact": f"{SHARED} selected within exclude-under",
    "init": "cost config sheet encoding skip-rows",
    "render": "out name format",
    "verify": "validation join trust",
    "sign": "key decision conditions",
    "attach": "to tracker dry-run yes",
}
JOINED = [FORMAT_2 / "stays.csv", "--join", FORMAT_2 / "returns.csv"]
DATA = dict.fromkeys(COMMANDS, JOINED) | {"impact": [FORMAT_2 / "totals.csv"]}
DATA["audit"] = [*JOINED, "--previous", FORMAT_2 / "first.json"]
WORDS = {
    "schema",
    "provenance",
    "findings",
    "assessment",
    "data",
}  # a later release may word them anew
# With unequal cases or a capacity, method 3 sizes a subgroup's range by its own cases.
OWN_SIZE = ("gain_low", "gain_high", "p_below", "p_adjusted", "effective_n", "rows_to_settle")


def drop_subgroup_ranges(result):
    parts = [*result.get("structures", ()), *result.get("models", ()), result.get("changes") or {}]
    for subgroup in (each for part in parts for each in part.get("subgroups", ())):
        for figures in (subgroup, subgroup.get("before") or {}):
            for key in OWN_SIZE:
                figures.pop(key, None)


def drop_other_corrections(result):
    """Fine candidates are now cut by rank, rates are close only on both sides, and a filter that
    chooses a period is no longer named as a difference.
    """
    for each in result.get("models", ()):
        del each["sweep"], each["remedies"], each["capacity"]["more"]
    for part in [*result.get("structures", ()), *result.get("models", ())]:
        for test in (s[key] for s in part["subgroups"] for key in ("unequal", "unequal_other")):
            (test or {}).pop("close", None)
    (result.get("changes") or {}).pop("other_settings", None)


def test_the_settings_files_use_every_key():
    files = [tomllib.loads(path.read_text("utf-8")) for path in FORMAT_2.parent.glob("*/*.toml")]
    assert {key for file in files for key in file} == set(model.TOP_KEYS)
    tables = {name: [file.get(name, {}) for file in files] for name in model.TABLES}
    tables["waiver"] = [each for policy in tables["policy"] for each in policy.get("waiver", [])]
    tables["names"] = [each for file in files for each in file.get("names", {}).values()]
    for name, kind in model.TABLES.items():
        assert {key for table in tables[name] for key in table} == set(kind.model_fields)


@pytest.mark.slow
@pytest.mark.parametrize("name", COMMANDS)
def test_a_result_opens_whole_and_its_settings_give_it_again(name, cli, tmp_path, monkeypatch):
    content = (FORMAT_2 / f"{name}.json").read_bytes()
    then = json.loads(content)
    assert held_in(then, json.loads(stored.to_bytes(stored.intact(content, name))))
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1798000000")  # while its waiver holds
    shutil.copytree(FORMAT_2, tmp_path / "copy")
    cli(COMMANDS[name], "--config", f"copy/{name}.toml", "--format", "json", "--out", "now")
    now = json.loads((tmp_path / "now" / f"{name}.json").read_bytes())
    for rule in (
        rule for each in (then, now) if each["policy"] for rule in each["policy"]["rules"]
    ):
        rule["subgroups"].sort(key=str)  # method 3 ranks them otherwise
    if name != "impact":
        drop_subgroup_ranges(then)
        drop_other_corrections(then)
    assert [key for key in then.keys() - WORDS if not held_in(then[key], now[key])] == []
    # The comparison's patients repeat, and it names no id.
    doubts = "repeated_people" in [found["code"] for found in now["findings"]]
    assert doubts == (name == "comparison")
    assert now["assessment"]["status"] == (
        "closer_look" if doubts else then["assessment"]["status"]
    )


def test_the_pdf_holds_the_result_and_verifies_against_its_data(cli):
    pdf = FORMAT_2 / "audit.pdf"
    assert audit.load(pdf).to_dict() == json.loads((FORMAT_2 / "audit.json").read_bytes())
    ran = cli("verify", pdf, FORMAT_2 / "stays.csv", "--join", FORMAT_2 / "returns.csv")
    found = outcomes(ran)[1]
    assert [found[check] for check in ("Result", "Figures", "Data", "Counts")] == ["ok"] * 4, (
        ran.out
    )


@pytest.mark.parametrize("command", FLAGS)
def test_a_command_has_every_flag_that_it_had(command):
    options = typer.main.get_command(app).commands[command].params
    assert {f"--{flag}" for flag in FLAGS[command].split()} <= {o for p in options for o in p.opts}


@pytest.mark.slow
@pytest.mark.parametrize("name", COMMANDS)
def test_its_keys_work_as_flags_and_as_keywords(name, cli, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1798000000")
    shutil.copytree(FORMAT_2, ".", dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.toml"))
    keys = tomllib.loads((FORMAT_2 / f"{name}.toml").read_text("utf-8")) | {"out": "new"}
    keys = {key: value for key, value in keys.items() if not isinstance(value, dict)} | {
        "format": "json"
    }
    data = keys.pop("data")
    by_keywords = getattr(audit, COMMANDS[name])(data, **keys).to_dict()
    flags = [
        word
        for key, value in keys.items()
        for item in (value if isinstance(value, list) else [value])
        for word in (f"--{key.replace('_', '-')}", item)
    ]
    assert cli(COMMANDS[name], data, *flags).status == 0
    assert audit.load(f"new/{name}.json").to_dict() == by_keywords


@pytest.mark.slow
@pytest.mark.parametrize("name", COMMANDS)
def test_a_result_is_drawn_again_and_verifies_with_its_id(name, cli):
    result = audit.load(FORMAT_2 / f"{name}.json")
    with whole_reports():
        then, pdf = result.to_dict(), result.save("again.pdf")
        ran = cli("verify", pdf, *DATA[name])
    first_page = "".join(PdfReader(pdf).pages[0].extract_text().split())
    assert then["assessment"]["headline"].replace(" ", "") in first_page
    status, found = outcomes(ran)
    found.pop("Wording", None)
    assert (status, set(found.values())) == (0, {"ok"}), ran.out
    assert then["provenance"]["report_id"] in ran.out


@pytest.mark.parametrize("folder", [FORMAT_1, FORMAT_2], ids=["format 1", "format 2"])
def test_a_report_that_it_signed_verifies_with_its_id(folder, cli):
    ran = cli("verify", folder / "audit-signed.pdf", "--trust", FORMAT_2 / "authority.pem")
    status, found = outcomes(ran)
    assert [status, *map(found.get, ("Result", "Figures", "Signed", "Signer"))] == [0, *["ok"] * 4]
    assert json.loads((folder / "audit.json").read_bytes())["provenance"]["report_id"] in ran.out
