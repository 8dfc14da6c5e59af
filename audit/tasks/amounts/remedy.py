"""The one remedy: a factor on every estimate or, where amounts can be 0 or less, a constant.

A case's cost turns only on its gap: the true amount less the estimate, as a share of the estimate
for a factor. So a histogram of the gaps gives the best change, and what any change saves.
"""

import narwhals as nw
import numpy as np

from audit.records.schema import Adjustment, AmountPrices, Amounts, CountedSaving
from audit.stats.costs import Floats
from audit.tasks.amounts.counting import Estimates
from audit.tasks.amounts.figures import gains
from audit.totals.confusion_tables import EVERYONE, amounts, round_significant
from audit.totals.error_sums import CASES, TRUTH, WEIGHT
from audit.totals.histograms import Histogram, cell_at, histograms
from audit.totals.row_sets import RowSets

FEWEST_TO_CHOOSE = 25


def find_remedy(cases: Estimates, model: int, prices: AmountPrices) -> Adjustment | None:
    """It is chosen on validation cases or a random half, and priced on other cases."""
    estimate, stake = nw.col(f"s{model}"), cases.sums(prices).stake
    is_factor = min(cases.least_truth, cases.least_estimates[model]) > 0
    gap = (TRUTH - estimate) / estimate if is_factor else TRUTH - estimate
    stake = stake * estimate if is_factor else stake
    each = {"stake": stake, "squares": stake * stake, "gap": stake * gap}
    each |= {"w": WEIGHT, "w_squared": WEIGHT * WEIGHT}

    def count(split: str, *only: nw.Expr) -> Histogram | None:
        rows = cases.rows_of(split).filter(stake > 0, *only)
        table = cases.tally.parts[0 if split == "test" else -1].layout.table
        sums = {name: value * CASES for name, value in each.items()}
        return histograms(RowSets.whole(table, rows), gap, n=CASES, **sums).get(EVERYONE)

    if has_validation := bool(cases.tally.meanings.cases("validation")):
        choosing, pricing = count("validation"), count("test")
    elif cases.has_repeated_people:
        choosing, pricing = count("test", nw.col("aside")), count("test", ~nw.col("aside"))
    else:
        choosing, pricing = _halves(count("test") or {})
    if not (choosing and pricing):
        return None
    if min(choosing["n"].sum(), pricing["n"].sum()) < FEWEST_TO_CHOOSE:
        return None
    wanted = choosing["stake"].sum() * prices.under / (prices.over + prices.under)
    best = choosing["low"][cell_at(choosing["stake"], wanted)] + is_factor
    value = round_significant(best, 3)
    saving = _price(pricing, value - is_factor, prices, cases.cases_each)
    return Adjustment(
        kind="factor" if is_factor else "constant",
        value=value,
        chosen_on="validation" if has_validation else "half",
        **gains([saving], [True])[0],
    )


def _halves(cells: Histogram) -> tuple[Histogram, Histogram]:
    """Each cell's cases are shared out at random, so the order of the rows changes nothing."""
    n = np.ceil(cells["n"]).astype(np.int64)
    share = np.random.RandomState(0).binomial(n, 0.5) / n
    first, second = (
        {name: sums if name in ("low", "high") else sums * part for name, sums in cells.items()}
        for part in (share, 1 - share)
    )
    return first, second


def _price(cells: Histogram, change: float, prices: AmountPrices, cases_each: int) -> CountedSaving:
    """A person's cases are taken to be all alike, which can only widen the range."""
    gaps = cells["gap"] / np.where(cells["stake"] > 0, cells["stake"], 1)
    before, after = (np.maximum(-prices.over * g, prices.under * g) for g in (gaps, gaps - change))

    def summed(total: Floats, squares: Floats) -> Amounts:
        return amounts(total.sum(), squares.sum() * cases_each)

    saved, lost = (
        summed(cells["stake"] * side, cells["squares"] * side**2)
        for side in ((before - after).clip(0), (after - before).clip(0))
    )
    n = round(cells["n"].sum())
    people = max(n // cases_each, 1) if cases_each > 1 else None
    weight = summed(cells["w"], cells["w_squared"])
    return CountedSaving(n=n, people=people, weight=weight, saved=saved, lost=lost)
