"""What was asked for: the options, laid over the settings file."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any

from audit import output_files
from audit.errors import AuditError
from audit.pipeline import now
from audit.records import embedded_result, stored
from audit.records.schema import AnyRecord, Approval
from audit.records.signatures import find_approval
from audit.settings import command_checks
from audit.settings.config_file import read_config
from audit.settings.model import (
    EXAMPLE_WORDS,
    INPUT_KEYS,
    OUTPUT_KEYS,
    Destination,
    Settings,
    checked,
)
from audit.settings.option_syntax import parse_path
from audit.tasks.registry import TASKS, choose_kind
from audit.tasks.task import Job

EXAMPLE = Path(str(resources.files("audit.inputs") / "example" / "inspections.csv"))
# Either flag of a pair replaces the settings file's choice of both.
ALTERNATIVES = [{"score", "decision", "selected", "amount"}, {"holdout", "validation"}]


@dataclass(frozen=True)
class Request:
    job: Job
    output: Destination
    inputs: list[Path]

    @classmethod
    def of(cls, data: Any, options: Mapping[str, Any], kind: str = "audit") -> "Request":
        impact = not TASKS[kind].has_outcomes
        given = {
            key: value for key, value in {**options, "data": data}.items() if value is not None
        }
        config = parse_path(given.pop("config")) if "config" in given else None
        values = read_config(config) if config else {}
        for pair in ALTERNATIVES:
            if given.keys() & pair:
                values = {key: value for key, value in values.items() if key not in pair}
        values |= given
        set_aside = command_checks.set_aside(values, given) if impact else {}
        values = {key: value for key, value in values.items() if key not in set_aside}
        data, validation, join, previous = (values.pop(key, None) for key in INPUT_KEYS)
        output = checked(Destination, {key: values.pop(key) for key in OUTPUT_KEYS & values.keys()})
        example = data is None and config is None
        if example:
            data, values = EXAMPLE, {"words": EXAMPLE_WORDS, **values}
        settings = checked(Settings, values)
        (command_checks.check_impact if impact else command_checks.check_audit)(settings)
        if data is None:
            raise AuditError(
                f'{config} names no data. Add data = "your-file.csv", or give the file on the '
                "command line."
            )
        if validation is data:
            raise AuditError("--validation is the data. Give other rows, or use --holdout 0.5.")
        inputs = (data, validation, join, previous, config)
        paths = [parse_path(p) for p in inputs if isinstance(p, str | os.PathLike)]
        kind = choose_kind(kind, settings)
        earlier, approval = _earlier(previous)
        job = Job(
            kind, settings, data, now(), validation, join, example, earlier, approval, set_aside
        )
        return cls(job, output, paths)

    def targets(self) -> dict[str, Path]:
        data = self.job.data
        is_path = isinstance(data, str | os.PathLike)
        paths = output_files.targets(
            self.output, stem(parse_path(data)) if is_path and data != "-" else "audit"
        )
        output_files.protect(self.inputs, paths.values())
        return paths


def _earlier(previous: Any) -> tuple[AnyRecord | None, Approval | None]:
    """Returns the result and its approval, from a report's path or, in Python, a result."""
    if previous is None:
        return None, None
    if hasattr(previous, "to_dict") and hasattr(previous, "findings"):
        name, file = "previous", previous._file
    else:
        path = parse_path(previous)
        name, file = path.name, embedded_result.read_report(path)
    record = stored.intact(embedded_result.result_of(file, name), name)
    return record, find_approval(file, name, record)


def stem(path: Path) -> str:
    """`scores.csv.gz` is `scores`; a table called `risk.scores` keeps its name."""
    name = Path(path.absolute().name or "audit")
    name = name.with_suffix("") if name.suffix.lower() == ".gz" else name
    return name.stem if path.is_file() or name.suffix.lower() in (".csv", ".parquet") else name.name
