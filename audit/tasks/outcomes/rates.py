"""Rates, Fairlearn's parity measures and impact ratios."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from audit.records.schema import Counted, Rate, Rates
from audit.stats.costs import Floats, Ints
from audit.stats.intervals import clopper_pearson
from audit.stats.ratios import spread
from audit.totals.confusion_tables import KINDS
from audit.totals.exact_costs import four

# Each rate is the share of these cells among the cases of a kind.
RATES = {
    "base_rate": ([0, 2], "all"),
    "flagged_share": ([0, 1], "all"),
    "true_positive_rate": ([0], "positive"),
    "false_positive_rate": ([1], "negative"),
    "precision": ([0], "flagged"),
    "false_omission_rate": ([2], "cleared"),
}


class Shares(NamedTuple):
    """For each set, `count` cases `of` so many, which weigh as evidence `hits` in `trials`."""

    count: Ints  # type: ignore[assignment]
    of: Ints
    value: Floats  # weighted; NaN with nothing to divide by
    hits: Floats
    trials: Floats


@dataclass(frozen=True)
class Sets:
    """[set, ...]: what rates are taken from."""

    cases: Ints
    weights: Floats
    squares: dict[str, Floats]  # by kind of case

    @classmethod
    def of(cls, sets: Sequence[Counted]) -> "Sets":
        cases = np.array([four(each) for each in sets], dtype=np.int64)
        weights = cases.astype(float)
        squares = {kind: weights[:, cells].sum(axis=1) for kind, cells in KINDS.items()}
        for place, sums in ((i, each.sums) for i, each in enumerate(sets) if each.sums):
            weights[place] = four(sums.weight)
            for kind in KINDS:
                squares[kind][place] = getattr(sums.squares, kind)
        return cls(cases, weights, squares)

    def rest(self, whole: Ints, out: Ints) -> "Sets":
        """The sets at `whole`, less the set at each place where `out` is 1."""
        cases = self.cases[whole] - self.cases * out[:, None]
        weights = np.maximum(self.weights[whole] - self.weights * out[:, None], 0) * (cases > 0)
        squares = {kind: values[whole] - values * out for kind, values in self.squares.items()}
        return Sets(cases, weights, squares)

    def shares(self, cells: list[int], kind: str) -> Shares:
        """The effective number of trials is (Σw)² / Σw² over units, rounded."""
        of, weight = (array[:, KINDS[kind]].sum(axis=1) for array in (self.cases, self.weights))
        with np.errstate(divide="ignore", invalid="ignore"):
            value = self.weights[:, cells].sum(axis=1) / weight
            effective = np.clip(np.rint(weight * (weight / self.squares[kind])), 1, of)
        trials = np.where(weight > 0, effective, 0.0)
        hits = np.rint(np.nan_to_num(value) * trials)
        return Shares(self.cases[:, cells].sum(axis=1), of, value, hits, trials)


def rates(sets: Sets) -> list[Rates]:
    columns = {name: _rates(sets.shares(*share)) for name, share in RATES.items()}
    return [
        Rates(**dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True)
    ]


def _rates(shares: Shares) -> list[Rate | None]:
    low, high = clopper_pearson(shares.hits, shares.trials)
    columns = [shares.count, shares.of, shares.value, low, high, shares.trials]
    return [
        Rate(count=count, of=of, value=value, low=low, high=high) if trials else None
        for count, of, value, low, high, trials in zip(*(c.tolist() for c in columns), strict=True)
    ]


def measures(weights: Floats) -> dict[str, float | None]:
    groups = [list(map(Fraction, table)) for table in weights.tolist()]
    flagged = [(tp + fp) / (tp + fp + fn + tn) for tp, fp, fn, tn in groups]
    caught = spread(tp / (tp + fn) for tp, _, fn, _ in groups if tp + fn)
    alarmed = spread(fp / (fp + tn) for _, fp, _, tn in groups if fp + tn)
    has_ratio = len(flagged) > 1 and max(flagged) > 0
    # The larger of two gaps is not known while one of them is not.
    larger = None if caught is None or alarmed is None else max(caught, alarmed)
    return {
        "demographic_parity_difference": spread(flagged),
        "demographic_parity_ratio": float(min(flagged) / max(flagged)) if has_ratio else None,
        "equal_opportunity_difference": caught,
        "equalized_odds_difference": larger,
    }
