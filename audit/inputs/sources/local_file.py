"""A file, a folder or a pipe on this machine, before its format is known."""

import errno
import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from audit.errors import AuditError, EnvironmentFailure
from audit.settings.model import Settings
from audit.settings.option_syntax import parse_path
from audit.text import quoted

STANDARD_INPUT = "-"
HEAD_BYTES = 4096


@dataclass(frozen=True)
class LocalFile:
    name: str
    path: Path
    scratch: Path
    settings: Settings
    names: list[str]  # of columns that its header is likely to have

    @classmethod
    def at(
        cls, given: str | os.PathLike[str], scratch: Path, settings: Settings, names: list[str]
    ) -> "LocalFile":
        path = parse_path(given)
        name = os.fsencode(path.absolute().name).decode(errors="replace")
        try:
            if os.fspath(given) in (STANDARD_INPUT, "/dev/stdin"):
                name, path = "standard input", _stored(None, scratch)
            elif path.is_fifo():
                name, path = f"pipe {name}" if name.isdigit() else name, _stored(path, scratch)
            elif not (path.is_file() or path.is_dir()):
                raise AuditError(
                    f"There is no file {path}. Check the path; it must be a local file."
                )
        except PermissionError:
            raise AuditError(f"No permission to read {path}. Check who may open it.") from None
        except OSError as error:
            if error.errno != errno.ENAMETOOLONG:
                raise
            raise AuditError(f"There is no file {quoted(str(path))}. Check the path.") from None
        return cls(name, path, scratch, settings, names)

    @property
    def suffix(self) -> str:
        return Path(self.name.lower().removesuffix(".gz")).suffix

    @property
    def is_gzip(self) -> bool:
        return self.starts(rb"\x1f\x8b") or self.name.lower().endswith(".gz")

    def starts(self, pattern: bytes) -> bool:
        return re.match(pattern, self._head, re.DOTALL) is not None

    def parts(self) -> list[Path]:
        """The file itself, or a folder's files without hidden ones and markers such as _SUCCESS."""
        if not self.path.is_dir():
            return [self.path]
        return sorted(_files_under(self.path, {}))

    @cached_property
    def _head(self) -> bytes:
        with self.path.open("rb") as file:
            return file.read(HEAD_BYTES)


def _files_under(folder: Path, seen: dict[Path, Path]) -> Iterator[Path]:
    """Yields the files at any depth, also through links. `seen` has each folder by real path."""
    if (first := seen.setdefault(folder.resolve(), folder)) != folder:
        raise AuditError(
            f"{first} and {folder} are the same folder, so its rows would count twice. "
            "Remove the link, or name one of them."
        )
    try:
        entries = sorted(entry for entry in folder.iterdir() if entry.name[0] not in "._")
    except PermissionError:
        raise AuditError(f"No permission to read {folder}. Check who may open it.") from None
    for entry in entries:
        if entry.is_dir():
            yield from _files_under(entry, seen)
        elif entry.is_file():
            yield entry
        elif entry.is_symlink():
            raise AuditError(
                f"The link {entry} leads nowhere, so rows may be missing. Mend it, or remove it."
            )


def _stored(pipe: Path | None, scratch: Path) -> Path:
    """The path of a copy of the piped rows, which an audit must read several times."""
    if pipe is None and (sys.stdin is None or sys.stdin.isatty()):
        raise AuditError("Nothing is piped to standard input. Pipe a table in, or name its file.")
    copy = scratch / "piped"
    with pipe.open("rb") if pipe else nullcontext(sys.stdin.buffer) as source:
        try:
            with copy.open("wb") as target:
                shutil.copyfileobj(source, target)
        except OSError as error:
            raise EnvironmentFailure(
                f"Can't store the piped rows in {copy}: {error.strerror}. Free some space there, "
                "or set TMPDIR."
            ) from None
    return copy


@contextmanager
def require_unchanged(file: LocalFile) -> Iterator[None]:
    """Raises AuditError if the file changes meanwhile, in place of any error that this caused."""

    def state() -> list[tuple[Path, int, int, int]] | None:
        try:
            found = [(part, part.stat()) for part in file.parts()]
        except FileNotFoundError:
            return None
        return [(part, stat.st_ino, stat.st_size, stat.st_mtime_ns) for part, stat in found]

    def check() -> None:
        if state() != before:
            raise AuditError(
                f"{file.name} changed while it was being read, so nothing was written. Run again "
                "once it is complete, or audit a copy."
            ) from None

    before = state()
    try:
        yield
    except Exception:
        check()
        raise
    check()
