"""Hashing the input files, so that a report names exactly the data that it was made from."""

import hashlib
from concurrent.futures import Future
from pathlib import Path
from threading import Thread
from typing import Literal

from audit.errors import naming
from audit.records.schema import Input

Role = Literal["data", "validation", "join"]


def start_hashing(name: str, files: list[Path], role: Role = "data") -> Future[Input]:
    """Hashes in a daemon thread while the count runs. An executor would delay Ctrl-C."""
    future: Future[Input] = Future()

    def run() -> None:
        try:
            future.set_result(_identify(name, files, role))
        except Exception as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future


def _identify(name: str, files: list[Path], role: Role) -> Input:
    """A file's hash is its SHA-256; a folder's is that of its parts' hashes, in name order."""
    hashes = []
    for path in files:
        with naming(path), path.open("rb") as file:
            hashes.append(hashlib.file_digest(file, "sha256").hexdigest())
    if not hashes:
        return Input(name=name, sha256=None, bytes=None, role=role)
    whole = hashes[0] if len(hashes) == 1 else hashlib.sha256("".join(hashes).encode()).hexdigest()
    size = sum(path.stat().st_size for path in files)
    return Input(name=name, sha256=whole, bytes=size, role=role)
