"""The report id and the checksum. Both hash the JSON as stored, and neither may ever change.

Format 1's id hashes every digit. From format 2 on, two machines that audit the same data agree on
the id: it leaves out the figures that SciPy's special functions give, which follow from the rest.
The checksum holds those too, so that an edit to any figure shows without working it out again.
"""

import hashlib
import json
import math
import re
from functools import lru_cache
from typing import Any

Document = dict[str, Any]

UNSEALED = {"created", "report_id", "checksum"}
FROM_SCIPY = re.compile(r"(.*_)?(low|high|p)|p_.*")
# Format 1 wrote every other number with a decimal point, and so too the prices under `cost`.
WHOLE_IN_FORMAT_1 = re.compile(
    r"schema|n|min_n|tp|fp|fn|tn|count|of|counted|positive|bytes|.*_rows|rows_to_settle"
    r"|(max_)?below_baseline|own_(lower|same|higher)"
)


def report_id(document: Document) -> str:
    """Sixteen digits that stand for the settings, the inputs, the counts and the conclusions."""
    if document["schema"] == 1:
        return _format_1_id(document)
    # The hash of the counts follows the last digits of their sums.
    content = _without(document, {*UNSEALED, "counts_sha256"})
    steady = _steady(content, digits=7, skipping=FROM_SCIPY)
    if document["schema"] > 2:  # the settings have keys that the user chose, and none from SciPy
        steady["provenance"] = _steady(content["provenance"], digits=7, skipping=None)
    return _hash(steady)


def checksum(document: Document) -> str:
    """A hash of every figure, to nine digits."""
    return _hash(_steady(_without(document, UNSEALED), digits=9, skipping=None))


def is_sealed(document: Document) -> bool:
    """Whether the result is the one that was given its id."""
    provenance = document["provenance"]
    if document["schema"] != 1 and provenance.get("checksum") != checksum(document):
        return False
    return bool(provenance["report_id"] == report_id(document))


def _format_1_id(document: Document) -> str:
    content = _without(document, {"created", "report_id"})
    as_found = _hash(content)
    if as_found == document["provenance"]["report_id"]:
        return as_found
    return _hash(_as_format_1_wrote(content, whole=False))


def _as_format_1_wrote(value: Any, whole: bool, key: str = "") -> Any:
    """Puts back the difference between 1 and 1.0, which many programs drop."""
    if isinstance(value, dict):
        return {
            name: _as_format_1_wrote(
                item, key != "cost" and bool(WHOLE_IN_FORMAT_1.fullmatch(name)), name
            )
            for name, item in value.items()
        }
    if isinstance(value, list):
        return [_as_format_1_wrote(item, whole, key) for item in value]
    if _is_number(value) and value == int(value):
        return int(value) if whole else float(value)
    return value


def _steady(value: Any, digits: int, skipping: re.Pattern[str] | None) -> Any:
    if value is None or type(value) is str or (type(value) is int and abs(value) < 1e11):
        return value
    if isinstance(value, dict):
        kept = _kept_keys(tuple(value), skipping)
        return {key: _steady(value[key], digits, skipping) for key in kept}
    if isinstance(value, list):
        return [_steady(item, digits, skipping) for item in value]
    if not _is_number(value):
        return value
    if abs(value) < 1e11 and math.isclose(value, round(value), rel_tol=1e-12, abs_tol=1e-12):
        return round(value)
    # Sums of money and shares such as 1/128 lie just where rounding tips. Times π, none does.
    return f"{value * math.pi:.{digits - 1}e}"


@lru_cache(1000)
def _kept_keys(keys: tuple[str, ...], skipping: re.Pattern[str] | None) -> list[str]:
    return [key for key in keys if not (skipping and skipping.fullmatch(key))]


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e300


def _without(document: Document, keys: set[str]) -> Document:
    kept = {key: value for key, value in document["provenance"].items() if key not in keys}
    return document | {"provenance": kept}


def _hash(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]
