"""The sections after page one. Each is a template in `templates/sections`, with all its words.

A section that needs arithmetic also has a module of the same name here, with a subclass of
`Section` that is named after it. Its template sees that as `section`.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from audit.conclude.order import loss_rank
from audit.records.schema import Figures, Structure
from audit.report import numbers
from audit.report.charts.table_marks import Mark, Tone, gain_mark
from audit.report.context import ReportContext
from audit.report.row_limit import N, Selection, select
from audit.report.table import Cell

ON_SCREEN = 10  # times as many rows as on paper


class Section:
    """What every section's template may ask for: which rows fit, and costs as cells and marks."""

    def __init__(self, context: ReportContext, printed: bool) -> None:
        self.context, self.printed = context, printed

    @property
    def lead(self) -> Structure:
        return self.context.fmt.structure

    def choose(
        self, subgroups: Sequence[N], most: int, rank: Callable[[N], Any] | None = None
    ) -> Selection[N]:
        """Returns those that fit, by default the worst losses. `most` is the limit on paper."""
        limit = most if self.printed else most * ON_SCREEN
        return select(subgroups, limit, rank or self.worst_first(self.lead))

    @staticmethod
    def worst_first(structure: Structure) -> Callable[[Any], Any]:
        return partial(loss_rank, structure=structure)

    def amount(self, value: float | None, signed: bool = False) -> str:
        """Returns a cost for a table, in the unit of page one."""
        if value is None:
            return numbers.NOT_AVAILABLE
        fmt, overall = self.context.fmt, self.lead.overall
        size = max(abs(overall.cost), abs(overall.baseline)) * fmt.scale
        places = 0 if size >= 1000 else 2 if fmt.money else 1
        places -= math.floor(math.log10(size)) if 0 < size < 1 else 0
        return numbers.fixed(value * fmt.scale, places, signed)

    def gain(self, value: float | None) -> Cell:
        """Returns a signed amount, which stands out if it is a loss."""
        return Cell(self.amount(value, signed=True), "bad" if (value or 0) < 0 else "")

    def mark(
        self, value: float, low: float, high: float, tone: Tone, beside: float | None = None
    ) -> Mark:
        """Returns a cost and its range as a dot on a line, in the unit of page one."""
        scale = self.context.fmt.scale
        other = None if beside is None else beside * scale
        return Mark(value * scale, (low * scale, high * scale), tone, other)

    def gain_mark(self, figures: Figures, beside: float | None = None) -> Mark:
        return gain_mark(figures, self.context.fmt.scale, beside)

    def gain_bar(self, gain: float) -> Mark:
        return Mark(gain * self.context.fmt.scale, None, "bad" if gain < 0 else "good")


def load_section(name: str, context: ReportContext, printed: bool) -> Section:
    """Returns the section's own subclass, such as `Folds` for "folds", or else a plain one."""
    module, kind = f"{__name__}.{name}", Section
    if find_spec(module):
        kind = getattr(import_module(module), "".join(map(str.title, name.split("_"))))
    return kind(context, printed)
