"""Good habits in a shell and a pipeline."""

import errno
import os
import signal
import stat
import subprocess
import tempfile
from pathlib import Path

import pytest

from audit.output_files import write_whole
from audit.temp_files import locked, scratch_folder
from tests.cli.processes import after, run_after
from tests.inputs.samples import SMALL

QUICK = ["run", "--cost", "1,4", "--name", "model", "--format", "json"]


@pytest.fixture
def temporary(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("temporary")
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.mark.slow
@pytest.mark.parametrize(("policy", "status"), [("", 0), ("[policy]\nmin_gain = 0.99", 3)])
def test_a_reader_that_has_gone_changes_no_status(policy, status, tmp_path):
    (tmp_path / "a.csv").write_text(SMALL + SMALL.split("\n", 1)[1] * 20)
    (tmp_path / "audit.toml").write_text(f'data = "a.csv"\n{policy}')
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(after("", *QUICK), cwd=tmp_path, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (status, b"")
    assert (tmp_path / "reports/model.json").exists()


def signalled_while_counting(name, tmp_path):
    (tmp_path / "a.csv").write_text("A title, so that the rows are copied\n" + SMALL)
    prelude = f"""
        import os, signal, threading
        from audit.inputs.sources.duckdb_table import DuckTable, wrapped
        signal.signal(signal.SIGHUP, signal.SIG_DFL)
        def endless(table, query, fetch=DuckTable.fetch):
            threading.Timer(0.2, os.kill, (os.getpid(), signal.{name})).start()
            fetch(table, wrapped(table._own.sql("SELECT sum(range % 7) FROM range(1e15::BIGINT)")))
        DuckTable.fetch = endless
    """
    return run_after(prelude, *QUICK, "a.csv", cwd=tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_to_end_leaves_nothing(name, tmp_path, temporary):
    done = signalled_while_counting(name, tmp_path)
    assert (done.returncode, done.stderr) == (128 + getattr(signal, name), "")
    assert [*temporary.iterdir(), *tmp_path.glob("reports/*")] == []


def test_the_next_run_clears_what_a_killed_one_left(tmp_path, temporary, cli):
    signalled_while_counting("SIGKILL", tmp_path)
    assert list(temporary.glob("audit-*/regular.csv"))
    (temporary / "audit-notes").mkdir()
    assert cli(*QUICK).status == 0
    assert [path.name for path in temporary.iterdir()] == ["audit-notes"]


def test_a_running_audit_keeps_its_scratch_folder(temporary, cli):
    with scratch_folder() as other:
        assert cli(*QUICK).status == 0
        assert other.exists()


def test_only_abandoned_drafts_are_cleared(tmp_path):
    stale, live, other = (tmp_path / f".audit-{x}.tmp" for x in ("a" * 32, "b" * 32, "mine"))
    for draft in (stale, live, other):
        draft.write_text("half a report")
    with locked(live):
        write_whole({tmp_path / "a.json": b"{}"})
    assert set(tmp_path.iterdir()) == {live, other, tmp_path / "a.json"}


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
def test_a_replaced_report_keeps_its_mode(mode, tmp_path):
    (report := tmp_path / "a.json").write_text("earlier")
    report.chmod(mode)
    write_whole({report: b"later"})
    assert (report.read_text(), stat.S_IMODE(report.stat().st_mode)) == ("later", mode)


def test_a_disk_that_fails_while_reading_is_named(cli, monkeypatch):
    def fail(*arguments):
        raise OSError(errno.EIO, "Input/output error")

    Path("a.csv").write_text(SMALL)
    monkeypatch.setattr("hashlib.file_digest", fail)
    ran = cli(*QUICK, "a.csv")
    assert ran.status == 1
    assert "a.csv: Input/output error" in ran.err


@pytest.mark.slow
@pytest.mark.parametrize(
    "options", [["--skip-rows", "0", "--encoding", "cp1252"], ["--join", "b.csv", "--on", "id"]]
)
def test_a_full_temporary_folder_is_named(options, tmp_path, temporary):
    ids = range(5000)
    (tmp_path / "a.csv").write_text("id,label,score\n" + "".join(f"{n},{n % 2},0.5\n" for n in ids))
    (tmp_path / "b.csv").write_text("id,sex\n" + "".join(f"{n},f\n" for n in ids))
    small_disk = """
        import resource, sys
        sys.dont_write_bytecode = True
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
    """
    done = run_after(small_disk, *QUICK, "a.csv", *options, cwd=tmp_path)
    assert done.returncode == 1
    assert str(temporary) in done.stderr
    assert "Traceback" not in done.stderr
