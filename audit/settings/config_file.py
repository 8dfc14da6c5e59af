"""Reading `audit.toml`."""

import tomllib
from pathlib import Path
from typing import Any

from audit.errors import AuditError
from audit.settings.model import INPUT_KEYS
from audit.settings.option_syntax import parse_path
from audit.text import UNPRINTABLE, fold


def read_config(path: Path) -> dict[str, Any]:
    """The file's keys, with its paths made relative to it."""
    try:
        values = _plain_keys(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise AuditError(f"Can't read {path}: {error.strerror}. Check --config.") from None
    except UnicodeDecodeError:
        raise AuditError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise AuditError(
            f"{path} is not valid TOML: {error}. Write each key once, with text in straight "
            'quotes, as in cost = "1,4", and with / in paths.'
        ) from None
    on_cluster = fold(str(values.get("engine"))) == "spark"
    for key in values.keys() & {*INPUT_KEYS, "out"}:
        if not isinstance(values[key], str) or UNPRINTABLE.search(values[key]):
            raise AuditError(f'{path}: {key} must be one path with /, as in {key} = "a/b".')
        local = path.parent / parse_path(values[key])
        if key != "out" and values[key] == "-":  # standard input
            continue
        if key in ("out", "previous") or not on_cluster or local.exists():
            values[key] = local
    return dict(values)


def _plain_keys(value: Any) -> Any:
    """The value with keys such as `Min-N` as `min_n`. Keys that are column names are kept."""
    if isinstance(value, list):
        return [_plain_keys(item) for item in value]
    if not isinstance(value, dict):
        return value
    plain = {fold(key).replace("-", "_"): item for key, item in value.items()}
    if len(plain) < len(value):
        raise AuditError("The settings file has one key in two spellings. Keep one of them.")
    kept = ("reference", "names", "population", "chances")
    return {key: item if key in kept else _plain_keys(item) for key, item in plain.items()}
