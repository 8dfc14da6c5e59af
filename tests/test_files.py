"""Reports are put in place whole or not at all, and inputs are never written to."""

import errno
import shutil
import signal
from pathlib import Path

import pytest

import audit
from tests.cli.processes import run_after
from tests.samples import FORMAT_1
from tests.support import EXAMPLE

RUN = ["run", "--cost", "1,4", "--name", "model"]
QUICK = [*RUN, "--group", "reading", "--format", "json,md"]
EARLIER = dict.fromkeys(["model.json", "model.md", "model.pdf"], b"an earlier report")


@pytest.fixture
def reports(tmp_path):
    """Gives the content of a folder that starts with earlier reports in it."""
    folder = tmp_path / "reports"
    folder.mkdir()
    for name, content in EARLIER.items():
        (folder / name).write_bytes(content)
    return lambda pattern="*": {path.name: path.read_bytes() for path in folder.glob(pattern)}


@pytest.mark.parametrize(
    "mistake",
    [["--label", "absent"], ["--cost", "1"], ["--format", "docx"], ["--nothing"], ["bad.csv"]],
)
def test_bad_input_leaves_earlier_reports_as_they_were(mistake, cli, reports):
    Path("bad.csv").write_text("label,score\n1,0.5\n0,high\n")
    ran = cli(*RUN, *mistake)
    assert (ran.status, ran.out) == (2, "")
    assert reports() == EARLIER


def test_a_disk_that_fills_leaves_earlier_reports_as_they_were(cli, reports, monkeypatch):
    room = [1]

    def fsync(descriptor):
        if not room:
            raise OSError(errno.ENOSPC, "No space left on device")
        room.pop()

    monkeypatch.setattr("os.fsync", fsync)
    ran = cli(*QUICK)
    assert ran.status == 1
    assert "model.md: No space left on device" in ran.err
    assert reports() == EARLIER


def killed_at_second(call):
    return f"""
        import os, signal
        real, calls = os.{call}, []
        def fatal(*arguments):
            if calls:
                os.kill(os.getpid(), signal.SIGKILL)
            calls.append(real(*arguments))
        os.{call} = fatal
    """


def test_a_run_killed_while_writing_leaves_earlier_reports_as_they_were(tmp_path, reports):
    assert run_after(killed_at_second("fsync"), *QUICK, cwd=tmp_path).returncode == -signal.SIGKILL
    assert reports("model*") == EARLIER


def test_a_run_killed_between_two_files_leaves_each_whole(tmp_path, reports):
    done = run_after(killed_at_second("replace"), *QUICK, cwd=tmp_path)
    assert done.returncode == -signal.SIGKILL
    assert audit.load(tmp_path / "reports/model.json").to_dict()["example"] is True
    assert reports()["model.md"] == EARLIER["model.md"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["run", "a-subgroups.csv", "--cost", "1,4", "--name", "a", "--format", "csv"],
        ["run", "link.csv", "--cost", "1,4", "--name", "a", "--format", "csv"],
        [*RUN[:3], "--validation", "a-subgroups.csv", "--name", "a", "--format", "csv"],
        ["run", "a.json", "--cost", "1,4"],
        ["render", "a.json", "--format", "json"],
    ],
)
def test_an_input_is_never_written_to(arguments, cli, tmp_path):
    shutil.copy(EXAMPLE, "a-subgroups.csv")
    shutil.copy(FORMAT_1 / "holdout.json", "a.json")
    Path("link.csv").symlink_to("a-subgroups.csv")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    ran = cli(*arguments, "--out", ".")
    assert ran.status == 2
    assert "is an input" in ran.err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_reports_never_go_into_a_folder_of_data(cli):
    Path("parts").mkdir()
    ran = cli(*RUN, "parts", "--out", "parts/reports")
    assert ran.status == 2
    assert "inside the data" in ran.err


def test_a_place_that_can_hold_no_report_is_refused_before_any_is_replaced(cli, reports):
    Path("reports/model.html").mkdir()
    in_the_way = cli(*RUN)
    not_a_folder = cli(*RUN, "--out", "reports/model.pdf/below")
    assert (in_the_way.status, not_a_folder.status) == (2, 2)
    assert "model.html is a folder" in in_the_way.err
    assert "model.pdf is a file" in not_a_folder.err
    Path("reports/model.html").rmdir()
    assert reports() == EARLIER


@pytest.mark.slow
def test_without_pango_the_rest_is_written_and_the_fix_is_given(cli, tmp_path, reports):
    no_pango = """
        import cffi, audit.request
        def dlopen(self, name, flags=0):
            raise OSError("cannot load library")
        cffi.FFI.dlopen = dlopen
    """
    done = run_after(no_pango, *RUN, cwd=tmp_path)
    summary = cli(*RUN, "--format", "json", "--out", "other").out.partition("Wrote")[0]
    assert (done.returncode, done.stdout) == (1, summary)
    assert "Model below baseline in 4/12 subgroups" in summary
    assert "apt-get install libpango-1.0-0" in done.stderr or "brew install pango" in done.stderr
    assert "model.pdf was not written; the file there is from an earlier run" in done.stderr
    assert audit.load(tmp_path / "reports/model.json").to_dict()["example"] is True
    assert b"Model below baseline in 4/12 subgroups" in reports()["model.html"]
    assert reports()["model.pdf"] == EARLIER["model.pdf"]
