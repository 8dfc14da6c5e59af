"""Holding what the settings state of the model and its population against the data."""

from audit.errors import AuditError
from audit.inputs.table import Table
from audit.records.schema import Data
from audit.settings.model import Settings
from audit.text import fold, quoted, series
from audit.totals.subgroups import POOL


def check_stated(settings: Settings, table: Table, data: Data) -> None:
    """Raises AuditError if `[model]` or `[population]` doesn't fit the data."""
    if (decision := settings.model.decision) and table.matches(decision):
        raise AuditError(
            f"Under [model], decision says in a sentence what a flag does to a person, but "
            f"{quoted(decision)} is a column. To audit that column, move the line above the "
            "first [table] of the file."
        )
    axes: dict[str, list[str]] = {}
    for group in data.flow:
        if len(group.parts) == 1:
            axes.setdefault(fold(group.axis), []).extend([group.group] * (group.share is not None))
    for column, shares in settings.population.items():
        if fold(column) not in axes:
            raise AuditError(
                f"[population] has {quoted(column)}, which is no axis of this report. Add it with "
                "--group, or remove its table."
                if table.matches(column)
                else f"[population] has {quoted(column)}, but {table.name} has no such column. "
                f"The axes are {series([*map(quoted, axes)], 12) or 'none'}."
            )
        groups = axes[fold(column)]
        # A pooled group is refused too, as the report prints its settings.
        if wrong := [name for name in shares if fold(name) not in {POOL, *map(fold, groups)}]:
            raise AuditError(
                f"[population] has {quoted(wrong[0])}, which is no group of {quoted(column)} that "
                f"the report shows. Those are: {series([*map(quoted, groups)], 12) or 'none'}. "
                f'Correct it, or give the share of all other groups as "{POOL}".'
            )
