"""The count with the period as one more key, and the scores in a few bands."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from audit.errors import AuditError
from audit.inputs.table import among, text
from audit.limits import MAX_PERIOD_ROWS
from audit.records.schema import Cells
from audit.stats.costs import Floats
from audit.totals.confusion_tables import EVERYONE, Bins
from audit.totals.count_arrays import Adder, Tally
from audit.totals.query import CountCell
from audit.totals.subgroups import Subgroups


class PeriodCount:
    """`edges` run towards the flag, and must be among the cuts of the first count.

    With `is_reference`, only everyone in the reference period is counted, and
    the edges may be many.
    """

    def __init__(
        self, tally: Tally, subgroups: Subgroups, edges: Sequence[float], is_reference: bool = False
    ) -> None:
        assert tally.layout.calendar
        self.calendar, self.row_rules = tally.layout.calendar, tally.layout.row_rules
        self._tally, self._subgroups = tally, subgroups
        self._periods, bands = len(self.calendar.starts), len(edges) + 1
        if subgroups.set_count * self._periods > MAX_PERIOD_ROWS:
            raise AuditError(
                f"There are {subgroups.set_count - 1:,} subgroups in {self._periods} periods of "
                f"--date; the limit is {MAX_PERIOD_ROWS:,} pairs of them. Choose a longer "
                "--period, or fewer groups."
            )
        rows = [self.calendar.is_reference] if is_reference else []
        if tally.layout.split and not self.calendar.mature_until:  # a young case has no split
            rows.append(among(text("split"), tally.main.tests))
        found = tally.main.query.by_period(edges, rows, axes=not is_reference)
        groups = {(0, ""): ""} if is_reference else tally.main.groups
        self._part = replace(tally.main, found=found, groups=groups)
        flags = tally.meanings.flags[0]
        place = self._part.bins(0, edges) + bands * self._part.entries(
            lambda cell: 2 * max(cell.period, 0) + flags.get(cell.decision, 0)
        )

        def adder(*splits: str) -> Adder:
            def is_wanted(cell: CountCell) -> bool:
                return cell.period >= 0 and cell.split in splits

            shape = 2 * self._periods, bands
            return tally.adder([self._part], subgroups, 0, is_wanted, shape, [place])

        self._tested, self._decided = adder("test"), adder("test", "young")

    def bins(self, cost_spec: int) -> list[Bins]:
        """Returns the test cases of each period."""
        whole = Bins(*self._tally.summed(self._tested, cost_spec, self._subgroups))
        return [whole[:, :, 2 * place : 2 * place + 2] for place in range(self._periods)]

    def mean_prices(self, period: int) -> Cells | None:
        """Of the first cost structure, where they come from columns and both errors have a cost."""
        if not self.row_rules.cost_specs[0].columns:
            return None
        own = slice(2 * period, 2 * period + 2)
        means = self._tally.mean_prices(0, lambda name: self._tested(name)[EVERYONE, :, own])
        return means if means.fp > means.tn and means.fn > means.tp else None

    def total(self, name: str) -> Floats:
        """Returns [set, period, given decision, band], over test cases and those too young."""
        added = self._decided(name)
        return np.reshape(added.sum(axis=1), (len(added), self._periods, 2, -1))

    @property
    def undated(self) -> int:
        cells = (c for c in self._part.cells if c.axis == 0 and c.period < 0 and c.split == "test")
        return sum(cell.n for cell in cells if self._tally.meanings.is_used(cell))
