"""Temporary files. A run locks its own, so that the next can clear what a killed one left."""

import errno
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

MARK = ".audit-scratch"  # tells our folders from any other whose name starts alike


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with suppress(OSError):
        for folder in Path(gettempdir()).glob("audit-*"):
            if os.path.exists(folder / MARK) and is_abandoned(folder):  # noqa: PTH110 - never raises
                shutil.rmtree(folder, ignore_errors=True)
    with TemporaryDirectory(prefix="audit-") as name, locked(Path(name)):
        Path(name, MARK).touch()
        try:
            yield Path(name)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                error.filename = name  # it was the copy that failed, not the file being read
            raise


@contextmanager
def locked(path: Path) -> Iterator[bool]:
    """Tries to lock a path, and yields whether it did. The lock ends with the process."""
    if sys.platform == "win32":
        yield False
        return
    import fcntl

    handle = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    try:
        had = False
        with suppress(OSError):  # another run holds it, or this file system has no locks
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            had = True
        yield had
    finally:
        os.close(handle)


def is_abandoned(path: Path) -> bool:
    with suppress(OSError), locked(path) as had:
        return had
    return False
