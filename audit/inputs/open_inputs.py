"""Opening, filtering and joining the inputs of an audit. The counting sees only tables."""

from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from audit.errors import AuditError
from audit.inputs.file_hash import start_hashing
from audit.inputs.filtered_table import filter_and_join
from audit.inputs.sources import names_in, open_table
from audit.inputs.table import Table
from audit.records.schema import Input, Shaping
from audit.settings.model import Settings


@dataclass(frozen=True)
class Opened:
    tables: list[Table]  # the data, and then the validation rows if they come apart
    shaping: Shaping | None
    _hashing: list[Future[Input]]

    def inputs(self) -> tuple[Input, ...]:
        """The inputs' names and hashes. It waits for the hashing, which runs during the count."""
        return tuple(future.result() for future in self._hashing)


@contextmanager
def opened(data: Any, validation: Any, join: Any, settings: Settings) -> Iterator[Opened]:
    _check_options(join is not None, settings)
    with ExitStack() as stack:
        tables = [stack.enter_context(open_table(data, settings))]
        hashing = [start_hashing(tables[0].name, tables[0].files, "data")]
        if validation is not None:
            tables.append(stack.enter_context(open_table(validation, settings)))
            hashing.append(start_hashing(tables[1].name, tables[1].files, "validation"))
        second = None
        if join is not None:
            plain = settings.model_copy(update={"sheet": None, "skip_rows": None})
            names = [*(key.rpartition("=")[2] for key in settings.on), *names_in(settings)]
            second = stack.enter_context(open_table(join, plain, names))
            hashing.append(start_hashing(second.name, second.files, "join"))
        if second is None and not settings.where:
            yield Opened([*tables], None, hashing)
        else:
            yield Opened(*filter_and_join(tables, second, settings), hashing)


def _check_options(joins: bool, settings: Settings) -> None:
    if joins and not settings.on:
        raise AuditError(
            "--join needs the column that the two tables share. Name it, as in --on id, or pair "
            "two names, as in --on id=CaseId."
        )
    if not joins and (settings.on or settings.absent is not None):
        option = "--on" if settings.on else "--absent"
        raise AuditError(f"{option} needs a second table. Name it with --join, or remove {option}.")
