"""Every flag, settings key and Python name of version 1.0.0 still works."""

import json
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest

import audit
from tests.report.quick_pdfs import short_reports  # noqa: F401
from tests.samples import FORMAT_1, held_in

READING = "--encoding cp1252 --skip-rows 1"
LOANS = f"loans.csv {READING} --label outcome --positive default --score rating --lower-is-flagged"
COMMANDS = {
    "audit": f"run {LOANS} --validation earlier.csv --engine duckdb --cost 'default costly:1,4' "
    "--cost tp=1,fn=6,fp=3 --candidates 2:9:1 --count loans --drop-incomplete --group region "
    "--group age:25,45 --group sex --cross region,sex --min-n 20 --flag-is adverse "
    "--reference region=Zürich --paper letter",
    "holdout": f"run {LOANS} --cost 1,4 --drop-incomplete --holdout 0.5 --group sex",
    "comparison": "compare models.xlsx --sheet scored --cost 1,4 --score champion --score "
    "challenger --decision rule --split part --fold fold --threshold 0.25 --group region",
}
KEYS = {
    "": "data validation cost label positive score decision split count fold threshold holdout "
    "candidates lower_is_flagged group cross min_n flag_is reference drop_incomplete sheet "
    "encoding skip_rows engine out name format paper model words policy",
    "model": "name version owner purpose",
    "words": "cases positive unit",
    "policy": "max_below_baseline evidence min_gain min_impact_ratio max_gap waiver",
}
FIGURES = {"structures", "flips", "models", "folds", "differences", "cheapest"}


@pytest.fixture
def here(cli):
    shutil.copytree(FORMAT_1, ".", dirs_exist_ok=True, ignore=shutil.ignore_patterns("audit.toml"))


def keys_of(name):
    return tomllib.loads((FORMAT_1 / f"{name}.toml").read_text("utf-8"))


def assert_same_figures(name, now):
    then = json.loads((FORMAT_1 / f"{name}.json").read_bytes())
    for key in then.keys() & FIGURES:
        assert held_in(then[key], now[key]), key


def test_the_samples_use_every_key_and_the_commands_every_flag():
    files = [keys_of(name) for name in COMMANDS]
    for table, keys in KEYS.items():
        used = {key for file in files for key in (file.get(table, {}) if table else file)}
        assert used == set(keys.split())
    flags = {word[2:].replace("-", "_") for word in " ".join(COMMANDS.values()).split()}
    assert set(KEYS[""].split()) - flags == {"data", "out", "name", "format", *KEYS} - {""}


@pytest.mark.parametrize("name", COMMANDS)
def test_the_flags_give_the_figures_that_they_gave(name, cli, here):
    ran = cli(*shlex.split(COMMANDS[name]), "--out", "new", "--name", "a", "--format", "json")
    assert ran.status == 0, ran.err
    assert_same_figures(name, json.loads(Path("new/a.json").read_bytes()))


@pytest.mark.parametrize("name", COMMANDS)
def test_the_keywords_give_the_figures_that_they_gave(name, here):
    keywords = keys_of(name) | {"out": "new", "format": "json"}
    result = (audit.compare if name == "comparison" else audit.run)(**keywords)
    assert_same_figures(name, result.to_dict())
    assert audit.load(f"new/{name}.json").to_dict() == result.to_dict()


@pytest.mark.slow
def test_the_flags_of_the_other_commands(cli, here):
    assert cli("--version").out == f"fairness-audit {audit.__version__}\n"
    ticket = "--to https://jira.example.com/browse/RISK-12 --tracker jira --dry-run --yes"
    for line in [
        f"init loans.csv --cost 1,4 --config a.toml {READING}",
        "init models.xlsx --sheet scored --config b.toml",
        "render audit.pdf --out new --name a --format md,csv",
        "verify audit.pdf loans.csv --validation earlier.csv",
        f"attach audit.pdf {ticket}",
    ]:
        ran = cli(*line.split())
        assert ran.status == 0, f"{line}\n{ran.err}"
    assert all(map(Path.exists, map(Path, ["a.toml", "b.toml", "new/a.md", "new/a-subgroups.csv"])))


def test_the_python_names(here):
    from audit.sklearn import compare_estimators, make_scorer

    assert callable(compare_estimators) and callable(make_scorer)
    result = audit.run(config="holdout.toml")
    assert isinstance(result, audit.Result)
    assert {"structure", "axis", "group", "n", "gain", "counted"} <= set(result.subgroups)
    assert [(each.code, each.severity, each.text) for each in result.findings] == [
        (each["code"], each["severity"], each["text"]) for each in result.to_dict()["findings"]
    ]
    assert result.save("a.md") == Path("a.md")
    assert "<iframe" in result._repr_html_()
    with pytest.raises(audit.AuditError):
        audit.load("absent.json")
