"""Formats 1 and 2 as today's classes. What was stored is never rewritten."""

from typing import Any

from audit.errors import AuditError
from audit.records.legacy import methods
from audit.records.schema import STORED, AnyRecord, Audit, Plan, PlannedColumn
from audit.settings.model import Settings
from audit.settings.named_models import name_models
from audit.settings.option_syntax import parse_group
from audit.tasks.registry import TASKS
from audit.text import CROSS, fold

# The keys that format 2 did not have yet, wherever they stand.
SINCE_FORMAT_3 = {
    *("checks", "near_threshold", "missing", "gives_outcome", "turns_on_missing"),
    *("second_table", "chosen"),
    *("more_within", "controls", "controlled", "chances", "weighted", "scaled", "one_reading"),
    "alternatives",
    *("taken_as_unknown", "personal", "second_column"),
    "flow",
    *("periods", "timeline", "approval", "since_approval", "young_rows", "date", "changes"),
    "young",
    *("advice", "advice_ground", "marked", "cautions", "summary", "steps", "help"),
    *("pockets", "times_low", "side", "band", "perfect_gain", "tie_share", "cases", "extra_cost"),
    *("close", "adverse_gap"),
}
CONTRADICTION = (ArithmeticError, ValueError, LookupError, AssertionError, AuditError)


def migrate(record: AnyRecord, document: dict[str, Any], settings: Settings) -> AnyRecord:
    """Returns a result of an earlier format with what today's pages need."""
    if record.format_version == 1:
        return _from_format_1(document, settings)
    try:
        return methods.add_advice(record, settings)
    except CONTRADICTION:
        return record  # it contradicts itself, as `verify` will say


def _from_format_1(document: dict[str, Any], settings: Settings) -> AnyRecord:
    """Keeps every stored figure and finding, and adds what follows from the stored counts.

    Score quality and remedies need the data, so they stay absent.
    """
    structures = document.get("structures") or document["models"]
    axes = {axis["axis"]: _axis(axis["axis"], settings) for axis in structures[0]["axes"]}
    plan = Plan(
        label=settings.label,
        models=name_models(settings, comparing="models" in document),
        axes=tuple(axes.values()),
        split=settings.split,
        count=settings.count,
        fold=_column(settings.fold, [settings.fold]) if settings.fold else None,
    )
    inputs = zip(document["provenance"]["inputs"], ["data", "validation"], strict=False)
    provenance = {"method": 1, "plan": plan, "inputs": [i | {"role": role} for i, role in inputs]}
    document = _with_parts(document, axes) | {"provenance": document["provenance"] | provenance}
    if "models" in document:
        document["champion"] = structures[0]["model"]
    stored = STORED.validate_python(document)
    key = "structures" if isinstance(stored, Audit) else "models"
    try:
        derived = TASKS[stored.kind].derive(stored, settings, methods.METHODS[1])
        derived = methods.conclude(derived, settings)
    except CONTRADICTION:
        return stored  # it contradicts itself, as `verify` will say
    added = [
        type(new).model_validate(_over(old, new.model_dump()))
        for old, new in zip(document[key], getattr(derived, key), strict=True)
    ]
    return stored.model_copy(update={key: tuple(added), "assessment": derived.assessment})


def _axis(name: str, settings: Settings) -> tuple[PlannedColumn, ...]:
    crosses = {fold(CROSS.join(cross.split(","))) for cross in settings.cross}
    columns = name.split(CROSS) if fold(name) in crosses else [name]
    return tuple(_column(column, settings.group) for column in columns)


def _column(name: str, typed: Any) -> PlannedColumn:
    """With the bands that the settings give it."""
    banded = [text for text in typed if ":" in text and fold(text.rpartition(":")[0]) == fold(name)]
    return PlannedColumn(column=name, edges=parse_group(banded[0]).edges if banded else ())


def _with_parts(value: Any, axes: dict[str, tuple[PlannedColumn, ...]]) -> Any:
    if isinstance(value, list):
        return [_with_parts(item, axes) for item in value]
    if not isinstance(value, dict):
        return value
    found = {key: _with_parts(item, axes) for key, item in value.items()}
    if isinstance(value.get("group"), str) and (axis := axes.get(value.get("axis", ""))):
        values = value["group"].split(CROSS, len(axis) - 1)
        found["parts"] = [
            {"column": p.column, "value": v} for p, v in zip(axis, values, strict=False)
        ]
    return found


def _over(stored: Any, derived: Any) -> Any:
    """What was stored, with the keys that only `derived` has."""
    if isinstance(stored, dict) and isinstance(derived, dict):
        return derived | {key: _over(item, derived.get(key)) for key, item in stored.items()}
    if isinstance(stored, list) and isinstance(derived, tuple) and len(stored) == len(derived):
        return list(map(_over, stored, derived))
    return stored
