"""Where a stored result differs from one that was worked out again."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from audit.records.legacy.migration import SINCE_FORMAT_3

WORDING = re.compile(r"findings\[\d+\]\.text|assessment\.(headline|next_step)")
# Bookkeeping, which may name the file; a renamed file is the same data.
IGNORED = re.compile(
    r"schema|provenance\.(report_id|checksum|created|tool_version|settings|inputs|counts_sha256)"
    r"|data\.notes|data\.passed_over\[\d+\]\.reason"
)
ABSENT, UNKNOWN = object(), object()


@dataclass
class Differences:
    """Paths such as `structures[0].overall.gain`."""

    figures: list[str] = field(default_factory=list)
    wording: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)

    @classmethod
    def between(cls, stored: dict[str, Any], again: dict[str, Any]) -> "Differences":
        found = cls()
        for path, then, now in _unequal(stored, again, ""):
            is_later = stored["schema"] == 2 and path.rpartition(".")[2] in SINCE_FORMAT_3
            if then is ABSENT and (is_later or stored["schema"] == 1):  # its format had no such key
                continue
            if now is UNKNOWN:
                found.unknown.append(path)
            elif then is not ABSENT and WORDING.fullmatch(path):
                found.wording.append(path)
            else:
                found.figures.append(path)
        # Conclusions quote figures, so the figures themselves are the better ones to name.
        found.figures.sort(key=lambda path: path.startswith(("assessment", "findings", "policy")))
        return found


def _unequal(then: Any, now: Any, path: str) -> Iterator[tuple[str, Any, Any]]:
    if IGNORED.fullmatch(path):
        return
    if isinstance(then, dict) and isinstance(now, dict):
        for key in then | now:
            inner = f"{path}.{key}" if path else key
            yield from _unequal(then.get(key, ABSENT), now.get(key, UNKNOWN), inner)
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for index, pair in enumerate(zip(then, now, strict=True)):
            yield from _unequal(*pair, f"{path}[{index}]")
    elif isinstance(now, float) and type(then) in (int, float):
        # Libraries differ in the last digits.
        if not math.isclose(then, now, rel_tol=1e-8, abs_tol=1e-12):
            yield path, then, now
    elif then != now:
        yield path, then, now
