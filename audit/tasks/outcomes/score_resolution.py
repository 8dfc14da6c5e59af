"""How finely a score is counted: at the thresholds in question, and finely enough for its AUC."""

from collections.abc import Iterable, Iterator

import numpy as np

from audit.inputs.first_rows import SAMPLE_ROWS, number
from audit.inputs.table import unique
from audit.stats.grids import ScoreRange, grid
from audit.totals.column_layout import Layout
from audit.totals.count_arrays import Tally

MOST_DISTINCT = 200
CROWDED = 0.004  # of all pairs of a positive and a negative case, tied in one bin
MOST_REFINEMENTS = 4


def few_scores(layout: Layout, column: str, whole: bool) -> list[float] | None:
    """The distinct scores of the first rows or of the `whole` table, unless they are many."""
    table = layout.table
    rows = layout.notation(column).apply(
        table, table.frame if whole else table.first(SAMPLE_ROWS), column
    )
    distinct = unique(rows.select(number(column)).drop_nulls()).head(MOST_DISTINCT + 1)
    scores = sorted(score for (score,) in table.fetch(distinct))
    return scores if len(scores) <= MOST_DISTINCT else None


def separates(tally: Tally, model: int, thresholds: Iterable[float]) -> bool:
    """Whether no entry of the count holds scores from both sides of a threshold."""
    ordered = in_order(tally.layout, thresholds)
    low, high = (tally.overall_bins(model, ordered, end) for end in ("low", "high"))
    return bool((low == high).all())


def in_order(layout: Layout, thresholds: Iterable[float]) -> tuple[float, ...]:
    return tuple(sorted(set(thresholds), reverse=layout.row_rules.lower_is_flagged))


def add_auc_edges(tally: Tally, model: int, thresholds: set[float]) -> set[float]:
    """The thresholds, with more edges inside bins whose ties would blur the AUC.

    The added edges are never candidates for a threshold, so it is safe that labels affect them.
    """
    low, high, n = (tally.overall(name, model) for name in ("low", "high", "w"))
    labels = tally.overall_labels(model)
    for _ in range(MOST_REFINEMENTS):
        if not separates(tally, model, thresholds):
            break
        bins = tally.overall_bins(model, in_order(tally.layout, thresholds))
        negatives, positives = (np.bincount(bins, n * (labels == label)) for label in (0, 1))
        crowded = np.flatnonzero(
            negatives * positives > CROWDED * negatives.sum() * positives.sum()
        )
        spans = [(float(low[bins == at].min()), float(high[bins == at].max())) for at in crowded]
        if not (more := {edge for span in spans for edge in _inside(*span)} - thresholds):
            break
        thresholds = thresholds | more
    return thresholds


def _inside(low: float, high: float) -> Iterator[float]:
    if low < high:
        yield from grid(*ScoreRange(low, high, whole=False).round_steps(30))
        if high > 1000 * abs(low):  # a long tail, such as amounts have
            yield from (float(f"{high * 10 ** (-step / 3):.1e}") for step in range(4, 30))
