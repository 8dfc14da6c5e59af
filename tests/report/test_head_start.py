"""What only saves time changes no report: the second process, and the compiled templates."""

import sys

import pytest
from jinja2 import DictLoader, Environment

from audit.report import second_process
from audit.report.template_cache import TemplateCache
from tests.cli.processes import run_after

RUN = ["run", "--cost", "1,4", "--group", "tariff", "--format", "pdf,html"]
DYING = "import os; from audit.report import charts; charts.warm_up = lambda: os._exit(1)"


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a second process")
def test_the_second_process_draws_the_same_report_or_is_done_without(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1767225600")
    assert cli(*RUN).status == 0
    alone = {path: path.read_bytes() for path in (tmp_path / "reports").iterdir()}
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    told = "import atexit, sys; atexit.register(lambda: print('matplotlib' in sys.modules))"
    for prelude, draws_itself in [("", False), (DYING, True)]:
        for path in alone:
            path.unlink()
        ran = run_after(f"{told}\n{prelude}", *RUN, cwd=tmp_path)
        assert (ran.returncode, ran.stdout.split()[-1]) == (0, str(draws_itself))
        assert {path: path.read_bytes() for path in alone} == alone
        assert list(scratch.iterdir()) == []


def test_with_no_second_process_a_call_is_made_here():
    assert second_process.call(divmod, 7, 2) == (3, 1)


def draw(text, folder):
    cache = TemplateCache("test")
    cache.directory = str(folder)
    return (
        Environment(loader=DictLoader({"a": text}), bytecode_cache=cache).get_template("a").render()
    )


def test_a_template_is_compiled_again_only_once_it_has_changed(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    assert [draw(text, tmp_path / "cache") for text in ("old", "new")] == ["old", "new"]
    monkeypatch.delattr(Environment, "compile")
    assert draw("new", tmp_path / "cache") == "new"


def test_a_damaged_file_is_passed_over(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    draw("text", tmp_path)
    [file] = tmp_path.iterdir()
    whole = file.read_bytes()
    for length in range(0, len(whole), 10):
        file.write_bytes(whole[:length])
        assert draw("text", tmp_path) == "text"


def test_templates_are_drawn_where_nothing_can_be_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    assert draw("text", tmp_path / "absent" / "cache") == "text"
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    assert (draw("text", tmp_path), list(tmp_path.iterdir())) == ("text", [])
