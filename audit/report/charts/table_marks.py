"""A chart that is one column of a table: a mark in each row, all on one ruler."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from audit.records.schema import Figures
from audit.report import numbers
from audit.report.charts.scale import Scale

Tone = Literal["bad", "good", "open", "faint"]
TONES: dict[str, Tone] = {"above": "good", "too_small": "faint", "unclear": "open"}
TONES["not_judged"] = "faint"
UNFITTED = Scale(0, 1)


@dataclass(frozen=True)
class Mark:
    """A dot with its range, or a bar where it has none. `beside` is a figure to hold it against."""

    value: float
    span: tuple[float, float] | None
    tone: Tone
    beside: float | None = None


@dataclass(frozen=True)
class Ruler:
    """`origin` is drawn as a line down the column."""

    origin: float | None = 0
    label: Callable[[float], str] = numbers.tick
    scale: Scale = UNFITTED

    def fitted(self, marks: Sequence[Mark]) -> "Ruler":
        values = [] if self.origin is None else [self.origin]
        for mark in marks:
            # The range of a tiny group would squeeze all the others, so it may be cut short.
            span = mark.span if mark.span and mark.tone != "faint" else ()
            values += [mark.value, *span, mark.value if mark.beside is None else mark.beside]
        return Ruler(self.origin, self.label, Scale.over(values))

    def at(self, value: float) -> str:
        return f"{self.scale.place(value, 8, 92)}%"

    def ticks(self) -> list[tuple[str, str, bool]]:
        """Each tick's place and label, and whether a narrow screen can do without it."""
        origin = self.origin or 0
        steps = Scale(self.scale.low - origin, self.scale.high - origin).ticks(5)
        first = steps.index(0) if 0 in steps else 0
        return [
            (self.at(origin + step), self.label(origin + step), (place - first) % 2 == 1)
            for place, step in enumerate(steps)
        ]

    def roughly(self, value: float) -> str:
        return self.label(float(f"{value:.2g}"))


def gain_mark(figures: Figures, scale: float, beside: float | None = None) -> Mark:
    """Returns a gain and its range, for `scale` cases."""
    span = figures.gain_low * scale, figures.gain_high * scale
    other = None if beside is None else beside * scale
    return Mark(figures.gain * scale, span, TONES.get(figures.evidence, "bad"), other)
