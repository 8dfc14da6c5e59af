"""A second process, which loads the drawing libraries while the command counts, and then draws."""

import os
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, Pipe
from typing import TypeVar, TypeVarTuple

from audit.temp_files import scratch_folder

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")
_waiting: list[Connection] = []


def call(function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    """Returns the function's result, from the second process if there is one."""
    if _waiting:
        # Whatever stopped that process happens again here, where it is explained.
        with suppress(EOFError, OSError):
            _waiting[0].send((function, arguments))
            result: T = _waiting[0].recv()
            return result
    return function(*arguments)


@contextmanager
def started(warm_ups: Sequence[Callable[[], object]]) -> Iterator[None]:
    """Only a process that has started no thread, as NumPy and DuckDB do, can safely fork."""
    can_fork = sys.platform == "linux" and "numpy" not in sys.modules
    if not (warm_ups and can_fork and threading.active_count() == 1):
        yield
        return
    ours, theirs = Pipe()
    with scratch_folder() as folder, ours:
        if not (child := os.fork()):
            try:
                ours.close()
                tempfile.tempdir = str(folder)  # a killed process can't clear up after itself
                for warm_up in warm_ups:
                    warm_up()
                while True:
                    function, arguments = theirs.recv()
                    theirs.send(function(*arguments))
            finally:
                os._exit(0)
        theirs.close()
        _waiting.append(ours)
        try:
            yield
        finally:
            _waiting.clear()
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
