"""Turns Pydantic's errors about settings into messages that name the cause and the fix."""

import re
from collections.abc import Mapping, Sequence

from pydantic import BaseModel, ValidationError

from audit.text import nearest, quoted, series

Tables = Mapping[str, type[BaseModel]]  # the [tables] of audit.toml, by name


def flag(key: str) -> str:
    return f"--{key.replace('_', '-')}"


def explain_invalid(error: ValidationError, tables: Tables, top_keys: Sequence[str]) -> str:
    """The message for the first bad setting. `top_keys` are the keys outside any table."""
    # A misspelt key also shows as a missing one; the misspelling is the cause.
    fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    *path, key = (part for part in fault["loc"] if isinstance(part, str))
    if path == ["threshold"]:  # Pydantic adds which of its two forms it tried
        path, key = [], "threshold"
    where = f" in [{'.'.join(path)}]" if path else ""
    if fault["type"] == "extra_forbidden":
        return f"Unknown setting {quoted(key)}{where}. {_suggest_fix(key, path, tables, top_keys)}"
    if fault["type"] == "missing":
        return f"The setting {key} is missing{where}. Add it."
    if key == "waiver":
        return "Start each waiver with a line [[policy.waiver]], in double brackets."
    option = "" if path or key in tables else f" ({flag(key)})"
    rule = re.sub("^(Input|String) should", "It should", fault["msg"])
    if fault["type"] in ("int_type", "float_type"):
        rule += ", with no quotes"
    return f"The setting {key}{option}{where} can't be {quoted(str(fault['input']))}. {rule}."


def _suggest_fix(key: str, path: list[str], tables: Tables, top_keys: Sequence[str]) -> str:
    """What to do about an unknown key that was found in the table at `path`."""
    if path and key in top_keys:
        return "Move it above the first [table] of the file."
    for name, table in tables.items():
        if key in table.model_fields and name != "names":  # whose keys lie a level further down
            return f"It belongs under [{name.replace('waiver', '[policy.waiver]')}]."
    known = tables["names" if path[0] == "names" else path[-1]].model_fields if path else top_keys
    if close := nearest(key, known):
        return f"Did you mean {close[0]}?"
    return f"The known keys are {series(sorted(known))}."
