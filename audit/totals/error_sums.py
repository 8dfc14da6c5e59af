"""Sums of the errors in estimated amounts, for each set of rows."""

from dataclasses import dataclass
from typing import Any

import narwhals as nw

from audit.inputs.table import Frame, Table
from audit.records.schema import AmountPrices, CountedErrors, RatioSums
from audit.totals.confusion_tables import amounts, round_significant, rounded

TRUTH, WEIGHT, CASES = nw.col("truth"), nw.col("w"), nw.col("n")


@dataclass(frozen=True)
class ErrorSums:
    """Its rows have a `place`, the `truth`, the weight `w` of each case, and `n` cases."""

    table: Table
    prices: AmountPrices
    relative: bool
    lean_is_of_truth: bool
    by_person: bool
    has_counts: bool  # without them, each row is one unit, which saves many multiplications

    @property
    def stake(self) -> nw.Expr:
        """What an error of 1 in one case counts for."""
        return WEIGHT / TRUTH if self.relative else WEIGHT

    def against(self, rows: Frame, estimate: nw.Expr, rival: nw.Expr) -> dict[int, CountedErrors]:
        """By place. `rival` is the baseline's amount, or another model's estimate."""
        high, low, cost = self._errors(estimate)
        of_case = {
            "weight": WEIGHT,
            "too_high": high,
            "too_low": low,
            "outcome": WEIGHT * TRUTH,
            "zeros": WEIGHT * (TRUTH == 0).cast(nw.Float64),
            "cost": cost,
            "rival": self._errors(rival)[2],
        }
        if self.by_person:
            summed = {name: each * CASES for name, each in of_case.items()}
            people = rows.select("place", "person", "n", **summed).group_by("place", "person")
            units = people.agg(nw.col("n", *of_case).sum()).with_columns(units=nw.lit(1.0))
        else:
            units = rows.select("place", "n", units=CASES, **of_case)
        return {place: self._stored(sums) for place, sums in self._totals(units, list(of_case))}

    def _errors(self, estimate: nw.Expr) -> tuple[nw.Expr, nw.Expr, nw.Expr]:
        high, low = (_if_positive(e) * self.stake for e in (estimate - TRUTH, TRUTH - estimate))
        return high, low, high * self.prices.over + low * self.prices.under

    @property
    def _level(self) -> str:
        return "outcome" if self.lean_is_of_truth else "weight"

    def _totals(self, units: Frame, names: list[str]) -> list[tuple[int, dict[str, float]]]:
        weight, cost, rival, level = map(nw.col, ("weight", "cost", "rival", self._level))
        saved, lost = _if_positive(rival - cost), _if_positive(cost - rival)
        error = nw.col("too_high") - nw.col("too_low")
        squared = {"weight": weight, "saved": saved, "lost": lost, "error": error}
        squared |= {"cost": cost, "rival": rival, self._level: level}
        each = {name: nw.col(name) for name in names} | {"saved": saved, "lost": lost}
        each |= {f"{name}_squared": value * value for name, value in squared.items()}
        each |= {"error_level": error * level, "cost_rival": cost * rival}
        is_many = self.has_counts and not self.by_person
        columns = {name: value * CASES if is_many else value for name, value in each.items()}
        names = ["n", "units", *columns]
        sums = units.select("place", "n", "units", **columns).group_by("place")
        return [
            (place, dict(zip(names, map(round_significant, values), strict=True)))
            for place, *values in self.table.fetch(sums.agg(nw.col(*names).sum()))
        ]

    def _stored(self, sums: dict[str, float]) -> CountedErrors:
        sums["error"] = round_significant(sums["too_high"] - sums["too_low"])

        def ratio(top: str, bottom: str, products: str) -> RatioSums:
            names = top, bottom, f"{top}_squared", f"{bottom}_squared", products
            return rounded(RatioSums, (sums[name] for name in names))

        fields: dict[str, Any] = {n: sums[n] for n in ("too_high", "too_low", "outcome", "zeros")}
        fields |= {n: amounts(sums[n], sums[f"{n}_squared"]) for n in ("weight", "saved", "lost")}
        return CountedErrors(
            n=max(round(sums["n"]), 1),
            people=round(sums["units"]) if self.by_person else None,
            baseline_value=0,
            lean_sums=ratio("error", self._level, "error_level"),
            cost_sums=ratio("cost", "rival", "cost_rival"),
            **fields,
        )


def _if_positive(value: nw.Expr) -> nw.Expr:
    """As `clip(0)`, and quicker in DuckDB."""
    return (value + value.abs()) * 0.5
