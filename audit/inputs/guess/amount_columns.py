"""Whether a file holds an estimate of an amount, beside the true one."""

from collections.abc import Sequence

import numpy as np

from audit.inputs.guess import name_hints
from audit.inputs.guess.column_roles import ColumnGuess
from audit.inputs.guess.sampled_rows import SampleColumn

FEWEST_VALUES, LEAST_LINK, LIKE_SCALE = 12, 0.2, 3


def guess_amounts(columns: Sequence[SampleColumn]) -> tuple[ColumnGuess, ColumnGuess]:
    """Returns the label and the score. Only its name can tell which of two is the estimate."""
    amounts = [c for c in columns if len(c.distinct) >= FEWEST_VALUES and not c.within(0, 1)]
    named = [
        column
        for column in amounts
        if name_hints.PREDICTED.within(column.name) or name_hints.ESTIMATE.within(column.name)
    ]
    links = {c: max((_link(c, s) for s in named), default=0) for c in amounts if c not in named}
    labels = sorted((c for c in links if links[c] > LEAST_LINK), key=lambda c: -links[c])
    stated = [c for c in labels if name_hints.TRUTH.within(c.name)]
    labels = list(dict.fromkeys(stated + labels))
    scores = [s for s in named if labels and _link(labels[0], s) > LEAST_LINK]
    return ColumnGuess(labels, len(stated or labels) == 1), ColumnGuess(scores, len(scores) == 1)


def _link(truth: SampleColumn, estimate: SampleColumn) -> float:
    """The rank correlation, or 0 unless the two are on much the same scale."""
    both = ~np.isnan(truth.numbers + estimate.numbers)
    ranks = np.stack([truth.ranks[both], estimate.ranks[both]])
    if both.sum() < FEWEST_VALUES or not np.ptp(ranks, axis=1).all():
        return 0
    low, high = sorted(abs(column.numbers[both]).mean() for column in (truth, estimate))
    return float(np.asarray(np.corrcoef(ranks))[0, 1]) if high < LIKE_SCALE * low else 0
