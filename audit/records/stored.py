"""The stored result as bytes."""

import json
from typing import Any, TypeVar

from pydantic import ValidationError

from audit.errors import AuditError
from audit.records import identity
from audit.records.legacy.migration import migrate
from audit.records.schema import FORMAT_VERSION, STORED, AnyRecord, Record
from audit.settings.model import Settings, checked
from audit.tasks.method import CURRENT
from audit.text import quoted

R = TypeVar("R", bound=Record)
FIX = "Give the JSON or PDF that `audit run` or `audit compare` wrote."


def sealed(record: R) -> R:
    """The record with its id and its checksum."""
    document = json.loads(record.model_dump_json())
    seals = {"report_id": identity.report_id(document), "checksum": identity.checksum(document)}
    provenance = record.provenance.model_copy(update=seals)
    return record.model_copy(update={"provenance": provenance})


def to_bytes(record: AnyRecord) -> bytes:
    return record.model_dump_json(indent=1).encode() + b"\n"


def from_bytes(stored: bytes, name: str) -> AnyRecord:
    """A result of any format so far, as today's classes. Its id is not checked."""
    try:
        document = json.loads(stored)
    except (ValueError, RecursionError):
        raise AuditError(f"{name} is not a stored result: it is not JSON. {FIX}") from None
    if not (isinstance(document, dict) and type(document.get("schema")) in (int, float)):
        raise AuditError(f'{name} is not a stored result: it has no "schema" key. {FIX}')
    _refuse_a_later_release(document, name)
    try:
        record = STORED.validate_python(document)
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"][1:])) or "kind"
        raise AuditError(f"{name} is damaged at {where}: {fault['msg']}. {FIX}") from None
    # The classes have defaults for these, but every format stores them.
    if absent := [key for key in ("findings", "policy") if key not in document]:
        raise AuditError(f"{name} is damaged at {absent[0]}: Field required. {FIX}")
    try:
        settings = checked(Settings, record.provenance.settings)
    except AuditError:
        raise AuditError(
            f"{name} records settings that this release can't read. It was made by version "
            f"{quoted(record.provenance.tool_version)}: upgrade fairness-audit to that or later."
        ) from None
    return (
        record if record.format_version == FORMAT_VERSION else migrate(record, document, settings)
    )


def _refuse_a_later_release(document: dict[str, Any], name: str) -> None:
    provenance = document.get("provenance")
    its_method = provenance.get("method") if isinstance(provenance, dict) else None
    for part, found, latest in [
        ("format", document["schema"], FORMAT_VERSION),
        ("method", its_method, CURRENT.version),
    ]:
        if isinstance(found, int | float) and found > latest:
            raise AuditError(
                f"{name} is from a later release: it has {part} {found}, and this release "
                f"knows up to {part} {latest}. Upgrade fairness-audit."
            )


def json_schema() -> str:
    """The text of docs/result.schema.json."""
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "Result"}
    return json.dumps(head | STORED.json_schema(mode="serialization"), indent=2)


def intact(stored: bytes, name: str) -> AnyRecord:
    """A result that is fit to draw or to send: one that was edited would keep its old id."""
    record = from_bytes(stored, name)
    if not identity.is_sealed(json.loads(stored)):
        raise AuditError(
            f"The result in {name} does not match its report id, so it was changed after it was "
            "made. Use the original, or run the audit again."
        )
    return record
