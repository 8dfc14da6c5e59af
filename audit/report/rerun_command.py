"""The command that makes a report again, given the same files under the same names."""

import json
import re
import shlex
from typing import Any

from audit.records.schema import AnyRecord
from audit.settings.model import EXAMPLE_WORDS, Settings

WITHOUT_FLAGS = {"model", "about", "population", "words", "names", "explained", "policy"}


def command(record: AnyRecord, settings: Settings) -> str:
    """In Python where the data was a frame."""
    data, *others = record.provenance.inputs
    files: dict[str, str] = {other.role: other.name for other in others}
    if changes := getattr(record, "changes", None):
        files["previous"] = f"{changes.previous_id}.pdf"
    changed = settings.model_dump(exclude_defaults=True, exclude=WITHOUT_FLAGS)
    if data.sha256 is None and settings.engine != "spark":
        keywords = [
            f"{key}={list(v) if isinstance(v, tuple) else v!r}" for key, v in changed.items()
        ]
        keywords += [f"{role}={role}" for role in files]
        if config(record, settings):
            keywords.append('config="audit.toml"')
        return f"audit.{record.command}(data, {', '.join(keywords)})"
    words = ["audit", record.command, *([] if record.example else [data.name])]
    for key, value in (files | changed).items():
        flag = f"--{key.replace('_', '-')}"
        for item in value if isinstance(value, tuple) else [value]:
            words += [flag] if item is True else [flag, str(item)]
    return shlex.join(words)


def config(record: AnyRecord, settings: Settings) -> list[str]:
    """The lines of `audit.toml` for the settings that have no flags."""
    tables = settings.model_dump(mode="json", exclude_defaults=True, include=WITHOUT_FLAGS)
    if record.example and settings.words == EXAMPLE_WORDS:
        del tables["words"]
    return [f"{name} = {_inline(table)}" for name, table in tables.items() if table]


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        pairs = (f"{_key(key)} = {_inline(item)}" for key, item in value.items())
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    return json.dumps(value, ensure_ascii=False)


def _key(key: str) -> str:
    return key if re.fullmatch(r"[\w-]+", key, re.ASCII) else _inline(key)
