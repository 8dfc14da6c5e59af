"""Choosing the paths of reports, and writing them atomically."""

import os
import re
import stat
import time
import uuid
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from audit.errors import AuditError, EnvironmentFailure
from audit.settings.model import Destination
from audit.settings.option_syntax import parse_path
from audit.temp_files import is_abandoned, locked

ELSEWHERE = "Choose another --out or --name."
DRAFT = re.compile(r"\.audit-[0-9a-f]{32}\.tmp")


def targets(output: Destination, stem: str) -> dict[str, Path]:
    name = output.name or stem
    endings = {kind: "-subgroups.csv" if kind == "csv" else f".{kind}" for kind in output.format}
    return {kind: parse_path(output.out) / f"{name}{ending}" for kind, ending in endings.items()}


def protect(inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    """Refuses, before any work, to write over an input or where no file can go."""
    present = [path for path in inputs if os.path.exists(path)]  # noqa: PTH110 - never raises
    for output in outputs:
        if os.path.isdir(output):  # noqa: PTH112
            raise AuditError(f"{output} is a folder. {ELSEWHERE}")
        if blocking := next(filter(os.path.isfile, output.parents), None):
            raise AuditError(f"{blocking} is a file, so it can't hold a report. {ELSEWHERE}")
        for source in present:
            if source.is_dir() and output.resolve().is_relative_to(source.resolve()):
                raise AuditError(f"{output} would be inside the data. {ELSEWHERE}")
            if os.path.exists(output) and output.samefile(source):  # noqa: PTH110
                raise AuditError(
                    f"{output} is an input, and inputs are never written to. {ELSEWHERE}"
                )


def write_whole(contents: Mapping[Path, bytes]) -> None:
    drafts = {path: path.with_name(f".audit-{uuid.uuid4().hex}.tmp") for path in contents}
    locks = ExitStack()
    try:
        for path, draft in drafts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            _clear_stale_drafts(path.parent)
            with draft.open("wb") as file:
                locks.enter_context(locked(draft))
                _copy_access(path, draft)
                file.write(contents[path])
                file.flush()
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise EnvironmentFailure(
            f"Can't write {path}: {error.strerror}. Close it if it is open, check the disk, or "
            "choose another --out."
        ) from None
    finally:
        locks.close()
        for draft in drafts.values():
            if os.path.exists(draft):  # noqa: PTH110
                draft.unlink()


def _copy_access(earlier: Path, draft: Path) -> None:
    """Gives the draft the old file's group and mode, so that a private report stays private."""
    with suppress(FileNotFoundError):
        was = earlier.stat()
        if was.st_gid != draft.stat().st_gid:
            with suppress(PermissionError):
                os.chown(draft, -1, was.st_gid)
        if stat.S_IMODE(was.st_mode) != stat.S_IMODE(draft.stat().st_mode):
            draft.chmod(stat.S_IMODE(was.st_mode))


def _clear_stale_drafts(folder: Path) -> None:
    for draft in folder.glob(".audit-*.tmp"):
        with suppress(OSError):
            found = draft.stat()
            about_to_be_locked = not found.st_size and time.time() - found.st_mtime < 60
            if DRAFT.fullmatch(draft.name) and not about_to_be_locked and is_abandoned(draft):
                draft.unlink()
