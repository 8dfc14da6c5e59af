"""audit.toml as people type it, and how flags and keywords are laid over it."""

import json
from pathlib import Path

import numpy as np
import pytest

from audit import AuditError
from audit.request import Request
from tests.inputs.samples import COUNTS, SMALL, counts

PLAIN = (
    'data = "cases.csv"\ncost = ["1,4"]\ngroup = ["branch"]\nmin_n = 5\nflag_is = "favourable"\n'
)


@pytest.fixture
def request_for(tmp_path):
    def read(text, **options):
        path = tmp_path / "audit.toml"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return Request.of(options.pop("data", None), {"config": path, **options})

    return read


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + PLAIN.replace("\n", "  # note\r\n"),
        PLAIN.replace('"', "'").replace(" = ", "\t="),
        PLAIN.replace("min_n", "Min-N").replace("cost", "COST"),
        PLAIN.replace('["1,4"]', '"1,4"').replace('["branch"]', '"branch"'),
        PLAIN.replace('["1,4"]', "[1, 4]"),
        PLAIN.replace('["1,4"]', "[[1, 4]]"),
        PLAIN.replace("5", '"5"'),
        PLAIN.replace("favourable", " Favorable"),
        PLAIN + "[model]\n[Words]\n[policy]\n",
    ],
)
def test_ways_of_typing(request_for, text):
    assert (
        request_for(text).job.settings.model_dump() == request_for(PLAIN).job.settings.model_dump()
    )


@pytest.mark.parametrize(
    ("key", "value", "recorded"),
    [
        ("cost", (1, 4), ["1,4"]),
        ("cost", np.array([0.5, 2]), ["0.5,2.0"]),
        ("cost", [(1, 4), "b:2,1"], ["1,4", "b:2,1"]),
        ("cost", {"fp": 1, "fn": 4}, ["fp=1,fn=4"]),
        ("cross", ["sex", "race"], ["sex,race"]),
        ("cross", [("sex", "race"), "sex,age"], ["sex,race", "sex,age"]),
        ("candidates", [0.1, 0.2], "0.1,0.2"),
        ("positive", 0, "0"),
        ("reference", {"Age-Band": "25+"}, ["Age-Band=25+"]),
        ("encoding", "Windows-1252", "cp1252"),
    ],
)
def test_keywords(key, value, recorded):
    settings = Request.of("cases.csv", {"cost": "1,4", key: value}).job.settings
    assert settings.model_dump(mode="json")[key] == recorded


def test_tables(request_for):
    tables = """reference = { Age-Band = "25+" }
        [model]\nversion = 3\n[policy]\nEvidence = "Likely"\nmin_gain = 0
        [[policy.waiver]]\naxis = "tariff"\ngroup = 40\nreason = "New"\nuntil = "2027-06-30"
    """
    settings = request_for(PLAIN + tables).job.settings
    [waiver] = settings.policy.waiver
    assert (settings.reference, settings.model.version) == (("Age-Band=25+",), "3")
    assert (settings.policy.evidence, settings.policy.min_gain) == ("likely", 0)
    assert (waiver.group, str(waiver.until)) == ("40", "2027-06-30")


def test_the_groups_of_a_table_of_chances_keep_their_spelling(request_for):
    settings = request_for(PLAIN + '[chances.Race]\nNon-Hispanic = "p_n"').job.settings
    assert settings.chances == ("Race:Non-Hispanic=p_n",)


def test_a_report_is_named_after_a_file_in_the_home_folder(saved, monkeypatch):
    monkeypatch.setenv("HOME", str(saved("", "a.jsonl").parent))
    assert Request.of("~/a.jsonl", {"cost": "1,4"}).targets()["pdf"].name == "a.pdf"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "No cost is given"),
        ('cost = "1,4"', "names no data"),
        (PLAIN.replace("cost", "costs"), 'Unknown setting "costs". Did you mean cost?'),
        (PLAIN + "zebra = 1", "The known keys are about, absent, amount, candidates"),
        (PLAIN + "[policy]\nthreshold = 0.5", "Move it above the first [table]"),
        (PLAIN + "max_gap = 1", "It belongs under [policy]"),
        (PLAIN + "[policy]\nmax_gaps = 1", "in [policy]. Did you mean max_gap?"),
        (PLAIN + '[policy]\nmax_gap = "1"', "a valid number, with no quotes"),
        (PLAIN + '[policy.waiver]\naxis = "a"', "[[policy.waiver]], in double brackets"),
        (PLAIN + '[[policy.waiver]]\naxis = "a"', "group is missing in [policy.waiver]"),
        (PLAIN + '[model]\nname = ""', "name in [model] can't be"),
        (PLAIN + "min-n = 3", "one key in two spellings"),
        (PLAIN + "min_n = 3", "Write each key once"),
        (PLAIN + "label = “outcome”", "straight quotes"),
        (PLAIN + "threshold = 0,5", "not valid TOML: Expected newline"),
        (PLAIN + "threshold = nan", "should be a finite number"),
        (PLAIN + "holdout = 50", 'holdout (--holdout) can\'t be "50". It should be less than 1'),
        (PLAIN + 'encoding = "excel"', "not a known text encoding"),
        (PLAIN + 'format = "pdf,docx"', 'can\'t be "docx"'),
        (PLAIN + 'out = "q3/report.PDF"', '--out "report.PDF" is a file\'s whole name'),
        (PLAIN + 'name = "report.html"', "--out reports --name loans --format pdf"),
        (PLAIN + 'name = "a/b"', "Give the folder with --out"),
        (PLAIN + 'decision = "said"\nthreshold = 0.5', "nothing to act on"),
        (PLAIN.replace('"1,4"', '"a:1,4", "a:2,1"'), 'Two cost structures are called "a"'),
        (PLAIN.replace("cases", "C:\\Users\\cases"), "with / in paths"),
        (PLAIN.replace("cases", "C:\\new\\tests"), "data must be one path with /"),
        (PLAIN.encode("utf-16"), "Save it again as UTF-8"),
        ('cost = "1,4"\n[policy]\nmin_impact_ratio = 0.8', "Set flag_is"),
    ],
    ids=lambda value: value[-30:] if isinstance(value, str) else "",
)
def test_refused(request_for, text, cause):
    with pytest.raises(AuditError) as raised:
        request_for(text)
    assert cause in str(raised.value)


@pytest.mark.parametrize("key", ["label", "score", "group"])
def test_values_in_place_of_a_column_name(key):
    with pytest.raises(AuditError, match=f"{key}= takes the name of a column, not its 200 values"):
        Request.of("cases.csv", {"cost": "1,4", key: np.zeros(200)})


def test_an_argument_with_bytes_that_are_not_text():
    with pytest.raises(AuditError, match=r"The setting cost .* can't be"):
        Request.of("cases.csv", {"cost": "co\udcfbt:1,4"})


def test_a_settings_file_that_is_not_there(tmp_path):
    with pytest.raises(AuditError, match="Check --config"):
        Request.of(None, {"config": tmp_path / "absent.toml"})


def test_flags_override_the_file(request_for):
    job = request_for(PLAIN + 'score = "a"', data="b.csv", min_n=9, group="x", decision="c").job
    assert (job.data, job.settings.min_n, job.settings.group) == ("b.csv", 9, ("x",))
    assert (job.settings.score, job.settings.decision) == ((), ("c",))


def test_a_source_of_validation_rows_replaces_that_of_the_file(request_for):
    job = request_for(PLAIN + "holdout = 0.5", validation="earlier.csv").job
    assert (job.settings.holdout, job.validation) == (None, "earlier.csv")
    job = request_for(PLAIN + 'validation = "earlier.csv"', holdout=0.3).job
    assert (job.settings.holdout, job.validation) == (0.3, None)


def test_paths_are_relative_to_the_file(request_for, tmp_path):
    found = request_for(PLAIN + 'validation = "~Q1\u00a0held.csv"\nout = "~/reports"')
    assert found.job.data == tmp_path / "cases.csv"
    assert found.job.validation == tmp_path / "~Q1\u00a0held.csv"
    assert found.output.out == Path.home() / "reports"


def test_the_command_runs_from_a_file_in_another_folder(cli, tmp_path):
    folder = tmp_path / "Q1 [final]"
    folder.mkdir()
    (folder / "cases.csv").write_text(SMALL)
    (folder / "audit.toml").write_text(PLAIN + 'threshold = 0.5\nout = "."\nformat = ["JSON"]')
    assert cli("run", "--config", folder / "audit.toml").status == 0
    result = json.loads((folder / "cases.json").read_bytes())
    assert (counts(result), result["example"]) == (COUNTS, False)
