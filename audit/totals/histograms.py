"""Each set's histogram of a number, and its weighted quantile. Nothing is sorted in the engine."""

import itertools
from collections.abc import Mapping
from operator import itemgetter

import narwhals as nw
import numpy as np

from audit.inputs.table import Frame
from audit.stats.costs import Floats
from audit.totals.row_sets import RowSets

MOST_CELLS, MOST_IN_A_SET = 100_000, 1280
USUAL_SPAN = 10  # of the logarithm of a set's values
COST_ERROR = 1e-4  # how much dearer than the true quantile an inexact one may be
Histogram = dict[str, Floats]  # each cell's `low`, `high` and sums, in rising order


def histograms(sets: RowSets, value: nw.Expr, **sums: nw.Expr) -> dict[int, Histogram]:
    """In cells that grow with the size of the value, so that one outlier crowds no others."""
    logs = (value.abs() + 1e-300).log() * (_cells_for(sets) / USUAL_SPAN)
    cell = nw.when(value < 0).then(-1.0).otherwise(1.0) * (logs.floor() + 1e6)
    return _count(sets, sets.placed(), cell, value, sums)


def cell_at(weights: Floats, wanted: float) -> int:
    """The first cell by which the weight is reached, however the sums were rounded."""
    return min(int(np.searchsorted(weights.cumsum(), wanted * (1 - 1e-12))), len(weights) - 1)


def quantiles(
    sets: RowSets, value: nw.Expr, weight: nw.Expr, share: float, exact: bool
) -> dict[int, float]:
    """The cell that holds each quantile is divided again, until it has one value or, unless
    `exact`, any of its values would cost the same to within COST_ERROR.
    """
    cells = histograms(sets, value, weight=weight)
    wanted = {place: share * each["weight"].sum() for place, each in cells.items()}
    found: dict[int, float] = {}
    slack: dict[int, float] = {}
    while cells:
        lows, highs = {}, {}
        for place, each in cells.items():
            at = cell_at(each["weight"], wanted[place])
            low, high, held = (float(each[name][at]) for name in ("low", "high", "weight"))
            away = np.maximum((1 - share) * (low - each["high"]), share * (each["low"] - high))
            slack.setdefault(place, 0 if exact else COST_ERROR * away.clip(0) @ each["weight"])
            found[place] = low
            if (high - low) * held > slack[place]:
                lows[place], highs[place] = low, high
                wanted[place] -= each["weight"][:at].sum()
        if not lows:
            break
        start, end = nw.col("start"), nw.col("end")
        rows = sets.placed(start=lows, end=highs).filter((value >= start) & (value <= end))
        cell = ((value - start) / (end - start) * _cells_for(sets)).floor()
        cells = _count(sets, rows, cell, value, {"weight": weight})
    return found


def tenths(cells: Histogram, fewest: int) -> list[slice]:
    """Runs of cells with about equal numbers of cases `n`, none of them under `fewest`."""
    n = cells["n"]
    runs = int(np.clip(n.sum() // fewest, 1, 10))
    ends = {cell_at(n, n.sum() * run / runs) + 1 for run in range(1, runs + 1)}
    found = itertools.starmap(slice, itertools.pairwise([0, *sorted(ends)]))
    return [run for run in found if n[run].sum() >= fewest]


def _cells_for(sets: RowSets) -> int:
    return int(np.clip(MOST_CELLS // len(set(sets.places.values())), 8, MOST_IN_A_SET))


def _count(
    sets: RowSets, rows: Frame, cell: nw.Expr, value: nw.Expr, sums: Mapping[str, nw.Expr]
) -> dict[int, Histogram]:
    rows = rows.select("place", cell=cell, low=value, high=value, **sums)
    totals = [nw.col("low").min(), nw.col("high").max(), nw.col(*sums).sum()]
    found = sorted(sets.table.fetch(rows.group_by("place", "cell").agg(totals).drop("cell")))
    return {
        place: dict(zip(["low", "high", *sums], np.array(list(run), float).T[1:], strict=True))
        for place, run in itertools.groupby(found, itemgetter(0))
    }
