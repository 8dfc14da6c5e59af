import re
import shlex
import subprocess
import sys

import pytest
import typer

import audit
from audit.cli.app import app
from audit.settings.model import TABLES, TOP_KEYS
from tests.support import ROOT

COMMANDS = typer.main.get_command(app).commands
# Not Pydantic: Typer imports that for itself.
HEAVY = {"duckdb", "jinja2", "matplotlib", "narwhals", "numpy", "pandas", "pypdf"}
HEAVY |= {"scipy", "urllib3", "weasyprint"}


def flags(command):
    return {flag for each in COMMANDS[command].params for flag in each.opts if flag[0] == "-"}


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_is_short_at_80_columns_and_has_an_example_that_parses(command, cli, monkeypatch):
    monkeypatch.setattr("typer.rich_utils.MAX_WIDTH", 80)
    ran = cli(*command.split(), "--help")
    text = re.sub(r"\x1b\[[\d;]*m", "", ran.out)
    assert ran.status == 0
    options = [each for each in getattr(COMMANDS.get(command), "params", []) if not each.hidden]
    assert len(text.splitlines()) <= max(65, len(options) + 22)  # a line each, and the frames
    assert not re.search(r"…|\[\[|<bool>", text)
    *_, example = text.strip().splitlines()
    verb, *words = shlex.split(example.strip().removeprefix("Example: audit "))
    assert verb == (command or "run")
    assert COMMANDS[verb].make_context(verb, words).params


def test_options_are_grouped(cli):
    text = re.sub(r"\x1b\[[\d;]*m", "", cli("run", "-h").out)
    assert re.findall(r"─ ([\w ]+) ─", text)[1:] == [
        "Say what the columns hold",
        "Choose a threshold",
        "Compare groups",
        "Read the files",
        "Write the report",
    ]


@pytest.mark.parametrize(
    ("command", "main"),
    [
        ("run", "cost label score threshold group"),
        ("compare", "cost label score group champion"),
        ("impact", "score group decision flag-is selected"),
        ("init", "ask cost config join on"),
    ],
)
def test_the_five_main_options_stand_first_and_apart(cli, command, main):
    text = re.sub(r"\x1b\[[\d;]*m", "", cli(command, "-h").out)
    first_panel = text.partition("─ Options")[2].partition("╰")[0]
    assert re.findall(r"│ --([\w-]+)", first_panel) == [*main.split(), "help"]


def test_help_imports_nothing_heavy():
    words = [sys.executable, "-X", "importtime", "-m", "audit", "run", "--help"]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    imported = set(re.findall(r"\| +([\w.]+)", done.stderr))
    ours = {name.split(".")[1] for name in imported if name.startswith("audit.")}
    assert ours == {"cli", "errors", "text", "version"}
    assert "typer" in imported
    assert imported & HEAVY == set()


def test_the_version_is_printed(cli):
    assert cli("--version") == (0, f"fairness-audit {audit.__version__}\n", "")


def test_every_setting_outside_a_table_is_an_option():
    keys = {
        f"--{key.replace('_', '-')}"
        for key in TOP_KEYS
        if key not in [*TABLES, "explained", "population", "data"]
    }
    assert flags("impact") == keys | {"--config"}  # it refuses some, with a reason
    shared = flags("impact") - {
        "--selected",
        "--within",
        "--control",
        "--amount",
        "--exclude-under",
    }
    over_time = {"--date", "--period", "--matures"}
    assert flags("compare") == shared - {"--checklist", "--discover", "--previous", *over_time}
    assert flags("run") == shared - {"--fold", "--champion"}


def test_the_reference_names_every_command_option_and_key():
    page = (ROOT / "docs" / "reference.md").read_text("utf-8")
    names = [f"audit {command}" for command in COMMANDS]
    names += [flag for command in COMMANDS for flag in flags(command)]
    names += [key for table in TABLES.values() for key in table.model_fields if key != "waiver"]
    assert [name for name in names if not re.search(f"`{name}[ `]", page)] == []


@pytest.mark.parametrize("words", ["run a.csv --group sex race", "init a.csv --sheet by race"])
def test_a_stray_word_is_explained(cli, words):
    ran = cli(*words.split())
    assert ran.status == 2
    assert '"race" belongs to no option. Put quotes around' in " ".join(ran.err.split())
