"""One module for each format, named as it is, with a function `render(source: Source) -> bytes`."""

from dataclasses import dataclass, field
from functools import cached_property

from audit.records.schema import AnyRecord
from audit.report.context import ReportContext


@dataclass
class Source:
    """A result, and its bytes as stored. A format adds a warning for what it could not show."""

    record: AnyRecord
    stored: bytes
    warnings: list[str] = field(default_factory=list)

    @cached_property
    def context(self) -> ReportContext:
        return ReportContext.of(self.record)
