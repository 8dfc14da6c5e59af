"""Prices, in exact arithmetic."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from audit.records.schema import Cells, CostColumn

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
CELLS = ("tp", "fp", "fn", "tn")
# What is summed for each case: a price, less that of the right decision where it is an error's.
AMOUNTS = {"a": ("fp", "tn"), "m": ("fn", "tp"), "tp": ("tp",), "tn": ("tn",)}


@dataclass(frozen=True)
class Cost:
    """One price for each outcome. With prices `by_case`, these are their means."""

    name: str
    tp: Fraction
    fp: Fraction
    fn: Fraction
    tn: Fraction
    by_case: bool = False

    @cached_property
    def false_alarm(self) -> Fraction:
        """a = fp − tn"""
        return self.fp - self.tn

    @cached_property
    def miss(self) -> Fraction:
        """m = fn − tp"""
        return self.fn - self.tp

    @cached_property
    def break_even_chance(self) -> Fraction:
        """p* = a / (a + m). Flagging a case pays when its chance of being positive is above it."""
        return self.false_alarm / (self.false_alarm + self.miss)

    @cached_property
    def whole(self) -> tuple[int, int]:
        """a and m as the smallest whole numbers in the same ratio."""
        return (self.false_alarm / self.miss).as_integer_ratio()

    @property
    def cells(self) -> Cells:
        return Cells(**{cell: float(getattr(self, cell)) for cell in CELLS})

    def with_miss_times(self, factor: Fraction) -> "Cost":
        return replace(self, fn=self.tp + self.miss * factor)

    def whole_stakes(self, tables: Ints) -> Ints:
        """TP, FP, FN and TN, each times the error that it risks, in the units of `whole`."""
        false_alarm, miss = self.whole
        fits = (false_alarm + miss) * int(tables.max(initial=1)) < 2**63
        prices = np.array([miss, false_alarm] * 2, dtype=np.int64 if fits else object)
        stakes: Ints = tables * prices
        return stakes


class Price(NamedTuple):
    """A number, or that number times one or two columns."""

    factor: Fraction
    columns: tuple[str, ...] = ()


@dataclass(frozen=True)
class CostSpec:
    """A cost structure as the user gave it."""

    name: str
    tp: Price
    fp: Price
    fn: Price
    tn: Price

    @cached_property
    def prices(self) -> dict[str, Price]:
        return {cell: getattr(self, cell) for cell in CELLS}

    @cached_property
    def columns(self) -> tuple[CostColumn, ...] | None:
        found = [
            CostColumn.model_validate(
                {"cell": cell, "factor": float(factor)}
                | dict(zip(["column", "second_column"], names, strict=False))
            )
            for cell, (factor, names) in self.prices.items()
            if names
        ]
        return tuple(found) or None

    @property
    def column_names(self) -> list[str]:
        return [name for price in self.prices.values() for name in price.columns]

    def varying(self) -> list[str]:
        """Those of its `AMOUNTS` that come from a column."""
        columns = {price.cell for price in self.columns or ()}
        return [amount for amount, cells in AMOUNTS.items() if columns & set(cells)]

    def fixed(self, amount: str) -> float:
        """One of its `AMOUNTS` that comes from no column."""
        added, *taken = (self.prices[cell].factor for cell in AMOUNTS[amount])
        return float(added - sum(taken))

    def cost(self, means: Cells | None = None) -> Cost:
        """`means` gives the prices that come from columns."""
        tp, fp, fn, tn = (
            Fraction(repr(getattr(means, cell))) if columns else factor
            for cell, (factor, columns) in self.prices.items()
        )
        return Cost(self.name, tp, fp, fn, tn, by_case=bool(self.columns))
