"""What tests of every part share."""

import contextlib
import io
import os
import pty
import select
import shlex
import subprocess
import sys
import time
from pathlib import Path

import pytest
from pypdf import PdfReader

from audit import pipeline
from audit.records.verify import METHODS
from audit.report.context import ReportContext
from audit.report.summary import build_summary

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "audit" / "inputs" / "example" / "inspections.csv"
COMPAS = {"label": "two_year_recid", "score": "decile_score", "threshold": 5, "count": "people"}


def shared(name):
    """A file of the reference data, which is kept beside the project."""
    path = ROOT.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"the reference file shared/{name} is not beside the project")
    return path


def command(*arguments, cwd, env=None, **options):
    """Runs `audit` as a process of its own."""
    return subprocess.run(
        [sys.executable, "-m", "audit", *map(str, arguments)],
        cwd=cwd,
        env=os.environ | (env or {}),
        capture_output=True,
        encoding="utf-8",
        **options,
    )


def page_texts(pdf):
    """Each page's text on one line."""
    pages = PdfReader(io.BytesIO(Path(pdf).read_bytes())).pages
    return [" ".join(page.extract_text().split()) for page in pages]


def summary_of(result):
    """Page one of a result, in words."""
    return build_summary(ReportContext.of(result._record))


def rederived(record):
    """The record as `verify` works it out again from its sums."""
    settings = ReportContext.of(record).settings
    return pipeline.rederive(record, settings, METHODS[record.provenance.method])


def in_terminal(command, folder, keys):
    """Runs a command in a pseudo-terminal, typing the next of `keys` at each prompt.

    Returns its exit status and all that it showed.
    """
    ours, theirs = pty.openpty()
    # Ctrl-C is a signal only in a controlling terminal, and only if no parent has it ignored.
    start = (
        "import fcntl, os, signal, sys, termios; fcntl.ioctl(0, termios.TIOCSCTTY, 0); "
        "signal.signal(signal.SIGINT, signal.SIG_DFL); os.execv(sys.argv[1], sys.argv[1:])"
    )
    program, *arguments = shlex.split(command)
    process = subprocess.Popen(
        [sys.executable, "-c", start, Path(sys.executable).with_name(program), *arguments],
        cwd=folder,
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        start_new_session=True,
    )
    os.close(theirs)
    shown, keys = b"", iter(keys)
    try:
        with contextlib.suppress(OSError):  # which is how Linux ends a terminal's output
            while select.select([ours], [], [], 120)[0] and (more := os.read(ours, 4096)):
                shown += more
                if shown.endswith(b"]: "):
                    if (key := next(keys)) == "\x03":
                        time.sleep(1)  # `input` misses a signal between its prompt and its read
                    os.write(ours, key.encode())
        return process.wait(30), shown.decode()
    finally:
        process.kill()
        os.close(ours)
