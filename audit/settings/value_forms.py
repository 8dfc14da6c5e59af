"""The forms in which a flag, a settings key or a keyword may give a value, each made into one."""

import numbers
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from audit.errors import AuditError
from audit.limits import MAX_CASES
from audit.text import fold, quoted


def as_list(value: Any) -> list[Any]:
    is_list = isinstance(value, Iterable) and not isinstance(value, str | Mapping)
    return list(value) if is_list else [value]


def as_text(value: Any) -> str:
    """`(1, 4)` or `{"fp": 1}` as it is written on the command line."""
    if isinstance(value, Mapping):
        return ",".join(f"{key}={item}" for key, item in value.items())
    return ",".join(map(str, as_list(value)))


def as_costs(value: Any) -> list[str]:
    items = as_list(value)
    is_one = bool(items) and all(isinstance(item, numbers.Number) for item in items)
    return [as_text(item) for item in ([items] if is_one else items)]


def as_crosses(value: Any) -> list[str]:
    crosses = [as_text(item) for item in as_list(value)]
    return crosses if not crosses or "," in "".join(crosses) else [",".join(crosses)]


def as_references(value: Any) -> list[Any]:
    if isinstance(value, Mapping):
        return [f"{axis}={group}" for axis, group in value.items()]
    return as_list(value)


def as_formats(value: Any) -> list[str]:
    return list(dict.fromkeys(fold(item) for item in as_text(value).split(",")))


def as_chances(value: Any) -> list[Any]:
    """`{"race": {"Black": "p_black"}}` as it is written on the command line."""
    if isinstance(value, Mapping):
        return [f"{axis}:{as_text(groups)}" for axis, groups in value.items()]
    return as_list(value)


def as_one_or_list(value: Any) -> Any:
    """One value as itself, or several as a list."""
    items = as_list(value)
    return items if len(items) > 1 else next(iter(items), None)


def as_share(value: Any) -> Any:
    """A percentage such as `10%` as the fraction 0.1. Anything else is unchanged."""
    found = isinstance(value, str) and re.fullmatch(r"\s*(\d*[.,]?\d+)\s*%\s*", value)
    return f"{found[1].replace(',', '.')}e-2" if found else value


def as_capacity(value: Any) -> int | float | None:
    """Returns a share as a float, and a number of test cases as an int."""
    with suppress(ValueError, TypeError):
        if value is None or 0 < (number := float(as_share(value))) < 1:
            return value and number
        if 2 <= number <= MAX_CASES and number.is_integer() and "%" not in str(value):
            return int(number)
    raise AuditError(
        f"The setting capacity (--capacity) can't be {quoted(str(value))}. Give a share under "
        "100%, such as 10% or 0.1, or a whole number of test cases from 2, such as 200."
    )
