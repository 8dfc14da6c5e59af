"""What an impact report counts, whether it is on decisions or on amounts."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, Generic, TypeVar

import narwhals as nw

from audit.conclude.order import is_unknown_group
from audit.records.schema import CountedAmountGroup, CountedSelection, Withheld
from audit.tasks.method import CURRENT
from audit.tasks.selection.comparisons import Standing
from audit.tasks.selection.controls import Regressions
from audit.totals.chance_sums import Chances, EstimatedMeans, withhold
from audit.totals.control_rows import read_rows
from audit.totals.counting import Counting
from audit.totals.person_sums import rows_of
from audit.totals.subgroups import Subgroups

G = TypeVar("G", bound=CountedSelection | CountedAmountGroup)


class KnownGroups(Counting, ABC, Generic[G]):
    _method = CURRENT
    _amounts: dict[str, nw.Expr]  # of a parsed row, as `EstimatedMeans` takes them

    @abstractmethod
    def _groups_of(self, axis: EstimatedMeans) -> Iterator[G]:
        """Yields the groups of an estimated axis, as they are stored."""

    @cached_property
    def shown(self) -> Subgroups:
        """The subgroups whose group is known, with small ones pooled."""
        names = enumerate(self._every.named, 1)
        known = (place for place, name in names if not is_unknown_group(name))
        shown = self._choose_shown(self._every.only(known))
        return shown.by_value() if self._method.sorts_numbers_by_value else shown

    @property
    def withheld(self) -> tuple[Withheld, ...]:
        known = (each for each in self._estimated_groups if not is_unknown_group(each))
        return (*self.shown.withheld, *withhold(known, self._row_rules.merge_below))

    @cached_property
    def regressions(self) -> Regressions | None:
        if not self.plan.controls:
            return None
        sums, is_share = self._amounts, not self._row_rules.amount
        y = sums["cases"] - sums["y"] if is_share else sums["y"]  # the adverse decisions
        rows = read_rows(self.tally, self.shown, y, sums.get("y_squared", y))
        return Regressions(rows, self.shown, is_share)

    def _completed(self, recorded: list[G], standing_of: Callable[[list[G]], Standing]) -> list[G]:
        """Returns them and the estimated groups, with their scaled readings and their controls."""
        fewest = self._row_rules.merge_below or 0
        estimated = (s for s in self._estimated_groups if s.n >= fewest and not is_unknown_group(s))
        found: list[Any] = [*recorded, *estimated]
        standing = standing_of(found)
        for place, each in enumerate(found):
            if axis := self._estimated.get(each.axis):
                base = standing.references.get(each.axis, place)
                scaled = axis.scaled(each, None if base == place else found[base])
                found[place] = each.model_copy(update={"scaled": scaled})
        if self.regressions:
            return self.regressions.added_to(found, standing.counted, standing.references)
        return found

    @cached_property
    def _every(self) -> Subgroups:
        return self.unpooled()

    @cached_property
    def _estimated(self) -> dict[str, EstimatedMeans]:
        rows, axes = rows_of(self.tally, self.tally.main, "test"), Chances.each_axis(self._main)
        return {each.planned.axis: EstimatedMeans(each, rows, self._amounts) for each in axes}

    @cached_property
    def _estimated_groups(self) -> list[G]:
        return [each for axis in self._estimated.values() for each in self._groups_of(axis)]
