"""What the user asked to have judged, and each axis's reference group, for every task."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from audit.errors import AuditError
from audit.records.schema import Error, Keyed, Named, Plan
from audit.records.schema.subgroup_keys import members
from audit.settings.model import Settings
from audit.tasks.method import CURRENT, Method
from audit.text import fold, lookup, quoted, series
from audit.totals.column_layout import name_of


@dataclass(frozen=True)
class Criteria:
    min_n: int = 25
    flag_is: str | None = None
    lower_is_flagged: bool = False
    references: tuple[str, ...] = ()  # each AXIS=GROUP, as typed
    protected: frozenset[str] = frozenset()  # columns, folded
    volume: int | None = None
    method: Method = CURRENT
    outcome_axes: frozenset[str] = frozenset()  # which all but give the outcome
    axes: frozenset[str] = frozenset()  # folded, where some are estimated and so counted apart

    @classmethod
    def of(cls, settings: Settings, plan: Plan | None, method: Method) -> "Criteria":
        return cls(
            min_n=settings.min_n,
            flag_is=settings.flag_is,
            lower_is_flagged=settings.lower_is_flagged,
            references=settings.reference,
            protected=plan.columns_among(settings.protected) if plan else frozenset(),
            volume=settings.volume,
            method=method,
            axes=_axes(plan) if plan and plan.estimated else frozenset(),
        )

    @property
    def errors(self) -> tuple[Error, Error]:
        """The harmful error, and the other."""
        return ("miss", "false_alarm") if self.flag_is == "favourable" else ("false_alarm", "miss")

    @property
    def is_mirrored(self) -> bool:
        """True if random draws must take flag and clear the other way round."""
        return self.flag_is == "favourable" and self.method.mirrors_draws

    def protects(self, subgroup: Keyed) -> bool:
        return any(fold(part.column) in self.protected for part in subgroup.parts)

    def judges(self, subgroup: Named, size: int) -> bool:
        return size >= self.min_n and subgroup.axis not in self.outcome_axes

    def named_references(self, subgroups: Sequence[Named], counted: list[bool]) -> dict[str, int]:
        """By axis, the place of the group that the user named."""
        absent = self.axes - {fold(subgroup.axis) for subgroup in subgroups}
        typed = [text for text in self.references if fold(text.partition("=")[0]) not in absent]
        found = dict(self._reference(text, subgroups, counted) for text in typed)
        if len(found) < len(typed):
            raise AuditError("--reference names one axis twice. Keep one group for each axis.")
        return found

    def choose_references(
        self,
        subgroups: Sequence[Keyed],
        shares: Sequence[tuple[Fraction, int]],
        counted: list[bool],
    ) -> dict[str, int]:
        """Returns, by axis, the place of the counted group with the highest favourable share.

        `shares` has each subgroup's share and its number of cases.
        """
        return {
            axis: max(able, key=lambda i: self.method.reference_rank(subgroups[i], *shares[i]))
            for axis, places in members(subgroups).items()
            if (able := [place for place in places if counted[place]])
        }

    def _reference(
        self, text: str, groups: Sequence[Named], counted: list[bool]
    ) -> tuple[str, int]:
        axes = members(groups)
        # Either name may hold an equals sign, as `age>=65` does. The longest axis wins.
        splits = [(text[:at], text[at + 1 :]) for at, char in enumerate(text) if char == "="]
        readings = [(axis, rest) for typed, rest in splits if (axis := lookup(typed, axes))]
        if not readings:
            known = series([quoted(name) for name in axes], 12) or "none"
            raise AuditError(f"--reference {quoted(text)} names no axis. The axes are {known}.")
        axis, typed = readings[-1]
        able = (place for place in axes[axis] if counted[place] or axis in self.outcome_axes)
        places = {groups[place].group: place for place in able}
        group = lookup(typed, places)
        if group is None:
            known = series([quoted(name) for name in places], 12) or "none"
            raise AuditError(
                f"--reference {quoted(text)} names no group with at least {self.min_n} test cases "
                f"(--min-n). Those of {quoted(axis)} are: {known}."
            )
        return axis, places[group]


def _axes(plan: Plan) -> frozenset[str]:
    return frozenset(map(fold, [*map(name_of, plan.axes), *(a.axis for a in plan.estimated)]))
