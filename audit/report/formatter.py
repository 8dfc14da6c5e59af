"""Costs as numbers for the reader: their unit, their scale and their decimal places."""

from audit.records.schema import Figures, Structure
from audit.report import numbers


class Formatter:
    """Money is given per case. Other prices are points, per 100 cases or more."""

    def __init__(self, structure: Structure, unit: str | None) -> None:
        self.structure, self.unit = structure, f" {unit}" if unit else ""
        self.money = structure.is_in_money(bool(unit))
        self.scale = 1 if self.money else 100
        size = max(abs(structure.overall.cost), abs(structure.overall.baseline))
        while not self.money and 0 < size * self.scale < 5:
            self.scale *= 10

    @property
    def false_alarm(self) -> float:
        return self.structure.cost.fp - self.structure.cost.tn

    @property
    def miss(self) -> float:
        return self.structure.cost.fn - self.structure.cost.tp

    @property
    def has_four_prices(self) -> bool:
        return bool(self.structure.cost.tp or self.structure.cost.tn)

    def per_case(self, value: float | None, signed: bool = False) -> str:
        """Returns a cost for one case, whatever the scale."""
        return numbers.fixed(value, 2 if self.money else 4, signed)

    def price(self, value: float) -> str:
        return numbers.plain(value) + self.unit

    def amounts(self, *values: float) -> list[str]:
        """Returns costs for prose, with as many places as it takes to tell the first two apart."""
        scaled = [value * self.scale for value in values]
        size = max(map(abs, scaled))
        places = (0 if size >= 100 else 2) if self.money else (0 if size >= 10 else 1)
        places = numbers.places_apart(scaled[0], scaled[:2][-1], places)
        return [numbers.fixed(value, places if value else 0) + self.unit for value in scaled]

    def break_even(self, figures: Figures) -> list[str]:
        """Returns the ends of the range, of which there may be none, one or two.

        With prices for each case they are factors on the misses' prices, which stand at 1.
        """
        now = 1 if self.structure.cost_columns else self.miss / self.false_alarm
        ends = (figures.break_even.low, figures.break_even.high) if figures.break_even else ()
        return [numbers.fixed(end, 2, apart_from=now) for end in ends if end is not None]
