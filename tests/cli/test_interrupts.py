"""Progress and Ctrl-C, in a real terminal."""

import os
import pty
import select
import signal
import subprocess
from contextlib import suppress

import pytest

from audit.errors import interruptible
from tests.cli.processes import after

# Each makes one step endless, so that only Ctrl-C can end the run.
COUNTING = """
    import os, threading
    from audit.inputs import table
    from audit.totals import query
    def endless(self, *arguments, **options):
        cases = self.parsed.layout.table
        slow = cases._connection.sql("SELECT sum(range % 7) FROM range(1000000000000000)")
        threading.Timer(0.5, os.write, (1, b"BUSY")).start()
        cases.fetch(table.wrapped(slow))
    query.Query.count = endless
"""
HASHING = """
    import hashlib, os, threading
    from audit.inputs.open_inputs import Opened
    def waiting(self):
        threading.Timer(0.5, os.write, (1, b"BUSY")).start()
        return inputs(self)
    inputs, Opened.inputs = Opened.inputs, waiting
    hashlib.file_digest = lambda *_: threading.Event().wait()
"""
DRAWING_A_CHART = """
    import os, time, weasyprint.svg
    def endless(*arguments):
        weasyprint.svg.SVG.draw = draw
        os.write(1, b"BUSY")
        while True:
            time.sleep(0.01)
    draw, weasyprint.svg.SVG.draw = weasyprint.svg.SVG.draw, endless
"""


def interrupted_in_a_terminal(prelude, folder, scratch):
    ours, theirs = pty.openpty()
    process = subprocess.Popen(
        after(prelude, "run", "--cost", "1,4", "--group", "reading"),
        cwd=folder,
        env=os.environ | {"TMPDIR": str(scratch), "TERM": "xterm"},
        stdout=theirs,
        stderr=theirs,
        # A test run that was started in the background hands down an ignored Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    os.close(theirs)
    shown, sent = b"", False
    try:
        with suppress(OSError):  # how Linux says that the other end is closed
            while select.select([ours], [], [], 300)[0] and (more := os.read(ours, 4096)):
                shown += more
                assert len(shown) < 20_000, "the spinner is still turning"
                if b"BUSY" in shown and not sent:
                    process.send_signal(signal.SIGINT)
                    sent = True
        return process.wait(60), shown.decode()
    finally:
        process.kill()
        os.close(ours)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("prelude", "stage"),
    [
        (COUNTING, "Counting cases"),
        (HASHING, "Counting cases"),
        (DRAWING_A_CHART, "Drawing the report"),
    ],
    ids=["counting", "hashing", "drawing"],
)
def test_ctrl_c_ends_a_run_and_leaves_nothing(prelude, stage, tmp_path_factory):
    folder, scratch = tmp_path_factory.mktemp("work"), tmp_path_factory.mktemp("scratch")
    status, shown = interrupted_in_a_terminal(prelude, folder, scratch)
    assert status == 130, shown
    assert stage in shown
    assert "Traceback" not in shown
    assert "Error" not in shown
    assert shown.rfind("\x1b[?25h") > shown.rfind("\x1b[?25l"), "the cursor is left hidden"
    assert [*folder.iterdir(), *scratch.iterdir()] == []


def test_no_progress_is_shown_in_a_pipe(cli):
    ran = cli("run", "--cost", "1,4", "--group", "reading", "--format", "json")
    assert (ran.status, ran.err) == (0, "")
    assert "Counting cases" not in ran.out
    assert "\x1b" not in ran.out


def test_ctrl_c_that_a_library_turns_into_another_error_is_still_ctrl_c():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt), interruptible():
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                raise ImportError("initialization failed") from None
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, before)
