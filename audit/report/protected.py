"""Which protected characteristics were tested, and which are among the model's inputs."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from audit.conclude.order import is_unknown_group
from audit.inputs.guess.name_hints import Hint
from audit.records.schema import AnyRecord
from audit.settings.model import Settings
from audit.text import fold

WHOSE = "((applicant|patient|customer|client|borrower|candidate|employee|person|member)_)?"
# Each is looked for in a column's name. The age of an account is no person's.
USUAL = {
    "sex": Hint("sex gender female male geschlecht sexe sexo sesso geslacht").within,
    "race or ethnicity": Hint("race racial ethnic* ethnie etnia raza raca").within,
    "age": Hint(
        f"{WHOSE}(age|alter|edad|idade|eta|leeftijd)(_(group|band|cat|category|range|years))? "
        f"{WHOSE}((date|year)_of_birth|birth_(date|year)|dob)"
    ).is_all_of,
    "disability": Hint("disab* handicap* *behinder* discapacidad").within,
    "religion": Hint("religio* faith").within,
    "sexual orientation": Hint("sexual_orientation sexuality lgb*").within,
    "nationality": Hint("nationalit* national_origin citizen* nacionalidad").within,
}


class Protected:
    def __init__(self, record: AnyRecord, settings: Settings) -> None:
        self._holder: Any = getattr(record, "lead", record)
        self._plan, self._settings = record.provenance.plan, settings

    @cached_property
    def named(self) -> list[str]:
        """The columns that the user named as protected."""
        if not self._plan:
            return []
        wanted = self._plan.columns_among(self._settings.protected)
        columns = [part.column for axis in self._plan.axes for part in axis]
        columns += [axis.axis for axis in self._holder.axes]
        wanted |= set(map(fold, self._settings.protected))
        return [column for column in dict.fromkeys(columns) if fold(column) in wanted]

    @property
    def tested(self) -> list[str]:
        return [column for column in self.named if column in self._compared]

    @property
    def too_small(self) -> list[str]:
        return [column for column in self.named if column not in self._compared]

    @property
    def unnamed(self) -> list[str]:
        """The tested columns that look protected, and were not named so."""
        return [c for c in self._compared if c not in self.named and self._kinds([c])]

    @property
    def untested(self) -> list[str]:
        """The usual characteristics that no tested column's name suggests."""
        found = self._kinds(self._compared)
        return [kind for kind in USUAL if kind not in found]

    @property
    def inputs(self) -> list[str]:
        """The model's inputs that were named as protected, or look it."""
        named = set(map(fold, self.named))
        return [c for c in self._settings.model.inputs if fold(c) in named or self._kinds([c])]

    @cached_property
    def _compared(self) -> list[str]:
        """The columns with at least two values in counted subgroups."""
        groups = [s for s in self._holder.subgroups if s.counted and not is_unknown_group(s)]
        values = Counter(part.column for part in dict.fromkeys(p for s in groups for p in s.parts))
        return [column for column, count in values.items() if count > 1]

    def _kinds(self, columns: Iterable[str]) -> set[str]:
        titles = {fold(column): names.title for column, names in self._settings.names.items()}
        names = [name for c in columns for name in (c, titles.get(fold(c))) if name]
        return {kind for kind, suggests in USUAL.items() if any(map(suggests, names))}
